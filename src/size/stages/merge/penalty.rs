//! The time that the members of a family lose in their shared body, priced in bytes.

use super::family::Family;
use super::member::Member;
use super::plan::{Arms, Need, Plan};
use crate::size::estimate::{Frame, Prices};
use crate::size::share::stream::FunctionInfo;

/// In instructions: a test of the selector with its branch, the same with a select, one more parameter, a thunk, and a
/// spill. They include the moves and the register pressure that come with each.
pub const GUARD_STEPS: f32 = 6.0;
const CHOICE_STEPS: f32 = 7.0;
const PARAMETER_STEPS: f32 = 4.0;
const THUNK_STEPS: f32 = 4.0;
const SPILL_STEPS: f32 = 0.5;
/// How many times over a parameterized constant or a saved register counts, for the same reason.
const CROWDING: f32 = 2.0;

/// The penalty of one instruction that all members of a column run.
fn at_column(prices: &Prices, family: &Family, column: usize) -> f32 {
    family.columns[column].nodes.iter().map(|&pos| prices.penalty(pos)).sum()
}

pub fn of_choice(prices: &Prices, family: &Family, need: &Need) -> f32 {
    (need.arms.len() - 1) as f32 * CHOICE_STEPS * at_column(prices, family, need.column)
}

pub fn of_parameter(prices: &Prices, family: &Family) -> f32 {
    PARAMETER_STEPS * at_column(prices, family, 0)
}

/// Each arm but the first is tested in turn, so the members of the first pass all tests.
fn of_guard(prices: &Prices, family: &Family, column: usize, arms: &Arms<usize>) -> f32 {
    let tests =
        |member: usize| arms[1..].iter().position(|arm| arm.0 >> member & 1 != 0).map_or(arms.len() - 1, |at| at + 1);
    let penalties = family.columns[column].entries().map(|(member, pos)| tests(member) as f32 * prices.penalty(pos));
    GUARD_STEPS * penalties.sum::<f32>()
}

pub fn of_plan(prices: &Prices, family: &Family, plan: &Plan) -> f32 {
    let edges = plan.edges.iter().map(|edge| (edge.column, &edge.targets));
    let forks = plan.onward.iter().enumerate().chain(edges).filter(|(_, arms)| arms.len() > 1);
    let mut penalty: f32 = forks.map(|(column, arms)| of_guard(prices, family, column, arms)).sum();
    for need in &plan.needs {
        if need.arms.len() > 1 {
            penalty += of_choice(prices, family, need);
        }
        if let Some(index) = need.parameterized_operand() {
            let steps = prices.parameterizing_steps(family.columns[need.column].nodes[0], index);
            penalty += CROWDING * steps * at_column(prices, family, need.column);
        }
    }
    let frame_steps = family.members.iter().map(|member| member.frame.steps(prices.model)).fold(0.0, f32::max);
    let added = (plan.parameter_count() - plan.variables.parameters.len()) as f32 * PARAMETER_STEPS;
    for member in &family.members {
        let thunk = if member.needs_thunk || member.call_sites > 4 { THUNK_STEPS } else { 0.0 };
        let frame = CROWDING * (frame_steps - member.frame.steps(prices.model));
        penalty += (added + thunk + frame) * prices.penalty(member.nodes[0]);
    }
    penalty
}

/// For the spills that the built body has, beyond those of its members.
pub fn of_spills(prices: &Prices, family: &Family, frame: Frame, body: &FunctionInfo) -> f32 {
    let rate = frame.spills / body.nodes.len() as f32;
    let of_member = |member: &&Member| {
        let added = (rate - member.frame.spills / member.nodes.len() as f32).max(0.0);
        added * member.nodes.iter().map(|&pos| prices.penalty(pos)).sum::<f32>()
    };
    family.members.iter().map(of_member).sum::<f32>() * SPILL_STEPS
}
