//! `whittle-merge`: one shared body for each group of similar functions.
//!
//! Equal functions fold first (`fold`). The rest are *members* that may join a *family*: `neighbours` finds likely
//! pairs by hashing, `align` lines them up in *columns*, `plan` works out the body and `price` its saving, and `gather`
//! grows the families, with a `penalty` on the time that they lose. Constants that differ become *extra* parameters; code that only some members have is guarded by
//! a *selector* parameter. `emit` builds the body, which is priced again, and `forward` sends the members' callers
//! to it. A family waits for a later round if its members' callees are merged in this one, since that can make them
//! agree.

mod align;
mod emit;
mod family;
pub(super) mod forward;
mod gather;
mod liveness;
mod member;
mod neighbours;
mod penalty;
mod plan;
mod price;
mod variables;

use crate::llvm::{Function, Remarks, Value};
use crate::pass::{PassInfo, working_on};
use crate::size::estimate::{Estimate, Model, Prices, Term};
use crate::size::session::{Session, Settings, saving_clause, size_pass};
use crate::size::share::stream::Stream;
use anyhow::Result;
use forward::Merge;
use itertools::{Itertools, izip};
use member::Member;
use plan::{Origin, Plan};
use price::Pricer;
use rustc_hash::FxHashSet;

pub const PASS: PassInfo = PassInfo {
    name: "whittle-merge",
    build: |options| Ok(size_pass(vec![(Settings::PLAIN.read(options)?, merge)])),
    required: false,
    automatic: |_| None,
};

const ROUNDS: usize = 3;
const FOLD_ROUNDS: usize = 8;

pub fn merge(session: &mut Session) -> Result<()> {
    let remarks = Remarks::new(c"whittle-merge", session.module);
    let among = |session: &Session, set: &FxHashSet<Function>| {
        session.functions().into_iter().filter(|function| set.contains(function)).collect_vec()
    };
    // The functions that the round before changed or put off.
    let mut fresh: FxHashSet<Function> = session.functions().into_iter().collect();
    for round in 1..=ROUNDS {
        let mut unfolded = fresh.clone();
        for _ in 0..FOLD_ROUNDS {
            unfolded = super::fold::fold(session, among(session, &unfolded), remarks);
            fresh.extend(&unfolded);
        }
        fresh = merge_families(session, among(session, &fresh), remarks, round < ROUNDS)?;
    }
    Ok(())
}

/// Whether the members differ in a callee or other constant that is one of `merging`.
fn awaits(stream: &Stream, plan: &Plan, merging: &FxHashSet<Value>) -> bool {
    let parameterized = plan.extras.iter().flat_map(|extra| extra.constants.iter().flatten().copied());
    let arms = plan.needs.iter().filter(|need| need.arms.len() > 1).flat_map(|need| &need.arms);
    let selected =
        arms.filter_map(|(_, origin)| if let Origin::Constant(source) = origin { Some(*source) } else { None });
    parameterized.chain(selected).any(|source| merging.contains(&stream.value(source)))
}

/// Returns the functions that it changed or put off.
fn merge_families(
    session: &mut Session,
    mut functions: Vec<Function>,
    remarks: Remarks,
    may_wait: bool,
) -> Result<FxHashSet<Function>> {
    let (cost, model) = (session.settings.cost, session.model.clone());
    functions.retain(|function| cost || !session.is_new(*function));
    let stream = Stream::of(&functions);
    let prices = Prices::new(&stream, &model).with_penalties(session.penalties(&stream));
    let members = stream.functions.iter().filter_map(|info| Member::new(&prices, info, session.weight(info.function)));
    let members = members.filter(|member| !cost || member.bytes > 2.0 * model[Term::Call]).collect_vec();
    let families = gather::gather(&prices, &members, cost);
    let merging: FxHashSet<Value> =
        families.iter().flat_map(|family| &family.members).map(|member| member.function().into()).collect();

    let mut changed = FxHashSet::default();
    let mut drafts = Vec::new();
    for family in &families {
        let pricer = Pricer { prices: &prices, family, cost };
        let mut plan = Plan::new(&stream, family);
        pricer.parameterize_constants(&mut plan);
        if may_wait && awaits(&stream, &plan, &merging) {
            changed.extend(family.members.iter().map(|member| member.function()));
            continue;
        }
        working_on(family.members[0].function());
        let body = emit::emit(&stream, family, &plan);
        session.tidy(body.function, "mem2reg,simplifycfg,instsimplify,simplifycfg")?;
        drafts.push(Draft { pricer, plan, body });
    }
    let merges = admit(session, drafts, remarks);
    changed.extend(forward::install(session, &merges));
    Ok(changed)
}

/// A body that is built, but that nothing calls yet.
struct Draft<'a> {
    pricer: Pricer<'a>,
    plan: Plan<'a>,
    body: emit::Body,
}

/// Prices the bodies as they turned out.
fn estimates(model: &Model, drafts: &[Draft]) -> Vec<Estimate> {
    let bodies = Stream::of(&drafts.iter().map(|draft| draft.body.function).collect_vec());
    let prices = Prices::new(&bodies, model);
    let estimate = |(draft, info): (&Draft, _)| draft.pricer.estimate_as_built(&draft.plan, &prices, info);
    drafts.iter().zip(&bodies.functions).map(estimate).collect()
}

/// Erases the bodies that are not worth having.
fn admit(session: &mut Session, drafts: Vec<Draft>, remarks: Remarks) -> Vec<Merge> {
    let estimates = if session.settings.cost {
        estimates(&session.model, &drafts)
    } else {
        vec![Estimate::default(); drafts.len()]
    };
    let mut merges = Vec::new();
    for (Draft { pricer, plan, body }, is_admitted, estimate) in izip!(drafts, session.admit(&estimates), estimates) {
        if !is_admitted {
            session.forget(body.function);
            body.function.clear_body();
            body.function.erase();
            continue;
        }
        let members = pricer.family.members.iter().map(|member| member.function()).collect_vec();
        for member in &members {
            remarks.applied("Merged", member.entry().first_non_phi(), || {
                let (name, count, saving) =
                    (member.name(), members.len(), saving_clause(pricer.cost.then_some(estimate)));
                format!("{name} is one of {count} functions that share {}{saving}", body.function.name())
            });
        }
        session.frequencies.join(body.function, &members);
        let redirected = (0..members.len()).filter(|&member| pricer.redirects_callers(&plan, member)).collect();
        merges.push(Merge { body, members, redirected });
    }
    merges
}
