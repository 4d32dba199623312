//! Calls a much-used x86-64 function through a wrapper that keeps all registers, where that measures smaller than each
//! caller saving its own.
//!
//! ```text
//! mov %rdi, %rbx                    call a.preserving        a.preserving:           ; preserve_mostcc
//! call check                 =>     call push                  push %rdi ... call check ... pop %rdi
//! mov %rbx, %rdi
//! call push
//! ```
//!
//! The function itself keeps its convention, since nearly every much-used one has a tail call to it or from it, which
//! would then keep its frame. With a wrapper each call can also choose for itself, and hot ones stay as they are.

use super::{Round, frames};
use crate::analysis::target::Target;
use crate::llvm::backend::ObjectFormat;
use crate::llvm::{Builder, Call, Function, Inst, Opcode, Place, TailKind, Type, TypeKind, Value};
use crate::size::admission::{Proposal, User};
use crate::size::estimate::{Estimate, PriceList};
use crate::size::share::body::SharedBody;
use crate::size::share::identity::may_rebuild;
use crate::size::share::legality::{Tie, caller_inspectors, may_join};
use crate::size::share::operation::Operations;
use crate::size::share::properties::Environment;
use crate::size::share::stream::is_tail_call;
use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

const C: u32 = 0;
const FAST: u32 = 8;
const PRESERVE_MOST: u32 = 14;
/// What one call saves on average in the corpus, and what a wrapper takes.
const CALL_SAVING: f32 = 4.0;
const WRAPPER_BYTES: f32 = 80.0;
/// The time of a wrapper's pushes and pops, less those that its caller no longer needs.
const STEPS: f32 = 6.0;
const ARGUMENT_REGISTERS: usize = 6;
/// The starts of the attributes that add code which takes the usual registers to be free.
#[rustfmt::skip]
const INSTRUMENTATION: [&str; 7] = [
    "fentry-call", "function-instrument", "no_callee_saved", "patchable-function", "split-stack", "xray-", "zero-call-used",
];

pub fn run(round: &mut Round) -> Result<()> {
    let (module, target) = (round.editor.module, Target::of(round.editor.module));
    if !target.is(&["x86_64"]) || target.format() != ObjectFormat::Elf {
        return Ok(());
    }
    let (operations, inspectors, mut functions) =
        (Operations::new(module), caller_inspectors(module), round.unsanitized());
    for function in functions.extract_if(.., |function| is_instrumented(*function)) {
        round.admission.explain(function, || format!("the calls in {} stay: it is instrumented", function.name()));
    }
    let prices = round.price_list(&functions);
    let mut groups: IndexMap<(Value, usize, Vec<u64>), Vec<Call>> = IndexMap::new();
    let mut environments = IndexSet::new();
    for &function in &functions {
        let environment = environments.insert_full(Environment::of(function)).0;
        let pays = |call: &Call| prices.frame(function).across_calls > 0 && penalty(*call, &prices) < CALL_SAVING;
        let calls =
            function.insts().filter_map(|inst| inst.as_call()).filter(|call| !round.settings.cost || pays(call));
        for call in calls.filter(|&call| may_wrap(call) && may_join(*call, &inspectors)) {
            let mut description = Vec::new();
            operations.describe(*call, &mut description);
            groups.entry((call.callee(), environment, description)).or_default().push(call);
        }
    }
    let chosen = groups.into_values().filter(|calls| calls.len() > 1 && admits(calls, &prices, round)).collect_vec();
    for caller in chosen.iter().flatten().map(|call| call.function()) {
        round.editor.change(caller);
        round.editor.allow_joined_jumps(caller);
    }
    for calls in chosen {
        let callers = calls.iter().map(|call| call.function()).dedup().collect_vec();
        let wrapper = build_wrapper(&calls, &callers);
        round.editor.adopt(wrapper, callers);
        for call in calls {
            round.editor.expect(call.function(), CALL_SAVING, penalty(call, &prices));
            round.editor.describe("Wrapped", (*call).into(), Some(wrapper), || {
                format!("{} is called through {}, which keeps all registers", call.callee().name(), wrapper.name())
            });
            call.set_operand(call.operand_count() - 1, wrapper);
            call.set_convention(PRESERVE_MOST);
            // These describe the library function that was called.
            for own in ["builtin", "allocsize"].iter().filter_map(|name| call.attributes().get(Place::Function, name)) {
                call.attributes().remove(Place::Function, own);
            }
        }
    }
    Ok(())
}

