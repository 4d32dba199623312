//! The bytes that a family saves, and the choices that depend on them: which constants become parameters, and which
//! members keep a thunk for their callers.

use super::family::{Family, members_of};
use super::member::Member;
use super::penalty;
use super::plan::{Arms, Extra, Origin, Plan, members_of_arms};
use super::variables::Variable;
use crate::analysis::references::globals_in;
use crate::size::admission::{Admission, Proposal, User};
use crate::size::estimate::{Estimate, Frame, Prices, Term};
use crate::size::share::legality::is_passable;
use crate::size::share::stream::{FunctionInfo, Source};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Without costs, constants beyond this many are chosen by the selector.
const MAX_EXTRAS: usize = 16;

/// A member's stack slots may grow to twice their size, and this much more.
const SPARE_STACK_BYTES: u64 = 256;
/// A guard in bare tests, the chance that a parameter takes a saved register, and a repeated choice in first ones.
const GUARD: f32 = 1.3;
const HOLDING: f32 = 0.7;
const REPEATED_CHOICE: f32 = 0.7;
/// A member is priced as coarsely as this many calls of a helper.
const MEMBER_MARGINS: f32 = 3.0;
/// The error of a price: as a share of the bytes that the body adds, and in square bytes for each member and byte.
const ADDED_ERROR: f32 = 0.15;
const MEMBER_VARIANCE: f32 = 100.0;
const BYTE_VARIANCE: f32 = 2.0;

pub struct Pricer<'a, 'b> {
    pub prices: &'a Prices<'a>,
    pub family: &'b Family<'a>,
    pub cost: bool,
}

