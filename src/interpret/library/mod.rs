//! The common functions of the C library, as glibc has them in the "C" locale. There are no files and no threads.

mod format;
mod numbers;
mod strings;
mod variadic;

use super::World;
use super::code::{CallSite, Step};
use super::machine::{JumpTarget, Machine};
use super::memory::{Byte, ObjectId, Region, State};
use super::scalar::{Kind, Scalar};
use super::stop::{Ending, Fault, Outcome, require, undefined, unknown};
use crate::llvm::{Function, TypeKind};
use rustc_hash::FxHashMap;

/// A program that prints for ever must not fill the memory.
const MOST_OUTPUT_BYTES: usize = 64 << 20;

#[derive(Clone, Default)]
pub struct System {
    pub output: Vec<u8>,
    /// Each function, and its argument.
    at_exit: Vec<[Scalar; 2]>,
    random: numbers::Random,
    /// What the library holds for the program, such as `errno`.
    objects: FxHashMap<Vec<u8>, ObjectId>,
}

/// The result, a colon and the parameters: `v`oid, `i`nt, `l`ong or size_t, `q` for long long, `p`ointer, `f`loat,
/// `d`ouble, and `.` for any more.
fn prototype(name: &str) -> Option<&'static str> {
    Some(match name {
        "malloc" | "_Znwm" | "_Znam" => "p:l",
        "calloc" | "aligned_alloc" => "p:ll",
        "realloc" => "p:pl",
        "free" | "_ZdlPv" | "_ZdaPv" | "__cxa_guard_release" => "v:p",
        "_ZdlPvm" | "_ZdaPvm" => "v:pl",
        "exit" => "v:i",
        "abort" | "__stack_chk_fail" => "v:",
        "__assert_fail" => "v:ppip",
        "atexit" | "setjmp" | "_setjmp" | "__cxa_guard_acquire" => "i:p",
        "__cxa_atexit" => "i:ppp",
        "longjmp" | "_longjmp" => "v:pi",
        "qsort" => "v:pllp",
        "posix_memalign" => "i:pll",
        "pthread_mutex_lock" | "pthread_mutex_unlock" | "pthread_mutex_destroy" | "ferror" => "i:p",
        "pthread_mutex_init" => "i:pp",
        "setvbuf" => "i:ppil",
        "getchar" | "rand" => "i:",
        "srand" => "v:i",
        "getenv" => "p:p",
        "time" => "l:p",
        "clock" => "l:",
        "__errno_location" | "localeconv" => "p:",
        _ => return strings::prototype(name).or_else(|| format::prototype(name)).or_else(|| numbers::prototype(name)),
    })
}

pub fn is_library_function(name: &str) -> bool {
    prototype(name).is_some()
}

fn int(value: impl TryInto<i128>) -> Scalar {
    Scalar::new(value.try_into().unwrap_or_default() as u128)
}

impl<'a> Machine<'a> {
    /// `None` if the program goes on somewhere else.
    pub(super) fn library(
        &mut self,
        name: &str,
        step: &'a Step,
        site: &CallSite,
        arguments: &[Scalar],
    ) -> Outcome<Option<Scalar>> {
        // Newer headers redirect `strtol` and the like.
        let name = name.strip_prefix("__isoc23_").unwrap_or(name);
        let Some(prototype) = prototype(name) else { return unknown(format!("the function @{name}")) };
        if !self.fits(prototype.as_bytes(), step, site) {
            return undefined(format!("a call of @{name} with the wrong types"));
        }
        let fixed = prototype[2..].trim_end_matches('.').len();
        arguments[..fixed].iter().try_for_each(|argument| argument.defined("a library call with").map(drop))?;
        if name.ends_with("longjmp") {
            return self.long_jump(&arguments[0], Scalar::new(arguments[1].bits.max(1))).map(|()| None);
        }
        let result = match name {
            _ if strings::prototype(name).is_some() => self.string_function(name, arguments)?,
            _ if format::prototype(name).is_some() => self.output_function(name, site, arguments)?,
            _ if numbers::prototype(name).is_some() => self.number_function(name, step, arguments)?,
            _ => self.system_function(name, step, arguments)?,
        };
        Ok(Some(Scalar { bits: result.bits & super::scalar::mask(step.kind.width()), ..result }))
    }

