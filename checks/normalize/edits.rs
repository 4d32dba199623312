//! Seeded edits of one place in a function.

use fastrand::Rng;
use itertools::Itertools;
use whittle::llvm::{Builder, Flags, Function, Inst, Opcode, Place, TailKind, TypeKind, Value};

/// `None` if it does not apply to the instruction.
type Edit = fn(Inst, &mut Rng) -> Option<()>;

pub const CHANGES: [(&str, Edit); 6] = [
    ("opcode", change_opcode),
    ("operand", change_operand),
    ("constant", change_constant),
    ("flag", change_flag),
    ("attribute", change_attribute),
    ("branch target", change_target),
];

/// Tries `edit` on the instructions in random order, until it takes.
pub fn somewhere(function: Function, rng: &mut Rng, edit: Edit) -> bool {
    let mut insts = function.insts().collect_vec();
    rng.shuffle(&mut insts);
    insts.into_iter().any(|inst| edit(inst, rng).is_some())
}

/// The operands that may be replaced by any value that is defined just before.
fn open_operands(inst: Inst) -> impl Iterator<Item = (usize, Value)> {
    let is_tail = |inst: Inst| {
        inst.as_call().is_some_and(|call| call.tail_kind() == TailKind::MustTail)
            || inst.intrinsic() == Some("llvm.experimental.deoptimize")
    };
    let is_rigid = inst.as_phi().is_some()
        || inst.opcode().is_pad()
        || inst.previous().is_some_and(is_tail)
        || inst.intrinsic().is_some_and(|name| !name.starts_with("llvm.mem") && !inst.is_speculatable());
    let is_local = |value: &Value| value.as_inst().is_some() || value.as_argument().is_some();
    let is_special = |value: &Value| match value.as_argument() {
        Some(argument) => {
            let (function, has) = (argument.function(), |at| argument.function().attributes().has(at, "swifterror"));
            function.arguments().position(|other| other == argument).map(Place::Parameter).is_some_and(has)
        }
        None => value.as_inst().is_some_and(Inst::is_special_alloca),
    };
    let is_plain =
        move |value: &Value| matches!(value.ty().kind(), TypeKind::Integer | TypeKind::Pointer) && !is_special(value);
    inst.operands().enumerate().filter(move |(_, value)| !is_rigid && is_local(value) && is_plain(value))
}

/// Routes one use through a new instruction: three lines of diff at best. The constants are everyday ones, so the new
/// instruction often looks like one that is there.
pub fn insert(user: Inst, rng: &mut Rng) -> Option<()> {
    let (index, value) = rng.choice(open_operands(user).collect_vec())?;
    let (builder, number) = (Builder::before(user), rng.u128(1..=16));
    let inserted = match value.ty().kind() {
        TypeKind::Pointer => builder.byte_offset(value, *value.ty().with_int_width(64).unsigned(number * 8)),
        _ => builder.binary(rng.choice([Opcode::Add, Opcode::Xor, Opcode::Mul])?, value, *value.ty().unsigned(number)),
    };
    user.set_operand(index, inserted);
    Some(())
}

fn change_opcode(inst: Inst, rng: &mut Rng) -> Option<()> {
    use Opcode::*;
    let family = [&[Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr][..], &[FAdd, FSub, FMul, FDiv]]
        .into_iter()
        .find(|family| family.contains(&inst.opcode()))?;
    let opcode = rng.choice(family.iter().filter(|&&other| other != inst.opcode()).collect_vec())?;
    let replacement = Builder::before(inst).binary(*opcode, inst.operand(0), inst.operand(1)).as_inst()?;
    inst.replace_uses_with(replacement);
    inst.erase();
    Some(())
}

fn change_operand(inst: Inst, rng: &mut Rng) -> Option<()> {
    let (index, value) = rng.choice(open_operands(inst).collect_vec())?;
    let earlier = inst.block().insts().take_while(|&other| other != inst).map(Value::from);
    let visible = inst.function().arguments().map(Value::from).chain(earlier);
    // Trading a value for its twin may give the same function, so the other has another opcode or is an argument.
    let opcode = |value: Value| value.as_inst().map(Inst::opcode);
    let differs = |other: Value| other != value && (opcode(other) != opcode(value) || opcode(other).is_none());
    inst.set_operand(
        index,
        rng.choice(visible.filter(|&other| other.ty() == value.ty() && differs(other)).collect_vec())?,
    );
    Some(())
}

fn change_constant(inst: Inst, rng: &mut Rng) -> Option<()> {
    use Opcode::*;
    let takes_any = inst.opcode().is_binary() || matches!(inst.opcode(), ICmp | Store | Select | Ret | Gep);
    let is_plain_call = inst.as_call().is_some() && inst.intrinsic().is_none();
    let numbers = inst.operands().enumerate().filter_map(|(index, value)| Some((index, value.as_unsigned()?)));
    let open = numbers.filter(|&(index, _)| (takes_any || is_plain_call) && !inst.is_struct_index(index));
    let (index, number) = rng.choice(open.collect_vec())?;
    inst.set_operand(index, inst.operand(index).ty().unsigned(number ^ 1));
    Some(())
}

fn change_flag(inst: Inst, rng: &mut Rng) -> Option<()> {
    if let Some(alignment) = inst.alignment() {
        inst.set_alignment(if alignment > 1 { alignment / 2 } else { 2 });
        return Some(());
    }
    let before = inst.flags();
    inst.set_flags(before ^ rng.choice(Flags::all().iter().collect_vec())?);
    (inst.flags() != before).then_some(())
}

fn change_attribute(inst: Inst, rng: &mut Rng) -> Option<()> {
    let (attributes, count) = match inst.as_call() {
        Some(call) => (call.attributes(), call.arguments().len()),
        None if inst.opcode() == Opcode::Ret => (inst.function().attributes(), inst.function().arguments().len()),
        None => return None,
    };
    let optional = ["noundef", "nonnull", "nounwind", "dereferenceable", "readonly", "noalias", "uwtable", "range"];
    let present = Place::all(count).flat_map(|place| attributes.at(place).into_iter().map(move |it| (place, it)));
    match rng.choice(present.filter(|(_, it)| optional.contains(&it.name())).collect_vec()) {
        Some((place, attribute)) => attributes.remove(place, attribute),
        None if attributes.has(Place::Function, "nofree") => return None,
        None => attributes.add_keyword(Place::Function, "nofree"),
    }
    Some(())
}

/// Trades two targets, which keeps every phi and dominator as it is.
fn change_target(inst: Inst, rng: &mut Rng) -> Option<()> {
    inst.condition()?;
    let targets = inst.successors().collect_vec();
    let first = rng.usize(..targets.len());
    // Two targets that look alike may be the same code twice.
    let look = |at: usize| targets[at].insts().map(Inst::opcode).sorted().collect_vec();
    let second = Some(rng.usize(..targets.len())).filter(|&second| look(second) != look(first))?;
    inst.set_successor(first, targets[second]);
    inst.set_successor(second, targets[first]);
    Some(())
}
