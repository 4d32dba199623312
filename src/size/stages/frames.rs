//! Gives an x86 function a frame pointer where that makes it smaller.
//!
//! ```text
//! push %rbx   .cfi_def_cfa_offset 16             push %rbp        .cfi_def_cfa_offset 16
//! push $3     .cfi_adjust_cfa_offset 8           mov %rsp, %rbp   .cfi_def_cfa_register %rbp
//! pop %rdi    .cfi_adjust_cfa_offset -8    =>    push %rbx
//! ...                                            push $3
//! pop %rbx    .cfi_def_cfa_offset 8              pop %rdi  ...
//! ```
//!
//! Without one, the unwind table has a row for each move of the stack pointer, and code for size loads small constants by
//! a push and a pop. A slot's address is a byte shorter from the frame pointer too. The price is one register.

use super::Round;
use crate::analysis::target::Target;
use crate::llvm::backend::ObjectFormat;
use crate::llvm::{Function, Inst, Opcode, Place, Value};
use crate::size::estimate::{Estimate, Prices, Term, materializing};
use crate::size::settings::Effort;
use crate::size::share::legality::{Mobility, is_entry_attribute, is_ordinary_convention, mobility};
use crate::size::share::stream::{FunctionInfo, Pos, Stream};
use anyhow::Result;
use itertools::Itertools;

const ATTRIBUTE: &str = "frame-pointer";
/// The estimate's terms, in bytes. They are a weighted least-squares fit to the corpus on x86-64, with unwind tables.
const SET_UP: f32 = -18.0;
const SAVED_REGISTER: f32 = 6.4;
const SMALL_CONSTANT: f32 = 2.2;
const DISTINCT_SMALL_CONSTANT: f32 = 5.3;
const SLOT_USE: f32 = 1.3;
const STACK_ARGUMENT: f32 = 2.8;
/// In a larger frame some slots need long offsets, and the frame pointer changes which.
const NEAR_SLOT_BYTES: u64 = 72;
/// In standard deviations: what a saving must be to be tried in a quick build or in any, and to need no trial.
const LIKELY: f32 = 0.5;
const POSSIBLE: f32 = -1.5;
const CERTAIN: f32 = 3.5;
/// What a quick build may compile in trials: this many bytes, and this share of all.
const ALLOWANCE: f32 = 500.0;
const ALLOWED_SHARE: f32 = 0.08;

struct Candidate {
    function: Function,
    bytes: f32,
    saving: f32,
    variance: f32,
    penalty: f32,
}

impl Candidate {
    fn is_worth(&self, deviations: f32) -> bool {
        self.saving - self.penalty > deviations * self.variance.sqrt()
    }
}

pub fn run(round: &mut Round) -> Result<()> {
    let target = Target::of(round.editor.module);
    if !target.is(&["x86_64", "i386"]) || target.format() != ObjectFormat::Elf {
        return Ok(());
    }
    let is_quick = round.settings.is_quick();
    let is_fitted = |function: Function| {
        target.is(&["x86_64"]) && function.attributes().has(Place::Function, "uwtable") && function.is_for_size()
    };
    let mut functions = round.unsanitized();
    let is_searching = round.settings.effort == Effort::Max;
    functions.retain(|&function| lacks_frame_pointer(function) && (is_searching || is_fitted(function)));
    functions.retain(|&function| {
        let explain = |reason| round.admission.explain(function, || format!("no frame pointer is added: {reason}"));
        refusal(function, target).map(explain).is_none()
    });
    let stream = round.stream(&functions);
    let prices = Prices::new(&stream, round.model).with_penalties(round.penalties(&stream));
    let mut candidates = stream.functions.iter().map(|info| weigh(&prices, info)).collect_vec();
    let mut allowance = ALLOWANCE + ALLOWED_SHARE * candidates.iter().map(|it| it.bytes).sum::<f32>();
    let least = if is_quick { LIKELY } else { POSSIBLE };
    candidates.retain(|it| !round.settings.cost || !is_fitted(it.function) || it.is_worth(least));
    candidates.sort_by(|a, b| (b.saving / b.bytes).total_cmp(&(a.saving / a.bytes)));

    // The errors of many functions cancel, unless a program may use each alone.
    let (saving, variance) = candidates.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.saving, sum.1 + it.variance));
    let is_certain_together = is_quick && saving > CERTAIN * f32::sqrt(variance);
    for candidate @ &Candidate { function, bytes, saving, variance, penalty } in &candidates {
        let is_bearable = saving + round.admission.least_slack(function) > CERTAIN * variance.sqrt();
        let is_certain = is_fitted(function) && (candidate.is_worth(CERTAIN) || is_certain_together && is_bearable);
        allowance -= if is_quick && !is_certain { bytes } else { 0.0 };
        let estimate = if is_certain { Estimate { saving, variance: 0.0 } } else { Estimate::guess(saving.max(1.0)) };
        if !is_certain && allowance < 0.0 || !round.admits([(function, 0.0)], estimate) {
            continue;
        } else if is_certain {
            round.editor.settle(function);
        } else {
            round.editor.change(function);
            round.editor.allow_joined_jumps(function);
            round.editor.expect(function, saving, penalty);
        }
        function.set_string_attribute(ATTRIBUTE, b"all");
        round
            .editor
            .describe("FramePointer", function.into(), None, || format!("{} gets a frame pointer", function.name()));
    }
    Ok(())
}

