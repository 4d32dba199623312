//! Reductions that put a simpler value in an operand's place.

use crate::llvm::{Constant, Function, Inst, Module, Opcode, Place, Type, TypeKind, Value};
use crate::reduce::edit::prototype::retyping;
use crate::reduce::edit::{all_insts, by_function, legality};
use crate::reduce::sites::Sites;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Operands that change together: one, or all entries of a phi for one predecessor.
#[derive(Clone)]
struct Slot {
    user: Inst,
    indices: SmallVec<usize, 2>,
}

impl Slot {
    fn value(&self) -> Value {
        self.user.operand(self.indices[0])
    }

    fn set(&self, value: Value) {
        self.indices.iter().for_each(|&index| self.user.set_operand(index, value));
    }
}

fn slots(user: Inst) -> Vec<Slot> {
    let free = (0..user.operand_count()).filter(|&index| legality::is_free(user, index));
    let Some(phi) = user.as_phi() else { return free.map(|index| Slot { user, indices: [index].into() }).collect() };
    let mut by_source = IndexMap::<_, SmallVec<_, _>, _>::with_hasher(FxBuildHasher);
    free.for_each(|index| by_source.entry(phi.incoming_block(index)).or_default().push(index));
    by_source.into_values().map(|indices| Slot { user, indices }).collect()
}

/// The constants that operands become, simplest first. None replaces a simpler one, so they cannot undo each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Simple {
    Zero,
    One,
    Nan,
    Poison,
}

impl Simple {
    fn of_type(self, ty: Type) -> Option<Constant> {
        match (self, ty.scalar().kind()) {
            (Self::Zero, _) => ty.has_zero().then(|| ty.zero()),
            (Self::One, TypeKind::Integer) => Some(ty.unsigned(1)),
            (Self::One, TypeKind::Float) => Some(ty.float(1.0)),
            (Self::Nan, TypeKind::Float) => Some(ty.float(f64::NAN)),
            (Self::Poison, _) => Some(ty.poison()),
            _ => None,
        }
    }

    fn of_value(value: Value) -> Option<Self> {
        let constant = value.as_constant()?;
        let is = |simple: &Self| match simple {
            Self::Zero => constant.is_zero(),
            Self::Nan => constant.is_nan(),
            _ => simple.of_type(value.ty()) == Some(constant),
        };
        [Self::Zero, Self::One, Self::Nan, Self::Poison].into_iter().find(is)
    }
}

pub fn to_constant(module: Module, sites: &mut Sites, simple: Simple) {
    let replacement = |slot: Slot| {
        let is_simpler = Simple::of_value(slot.value()).is_none_or(|now| simple < now);
        let has_size = slot.user.opcode() != Opcode::Alloca || simple == Simple::One;
        let constant = (is_simpler && has_size).then(|| simple.of_type(slot.value().ty()))??;
        Some((slot, constant))
    };
    for (slot, constant) in sites.offer(all_insts(module).flat_map(slots).filter_map(replacement)) {
        slot.set(constant.value());
    }
}

/// Whether a constant is, or holds, a global or an expression.
fn is_computed(constant: Value, known: &mut FxHashMap<Value, bool>) -> bool {
    *known.entry(constant).or_insert_with(|| {
        let (mut pending, mut seen) = (vec![constant], FxHashSet::default());
        while let Some(part) = pending.pop().and_then(Value::as_constant) {
            if part.as_global().is_some() || part.is_expression() || part.is_block_address() {
                return true;
            }
            pending.extend(part.operands().filter(|&inner| seen.insert(inner)));
        }
        false
    })
}

pub fn to_arguments(module: Module, sites: &mut Sites) {
    let mut known = FxHashMap::default();
    let is_site = |slot: &Slot| {
        let value = slot.value();
        value.as_inst().is_some() || value.as_constant().is_some() && is_computed(value, &mut known)
    };
    let functions = module.definitions().filter(|&function| legality::can_add_parameters(function));
    let chosen = sites.offer(functions.flat_map(Function::insts).flat_map(slots).filter(is_site));
    retyping(|retyper| {
        for (function, slots) in by_function(chosen, |slot| slot.user.function()) {
            let operands = slots.iter().flat_map(|slot| slot.indices.iter().map(|&index| (slot.user, index)));
            retyper.lift(function, &operands.collect_vec());
        }
    });
}

/// How many operands are read in search of the values that a value is computed from.
const ANCESTOR_LIMIT: usize = 24;

/// What `value` is computed from, nearest first. Phis are not looked through, so all of it dominates `value`.
fn ancestors(value: Value) -> Vec<Value> {
    let mut found = vec![value];
    let (mut at, mut budget) = (0, ANCESTOR_LIMIT);
    while let Some(&next) = found.get(at) {
        at += 1;
        let inst = next.as_inst().filter(|inst| inst.as_phi().is_none());
        let is_open = inst.is_some() || next.as_constant().is_some_and(Constant::is_expression);
        for (index, operand) in next.operands().enumerate().take(if is_open { budget } else { 0 }) {
            budget -= 1;
            if !found.contains(&operand) && inst.is_none_or(|inst| legality::is_free(inst, index)) {
                found.push(operand);
            }
        }
    }
    found.split_off(1)
}

/// Replaces an operand by an earlier value. Of several sites for one operand, the farthest value wins.
pub fn skip(module: Module, sites: &mut Sites) {
    let in_function = |function: Function| {
        let mut first_parameter = FxHashMap::default();
        if !function.attributes().has(Place::Function, "naked") {
            let parameters = function.arguments().rev().filter(|parameter| !parameter.is_swift_error());
            first_parameter.extend(parameters.map(|parameter| (parameter.ty(), parameter.value())));
        }
        function.insts().flat_map(slots).flat_map(move |slot| {
            let value = slot.value();
            let parameter = first_parameter.get(&value.ty()).copied().filter(|_| value.as_constant().is_none());
            let user = slot.user.value();
            let fits = move |other: &Value| other.ty() == value.ty() && ![value, user].contains(other);
            let choices = ancestors(value).into_iter().rev().chain(parameter).filter(fits).unique();
            choices.map(move |choice| (slot.clone(), choice))
        })
    };
    let chosen = sites.offer(module.definitions().flat_map(in_function));
    for (slot, value) in
        chosen.iter().dedup_by(|(left, _), (right, _)| left.user == right.user && left.indices == right.indices)
    {
        slot.set(*value);
    }
}
