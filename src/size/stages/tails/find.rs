//! Finds the tails that are worth joining, by refining a partition of the blocks from their ends backward.

use crate::analysis::target::Target;
use crate::llvm::{Block, Function, Inst, Opcode, Phi, Value};
use crate::size::estimate::{Model, PriceList, Term, materializing};
use crate::size::share::legality::{Passing, is_freestanding, may_join, operand_may_vary};
use crate::size::share::operation::Operations;
use crate::size::share::stream::is_call;
use crate::size::stages::Round;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A longer tail takes several sweeps.
const LONGEST: usize = 48;
const LEAST_SAVING: f32 = 2.0;
/// The share of a tail's exactly equal end that the back end would not have joined, since registers differ.
const UNJOINED_SHARE: f32 = 0.25;

type Partition<Key, Member> = IndexMap<Key, Vec<Member>, FxBuildHasher>;

/// A block's tail, last instruction first.
pub type Arm = Vec<Inst>;

pub struct Tails {
    pub arms: Vec<Arm>,
    pub saving: f32,
    pub penalty: f32,
}

impl Tails {
    pub fn length(&self) -> usize {
        self.arms[0].len()
    }

    pub fn first_inst(&self) -> Inst {
        self.arms[0][self.length() - 1]
    }
}

/// A quick test, which spares most functions the rest.
pub fn may_have_tails(function: Function) -> bool {
    let ending = |block: Block| {
        let last = block.terminator();
        let before = std::iter::successors(last.previous(), |inst| inst.previous()).find(|it| it.intrinsic().is_none());
        Some((last.successors().next(), before.map(Inst::opcode)))
    };
    !function.blocks().filter_map(ending).all_unique()
}

pub struct Finder<'a> {
    operations: &'a Operations,
    caller_inspectors: &'a FxHashSet<Value>,
    prices: &'a PriceList,
    model: &'a Model,
    weighs_cost: bool,
    function: Function,
    passing: Passing,
    is_freestanding: bool,
    /// What each block hands to the phis of its successors.
    handed: FxHashMap<Block, Vec<(Phi, Value)>>,
    /// How far each instruction that was looked at stands from the end of its block.
    depths: FxHashMap<Inst, usize>,
}

impl<'a> Finder<'a> {
    pub fn new(
        function: Function,
        operations: &'a Operations,
        caller_inspectors: &'a FxHashSet<Value>,
        prices: &'a PriceList,
        round: &Round<'a>,
    ) -> Self {
        let mut handed: FxHashMap<Block, Vec<_>> = FxHashMap::default();
        for phi in function.blocks().flat_map(Block::phis) {
            phi.incoming().for_each(|(value, from)| handed.entry(from).or_default().push((phi, value)));
        }
        Self {
            operations,
            caller_inspectors,
            prices,
            model: round.model,
            weighs_cost: round.settings.cost,
            function,
            passing: Passing::of(function, Target::of(function.module())),
            is_freestanding: is_freestanding(function),
            handed,
            depths: FxHashMap::default(),
        }
    }

    /// No block is in two of them.
    pub fn find(mut self) -> Vec<Tails> {
        let (mut pending, mut found) = (self.blocks_by_exits(), Vec::new());
        while let Some(arms) = pending.pop() {
            let mut longer: Partition<Vec<u64>, Arm> = Partition::default();
            for mut arm in arms.into_iter().filter(|arm| arm.len() < LONGEST) {
                let Some(inst) = arm[arm.len() - 1].previous() else { continue };
                let Some(key) = self.describe(inst, arm.len()) else { continue };
                arm.push(inst);
                longer.entry(key).or_default().push(arm);
            }
            for arms in longer.into_values().filter(|arms| arms.len() > 1) {
                let (saving, penalty) = self.weigh(&arms);
                if saving - penalty > LEAST_SAVING || !self.weighs_cost {
                    found.push(Tails { arms: arms.clone(), saving, penalty });
                }
                pending.push(arms);
            }
        }
        let worth = |tails: &Tails| match self.weighs_cost {
            true => tails.saving - tails.penalty,
            false => (tails.length() * tails.arms.len()) as f32,
        };
        found.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let mut taken = FxHashSet::default();
        found.retain(|tails| {
            let is_free = tails.arms.iter().all(|arm| !taken.contains(&arm[0]));
            taken.extend(tails.arms.iter().filter(|_| is_free).map(|arm| arm[0]));
            is_free
        });
        found
    }