fn lacks_frame_pointer(function: Function) -> bool {
    function.attributes().get(Place::Function, ATTRIBUTE).is_none_or(|kind| kind.text() == Some(b"none"))
}

fn refusal(function: Function, target: Target) -> Option<&'static str> {
    let may_need_register = |inst: Inst| {
        inst.as_call().is_some_and(|call| {
            let is_assembly = call.callee().as_inline_asm().is_some();
            is_assembly && (mobility(inst) != Mobility::Free || !target.is(&["x86_64"]))
                || !is_ordinary_convention(call.convention())
        })
    };
    if function.attributes().at(Place::Function).iter().any(|attribute| is_entry_attribute(attribute.name())) {
        Some("it is entered in a special way")
    } else {
        function.insts().any(may_need_register).then_some("its assembly or one of its calls may need the register")
    }
}

/// The constants that the back end loads by a push and a pop.
fn pushed_constants<'a>(stream: &'a Stream, info: &FunctionInfo) -> impl Iterator<Item = Value> + Clone + 'a {
    let takes_register =
        |pos: &Pos| stream[*pos].is_call || matches!(stream[*pos].opcode, Opcode::Phi | Opcode::Select | Opcode::Ret);
    let operands = info.nodes.clone().filter(takes_register).flat_map(|pos| stream.operands(pos));
    let constants = operands.filter(|operand| operand.source.is_constant()).map(|operand| stream.value(operand.source));
    constants.filter(|&constant| constant.ty().int_width() >= Some(32) && materializing(constant) == Some(Term::Small))
}

fn weigh(prices: &Prices, info: &FunctionInfo) -> Candidate {
    let (stream, frame, bytes) = (prices.stream, prices.frame(info), prices.bytes(info.nodes.clone()));
    let (mut slot_uses, mut stack_arguments, mut slot_bytes, mut crowded) = (0.0, 0.0, 0u64, 0.0);
    for pos in info.nodes.clone() {
        prices.terms(pos, &mut |term, count| match term {
            Term::Slot | Term::SlotAccess => slot_uses += count,
            Term::StackArgument => stack_arguments += count,
            _ => {}
        });
        let slot = stream[pos].inst.filter(|_| stream[pos].opcode == Opcode::Alloca);
        slot_bytes = slot_bytes.saturating_add(slot.map_or(0, |slot| slot.alloca_bytes().unwrap_or(u64::MAX)));
        let (across_calls, between_calls) = prices.live_before(pos);
        let registers = prices.model.saved_registers + prices.model.scratch_registers;
        crowded += if across_calls + between_calls >= registers { prices.penalty(pos) / registers as f32 } else { 0.0 };
    }
    let mut saving = SET_UP + STACK_ARGUMENT * stack_arguments;
    if frame.is_needed {
        saving += SAVED_REGISTER * frame.across_calls.min(prices.model.saved_registers) as f32;
    }
    if frame.is_needed && info.function.attributes().has(Place::Function, "minsize") {
        let pushed = pushed_constants(stream, info);
        saving +=
            SMALL_CONSTANT * pushed.clone().count() as f32 + DISTINCT_SMALL_CONSTANT * pushed.unique().count() as f32;
    }
    // The register allocator's choices change, the more so if it is short of registers.
    let is_short = frame.across_calls + 1 >= prices.model.saved_registers;
    let mut variance = 55.0 + 0.4 * bytes + if is_short { (0.02 * bytes).powi(2) } else { 0.0 };
    if slot_bytes <= NEAR_SLOT_BYTES {
        saving += SLOT_USE * slot_uses;
    } else {
        variance += (2.0 * SLOT_USE * slot_uses).powi(2);
    }
    Candidate { function: info.function, bytes, saving, variance, penalty: prices.penalty(info.nodes.start) + crowded }
}
