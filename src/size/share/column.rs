//! The fewest bytes in which a list of constants can be looked up by its row number.

use super::legality::Tie;
use crate::analysis::address::Address;
use crate::analysis::target::Target;
use crate::llvm::backend::ObjectFormat;
use crate::llvm::{Builder, Constant, Function, Global, Host, Module, Opcode, Place, Predicate, Type, TypeKind, Value};
use crate::size::estimate::{Model, Term};
use crate::size::settings::Settings;
use itertools::Itertools;
use std::ffi::CString;

const OFFSET_BITS: u32 = 32;
/// The code that adds a bias back.
const BIAS_BYTES: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Encoding {
    /// Every row has the same constant.
    Uniform,
    Linear {
        first: i128,
        step: i128,
    },
    /// Integers of `bits`, which are extended and then have `bias` added.
    Narrow {
        bits: u32,
        extension: Opcode,
        bias: i128,
    },
    /// Pointers as distances from the table, which the loader need not relocate. Zero stands for null.
    Relative {
        has_null: bool,
    },
    Plain,
}

/// Where a module's tables go.
#[derive(Clone, Copy)]
pub struct Storage {
    module: Module,
    host: Host,
    /// What the loader reads for each pointer in a table.
    pub relocation_bytes: u64,
    has_offsets: bool,
    /// The linker can drop a function alone but not a variable, so a table would outlive its users.
    needs_own_section: bool,
}

impl Storage {
    /// `None` where new tables have no fit place.
    pub fn of(module: Module, host: Host, settings: &Settings) -> Option<Self> {
        let (target, pointer_bytes) = (Target::of(module), u64::from(module.pointer_bytes()));
        let sections = settings.sections(host, target.links_by_section());
        let (is_elf, needs_own_section) = (target.format() == ObjectFormat::Elf, sections.functions && !sections.data);
        let is_relocated = is_elf && module.has_flag("PIC Level");
        let relocation_bytes = if is_relocated { pointer_bytes * if pointer_bytes == 8 { 3 } else { 2 } } else { 0 };
        let has_offsets = is_relocated
            && target.is(&["x86_64", "aarch64", "riscv64"])
            && pointer_bytes == 8
            && module.has_small_code_model();
        // On AVR a constant takes RAM too.
        let is_fit = target.is_general_purpose() && !target.is(&["avr"]) && (is_elf || !needs_own_section);
        is_fit.then_some(Self { module, host, relocation_bytes, has_offsets, needs_own_section })
    }

    /// Whether a function that read no table may come to. Code with a section of its own may run while flash is busy.
    pub fn is_open_to(function: Function) -> bool {
        let forbids = function.attributes().get(Place::Function, "no-jump-tables");
        function.section().is_none() && forbids.is_none_or(|it| it.text() == Some(b"false"))
    }

    /// The symbol that `pointer` is an address in.
    fn symbol_of(self, pointer: Constant) -> Option<Global> {
        match pointer.addressed_block() {
            Some(block) => Some(*block.function()).filter(|function| function.comdat().is_none()),
            None => {
                Address::of(*pointer, self.module).base.as_global().filter(|_| matches!(Tie::of(*pointer), Tie::None))
            }
        }
    }
}

/// Whether the linker knows the distance from a table to `symbol`.
fn is_near(symbol: Global) -> bool {
    // Back ends take a distance to a constant that holds only a pointer for one to an entry of the GOT.
    (symbol.as_function().is_some() || symbol.is_variable() && symbol.value_type().kind() != TypeKind::Pointer)
        && !symbol.is_declaration()
        && symbol.is_dso_local()
        && !symbol.is_interposable()
        && symbol.section().is_none()
}

fn is_symbolic(row: &&Constant) -> bool {
    row.ty().kind() == TypeKind::Pointer && !row.is_zero() && !row.is_undefined()
}

pub struct Column {
    storage: Storage,
    rows: Vec<Constant>,
    encoding: Encoding,
    table: Option<Global>,
}

