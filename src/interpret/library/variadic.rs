//! `va_list`. Front ends spell out `va_arg`, so a list must look as the target's ABI says. Here it claims that the
//! registers are used up, and all arguments lie on the stack.

use crate::interpret::machine::Machine;
use crate::interpret::scalar::Scalar;
use crate::interpret::stop::{Outcome, undefined, unknown};

pub struct ListLayout {
    pub bytes: u64,
    /// The offset of the pointer to the next argument on the stack.
    stack: u64,
    /// The offset of the two counters of registers, and their bits when none is left.
    counters: (u64, u64),
}

impl Machine<'_> {
    pub(in crate::interpret) fn list_layout(&self) -> Outcome<ListLayout> {
        let triple = self.program.module.triple();
        let is_standard = self.program.pointer_bits == 64 && !triple.contains("windows");
        match if triple.is_empty() { std::env::consts::ARCH } else { triple.split('-').next().unwrap_or_default() } {
            "x86_64" if is_standard => Ok(ListLayout { bytes: 24, stack: 8, counters: (0, 176 << 32 | 48) }),
            "aarch64" if is_standard && !triple.contains("apple") => {
                Ok(ListLayout { bytes: 32, stack: 0, counters: (24, 0) })
            }
            _ => unknown(format!("the va_list of {triple}")),
        }
    }

    pub(in crate::interpret) fn start_list(&mut self, list: &Scalar) -> Outcome<()> {
        let ListLayout { bytes, stack, counters } = self.list_layout()?;
        let Some(area) = self.frame().variadic_arguments else { return undefined("a va_start with no variadic call") };
        self.memory.fill(list, &Scalar::default(), bytes)?;
        self.memory.write_scalar(&list.offset(counters.0), &Scalar::new(counters.1), 64, 1)?;
        self.memory.write_scalar(&list.offset(stack), &area.pointer(), 64, 1)
    }

    /// Where the next argument of a list lies. Each takes eight bytes.
    pub(super) fn rest_of_list(&mut self, list: &Scalar) -> Outcome<Scalar> {
        self.memory.read_scalar(&list.offset(self.list_layout()?.stack), 64, 1)
    }
}
