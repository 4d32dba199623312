//! Folds functions that are equal: one of them survives, and stands for the rest.
//!
//! ```text
//! static int a(int x) { return x * x + 7; }        static int a(int x) { return x * x + 7; }
//! static int b(int x) { return 7 + x * x; }   =>
//! int f(int x) { return a(x) + b(1); }             int f(int x) { return a(x) + a(1); }
//! ```
//!
//! A twin whose address or name matters becomes an alias or a thunk. The callers of folded functions may be equal in turn.

use super::Round;
use crate::analysis::hash::mix;
use crate::analysis::target::Target;
use crate::llvm::backend::ObjectFormat;
use crate::llvm::{Call, Function, Global, Inst, Linkage, Opcode, Place, Value};
use crate::size::admission::{Proposal, Refusal, User};
use crate::size::estimate::{Estimate, Prices, Term};
use crate::size::share::body::make_thunk;
use crate::size::share::identity::*;
use crate::size::share::legality::{Mobility, is_forwardable};
use crate::size::share::operation::{Operations, describe_attributes, weaken_attributes};
use crate::size::share::properties::is_sanitized;
use crate::size::share::stream::{FunctionInfo, Role, Source, Stream};
use crate::size::transaction::Forward;
use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// How many calls up a fold can still make the callers equal, within one round.
const CALL_DEPTH: usize = 8;
/// Where the linker may fold the functions for nothing, thunks must save this many times their own size.
const THUNK_RETURN: f32 = 8.0;

/// Equal for two functions exactly if either can do the other's work.
fn description(stream: &Stream, info: &FunctionInfo) -> Vec<u64> {
    let function = info.function;
    let module = function.module();
    let mut key =
        vec![info.environment.into(), function.value_type().id(), function.ty().id(), function.convention().into()];
    describe_attributes(function.attributes(), function.arguments().len(), &mut key);
    key.extend(is_sanitized(function).then(|| function.attributes().id().number()));
    let is_binding = |kind| !matches!(module.metadata_kind_name(kind).as_str(), "dbg" | "prof" | "guid");
    key.extend(function.metadata().into_iter().filter(|(kind, _)| is_binding(*kind)).map(|(_, node)| node.id()));
    let calls_itself = is_settled(function);
    for pos in info.nodes.clone() {
        key.push(u64::MAX - u64::from(stream[pos].symbol));
        // The survivor is not compiled in a trial, so it must keep its jumps and the width of its accesses.
        key.extend([stream[pos].is_tail_call.into(), stream[pos].inst.and_then(Inst::alignment).map_or(0, u64::from)]);
        let first = key.len();
        key.extend(stream.operands(pos).iter().map(|operand| match operand.source {
            Source::Node(source) => u64::from(source - info.nodes.start) << 2,
            Source::Argument(leaf) => u64::from(leaf - info.arguments.start) << 2 | 1,
            own if operand.role == Role::Callee && calls_itself && stream.value(own) == function.value() => 2,
            Source::Constant(leaf) => u64::from(leaf) << 2 | 3,
        }));
        if stream[pos].is_commutative {
            key[first..first + 2].sort_unstable();
        }
    }
    for marker in stream.markers_in(info.nodes.clone()) {
        let slot = marker.slot.map_or(0, |slot| slot - info.nodes.start);
        key.extend([marker.hint as u64, slot.into(), (marker.before - info.nodes.start).into()]);
    }
    key
}

/// The functions that agree with another in their type, blocks, stores and callees, which is far quicker to tell than
/// equality.
fn possible_twins(functions: Vec<Function>) -> Vec<Function> {
    let outline = |function: &Function| {
        let word = |inst: Inst| match inst.opcode() {
            Opcode::Store => inst.operand(0).ty().id(),
            Opcode::Call | Opcode::Invoke => {
                let callee = inst.as_call().and_then(Call::target);
                callee
                    .filter(|callee| callee != function && callee.intrinsic().is_none())
                    .map_or(0, |callee| callee.id())
            }
            opcode => opcode.is_terminator().into(),
        };
        let words = function.insts().map(word).filter(|&word| word != 0);
        words.fold(function.value_type().id(), |sum, word| sum.wrapping_add(mix(word, 0)))
    };
    let is_plain = |function: &Function| {
        !function.has_prefix_or_prologue_data() && !function.blocks().any(|block| block.has_address_taken())
    };
    let functions = functions.into_iter().filter(is_plain).map(|function| (outline(&function), function)).collect_vec();
    let counts = functions.iter().map(|(outline, _)| *outline).counts();
    functions.into_iter().filter(|(outline, _)| counts[outline] > 1).map(|(_, function)| function).collect()
}

