//! Writing IR as text or bitcode.

use super::tokens;
use crate::llvm::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub bitcode: bool,
    /// Whether the order of each value's uses is recorded, on which some bugs depend.
    pub use_order: bool,
}

impl Format {
    pub const TEXT: Self = Self { bitcode: false, use_order: false };
    pub const BITCODE: Self = Self { bitcode: true, use_order: true };

    /// The format that loses nothing of a valid file. Text never starts as bitcode or its wrapper does.
    pub fn of(file: &[u8]) -> Self {
        let states_order =
            || file.split(|&byte| byte == b'\n').any(|line| line.trim_ascii().starts_with(b"uselistorder"));
        match file {
            [b'B', b'C', ..] | [0xde, ..] => Self::BITCODE,
            _ => Self { use_order: states_order(), ..Self::TEXT },
        }
    }
}

impl Module {
    pub fn write(self, format: Format) -> Vec<u8> {
        collect_bytes(|sink| unsafe { WhittleWriteModule(self.0, format.bitcode, format.use_order, sink) }).1
    }

    /// As `to_string`, but faster, and it loses no byte.
    pub fn text(self) -> String {
        let bytes = collect_bytes(|sink| unsafe { WhittlePrintModule(self.0, sink) }).1;
        String::from_utf8(bytes).unwrap_or_else(|error| tokens::escape_invalid(error.as_bytes()))
    }
}

impl Function {
    /// Text that is the same for the same code in any module. `globals` are all that the body refers to.
    pub fn text_alone(self, globals: &[Global]) -> Vec<u8> {
        let globals: Vec<LLVMValueRef> = globals.iter().map(|global| global.raw()).collect();
        collect_bytes(|sink| unsafe { WhittlePrintAlone(self.raw(), globals.as_ptr(), globals.len(), sink) }).1
    }
}

impl Inst {
    /// The text of each of `insts`, which are of one function. The module is numbered once for them all.
    pub fn texts(insts: &[Inst]) -> Vec<String> {
        let Some(first) = insts.first() else { return Vec::new() };
        assert!(insts.iter().all(|inst| inst.function() == first.function()), "instructions of two functions");
        let raw: Vec<LLVMValueRef> = insts.iter().map(|inst| inst.raw()).collect();
        let text = collect_text(|sink| unsafe { WhittlePrintInstructions(raw.as_ptr(), raw.len(), sink) });
        text.split_terminator('\0').map(|line| line.trim().to_owned()).collect()
    }
}