impl<'b> Pricer<'_, 'b> {
    /// The family's plan, with its extra parameters chosen.
    pub fn plan(&self, admission: &mut Admission) -> Plan<'b> {
        let mut plan = Plan::new(self.prices.stream, self.family);
        self.parameterize_constants(&mut plan, admission);
        plan
    }

    /// Whether the body may name the constants of `arms`, which not all members did.
    fn may_name(&self, arms: &Arms<Origin>, admission: &mut Admission) -> bool {
        let mut may_name = true;
        for &(members, origin) in arms.iter().filter(|(members, _)| *members != self.family.everyone()) {
            let Origin::Constant(source) = origin else { continue };
            let others =
                members_of(self.family.everyone() & !members).map(|member| self.family.members[member].function());
            globals_in(self.prices.stream.value(source), |symbol| {
                may_name = may_name && others.clone().all(|other| admission.may_name(other, symbol));
            });
        }
        may_name
    }

    pub fn may_name_constants(&self, plan: &Plan, admission: &mut Admission) -> bool {
        plan.needs.iter().all(|need| self.may_name(&need.arms, admission))
    }

    fn guard_bytes(&self) -> f32 {
        let model = self.prices.model;
        (model[Term::Compare] + model[Term::Immediate] + model[Term::Branch]) * GUARD
    }

    fn constant_bytes(&self, origin: Origin) -> f32 {
        match origin {
            Origin::Constant(source) => self.prices.passing_bytes(source, 0),
            _ => 0.0,
        }
    }

    fn select_bytes(&self, arms: &Arms<Origin>) -> f32 {
        let model = self.prices.model;
        let each = model[Term::Compare] + model[Term::Immediate] + model[Term::Select] + model[Term::Move];
        let constants: f32 = arms.iter().skip(1).map(|(_, origin)| self.constant_bytes(*origin)).sum();
        (arms.len() - 1) as f32 * each + constants
    }

    /// At how many places a member's extra arguments are set.
    fn entry_count(member: &Member) -> f32 {
        if member.needs_thunk { 1.0 } else { member.call_sites.min(4) as f32 }
    }

    /// What the body pays to hold its `number`th parameter, from 0.
    fn holding_bytes(&self, number: usize) -> f32 {
        let model = self.prices.model;
        let has_calls = self.family.members.iter().any(|member| member.frame.is_needed);
        let kept = if has_calls { model[Term::LiveAcrossCall] + model[Term::Saved] * HOLDING } else { 0.0 };
        kept + if number >= model.argument_registers { model[Term::Load] + model[Term::SlotAccess] } else { 0.0 }
    }

    /// Turns the choices between constants into parameters, where that is cheaper or the body may not name them.
    fn parameterize_constants(&self, plan: &mut Plan, admission: &mut Admission) {
        let (prices, members) = (self.prices, &self.family.members);
        let mut choices: IndexMap<Arms<Origin>, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (index, need) in plan.needs.iter().enumerate().filter(|(_, need)| need.arms.len() > 1) {
            if need.arms.iter().all(|(_, origin)| matches!(origin, Origin::Constant(_))) {
                choices.entry(need.arms.clone()).or_default().push(index);
            }
        }
        let worth = |arms: &Arms<Origin>, needs: &Vec<usize>| {
            let penalties = needs.iter().map(|&need| penalty::of_choice(prices, self.family, &plan.needs[need]));
            self.select_bytes(arms) * (1.0 + (needs.len() - 1) as f32 * REPEATED_CHOICE) + penalties.sum::<f32>()
        };
        let choices = choices.into_iter().map(|(arms, needs)| (worth(&arms, &needs), arms, needs));
        let choices = choices.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
        let only_constants_differ = choices.iter().map(|(.., needs)| needs.len()).sum::<usize>()
            == plan.needs.iter().filter(|need| need.arms.len() > 1).count()
            && plan.onward.iter().all(|arms| arms.len() < 2);
        let entry_penalty = penalty::of_parameter(prices, self.family);
        for (rank, (worth, arms, needs)) in choices.iter().enumerate() {
            let mut constants: Vec<Option<Source>> = vec![None; members.len()];
            for &(mask, origin) in arms {
                let Origin::Constant(source) = origin else { continue };
                members_of(mask).for_each(|member| constants[member] = Some(source));
            }
            let ty = prices.stream.type_of(constants.iter().flatten().copied().next().expect("an arm has members"));
            let agrees = |extra: &Extra| {
                extra.ty == ty
                    && extra.constants.iter().zip(&constants).all(|(a, b)| a.is_none() || b.is_none() || a == b)
            };
            let known = plan.extras.iter().position(agrees);
            // The last choice needs no selector if it is a parameter too.
            let spares_selector = only_constants_differ && choices.len() - rank <= 2 && plan.extras.len() >= rank;
            let number = plan.variables.parameters.len() + plan.extras.len() + usize::from(!spares_selector);
            let on_stack = if number >= prices.model.argument_registers {
                prices.model[Term::StackArgument] + prices.model[Term::Frame]
            } else {
                0.0
            };
            let passing = |(member, source): (&&Member, &Option<Source>)| {
                Self::entry_count(member) * (source.map_or(0.0, |source| prices.passing_bytes(source, 0)) + on_stack)
            };
            let bytes = members.iter().zip(&constants).map(passing).sum::<f32>() + self.holding_bytes(number);
            let pays = !self.cost
                || bytes + entry_penalty < worth * if spares_selector { 1.6 } else { 1.0 }
                || !self.may_name(arms, admission);
            // A caller may be built for other vector registers than the body.
            let is_scalar = is_passable(ty)
                && ty.element().is_none()
                && ty.kind() != crate::llvm::TypeKind::Struct
                && members[0].info.passing.allows(ty);
            if known.is_none() && !(pays && is_scalar && plan.extras.len() < MAX_EXTRAS) {
                continue;
            }
            let index = known.unwrap_or_else(|| {
                plan.extras.push(Extra { ty, constants: constants.clone() });
                plan.extras.len() - 1
            });
            plan.extras[index].constants.iter_mut().zip(constants).for_each(|(held, new)| *held = held.or(new));
            let all = members_of_arms(arms);
            needs.iter().for_each(|&need| plan.needs[need].arms = [(all, Origin::Extra(index))].into());
        }
        plan.settle_selector();
    }

    /// The bytes that one call of the body adds to a plain call of the member, and the bytes of a thunk.
    fn call_and_thunk_bytes(&self, plan: &Plan, member: usize) -> (f32, f32) {
        let (prices, model) = (self.prices, self.prices.model);
        let own = self.family.members[member].info.arguments.len();
        let on_stack = plan.parameter_count().saturating_sub(model.argument_registers.max(own)) as f32;
        let selector = match member {
            _ if !plan.has_selector => 0.0,
            0 => model[Term::Zero],
            1..=7 => model[Term::Small],
            _ => model[Term::Large],
        };
        let constants = plan
            .extras
            .iter()
            .filter_map(|extra| extra.constants[member])
            .map(|source| prices.passing_bytes(source, 0));
        let call = selector + constants.sum::<f32>() + on_stack * model[Term::StackArgument];
        let moved = plan.variables.parameters_of(member).enumerate().filter(|(from, to)| from != to).count();
        let copied =
            own.saturating_sub(model.argument_registers) as f32 * (model[Term::Load] + model[Term::StackArgument]);
        let frame = if on_stack > 0.0 { model[Term::Frame] + model[Term::Return] + copied } else { 0.0 };
        (call, call + model[Term::Function] + model[Term::Call] + moved as f32 * model[Term::Move] + frame)
    }

    /// What each call of a member gains, if its callers are better off calling the body than a thunk.
    pub fn redirection_bytes(&self, plan: &Plan, member: usize) -> Option<f32> {
        let (call, thunk) = self.call_and_thunk_bytes(plan, member);
        let member = self.family.members[member];
        (!self.cost || member.call_sites as f32 * call <= if member.needs_thunk { 0.0 } else { thunk }).then_some(call)
    }

    /// Arguments on the stack keep a caller's frame, so recursion that ran in constant space might not.
    fn loses_tail_calls(&self, plan: &Plan) -> bool {
        let count = plan.parameter_count();
        let is_at_risk = |member: &&Member| {
            count > member.info.arguments.len().max(self.prices.model.argument_registers)
                && member.nodes.iter().any(|&pos| self.prices.stream[pos].is_tail_call)
                && member.is_tail_called
        };
        self.family.members.iter().any(is_at_risk)
    }

    /// Whether some member would need far more stack than it did.
    fn inflates_frame(&self, plan: &Plan) -> bool {
        let variables = &plan.variables;
        let mut own = vec![0; self.family.members.len()];
        let mut shared: FxHashMap<Variable, u64> = FxHashMap::default();
        for (variable, &pos) in (variables.first_slot()..).zip(&variables.slots) {
            let bytes = self.prices.stream[pos].instruction().alloca_bytes().unwrap_or(0);
            let member = self.family.members.iter().position(|member| member.info.nodes.contains(&pos));
            own[member.expect("a slot is a member's")] += bytes;
            shared.entry(variables.root(variable)).and_modify(|size| *size = bytes.max(*size)).or_insert(bytes);
        }
        let total: u64 = shared.values().sum();
        own.iter().any(|&bytes| total > 2 * bytes + SPARE_STACK_BYTES)
    }

    /// `None` where the back end could not take the body, or not without harm.
    fn saving(&self, plan: &Plan) -> Option<f32> {
        let model = self.prices.model;
        let overflows = !model.has_stack_abi && plan.parameter_count() > model.argument_registers;
        let is_sound = !(overflows || self.loses_tail_calls(plan) || self.inflates_frame(plan));
        is_sound.then(|| self.saving_with(plan, self.body_bytes(plan), |member| Frame { spills: 0.0, ..member.frame }))
    }

    /// The saving, less the penalty on the time that the members lose.
    pub fn worth(&self, plan: &Plan) -> Option<f32> {
        Some(self.saving(plan)? - penalty::of_plan(self.prices, self.family, plan))
    }

    /// The sizes once the body is built, which shows the phis and spills that a plan does not.
    pub fn proposal(&self, plan: &Plan, prices: &Prices, info: &FunctionInfo) -> Proposal {
        let (members, frame) = (&self.family.members, prices.frame(info));
        let bytes = prices.bytes(info.nodes.clone()) + frame.bytes(prices.model);
        let saving = self.saving(plan).map_or(0.0, |planned| planned.min(self.saving_with(plan, bytes, |it| it.frame)));
        let penalty = penalty::of_plan(self.prices, self.family, plan)
            + penalty::of_spills(self.prices, self.family, frame, info);
        let saving = if saving > penalty { saving } else { saving.min(0.0) };
        // The code that tells the members apart is the hardest to price.
        let longest = members.iter().map(|member| member.bytes).fold(0.0, f32::max);
        let added = (prices.bytes(info.nodes.clone()) - longest).max(0.0);
        let repeated = (members.iter().map(|member| member.bytes).sum::<f32>() - longest - added).max(0.0);
        let variance = (ADDED_ERROR * added).powi(2)
            + MEMBER_VARIANCE * members.len() as f32
            + BYTE_VARIANCE * bytes
            + prices.model.outliner_variance(repeated);
        let user = |(index, member): (usize, &&Member)| {
            let saving =
                member.weight * (member.bytes + member.frame.bytes(prices.model)) - self.entry_bytes(plan, index);
            User { function: member.function(), bytes: member.bytes, saving }
        };
        let users = members.iter().enumerate().map(user).collect();
        Proposal { users, estimate: Estimate { saving, variance }, shared_bytes: bytes, ..Proposal::default() }
    }

    /// What is left of a member: its thunk, or the extra arguments of its calls.
    fn entry_bytes(&self, plan: &Plan, index: usize) -> f32 {
        let (member, (call, thunk)) = (self.family.members[index], self.call_and_thunk_bytes(plan, index));
        if member.needs_thunk { member.weight * thunk } else { thunk.min(member.call_sites as f32 * call) }
    }

    fn body_bytes(&self, plan: &Plan) -> f32 {
        let (prices, model, members) = (self.prices, self.prices.model, &self.family.members);
        let mut body = 0.0;
        for (at, column) in self.family.columns.iter().enumerate() {
            body += column.nodes.iter().map(|&pos| prices.bytes(pos..pos + 1)).fold(0.0, f32::max);
            match &plan.onward[at][..] {
                [] => {}
                [(_, next)] => body += if *next == at + 1 { 0.0 } else { model[Term::Jump] },
                arms => body += (arms.len() - 1) as f32 * self.guard_bytes(),
            }
        }
        for edge in plan.edges.iter().filter(|edge| edge.targets.len() > 1) {
            body += (edge.targets.len() - 1) as f32 * (self.guard_bytes() + model[Term::Jump]);
        }
        for need in &plan.needs {
            if let Some(index) = need.parameterized_operand() {
                body += prices.parameterizing_bytes(self.family.columns[need.column].nodes[0], index);
            }
            if need.arms.len() > 1 {
                body += self.select_bytes(&need.arms);
            }
        }
        let frame_bytes = |member: &Member| Frame { spills: 0.0, ..member.frame }.bytes(model);
        body += members.iter().map(|member| frame_bytes(member)).fold(0.0, f32::max);
        body + (plan.variables.parameters.len()..plan.parameter_count()).map(|at| self.holding_bytes(at)).sum::<f32>()
    }

    fn saving_with(&self, plan: &Plan, body: f32, frame: impl Fn(&Member) -> Frame) -> f32 {
        let (model, members) = (self.prices.model, &self.family.members);
        let (mut before, mut entries) = (0.0, 0.0);
        for (index, member) in members.iter().enumerate() {
            before += member.weight * (member.bytes + frame(member).bytes(model));
            entries += MEMBER_MARGINS * model.margin + self.entry_bytes(plan, index);
        }
        // Part of what the members have in common, the back end would have outlined itself.
        let longest = members.iter().map(|member| member.bytes).fold(0.0, f32::max);
        before - body - entries - (1.0 - model.outliner_discount) * (before - body).max(0.0).min(before - longest)
    }
}