/// `numbers` are of a type with `width` bits.
fn encode_numbers(numbers: &[i128], width: u32) -> Encoding {
    let wrap = |number: i128| number << (128 - width) >> (128 - width);
    if let Ok(step) = numbers.iter().tuple_windows().map(|(low, high)| wrap(high - low)).all_equal_value() {
        return Encoding::Linear { first: numbers[0], step };
    }
    let (least, most) = numbers.iter().copied().minmax().into_option().expect("a column has rows");
    let narrower = [8, 16, 32].into_iter().filter(|&bits| bits < width);
    let forms = narrower.cartesian_product([(Opcode::ZExt, 0), (Opcode::SExt, 0), (Opcode::ZExt, least)]);
    let fits = |&(bits, (extension, bias)): &(u32, (Opcode, i128))| {
        let start = if extension == Opcode::SExt { -1 << (bits - 1) } else { bias };
        start <= least && most < start + (1 << bits)
    };
    let bytes = |bits: u32, bias: i128| u64::from(bits / 8) * numbers.len() as u64 + BIAS_BYTES * u64::from(bias != 0);
    match forms.filter(fits).min_by_key(|&(bits, (_, bias))| bytes(bits, bias)) {
        Some((bits, (extension, bias))) if bytes(bits, bias) < bytes(width.next_multiple_of(8), 0) => {
            Encoding::Narrow { bits, extension, bias }
        }
        _ => Encoding::Plain,
    }
}

impl Column {
    /// `None` if `reader` may not find these `rows` in a table.
    pub fn new(rows: Vec<Constant>, storage: Storage, reader: Function) -> Option<Self> {
        let ty = rows[0].ty();
        let number = |row: &Constant| if row.is_undefined() { Some(0) } else { row.as_signed() };
        let numbers: Option<Vec<i128>> = rows.iter().map(number).collect();
        let encoding = match (ty.kind(), numbers) {
            (TypeKind::Integer, Some(_)) if rows.iter().all_equal() => Encoding::Uniform,
            (TypeKind::Integer, Some(numbers)) if ty.int_width()? <= 64 => encode_numbers(&numbers, ty.int_width()?),
            (TypeKind::Float, _) if rows.iter().all(|row| row.as_float_bits().is_some()) => Encoding::Plain,
            (TypeKind::Pointer, _) if ty.address_space() == 0 => {
                let symbol =
                    |&row: &Constant| storage.symbol_of(row).filter(|_| storage.host.may_tabulate(reader, row));
                let symbols: Vec<Global> = rows.iter().filter(is_symbolic).map(symbol).collect::<Option<_>>()?;
                match storage.has_offsets && symbols.into_iter().all(is_near) {
                    true => Encoding::Relative { has_null: rows.iter().any(|row| row.is_zero()) },
                    false => Encoding::Plain,
                }
            }
            _ => return None,
        };
        let column = Self { storage, rows, encoding, table: None };
        (!column.has_table() || storage.host.may_tabulate(reader, ty.zero())).then_some(column)
    }

    pub fn has_table(&self) -> bool {
        self.stored_type().is_some()
    }

    fn stored_type(&self) -> Option<Type> {
        match self.encoding {
            Encoding::Uniform | Encoding::Linear { .. } => None,
            Encoding::Narrow { bits, .. } => Some(self.storage.module.int_type(bits)),
            Encoding::Relative { .. } => Some(self.storage.module.int_type(OFFSET_BITS)),
            Encoding::Plain => Some(self.rows[0].ty()),
        }
    }

    /// How many rows name a symbol.
    pub fn symbols(&self) -> u64 {
        self.rows.iter().filter(is_symbolic).count() as u64
    }

    /// Whether the loader writes to its table.
    pub fn is_relocated(&self) -> bool {
        self.encoding == Encoding::Plain && self.storage.relocation_bytes * self.symbols() > 0
    }

    /// Of its table, with the relocations and the most padding.
    pub fn data_bytes(&self) -> f32 {
        let entry = self.stored_type().map_or(0, |ty| self.storage.module.layout().allocated_bytes(ty));
        let relocations = if self.is_relocated() { self.storage.relocation_bytes * self.symbols() } else { 0 };
        (entry * self.rows.len() as u64 + entry.saturating_sub(1) + relocations) as f32
    }

    /// The instructions that one look-up takes beyond a load.
    pub fn decoding_steps(&self) -> f32 {
        match self.encoding {
            Encoding::Relative { has_null: true } => 3.0,
            Encoding::Relative { .. } | Encoding::Linear { .. } => 1.0,
            Encoding::Narrow { bias, .. } if bias != 0 => 1.0,
            _ => 0.0,
        }
    }