    /// Groups of blocks with the same terminator. A loop's entry stays apart from its latch, which keeps it reducible.
    fn blocks_by_exits(&mut self) -> Vec<Vec<Arm>> {
        let dominance: FxHashMap<Block, _> = self.function.blocks().zip(self.function.dominance()).collect();
        let mut by_targets: Partition<SmallVec<(Block, bool), 2>, Inst> = Partition::default();
        for block in self.function.blocks() {
            let Some(own) = dominance[&block] else { continue };
            let is_back_edge = |target: Block| dominance[&target].is_some_and(|header| header.dominates(own));
            by_targets
                .entry(block.successors().map(|it| (it, is_back_edge(it))).collect())
                .or_default()
                .push(block.terminator());
        }
        let mut groups: Partition<Vec<u64>, Arm> = Partition::default();
        for (number, lasts) in (0..).zip(by_targets.into_values().filter(|lasts| lasts.len() > 1)) {
            for last in lasts {
                let Some(key) = self.describe(last, 0) else { continue };
                groups.entry([key, vec![number]].concat()).or_default().push(vec![last]);
            }
        }
        groups.into_values().filter(|arms| arms.len() > 1).collect()
    }

    /// Equal for instructions that one can stand for, given that all after them are. That includes who uses them.
    fn describe(&mut self, inst: Inst, depth: usize) -> Option<Vec<u64>> {
        let (block, mut key) = (inst.block(), Vec::new());
        self.depths.insert(inst, depth);
        let mut uses = SmallVec::<[u64; 2], 4>::new();
        for used in inst.uses() {
            let user = used.user.as_inst()?;
            uses.push(match user.as_phi() {
                Some(phi) => (phi.incoming_block(used.index) == block).then_some([u64::MAX, phi.id()])?,
                None => [*self.depths.get(&user).filter(|_| user.block() == block)? as u64, used.index as u64],
            });
        }
        may_join(inst, self.caller_inspectors).then_some(())?;
        uses.sort_unstable();
        key.push(uses.len() as u64);
        key.extend(uses.as_flattened());
        key.extend(inst.as_call().map(|call| call.tail_kind() as u64));
        let may_vary = |index| operand_may_vary(inst, index, self.passing, self.is_freestanding);
        self.operations.describe_with_operands(inst, may_vary, &mut key);
        Some(key)
    }

    /// Whether the arms' values for one operand need a phi.
    fn differ(&self, values: &[Value], arm: &Arm) -> bool {
        let is_in_tail = |inst: Inst| self.depths.get(&inst).and_then(|&depth| arm.get(depth)) == Some(&inst);
        !values.iter().all_equal() && !values[0].as_inst().is_some_and(is_in_tail)
    }

    /// The bytes that joining saves, and the price of its time.
    fn weigh(&self, arms: &[Arm]) -> (f32, f32) {
        let (model, first, spare) = (self.model, &arms[0], (arms.len() - 1) as f32);
        let handed = |arm: &Arm| self.handed.get(&arm[0].block()).map_or(&[][..], Vec::as_slice);
        let mut phis: IndexSet<Vec<Value>, FxBuildHasher> = IndexSet::default();
        let (mut shared, mut cost, mut is_exact) = (0.0, 0.0, true);
        // The successors' phis are there already, but their values now have to wait across the tail.
        let makes_call = first.iter().any(|&inst| is_call(inst));
        for at in 0..handed(first).len() {
            let values = arms.iter().map(|arm| handed(arm)[at].1).collect_vec();
            if self.differ(&values, first) && phis.insert(values) {
                cost += if makes_call { model[Term::Move] } else { 0.0 };
                is_exact = false;
            }
        }
        for (depth, &inst) in first.iter().enumerate() {
            let mut bytes = self.prices.bytes(inst);
            let was_exact = is_exact;
            for index in 0..inst.operand_count() {
                let values = arms.iter().map(|arm| arm[depth].operand(index)).collect_vec();
                if self.differ(&values, first) {
                    is_exact = false;
                    if !phis.contains(&values) {
                        cost += values.iter().map(|&value| self.phi_entry_bytes(value)).sum::<f32>();
                        let crosses_call = first[depth + 1..].iter().any(|&earlier| is_call(earlier));
                        cost += if crosses_call { model[Term::LiveAcrossCall] } else { 0.0 };
                        phis.insert(values);
                    }
                }
            }
            if depth == 0 && inst.successors().len() == 1 {
                continue;
            } else if is_exact {
                bytes *= UNJOINED_SHARE;
            } else if was_exact && is_call(inst) {
                bytes -= (1.0 - UNJOINED_SHARE) * model[Term::Call];
            }
            shared += bytes;
        }
        let jumps = if first[0].successors().len() == 1 { 0.0 } else { spare * model[Term::Jump] };
        let time: f32 = arms.iter().map(|arm| self.prices.penalty(arm[0].block())).sum();
        (spare * shared - cost - jumps, time * (1.0 + phis.len() as f32) / 2.0)
    }

    fn phi_entry_bytes(&self, value: Value) -> f32 {
        self.model[match value.as_inst().map(Inst::opcode) {
            Some(Opcode::Alloca) => Term::Slot,
            Some(Opcode::Gep) => Term::Address,
            Some(Opcode::ICmp | Opcode::FCmp) => Term::Flag,
            Some(Opcode::Load | Opcode::Call) => Term::Fresh,
            _ => materializing(value).unwrap_or(Term::Move),
        }]
    }
}