fn is_instrumented(function: Function) -> bool {
    function.attributes().at(Place::Function).iter().any(|attribute| match attribute.name() {
        "probe-stack" => attribute.text() != Some(b"inline-asm"),
        name => INSTRUMENTATION.iter().any(|start| name.starts_with(start)),
    })
}

fn penalty(call: Call, prices: &PriceList) -> f32 {
    STEPS * prices.penalty(call.block())
}

/// Not an invoke, since an exception would reach its pad without the registers.
fn may_wrap(call: Call) -> bool {
    let Some(callee) = call.target().filter(|callee| callee.intrinsic().is_none()) else { return false };
    let fits_register = |ty: Type| ty.kind() == TypeKind::Pointer || ty.int_width().is_some_and(|bits| bits <= 64);
    let has_own_register = |index| {
        ["sret", "nest", "swiftself", "inreg"].iter().any(|name| call.has_attribute(Place::Parameter(index), name))
    };
    call.opcode() == Opcode::Call
        && [C, FAST].contains(&call.convention())
        && may_rebuild(call)
        && !is_tail_call(*call)
        && !call.has_attribute(Place::Function, "noreturn")
        && !call.function_type().is_variadic()
        && (call.ty().is_void() || fits_register(call.ty()))
        && call.arguments().len() <= ARGUMENT_REGISTERS
        && call.arguments().all(|argument| fits_register(argument.ty()))
        && !(0..call.arguments().len()).any(has_own_register)
        && matches!(Tie::of(callee.value()), Tie::None)
}

fn admits(calls: &[Call], prices: &PriceList, round: &mut Round) -> bool {
    let users = calls.iter().map(|call| call.function()).dedup_with_count();
    let users =
        users.map(|(count, function)| User { function, bytes: 0.0, saving: CALL_SAVING * count as f32 }).collect();
    let saving = calls.iter().map(|&call| CALL_SAVING - penalty(call, prices)).sum::<f32>() - WRAPPER_BYTES;
    let proposal =
        Proposal { users, estimate: Estimate::guess(saving), shared_bytes: WRAPPER_BYTES, ..Proposal::default() };
    round.admission.offer(&proposal).is_ok()
}

fn build_wrapper(calls: &[Call], callers: &[Function]) -> Function {
    let body = SharedBody::new(".preserving", calls[0].function_type(), callers);
    let (wrapper, block) = (body.function, body.function.append_block(""));
    wrapper.set_convention(PRESERVE_MOST);
    let originals: Vec<Inst> = calls.iter().map(|call| **call).collect();
    let inner = body.append(block, &originals).as_call().expect("it is a copy of a call");
    wrapper.arguments().enumerate().for_each(|(index, argument)| inner.set_operand(index, argument));
    inner.set_tail_kind(TailKind::None);
    inner.ensure_location();
    Builder::at_end(block).located_like(*inner).ret(Some(inner.value()).filter(|result| !result.ty().is_void()));
    for place in Place::all(wrapper.arguments().len()) {
        let extensions = ["zeroext", "signext"].iter().filter_map(|name| {
            inner.attributes().get(place, name).or_else(|| inner.target()?.attributes().get(place, name))
        });
        for extension in extensions {
            wrapper.attributes().add(place, extension);
        }
    }
    if calls.iter().all(|call| call.has_attribute(Place::Function, "nounwind")) {
        wrapper.attributes().add_keyword(Place::Function, "nounwind");
    }
    // Its pushes then take no rows in the unwind table.
    if wrapper.attributes().has(Place::Function, "uwtable") {
        frames::add_frame_pointer(wrapper);
    }
    wrapper
}
