//! Mistakes that a narrowing pass could make, planted in its output to show that the checker finds them.

use whittle::llvm::{Builder, Flags, Function, Inst, Opcode, Predicate};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Fault {
    KeptNsw,
    KeptNuw,
    KeptAbsFlag,
    ZextForSext,
    LshrForAshr,
    SdivForUdiv,
    SignedCompare,
    NoFreeze,
    WrappingSum,
}

impl Fault {
    /// Plants it in each instruction of `after` that is new or has a new type.
    pub fn plant(self, before: Function, after: Function) {
        let shape = |inst: Inst| (inst.name(), inst.ty(), inst.operands().next().map(|operand| operand.ty()));
        let old: Vec<_> = before.insts().map(shape).collect();
        after.insts().filter(|&inst| !old.contains(&shape(inst))).for_each(|inst| self.plant_in(inst));
    }

    fn plant_in(self, inst: Inst) {
        let builder = Builder::before(inst);
        let wrong = match (self, inst.opcode()) {
            (Self::KeptNsw, Opcode::Add | Opcode::Sub | Opcode::Mul) => return inst.set_flags(Flags::NSW),
            (Self::KeptNuw, Opcode::Add | Opcode::Sub | Opcode::Mul) => return inst.set_flags(Flags::NUW),
            (Self::KeptAbsFlag, _) if inst.intrinsic() == Some("llvm.abs") => {
                return inst.set_operand(1, inst.operand(1).ty().unsigned(1));
            }
            (Self::ZextForSext, Opcode::SExt) => builder.cast(Opcode::ZExt, inst.operand(0), inst.ty()),
            (Self::LshrForAshr, Opcode::AShr) => builder.binary(Opcode::LShr, inst.operand(0), inst.operand(1)),
            (Self::SdivForUdiv, Opcode::UDiv) => builder.binary(Opcode::SDiv, inst.operand(0), inst.operand(1)),
            (Self::SignedCompare, _) if inst.predicate() == Some(Predicate::Ult) => {
                builder.icmp(Predicate::Slt, inst.operand(0), inst.operand(1))
            }
            (Self::NoFreeze, Opcode::Freeze) if !inst.has_name() => inst.operand(0),
            (Self::WrappingSum, _) if inst.intrinsic() == Some("llvm.sadd.sat") => {
                builder.binary(Opcode::Add, inst.operand(0), inst.operand(1))
            }
            _ => return,
        };
        inst.replace_uses_with(wrong);
        inst.erase();
    }
}
