//! Folds functions that are equal: one of them survives, and stands for the rest.

use super::merge::forward::make_thunk;
use crate::analysis::hash::mix;
use crate::llvm::{Call, Function, Inst, Linkage, Opcode, Place, Remarks, Value};
use crate::size::estimate::{Prices, Term};
use crate::size::session::Session;
use crate::size::share::identity::*;
use crate::size::share::legality::{Mobility, is_forwardable};
use crate::size::share::operation::{Operations, describe_attributes, weaken_attributes};
use crate::size::share::stream::{FunctionInfo, Role, Source, Stream};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Where the linker may fold the functions for nothing, thunks must save this many times their own size.
const THUNK_RETURN: f32 = 8.0;

/// Equal for two functions exactly if either can do the other's work.
fn description(stream: &Stream, info: &FunctionInfo) -> Vec<u64> {
    let function = info.function;
    let module = function.module();
    let mut key =
        vec![info.environment.into(), function.value_type().id(), function.ty().id(), function.convention().into()];
    describe_attributes(function.attributes(), function.arguments().len(), &mut key);
    let is_binding = |kind| !matches!(module.metadata_kind_name(kind).as_str(), "dbg" | "prof");
    key.extend(function.metadata().into_iter().filter(|(kind, _)| is_binding(*kind)).map(|(_, node)| node.id()));
    let calls_itself = is_settled(function);
    for pos in info.nodes.clone() {
        key.push(u64::MAX - u64::from(stream[pos].symbol));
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
fn is_replaceable(function: Function) -> bool {
    let is_only_called = || function.uses().all(|used| direct_call(used, function).is_some());
    is_discardable(function) && !is_retained(function) && (has_anonymous_address(function) || is_only_called())
}

/// Whether the program is sure to hold this very body, which others can then rely on.
fn is_exact(function: Function) -> bool {
    let is_own = function.linkage().is_local() || function.linkage() == Linkage::External;
    is_own && is_settled(function) && function.comdat().is_none()
}

/// Folds those of `functions` that are equal, and returns the survivors' callers, which may be equal now.
/// Equal functions that stay are left to the linker, if it folds.
pub fn fold(session: &mut Session, functions: Vec<Function>, remarks: Remarks) -> FxHashSet<Function> {
    let stream = Stream::of(&possible_twins(functions));
    let mut classes: IndexMap<Vec<u64>, Vec<&FunctionInfo>, FxBuildHasher> = IndexMap::default();
    for info in &stream.functions {
        classes.entry(description(&stream, info)).or_default().push(info);
    }
    let model = session.model.clone();
    let prices = Prices::new(&stream, &model);
    let classes = classes.into_values().filter(|class| class.len() > 1);
    let survivors = classes.filter_map(|class| fold_class(session, &prices, &class, remarks)).collect_vec();
    survivors
        .iter()
        .flat_map(|survivor| survivor.users())
        .filter_map(Value::as_inst)
        .map(|user| user.function())
        .collect()
}

/// Returns the survivor, if anything folded into it.
fn fold_class(session: &mut Session, prices: &Prices, class: &[&FunctionInfo], remarks: Remarks) -> Option<Function> {
    let (stream, settings) = (prices.stream, session.settings);
    let trusts_linker = settings.cost && settings.icf;
    // A comdat function that becomes local no longer folds with its copies in other files.
    let may_localize = |function: Function| !(settings.cost && settings.per_file) && is_replaceable(function);
    let rank = |info: &&&FunctionInfo| (!is_exact(info.function), is_replaceable(info.function));
    let Some(&survivor) =
        class.iter().filter(|info| is_exact(info.function) || may_localize(info.function)).min_by_key(rank)
    else {
        class.iter().filter(|_| trusts_linker).for_each(|info| session.leave_alone(info.function));
        return None;
    };
    let kept = survivor.function;
    let bytes = prices.bytes(survivor.nodes.clone());
    let thunk_bytes = prices.model[Term::Function] + prices.model[Term::Call];
    let thunk_pays = match trusts_linker {
        true => (class.len() - 1) as f32 * bytes > THUNK_RETURN * thunk_bytes,
        false => !settings.cost || bytes > 2.0 * prices.model[Term::Call],
    };
    let may_thunk = thunk_pays
        && is_forwardable(kept)
        && survivor.nodes.clone().all(|pos| stream[pos].mobility != Mobility::Pinned);

    let mut has_folded = false;
    for info in class.iter().filter(|info| info.function != kept) {
        let twin = info.function;
        // Mach-O ties each symbol to its own piece of code.
        let may_alias = has_anonymous_address(twin)
            && is_exact(twin)
            && !is_retained(twin)
            && !session.module.triple().contains("apple");
        if !is_replaceable(twin) && !may_alias && !may_thunk {
            [twin, kept].into_iter().filter(|_| trusts_linker).for_each(|function| session.leave_alone(function));
            continue;
        }
        if !session.begin_rewrite() {
            break;
        }
        if !std::mem::replace(&mut has_folded, true) {
            // What the survivor assumes, and what it reads to do so, may not hold for a twin.
            survivor.disposable.iter().for_each(|inst| inst.erase_with_poison());
        }
        remarks.applied("Folded", twin.entry().first_non_phi(), || {
            format!("{} is equal to {}, and folds into it", twin.name(), kept.name())
        });
        adapt(session, stream, survivor, info);
        if is_replaceable(twin) {
            twin.replace_uses_with(kept);
            session.forget(twin);
            twin.erase();
        } else if may_alias {
            session.forget(twin);
            twin.replace_with_alias(kept);
        } else {
            forward(twin, kept);
            session.leave_alone(twin);
        }
    }
    has_folded.then_some(kept)
}

/// Makes the survivor promise no more than `twin` does.
fn adapt(session: &Session, stream: &Stream, survivor: &FunctionInfo, twin: &FunctionInfo) {
    let (kept, operations) = (survivor.function, Operations::new(session.module));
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

fn forward(twin: Function, kept: Function) {
    twin.clear_body();
    let arguments: Vec<Value> = twin.arguments().map(Into::into).collect();
    let call = make_thunk(twin, kept, &arguments);
    for place in Place::all(arguments.len()).filter(|place| *place != Place::Function) {
        kept.attributes().at(place).into_iter().for_each(|attribute| call.attributes().add(place, attribute));
    }
    for call in
        twin.uses().filter_map(|used| direct_call(used, twin)).collect_vec().into_iter().filter(|_| is_settled(twin))
    {
        call.set_operand(call.operand_count() - 1, kept);
    }
}
