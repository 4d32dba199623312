//! Inlines a local function into all its callers, where that measures smaller than the function and its calls.
//!
//! ```text
//! static int count(List *l) { return l ? size(l) : 0; }        int a(List *l) { return (l ? size(l) : 0) + 1; }
//! int a(List *l) { return count(l) + 1; }                 =>   int b(void) { return size(&all); }
//! int b(void) { return count(&all); }
//! ```
//!
//! LLVM's inliner has made its choices by then, but it counts neither a function's frame nor its unwind entry. A caller's
//! edits stay or go as one, so in one round it takes in only one doubtful function. Outlining comes later, and shares
//! again whatever measures smaller that way.

use super::Round;
use crate::llvm::{Call, Function, Opcode, Place, Value};
use crate::size::estimate::{Estimate, PriceList, Term};
use crate::size::measure::length;
use crate::size::share::identity::{callers, is_discardable};
use crate::size::share::legality::{caller_inspectors, is_entry_attribute};
use crate::size::share::properties::{Environment, wants_speed};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most instructions that the further copies of a function may have together.
const MOST_COPIED: usize = 120;
/// The most functions that one takes in, in one round. Each costs time in proportion to the caller.
const MOST_CALLEES: usize = 64;
/// The share of a body that is left once it is simplified in its caller.
const REMAINDER: f32 = 0.85;
/// How far the estimate may be wrong, in bytes for each call.
const DOUBT: f32 = 10.0;
const CLEAN_UP: &str = "sroa,early-cse<memssa>,correlated-propagation,instcombine<no-verify-fixpoint>,jump-threading,\
                        simplifycfg<hoist-common-insts;sink-common-insts>,instcombine<no-verify-fixpoint>,adce";

struct Candidate {
    callee: Function,
    calls: Vec<Call>,
    callers: Vec<Function>,
}

pub fn run(round: &mut Round) -> Result<()> {
    let inspectors = caller_inspectors(round.editor.module);
    let candidates = round.unsanitized().into_iter().filter_map(|callee| candidate(callee, round, &inspectors));
    let candidates = candidates.collect_vec();
    let involved = candidates.iter().flat_map(|it| it.callers.iter().chain([&it.callee])).copied().unique();
    let prices = round.price_list(&involved.collect_vec());
    let priced = candidates.iter().map(|candidate| (saving(candidate, &prices, round), candidate)).collect_vec();

    // For each function with a part in this round, how many more it may take in.
    let mut room: FxHashMap<Function, usize> = FxHashMap::default();
    let mut chosen = Vec::new();
    for (saving, candidate) in priced.into_iter().sorted_by(|a, b| b.0.total_cmp(&a.0)) {
        let Candidate { callee, calls, callers } = candidate;
        let doubt = DOUBT * calls.len().min(4) as f32;
        let is_clear = saving > doubt || !round.settings.cost;
        let is_free = |caller: &Function| room.get(caller).is_none_or(|&room| room > 0 && is_clear);
        if room.contains_key(callee) || !callers.iter().all(is_free) {
            round.editor.put_off(*callee);
        } else if round.admits(callers.iter().map(|&it| (it, prices.body_bytes(it))), Estimate::guess(saving + doubt)) {
            for &caller in callers {
                *room.entry(caller).or_insert(if is_clear { MOST_CALLEES } else { 1 }) -= 1;
            }
            room.insert(*callee, 0);
            round.editor.inline(*callee, callers);
            chosen.push(candidate);
        }
    }
    for Candidate { callee, calls, .. } in &chosen {
        for &call in calls {
            round.editor.describe("Inlined", (*call).into(), None, || format!("{} is inlined", callee.name()));
            call.inline(true);
        }
    }
    let callers = chosen.iter().flat_map(|candidate| &candidate.callers).unique();
    callers.into_iter().try_for_each(|&caller| round.editor.tidy(caller, CLEAN_UP))
}

fn candidate(callee: Function, round: &Round, inspectors: &FxHashSet<Value>) -> Option<Candidate> {
    if !callee.linkage().is_local() || !is_discardable(callee) || round.editor.is_new(callee) {
        return None;
    }
    let (calls, has_other_uses) = callers(callee, round.eligibility);
    if has_other_uses || calls.len().checked_sub(1)? * length(callee).saturating_sub(3) > MOST_COPIED {
        return None;
    }
    // The order of uses differs between a module in memory and the same one read from a file.
    let callers =
        calls.iter().map(|call| call.function()).unique().sorted_by_cached_key(|it| it.name_bytes()).collect_vec();
    let candidate = Candidate { callee, calls, callers };
    let refusal = refusal(&candidate, round, inspectors);
    let explain = |reason| round.admission.explain(callee, || format!("{} is not inlined: {reason}", callee.name()));
    refusal.map(explain).is_none().then_some(candidate)
}

fn refusal(candidate: &Candidate, round: &Round, inspectors: &FxHashSet<Value>) -> Option<&'static str> {
    let Candidate { callee, calls, callers } = candidate;
    let has = |function: Function, name| function.attributes().has(Place::Function, name);
    let is_alike = |&caller: &Function| {
        Environment::of(caller) == Environment::of(*callee)
            && has(caller, "null_pointer_is_valid") == has(*callee, "null_pointer_is_valid")
            && wants_speed(caller) == wants_speed(*callee)
            && caller.personality().zip(callee.personality()).is_none_or(|(own, other)| own == other)
    };
    let has_own_frame = inspectors.contains(&callee.value())
        || callee.attributes().at(Place::Function).iter().any(|attribute| is_entry_attribute(attribute.name()))
        || callee.insts().any(|inst| inst.opcode() == Opcode::Alloca && !inst.is_static_alloca());
    // Assembly may define a label, which must stay single.
    let is_single = |call: Call| {
        call.callee().as_inline_asm().is_some_and(|asm| !asm.template().is_empty())
            || call.has_attribute(Place::Function, "noduplicate")
    };
    if calls.iter().any(|call| call.has_attribute(Place::Function, "noinline")) {
        Some("it is marked noinline")
    } else if callers.contains(callee) {
        Some("it calls itself")
    } else if !callers.iter().all(|&caller| round.eligibility.may_change(caller)) {
        Some("one of its callers may not change")
    } else if !callers.iter().all(is_alike) {
        Some("one of its callers is compiled in another way")
    } else if has_own_frame || !callee.can_be_inlined() {
        Some("it needs a frame of its own")
    } else {
        callee.insts().filter_map(|inst| inst.as_call()).any(is_single).then_some("it has code that may not be copied")
    }
}

fn saving(Candidate { callee, calls, .. }: &Candidate, prices: &PriceList, round: &Round) -> f32 {
    let (body, model) = (prices.body_bytes(*callee), round.model);
    let at_call = |call: &Call| {
        // A constant argument decides branches, and needs no register.
        let constants = call.arguments().filter(|argument| argument.as_signed().is_some()).count();
        prices.bytes(**call) + constants as f32 * model[Term::Compare] - REMAINDER * (body - model[Term::Return])
    };
    body + prices.frame(*callee).bytes(model) + calls.iter().map(at_call).sum::<f32>()
}
