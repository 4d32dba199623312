//! Changes all that a normal form must not depend on.

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use whittle::llvm::text::CallTraits;
use whittle::llvm::{Block, Effects, Function, Inst, Module, Opcode, OwnedModule, Place, TailKind, TypeKind, Value};

/// How far one move takes an instruction, and how far apart two may be for their order to be checked.
const REACH: usize = 48;

/// What an instruction may do, from LLVM's own queries. The normalizer works from opcodes and steps instead.
#[derive(Clone, Copy)]
struct Conduct {
    inst: Inst,
    is_pinned: bool,
    is_harmless: bool,
    may_stop: bool,
    reads: bool,
    writes: bool,
}

impl Conduct {
    fn of(inst: Inst) -> Self {
        let (opcode, effects, call) = (inst.opcode(), inst.effects(), inst.as_call());
        let traits = call.map_or(CallTraits::empty(), |call| call.traits());
        let is_token = inst.ty().kind() == TypeKind::Token;
        let is_harmless = inst.is_static_alloca() || effects.is_empty() && traits.is_empty() && inst.is_speculatable();
        let has = |name| inst.function().attributes().has(Place::Function, name);
        let changes_context = || has("strictfp") || has("presplitcoroutine") || inst.function().has_collector();
        let ties_neighbours = call.is_some_and(|call| {
            call.tail_kind() == TailKind::MustTail
                || traits.contains(CallTraits::RETURNS_TWICE)
                || call.intrinsic() == Some("llvm.experimental.deoptimize")
                || !is_harmless && changes_context()
        });
        let is_visible = inst.is_volatile() || inst.atomic_mode() != 0 || !traits.is_empty();
        let is_asm = call.is_some_and(|call| call.callee().as_inline_asm().is_some_and(|asm| asm.has_side_effects()));
        let may_stop = effects.intersects(Effects::THROWS | Effects::MAY_NOT_RETURN) || is_visible || is_asm;
        Self {
            inst,
            is_pinned: opcode.is_terminator()
                || opcode.is_pad()
                || opcode == Opcode::Phi
                || ties_neighbours
                || is_token,
            is_harmless,
            may_stop,
            reads: effects.contains(Effects::READS),
            writes: effects.contains(Effects::WRITES) || opcode == Opcode::Alloca,
        }
    }

    fn conflicts_with(self, other: Self) -> bool {
        let one_way = |one: Self, other: Self| one.may_stop || one.writes && (other.reads || other.writes);
        let uses = |one: Self, other: Self| one.inst.operands().contains(&*other.inst);
        let have_effects = !self.is_harmless && !other.is_harmless && (one_way(self, other) || one_way(other, self));
        self.is_pinned || other.is_pinned || have_effects || uses(self, other) || uses(other, self)
    }
}

pub fn scrambled<'a>(module: &OwnedModule<'a>, rng: &mut Rng) -> Result<OwnedModule<'a>> {
    let copy = module.clone();
    copy.definitions().for_each(|function| scramble(function, rng));
    copy.verify().context("the scrambler broke the module")?;
    Ok(copy)
}

fn scramble(function: Function, rng: &mut Rng) {
    let mut blocks = function.blocks().collect_vec();
    rng.shuffle(&mut blocks[1..]);
    blocks.iter().tuple_windows().for_each(|(&first, &second)| second.move_after(first));
    for inst in function.insts() {
        if let Some(phi) = inst.as_phi() {
            let mut entries = phi.incoming().collect_vec();
            rng.shuffle(&mut entries);
            phi.set_incoming(entries);
        } else if inst.opcode() == Opcode::Switch {
            let mut order = (0..inst.cases().len() as u32).collect_vec();
            rng.shuffle(&mut order);
            inst.permute_cases(&order);
        } else if (inst.is_commutative() || inst.predicate().is_some()) && rng.bool() {
            inst.swap_operands();
        }
    }
    blocks.iter().for_each(|&block| shuffle_block(block, rng));
    let locals = function.arguments().map(Value::from).chain(blocks.iter().map(|block| block.value()));
    for value in locals.chain(function.insts().map(Value::from)).filter(|value| !value.ty().is_void()) {
        value.set_name(if rng.bool() { format!("s{}", rng.u32(..)) } else { String::new() });
    }
}

fn shuffle_block(block: Block, rng: &mut Rng) {
    let mut order = block.insts().map(Conduct::of).collect_vec();
    let phis = block.phis().count();
    rng.shuffle(&mut order[..phis]);
    for _ in 0..2 * order.len() {
        let at = rng.usize(..order.len());
        let is_free = |other: &&Conduct| !order[at].conflicts_with(**other);
        let up = order[..at].iter().rev().take(REACH).take_while(is_free).count();
        let down = order[at + 1..].iter().take(REACH).take_while(is_free).count();
        match rng.usize(at - up..=at + down) {
            to if to < at => order[to..=at].rotate_right(1),
            to => order[at..=to].rotate_left(1),
        }
    }
    order.iter().rev().tuple_windows().for_each(|(later, earlier)| earlier.inst.move_before(later.inst));
}

/// Runs `pass`, and fails if an instruction left its block or passed one that it conflicts with.
pub fn check_dependences(module: Module, pass: impl FnOnce() -> Result<()>) -> Result<()> {
    let blocks = module.definitions().flat_map(Function::blocks);
    let before = blocks.map(|block| (block, block.insts().map(Conduct::of).collect_vec())).collect_vec();
    pass()?;
    for (block, conducts) in before {
        let places: FxHashMap<Inst, usize> = block.insts().zip(0..).collect();
        let is_complete = places.len() == conducts.len() && conducts.iter().all(|it| places.contains_key(&it.inst));
        ensure!(is_complete, "an instruction of @{} left its block", block.function().name());
        for (at, first) in conducts.iter().enumerate() {
            // These have the same meaning anywhere in the opening of their block.
            let may_rise =
                |inst: Inst| inst.as_phi().is_some() || inst.is_static_alloca() || inst.ty().kind() == TypeKind::Token;
            for second in
                conducts[at + 1..].iter().take(REACH).filter(|second| places[&second.inst] < places[&first.inst])
            {
                let is_legal = !first.conflicts_with(*second) || may_rise(second.inst);
                ensure!(is_legal, "`{}` rose above `{}`", *second.inst, *first.inst);
            }
        }
    }
    Ok(())
}
