//! Gives each group of similar functions one shared body.
//!
//! ```text
//! int a(int x) { log(x); return x * 3; }         int a(int x) { return a.merged(x, 0, 3); }
//! int b(int x) { return x * 5; }            =>   int b(int x) { return a.merged(x, 1, 5); }
//!                                                static int a.merged(int x, int selector, int extra) {
//!                                                  if (!selector) log(x);
//!                                                  return x * extra;
//!                                                }
//! ```
//!
//! Functions are *members* that may join a *family*. `neighbours` finds likely pairs by MinHash, `align` lines them up
//! in *columns* by sequence alignment, `plan` works out the body, `price` its saving and `penalty` the time that it adds,
//! and `gather` grows the families. Constants that differ become *extra* parameters, and a *selector* parameter guards
//! the code that only some members have. `emit` builds the body, and `forward` sends the members' callers to it. A family
//! waits for a later round if its members' callees are merged in this one, since that can make them agree.

mod align;
mod emit;
mod family;
mod forward;
mod gather;
mod liveness;
mod member;
mod neighbours;
mod penalty;
mod plan;
mod price;
mod variables;

use super::Round;
use crate::analysis::call_graph::Callee;
use crate::analysis::references::named_by;
use crate::llvm::Value;
use crate::pass::working_on;
use crate::size::admission::{Proposal, Refusal};
use crate::size::estimate::{Prices, Term};
use crate::size::share::stream::Stream;
use anyhow::Result;
use family::Family;
use forward::Merge;
use itertools::Itertools;
use member::Member;
use plan::{Origin, Plan};
use price::Pricer;
use rustc_hash::FxHashSet;

/// A body that is built, but that nothing calls yet.
struct Draft<'a, 'b> {
    pricer: Pricer<'a, 'b>,
    plan: Plan<'b>,
    body: emit::Body,
}

pub fn run(round: &mut Round) -> Result<()> {
    let (cost, model) = (round.settings.cost, round.model);
    let mut functions = std::mem::take(&mut round.functions);
    functions.retain(|&function| cost || !round.editor.is_new(function));
    let stream = round.stream(&functions);
    let prices = Prices::new(&stream, model).with_penalties(round.penalties(&stream));
    let members = stream.functions.iter().filter_map(|info| Member::new(&prices, info, round));
    let members = members.filter(|member| !cost || member.bytes > 2.0 * model[Term::Call]).collect_vec();
    let mut families = gather::gather(&prices, &members, cost, &mut round.admission);
    let merging: FxHashSet<Value> =
        families.iter().flat_map(|family| &family.members).map(|member| member.function().into()).collect();

    let mut merges = Vec::new();
    // A family that is refused comes back in smaller parts.
    while !families.is_empty() {
        let mut drafts = Vec::new();
        for family in &families {
            let pricer = Pricer { prices: &prices, family, cost };
            let plan = pricer.plan(&mut round.admission);
            if !round.is_last() && awaits(&stream, &plan, &merging) {
                family.members.iter().for_each(|member| round.editor.put_off(member.function()));
                continue;
            }
            working_on(family.members[0].function());
            let body = emit::emit(&stream, family, &plan);
            round.editor.tidy(body.function, "mem2reg,simplifycfg,instsimplify,simplifycfg")?;
            drafts.push(Draft { pricer, plan, body });
        }
        families = propose(round, drafts, &mut merges);
    }
    forward::install(round, &merges);
    Ok(())
}

/// Whether the members differ in a callee or other constant that is one of `merging`.
fn awaits(stream: &Stream, plan: &Plan, merging: &FxHashSet<Value>) -> bool {
    let arms = plan.needs.iter().filter(|need| need.arms.len() > 1).flat_map(|need| &need.arms);
    let selected =
        arms.filter_map(|(_, origin)| if let Origin::Constant(source) = origin { Some(*source) } else { None });
    plan.extra_constants().chain(selected).any(|source| merging.contains(&stream.value(source)))
}

/// Prices each body as it turned out.
fn proposals(round: &Round, drafts: &[Draft]) -> Vec<Proposal> {
    let bodies = Stream::of(&drafts.iter().map(|draft| draft.body.function).collect_vec());
    let prices = Prices::new(&bodies, round.model);
    let proposal = |(Draft { pricer, plan, body }, info): (&Draft, _)| {
        let symbols = named_by(*body.function).into_iter().filter(|global| *global != *body.function).collect();
        let members = pricer.family.members.iter().map(|member| member.function());
        // What the members call, the body calls too, if only through a parameter.
        let callees = members.flat_map(Callee::all_in).unique().collect();
        Proposal { symbols, callees, ..pricer.proposal(plan, &prices, info) }
    };
    drafts.iter().zip(&bodies.functions).map(proposal).collect()
}

/// Offers the greatest saving first, and erases the bodies that are refused. Returns the parts of those to try again.
fn propose<'a>(round: &mut Round, drafts: Vec<Draft<'a, '_>>, merges: &mut Vec<Merge>) -> Vec<Family<'a>> {
    let proposals = proposals(round, &drafts);
    let order =
        (0..drafts.len()).sorted_by(|&a, &b| proposals[b].estimate.saving.total_cmp(&proposals[a].estimate.saving));
    let mut outcomes = drafts.iter().map(|_| Err(Refusal::NotWanted)).collect_vec();
    order.clone().for_each(|at| outcomes[at] = round.admission.offer(&proposals[at]));
    // What the others saved may pay for these.
    for at in order.filter(|&at| matches!(outcomes[at], Err(Refusal::Unfit(..)))).collect_vec() {
        outcomes[at] = round.admission.offer(&proposals[at]);
    }
    let mut parts = Vec::new();
    for (Draft { pricer, plan, body }, outcome) in drafts.into_iter().zip(outcomes) {
        let members = pricer.family.members.iter().map(|member| member.function()).collect_vec();
        if let Err(Refusal::Unfit(is_unfit, reason)) = &outcome {
            for (&member, _) in members.iter().zip(is_unfit).filter(|(_, is_unfit)| **is_unfit) {
                round.admission.explain(member, || {
                    format!("{} is like {} others, but stays: {reason}", member.name(), members.len() - 1)
                });
            }
            parts.extend(round.admission.fit_parts(&members, is_unfit).iter().map(|part| pricer.family.part(part)));
        }
        if outcome.is_err() {
            round.editor.discard(body.function);
            continue;
        }
        let redirected =
            (0..members.len()).filter_map(|member| Some((member, pricer.redirection_bytes(&plan, member)?))).collect();
        merges.push(Merge {
            body,
            members,
            redirected,
            penalty: penalty::of_plan(pricer.prices, pricer.family, &plan),
        });
    }
    parts
}
