//! The `main` around an isolated function, and the quick check that every candidate passes first.
//!
//! ```text
//! define i32 @main() {
//!   %r = call i32 @f(i16 -3, i16 50)
//!   call i32 (ptr, ...) @printf(ptr @result.format, i32 %r)   ; the frame
//!   ret i32 0
//! ```
//!
//! The *frame* is taken off before each reduction and made anew after it, so `@f` may come to return something else.

use crate::interpret::{self, World, is_library_function};
use crate::llvm::{Builder, Call, Inst, Linkage, Module, Opcode, Place, TypeKind, Value, Visibility};
use crate::reduce::Harness;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::cell::Cell;

const FORMAT: &str = "result.format";
const MOST_LANES: u32 = 64;

pub struct Guard {
    pub has_frame: bool,
    /// What the input takes from libraries.
    declared: FxHashSet<Vec<u8>>,
    most_steps: u64,
    /// A little more than the best candidate needs, so that an endless loop costs little.
    budget: Cell<u64>,
}

/// Converts a value to what `printf` takes, each piece with its conversion. Addresses are left out.
fn printable(builder: &Builder, module: Module, value: Value) -> Vec<(&'static str, Value)> {
    let (ty, int) = (value.ty(), |width| module.int_type(width));
    let parts = match (ty.kind(), ty.lanes()) {
        (TypeKind::Vector, Some(lanes)) => (0..lanes.min(MOST_LANES))
            .map(|lane| builder.extract_lane(value, int(32).unsigned(lane.into()).value()))
            .collect(),
        (TypeKind::Struct, _) => (0..ty.fields().len()).map(|field| builder.extract_field(value, field)).collect(),
        _ => vec![value],
    };
    let convert = |part: Value| match part.ty().int_width() {
        Some(1) => vec![("%d", builder.cast(Opcode::ZExt, part, int(32)))],
        Some(..=32) => vec![("%d", builder.cast(Opcode::SExt, part, int(32)))],
        Some(..=64) => vec![("%lld", builder.cast(Opcode::SExt, part, int(64)))],
        Some(_) => {
            let high = builder.binary(Opcode::LShr, part, part.ty().unsigned(64).value());
            [high, part].map(|half| ("%llx", builder.cast(Opcode::Trunc, half, int(64)))).into()
        }
        None if part.ty().kind() == TypeKind::Float && module.layout().bits(part.ty()) <= 64 => {
            vec![("%.17g", builder.cast(Opcode::FpExt, part, module.double_type()))]
        }
        None => Vec::new(),
    };
    parts.into_iter().flat_map(convert).collect()
}

/// Prints values in one line, just before `place`. `None` if the module has another `printf`.
pub fn print(place: Inst, values: &[Value], format_name: &str) -> Option<()> {
    let (builder, module) = (Builder::before(place), place.function().module());
    let (conversions, pieces): (Vec<_>, Vec<_>) =
        values.iter().flat_map(|&value| printable(&builder, module, value)).unzip();
    if pieces.is_empty() {
        return Some(());
    }
    let ty = module.int_type(32).function(&[module.pointer_type()], true);
    let printf =
        module.global(b"printf").map_or_else(|| Some(module.add_function("printf", ty)), |known| known.as_function());
    let printf = printf.filter(|printf| printf.value_type() == ty)?;
    let format =
        module.add_variable(format_name, module.byte_array(format!("{}\n\0", conversions.join(" ")).as_bytes()));
    format.make_constant();
    builder.call(printf, &[format.value()].into_iter().chain(pieces).collect_vec());
    Some(())
}

/// The call of the isolated function.
fn subject(module: Module) -> Option<Call> {
    let main = module.function("main").filter(|main| main.blocks().count() == 1)?;
    main.insts()
        .filter_map(|inst| inst.as_call())
        .find(|call| call.target().is_some_and(|it| !it.is_declaration() && it != main))
}

fn add_frame(module: Module) -> Option<()> {
    let call = subject(module)?;
    let function = call.target()?;
    // The optimizer must not see the arguments.
    let attributes = function.attributes();
    attributes.get(Place::Function, "alwaysinline").into_iter().for_each(|old| attributes.remove(Place::Function, old));
    attributes.add_keyword(Place::Function, "noinline");
    if function.linkage() != Linkage::External {
        function.set_linkage(Linkage::External);
        function.set_visibility(Visibility::Default);
    }
    print(call.block().terminator(), &[call.value()], FORMAT)
}

fn remove_frame(module: Module) -> Option<()> {
    let (format, call) = (module.global(FORMAT.as_bytes())?, subject(module)?);
    let printing = format.users().next()?.as_call()?;
    let (printf, mut last) = (printing.target()?, Some(*printing));
    while let Some(inst) =
        last.filter(|&inst| inst == *printing || !inst.is_used() && inst != *call && inst.effects().is_empty())
    {
        last = inst.previous();
        inst.erase();
    }
    format.replace_and_erase(format.ty().zero().value());
    (!printf.is_used()).then(|| printf.erase())
}

impl Guard {
    pub fn new(input: Module, has_frame: bool, most_steps: u64) -> Self {
        let declared =
            input.globals().filter(|global| global.is_declaration()).map(|global| global.name_bytes()).collect();
        Self { has_frame, declared, most_steps, budget: Cell::new(most_steps) }
    }

    /// `lli` wants every symbol that is mentioned, even in code that never runs.
    fn can_link(&self, module: Module) -> bool {
        module.globals().filter(|global| global.is_declaration() && global.is_used()).all(|global| {
            let is_known = |name: &str| name.starts_with("llvm.") || is_library_function(name);
            self.declared.contains(&global.name_bytes()) || global.as_function().is_some_and(|it| is_known(&it.name()))
        })
    }
}

impl Harness for Guard {
    fn strip(&self, module: Module) {
        let steps = interpret::run_in(World::First, module, self.most_steps).map(|run| run.steps);
        self.budget.set(steps.map_or(self.most_steps, |steps| steps + steps / 2 + 1000));
        if self.has_frame {
            remove_frame(module);
        }
    }

    fn complete(&self, module: Module) -> bool {
        let runs = || {
            interpret::run_in(World::First, module, self.budget.get()).inspect_err(|stop| log::trace!("{stop}")).is_ok()
        };
        (!self.has_frame || add_frame(module).is_some()) && self.can_link(module) && runs()
    }
}
