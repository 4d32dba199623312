//! Reductions that remove blocks and edges.

use crate::llvm::{Block, Builder, Function, Inst, Module, Opcode};
use crate::reduce::edit::cfg::{self, Blocks};
use crate::reduce::edit::{by_function, delete, legality, return_instead, stand_in};
use crate::reduce::sites::Sites;
use itertools::Itertools;

fn terminators(module: Module) -> impl Iterator<Item = Inst> {
    module.definitions().flat_map(Function::blocks).map(Block::terminator)
}

pub fn remove(sites: &mut Sites, blocks: impl Iterator<Item = Block>) {
    for (function, chosen) in by_function(sites.offer(blocks), |block| block.function()) {
        cfg::rewire(function, |_| {
            let mut doomed = Blocks::from_iter(chosen);
            cfg::cut_off(function, &mut doomed);
            doomed
        });
    }
}

pub fn any(module: Module, sites: &mut Sites) {
    // Late blocks come first: removing one cuts off the least.
    remove(sites, module.definitions().flat_map(|function| function.blocks().skip(1).collect_vec().into_iter().rev()));
}

pub fn unreachable(module: Module, sites: &mut Sites) {
    remove(sites, module.definitions().flat_map(cfg::unreachable_blocks));
}

fn edit_terminators<T>(sites: Vec<T>, terminator: impl Fn(&T) -> Inst, edit: impl Fn(Vec<T>)) {
    for (function, sites) in by_function(sites, |site| terminator(site).function()) {
        cfg::rewire(function, |_| {
            edit(sites);
            Blocks::default()
        });
    }
}

/// `taken` is the number of the successor that stays.
pub fn conditionals(module: Module, sites: &mut Sites, taken: usize) {
    let chosen =
        sites.offer(terminators(module).filter(|last| last.opcode() == Opcode::Br && last.condition().is_some()));
    edit_terminators(
        chosen,
        |&branch| branch,
        |branches| branches.into_iter().for_each(|branch| cfg::prune(branch, |index, _| index == taken)),
    );
}

pub fn invokes(module: Module, sites: &mut Sites) {
    let invokes = terminators(module).filter(|last| last.opcode() == Opcode::Invoke).filter_map(|last| last.as_call());
    edit_terminators(
        sites.offer(invokes),
        |invoke| **invoke,
        |invokes| invokes.into_iter().for_each(cfg::invoke_to_call),
    );
}

pub fn invokes_to_handlers(module: Module, sites: &mut Sites) {
    let own_pad = |invoke: Inst| {
        let handler = invoke.successors().nth(1).filter(|_| invoke.opcode() == Opcode::Invoke)?;
        let pad = handler.first_non_phi();
        let can_go = [invoke, pad].iter().all(|inst| legality::can_detach(inst.value()));
        (can_go && pad.opcode() == Opcode::LandingPad && handler.predecessors().nth(1).is_none())
            .then_some((invoke, pad))
    };
    edit_terminators(
        sites.offer(terminators(module).filter_map(own_pad)),
        |&(invoke, _)| invoke,
        |chosen| {
            for (invoke, pad) in chosen {
                Builder::before(invoke).jump(pad.block());
                [invoke, pad].into_iter().for_each(delete);
            }
        },
    );
}

pub fn switch_cases(module: Module, sites: &mut Sites) {
    let switches = terminators(module).filter(|last| matches!(last.opcode(), Opcode::Switch | Opcode::IndirectBr));
    // The default comes last, and hands its role to a case.
    let edges = |switch: Inst| {
        let count = switch.successors().len();
        (1..count).chain((count > 1).then_some(0)).map(move |edge| (switch, edge))
    };
    edit_terminators(
        sites.offer(switches.flat_map(edges)),
        |&(switch, _)| switch,
        |edges| {
            for edges in edges.chunk_by(|left, right| left.0 == right.0) {
                let mut keep = vec![true; edges[0].0.successors().len()];
                edges.iter().for_each(|&(_, edge)| keep[edge] = false);
                keep[0] |= !keep.contains(&true);
                cfg::prune(edges[0].0, |edge, _| keep[edge]);
            }
        },
    );
}

/// Sends the edges into a bare exit to another exit, so that a failure which needs two paths there can lose its own.
pub fn join_exits(module: Module, sites: &mut Sites) {
    let is_exit = |block: &Block| block.successors().len() == 0 && !cfg::is_pad(*block);
    let is_bare = |block: &Block| block.insts().nth(1).is_none();
    // New edges may then lead there from anywhere.
    let stands_alone = |block: &Block| {
        let operands = block.insts().filter(|inst| inst.as_phi().is_none()).flat_map(|inst| inst.operands());
        operands.filter_map(|operand| operand.as_inst()).all(|source| source.block() == *block)
    };
    let can_turn = |source: Block| matches!(source.terminator().opcode(), Opcode::Br | Opcode::Switch | Opcode::Invoke);
    let pairs = module.definitions().flat_map(|function| {
        let (bare, others): (Vec<Block>, Vec<Block>) = function.blocks().skip(1).filter(is_exit).partition(is_bare);
        let target = others.into_iter().find(stands_alone);
        let bare = bare.into_iter().filter(|block| block.predecessors().all(can_turn) && block.value().is_used());
        bare.filter_map(move |block| Some((block, target?)))
    });
    edit_terminators(
        sites.offer(pairs),
        |(bare, _)| bare.terminator(),
        |pairs| {
            for (bare, target) in pairs {
                for last in bare.predecessors().map(Block::terminator).unique().collect_vec() {
                    last.successors().positions(|to| to == bare).for_each(|edge| last.set_successor(edge, target));
                }
            }
        },
    );
}

/// A failure that needs some instructions and no control flow sheds all of it in one test.
pub fn straighten(module: Module, sites: &mut Sites) {
    let is_plain = |inst: Inst| {
        let is_bound = legality::must_be_returned(inst) || inst.opcode() == Opcode::CallBr;
        !is_bound && (inst.ty().is_void() || legality::is_ordinary(inst.ty()))
    };
    let is_site = |function: &Function| function.blocks().nth(1).is_some() && function.insts().all(is_plain);
    for function in sites.offer(module.definitions().filter(is_site)) {
        // In this order a definition comes before its uses, but for those in phis.
        let order = cfg::flood(function.entry(), &mut Blocks::default()).into_iter().rev().collect_vec();
        let mut earlier = Blocks::default();
        for &block in &order {
            for phi in block.phis() {
                let known = phi.incoming().find(|(_, source)| earlier.contains(source));
                phi.replace_uses_with(known.map_or_else(|| stand_in(phi.ty()), |(value, _)| value));
                delete(*phi);
            }
            block.insts().take(1).filter(|first| first.opcode().is_pad()).for_each(delete);
            block.terminator().as_call().inspect(|&invoke| cfg::invoke_to_call(invoke));
            earlier.insert(block);
        }
        let ret = order.iter().map(|block| block.terminator()).rfind(|last| last.opcode() == Opcode::Ret);
        let result = ret.and_then(|ret| ret.operands().next());
        let entry = function.entry();
        order[1..].iter().for_each(|&block| entry.absorb(block));
        return_instead(entry.terminator(), result);
        cfg::erase_others(function, &Blocks::from_iter([entry]));
    }
}