/// Whether all uses of `function` may name another function instead, and it may then go.
fn is_replaceable(round: &Round, function: Function) -> bool {
    let is_only_called = || function.uses().all(|used| direct_call(used, function).is_some());
    let may_change =
        |user: Value| user.as_inst().is_none_or(|user| round.eligibility.may_change_calls_in(user.function()));
    is_discardable(function)
        && !is_retained(function)
        && (has_anonymous_address(function) || is_only_called())
        && function.users().all(may_change)
}

/// Whether the program is sure to hold this very body, which others can then rely on.
fn is_exact(function: Function) -> bool {
    (function.linkage().is_local() || function.linkage() == Linkage::External) && function.comdat().is_none()
}

pub fn run(round: &mut Round) -> Result<()> {
    let mut functions = std::mem::take(&mut round.functions);
    for _ in 0..CALL_DEPTH {
        let stream = round.stream(&possible_twins(functions));
        let mut classes: IndexMap<Vec<u64>, Vec<&FunctionInfo>, FxBuildHasher> = IndexMap::default();
        for info in &stream.functions {
            classes.entry(description(&stream, info)).or_default().push(info);
        }
        let prices = Prices::new(&stream, round.model);
        let classes = classes.into_values().filter(|class| class.len() > 1);
        let callers: FxHashSet<Function> = classes.flat_map(|class| fold_class(round, &prices, &class)).collect();
        if callers.is_empty() {
            break;
        }
        let is_thunk = |function: &Function| round.editor.transaction.changed.contains_key(function);
        let is_due = |function: &Function| {
            callers.contains(function) && round.eligibility.may_change(*function) && !is_thunk(function)
        };
        functions = round.editor.module.definitions().filter(is_due).collect();
    }
    Ok(())
}

/// What becomes of a twin.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Erased,
    Alias,
    Thunk,
}

/// Returns the callers that now name the survivor. Equal functions that stay are left to the linker, if it folds.
fn fold_class(round: &mut Round, prices: &Prices, class: &[&FunctionInfo]) -> Vec<Function> {
    let (stream, settings, target) = (prices.stream, round.settings, Target::of(round.editor.module));
    let trusts_linker = settings.cost && settings.icf;
    // A comdat function that becomes local no longer folds with its copies in other files.
    let may_localize = |function: Function| !(settings.cost && settings.per_file) && is_replaceable(round, function);
    // A public survivor needs a second, local name.
    let may_survive = |function: Function| {
        is_exact(function) && (function.linkage().is_local() || target.links_by_section()) || may_localize(function)
    };
    let rank = |info: &&&FunctionInfo| (!is_exact(info.function), is_replaceable(round, info.function));
    let Some(&survivor) = class.iter().filter(|info| may_survive(info.function)).min_by_key(rank) else {
        class.iter().filter(|_| trusts_linker).for_each(|info| round.eligibility.leave_alone(info.function));
        return Vec::new();
    };
    let (kept, bytes) = (survivor.function, prices.bytes(survivor.nodes.clone()));
    let thunk_bytes = prices.model[Term::Function] + prices.model[Term::Call];
    let thunk_pays = match trusts_linker {
        // Where the linker does fold them, a thunk only adds to what an entry point needs.
        true => (class.len() - 1) as f32 * bytes > THUNK_RETURN * thunk_bytes && !round.admission.guards_entry_points(),
        false => !settings.cost || bytes > 2.0 * prices.model[Term::Call],
    };
    let may_thunk = thunk_pays
        && is_forwardable(kept)
        && survivor.nodes.clone().all(|pos| stream[pos].mobility != Mobility::Pinned);

    let (mut has_folded, mut callers) = (false, Vec::new());
    for info in class.iter().filter(|info| info.function != kept) {
        let twin = info.function;
        // Mach-O ties each symbol to its own piece of code.
        let may_alias = has_anonymous_address(twin)
            && is_exact(twin)
            && !is_retained(twin)
            && target.format() != ObjectFormat::MachO;
        let fates = [(Fate::Erased, is_replaceable(round, twin)), (Fate::Alias, may_alias), (Fate::Thunk, may_thunk)];
        let fate = fates.into_iter().find_map(|(fate, is_possible)| is_possible.then_some(fate));
        // With fewer promises the code may be longer, which an entry point that uses only one of the two would pay for.
        let is_free =
            round.admission.audience(twin) == round.admission.audience(kept) || promise_alike(stream, survivor, info);
        let Some(fate) = fate.filter(|&fate| is_free && is_admitted(round, twin, kept, bytes, fate)) else {
            [twin, kept]
                .into_iter()
                .filter(|_| trusts_linker)
                .for_each(|function| round.eligibility.leave_alone(function));
            continue;
        };
        if !std::mem::replace(&mut has_folded, true) {
            // What the survivor assumes, and what it reads to do so, may not hold for a twin.
            survivor.disposable.iter().for_each(|inst| inst.erase_with_poison());
        }
        adapt(stream, survivor, info);
        if fate == Fate::Thunk {
            round.editor.change(twin);
        }
        round.editor.describe("Folded", twin.into(), None, || {
            format!("{} is equal to {}, and folds into it", twin.name(), kept.name())
        });
        let name = round.editor.local_name(kept);
        match fate {
            Fate::Erased => callers.extend(round.editor.replace(twin, || twin.replace_uses_with(name))),
            Fate::Alias => drop(round.editor.replace(twin, || twin.replace_with_alias(kept))),
            Fate::Thunk => {
                round.editor.forward(twin, Forward::Twin);
                call_survivor(twin, kept, name);
            }
        }
    }
    callers.extend(kept.users().filter(|_| has_folded).filter_map(Value::as_inst).map(|user| user.function()));
    callers
}