    fn fits(&self, prototype: &[u8], step: &Step, site: &CallSite) -> bool {
        let is = |letter: u8, kind: Kind, lanes: u32| match (letter, kind, lanes) {
            (b'l', Kind::Integer(width), 1) => width == self.program.pointer_bits,
            (b'v', _, 0) | (b'p', Kind::Pointer(_), 1) => true,
            (b'i', Kind::Integer(32), 1) | (b'q', Kind::Integer(64), 1) => true,
            (b'f', Kind::Float(32), 1) | (b'd', Kind::Float(64), 1) => true,
            _ => false,
        };
        let (parameters, count) = (&prototype[2..], site.arguments.len());
        let has_count = match parameters {
            [fixed @ .., b'.'] => count >= fixed.len() && site.contract.ty.is_variadic(),
            _ => count == parameters.len(),
        };
        let mut pairs = parameters.iter().zip(&site.arguments);
        has_count
            && is(prototype[0], step.kind, step.lanes)
            && pairs.all(|(&letter, it)| letter == b'.' || is(letter, it.kind, it.lanes))
    }

    fn system_function(&mut self, name: &str, step: &'a Step, arguments: &[Scalar]) -> Outcome<Scalar> {
        let number = |index: usize| arguments[index].bits as u64;
        Ok(match name {
            "malloc" | "_Znwm" | "_Znam" => self.allocate(Region::Heap, number(0), 16)?.pointer(),
            "aligned_alloc" if number(0).is_power_of_two() => {
                self.allocate(Region::Heap, number(1), number(0))?.pointer()
            }
            "posix_memalign" if number(1).is_power_of_two() => {
                let block = self.allocate(Region::Heap, number(2), number(1))?.pointer();
                self.memory.write_scalar(&arguments[0], &block, self.program.pointer_bits, 1).map(|()| int(0))?
            }
            "setvbuf" | "ferror" => int(0),
            _ if name.starts_with("pthread_mutex_") => int(0),
            // Standard input is empty.
            "getchar" => int(-1),
            "rand" => int(self.system.random.next()),
            "srand" => {
                self.system.random = numbers::Random::seeded(number(0) as u32);
                int(0)
            }
            "calloc" => {
                let size = number(0).saturating_mul(number(1));
                let block = self.allocate(Region::Heap, size, 16)?.pointer();
                self.memory.fill(&block, &int(0), size).map(|()| block)?
            }
            "realloc" => {
                let (old, new) = (self.block(&arguments[0])?, self.allocate(Region::Heap, number(1), 16)?.pointer());
                if let Some(old) = old {
                    let size = number(1).min(self.memory.raw.objects[&old].bytes.len() as u64);
                    self.memory.copy(&new, &old.pointer(), size, false)?;
                    self.memory.raw.release(old);
                }
                if old.is_some() && number(1) == 0 { int(0) } else { new }
            }
            "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" => {
                self.block(&arguments[0])?.into_iter().for_each(|block| self.memory.raw.release(block));
                int(0)
            }
            "exit" => self.exit(number(0) as u8)?,
            "abort" | "__assert_fail" | "__stack_chk_fail" => return Err(Box::new(Fault::Ended(Ending::Abort))),
            "atexit" | "__cxa_atexit" => {
                self.system.at_exit.push([arguments[0], arguments.get(1).copied().unwrap_or_default()]);
                int(0)
            }
            "__cxa_guard_acquire" => int(self.memory.read_byte(&arguments[0], 0)? == 0),
            "__cxa_guard_release" => self.memory.fill(&arguments[0], &int(1), 1).map(|()| int(0))?,
            "setjmp" | "_setjmp" => {
                self.memory.fill(&arguments[0], &Scalar::undefined(8), 8)?;
                let (depth, frame) = (self.frames.len(), self.frame());
                let target = JumpTarget { depth, started: frame.started, next: frame.next, call: step };
                self.jump_targets.insert(arguments[0].bits, target);
                int(0)
            }
            "qsort" => self.sort(&arguments[0], number(1), number(2), &arguments[3]).map(|()| int(0))?,
            "getenv" => {
                let name = self.memory.read_string(&arguments[0])?;
                match std::env::var_os(&*String::from_utf8_lossy(&name)) {
                    Some(value) => self.own_string(value.as_encoded_bytes())?,
                    None => int(0),
                }
            }
            "time" | "clock" => {
                let now =
                    int(if self.program.world == World::First { 1_000_000 } else { 2_000_003 + self.steps / 1000 });
                if let Some(target) = arguments.first().filter(|target| target.bits != 0) {
                    self.memory.write_scalar(target, &now, self.program.pointer_bits, 1)?;
                }
                now
            }
            "__errno_location" => self.errno()?,
            // Of a `struct lconv`, only the decimal point can be read.
            "localeconv" => {
                let point = self.own_string(b".")?;
                self.own_pointer(b"lconv", point)?
            }
            _ => return unknown(format!("@{name} with these arguments")),
        })
    }