    /// Of one look-up.
    pub fn code_bytes(&self, model: &Model) -> f32 {
        let load =
            if self.has_table() { model[Term::Global] + model[Term::Load] + model[Term::Index] / 2.0 } else { 0.0 };
        load + self.decoding_steps() * model[Term::Arithmetic]
    }

    /// Makes the table, if it needs one.
    pub fn store(&mut self, name: &[u8]) -> Option<Global> {
        let ty = self.stored_type()?;
        let entry = |row: Constant, table: Global| match self.encoding {
            _ if row.is_undefined() => ty.zero(),
            Encoding::Narrow { bias, .. } => ty.signed(row.as_signed().expect("it is a number") - bias),
            Encoding::Relative { .. } if row.is_zero() => ty.zero(),
            Encoding::Relative { .. } => row.distance_from(table, ty),
            _ => row,
        };
        let entries = |table| self.rows.iter().map(|&row| entry(row, table)).collect();
        let table = self.storage.module.add_table(ty, self.rows.len(), entries);
        table.set_name(name);
        if self.storage.needs_own_section {
            let kind: &[u8] = if self.is_relocated() { b".data.rel.ro." } else { b".rodata." };
            table.set_section(CString::new([kind, &table.name_bytes()].concat()).ok().as_deref());
        }
        self.table = Some(table);
        self.table
    }

    /// Looks up `row`, which is as wide as a pointer. Comes after `store`.
    pub fn read(&self, builder: &Builder, row: Value) -> Value {
        let ty = self.rows[0].ty();
        let add = |value: Value, number: i128| match number {
            0 => value,
            _ => builder.binary(Opcode::Add, value, *ty.signed(number)),
        };
        let Some((table, stored)) = self.table.zip(self.stored_type()) else {
            let Encoding::Linear { first, step } = self.encoding else { return *self.rows[0] };
            let row =
                builder.cast(if ty.int_width() < row.ty().int_width() { Opcode::Trunc } else { Opcode::ZExt }, row, ty);
            return add(if step == 1 { row } else { builder.binary(Opcode::Mul, row, *ty.signed(step)) }, first);
        };
        let address = builder.element_address(table.value(), row, self.storage.module.layout().allocated_bytes(stored));
        let entry = *builder.load(stored, address);
        match self.encoding {
            Encoding::Narrow { extension, bias, .. } => add(builder.cast(extension, entry, ty), bias),
            Encoding::Relative { has_null } => {
                // A GEP on the table would be taken to point into the table.
                let start = builder.cast(Opcode::PtrToInt, table.value(), row.ty());
                let sum = builder.binary(Opcode::Add, start, builder.cast(Opcode::SExt, entry, row.ty()));
                let pointer = builder.cast(Opcode::IntToPtr, sum, ty);
                match has_null {
                    true => builder.select(builder.icmp(Predicate::Eq, entry, *stored.zero()), *ty.zero(), pointer),
                    false => pointer,
                }
            }
            _ => entry,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_numbers_back() {
        let (mut random, mut kinds) = (fastrand::Rng::with_seed(1), [0; 3]);
        for _ in 0..20_000 {
            let width = [1, 8, 16, 24, 32, 64][random.usize(..6)];
            let extend = |number: i128, bits: u32| number << (128 - bits) >> (128 - bits);
            let (start, spread) = (random.i64(..) >> random.u32(..64), 1i128 << random.u32(..40));
            let numbers = (0..6).map(|_| extend(i128::from(start) + random.i128(0..=spread), width)).collect_vec();
            let encoding = encode_numbers(&numbers, width);
            for (row, &number) in (0..).zip(&numbers) {
                let (kind, decoded) = match encoding {
                    Encoding::Linear { first, step } => (0, first + row * step),
                    Encoding::Narrow { bits, extension: Opcode::SExt, bias } => (1, extend(number - bias, bits) + bias),
                    Encoding::Narrow { bits, bias, .. } => (2, (number - bias).rem_euclid(1 << bits) + bias),
                    _ => continue,
                };
                kinds[kind] += 1;
                assert_eq!(extend(decoded, width), number, "{numbers:?} of {width} bits as {encoding:?}");
            }
        }
        assert!(kinds.iter().all(|&count| count > 100), "{kinds:?}");
    }
}
