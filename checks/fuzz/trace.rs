//! What a call of a generated function shows in the interpreter.

use whittle::interpret::{Machine, Program, Reply, Scalar, Stop, World};
use whittle::llvm::Function;

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A call of another file's function, and the number of volatile accesses before it.
    Called(String, u64),
    Address(String),
    Integer(Scalar),
    Threw,
}

impl Event {
    /// Poison in the original allows anything in its place.
    pub fn refines(&self, original: &Self) -> bool {
        match (self, original) {
            (Self::Integer(new), Self::Integer(old)) => new.refines(old),
            _ => self == original,
        }
    }
}

pub fn trace(function: Function, arguments: [i64; 2], steps: u64) -> Result<Vec<Event>, Stop> {
    let (module, mut events) = (function.module(), Vec::new());
    let program = Program::new(module, World::First)?;
    // Another file's function shows its name and integers, and returns a number of its own.
    let mut outside = |name: &str, arguments: &[Scalar], volatile_accesses| {
        if name == "throw_if_odd" {
            arguments[0].is_defined().then_some(())?;
            return Some(if arguments[0].bits & 1 == 0 { Reply::Value(0) } else { Reply::Exception });
        }
        let function_at = |address: &Scalar| module.functions().find(|it| program.address(**it).bits == address.bits);
        let show = |argument: &Scalar| match argument.is_pointer() {
            true => function_at(argument).map(|function| Event::Address(function.name())),
            false => Some(Event::Integer(*argument)),
        };
        events.push(Event::Called(name.into(), volatile_accesses));
        events.extend(arguments.iter().filter_map(show));
        Some(Reply::Value(name.bytes().map(u64::from).sum::<u64>() % 90))
    };
    let mut machine = Machine::new(&program, steps)?.with_outside(&mut outside);
    let result = machine.call(function, &arguments.map(|argument| Scalar::new(argument as u32)))?;
    let mut end = vec![result.map_or(Event::Threw, |result| Event::Integer(result[0]))];
    end.push(Event::Called(String::new(), machine.volatile_accesses));
    for variable in module.variables().filter(|variable| ["cells", "others"].contains(&&variable.name()[..])) {
        for offset in (0..module.layout().allocated_bytes(variable.value_type())).step_by(4) {
            end.push(Event::Integer(machine.peek(variable, offset, 32)?));
        }
    }
    drop(machine);
    Ok([events, end].concat())
}