    /// The heap block that a pointer may free.
    fn block(&self, pointer: &Scalar) -> Outcome<Option<ObjectId>> {
        let memory = &self.memory.raw;
        let block = memory.provenance(pointer).filter(|&block| memory.addresses.region(block) == Region::Heap);
        let is_start = block.is_some_and(|block| u128::from(block.address()) == pointer.bits);
        require(is_start || pointer.bits == 0, "a free of what malloc did not return")?;
        require(block.is_none_or(|block| memory.objects.contains_key(&block)), "a double free").map(|()| block)
    }

    /// An object of the library, which is made on first use.
    fn own_object(&mut self, key: &[u8], content: impl FnOnce() -> Vec<Byte>) -> Outcome<Scalar> {
        if let Some(known) = self.system.objects.get(key) {
            return Ok(known.pointer());
        }
        let bytes = content();
        let id = self.allocate(Region::Heap, bytes.len() as u64, 16)?;
        let object = self.memory.raw.object_mut(id);
        (object.bytes, object.state) = (bytes, State::Library);
        self.system.objects.insert(key.to_vec(), id);
        Ok(id.pointer())
    }

    fn own_string(&mut self, text: &[u8]) -> Outcome<Scalar> {
        let terminated = [text, &[0]].concat();
        self.own_object(&terminated, || terminated.iter().copied().map(Byte::new).collect())
    }

    /// A variable that holds a pointer.
    fn own_pointer(&mut self, key: &[u8], pointer: Scalar) -> Outcome<Scalar> {
        let mut bytes = vec![Byte::default(); self.program.pointer_bits as usize / 8];
        super::memory::encode(&pointer, &mut bytes, None);
        self.own_object(key, || bytes)
    }

    fn errno(&mut self) -> Outcome<Scalar> {
        self.own_object(b"errno", || vec![Byte::default(); 4])
    }

    pub(super) fn main_arguments(&mut self, main: Function) -> Outcome<[Scalar; 3]> {
        let ty = main.value_type();
        let parameters = ty.parameters();
        let is_usual = parameters.first().is_none_or(|count| count.int_width() == Some(32))
            && parameters.iter().skip(1).all(|list| list.kind() == TypeKind::Pointer);
        if !is_usual || parameters.len() > 3 || ty.return_type().int_width() != Some(32) {
            return unknown(format!("a @main of type {ty}"));
        }
        let (name, width) = (self.own_string(b"a.out")?, self.program.pointer_bits);
        let list = self.own_object(b"argv", || vec![Byte::default(); width as usize / 4])?;
        self.memory.write_scalar(&list, &name, width, 1)?;
        Ok([int(1), list, list.offset((width / 8).into())])
    }

    /// It always fails, with the ending.
    pub(super) fn exit(&mut self, status: u8) -> Outcome<Scalar> {
        while let Some([function, argument]) = self.system.at_exit.pop() {
            self.call_back(&function, &[argument])?;
        }
        for destructor in self.program.listed_functions("llvm.global_dtors")?.iter().rev() {
            self.call_back(destructor, &[])?;
        }
        Err(Box::new(Fault::Ended(Ending::Exit(status))))
    }

    fn print(&mut self, text: &[u8]) -> Outcome<()> {
        self.system.output.extend(text);
        if self.system.output.len() > MOST_OUTPUT_BYTES {
            return unknown(format!("programs that print more than {} MiB", MOST_OUTPUT_BYTES >> 20));
        }
        self.spend_on_bytes(text.len() as u64)
    }

    /// A bottom-up merge sort. The order of equal elements is open, so the worlds differ in it.
    fn sort(&mut self, base: &Scalar, count: u64, size: u64, compare: &Scalar) -> Outcome<()> {
        let old = self.memory.read(base, count.saturating_mul(size))?;
        let (mut order, mut width) = (Vec::from_iter((0..count).take(old.len())), 1);
        let limit = i32::from(self.program.world == World::First);
        while width < order.len() {
            let mut merged = Vec::with_capacity(order.len());
            for pair in order.chunks(2 * width) {
                let (mut left, mut right) = pair.split_at(width.min(pair.len()));
                while let ([a, ..], [b, ..]) = (left, right) {
                    let result = self.call_back(compare, &[a, b].map(|index| base.offset(index * size)))?;
                    let sign = result.first().unwrap_or(&Scalar::POISON).defined("a comparison that gives")? as i32;
                    merged.extend(if sign < limit { left.split_off_first() } else { right.split_off_first() });
                }
                merged.extend(left.iter().chain(right));
            }
            (order, width) = (merged, 2 * width);
        }
        let element = |&index: &u64| &old[(index * size) as usize..][..size as usize];
        self.memory.write(base, &Vec::from_iter(order.iter().flat_map(element).copied()))
    }
}