fn is_admitted(round: &mut Round, twin: Function, kept: Function, bytes: f32, fate: Fate) -> bool {
    let outcome = round.admission.offer(&Proposal {
        users: vec![User { function: twin, bytes, saving: bytes }],
        estimate: Estimate { saving: bytes, variance: 0.0 },
        symbols: vec![*kept],
        is_replacement: fate != Fate::Thunk,
        ..Proposal::default()
    });
    if let Err(Refusal::Unfit(_, reason)) = outcome {
        round.admission.explain(twin, || format!("{} is equal to {}, but stays: {reason}", twin.name(), kept.name()));
    }
    outcome.is_ok()
}

fn promise_alike(stream: &Stream, a: &FunctionInfo, b: &FunctionInfo) -> bool {
    let operations = Operations::new(a.function.module());
    let promises = |info: &FunctionInfo| {
        let mut key = vec![
            info.function.attributes().id().number(),
            info.function.code_alignment().into(),
            info.disposable.len() as u64,
        ];
        for inst in info.nodes.clone().filter_map(|pos| stream[pos].inst) {
            key.push(inst.flags().bits().into());
            operations.describe_promises(inst, &mut key);
        }
        key
    };
    promises(a) == promises(b)
}

/// Makes the survivor promise no more than `twin` does.
fn adapt(stream: &Stream, survivor: &FunctionInfo, twin: &FunctionInfo) {
    let (kept, operations) = (survivor.function, Operations::new(survivor.function.module()));
    if !is_exact(kept) {
        kept.set_comdat(None);
        kept.set_linkage(Linkage::Internal);
    }
    kept.set_code_alignment(kept.code_alignment().max(twin.function.code_alignment()));
    weaken_attributes(kept.attributes(), twin.function.attributes(), kept.arguments().len(), false);
    // The twin may have run inside the survivor.
    kept.attributes()
        .get(Place::Function, "norecurse")
        .into_iter()
        .for_each(|promise| kept.attributes().remove(Place::Function, promise));
    for (own, other) in
        survivor.nodes.clone().zip(twin.nodes.clone()).filter_map(|(a, b)| stream[a].inst.zip(stream[b].inst))
    {
        operations.weaken(own, other);
    }
}

/// Makes the empty `twin` a thunk that reaches `kept` by its local name.
fn call_survivor(twin: Function, kept: Function, name: Global) {
    let arguments: Vec<Value> = twin.arguments().map(Into::into).collect();
    let call = make_thunk(twin, kept, &arguments);
    for place in Place::all(arguments.len()).filter(|place| *place != Place::Function) {
        kept.attributes().at(place).into_iter().for_each(|attribute| call.attributes().add(place, attribute));
    }
    call.set_operand(call.operand_count() - 1, name);
}
