//! Stores a local constant table in fewer bytes, where every read of it is known.
//!
//! ```text
//! static const struct { int code; const char *name; }          static const uint8_t codes[] = { 4, 9, 2 };
//!   all[] = { { 4, "a" }, { 9, "b" }, { 2, "c" } };       =>   static const int32_t names[] = { "a" - names, ... };
//! ... all[i].code ... all[i].name ...                          ... codes[i] ... (char *)names + names[i] ...
//! ```
//!
//! The strides of the reads give the length of a *row*. Each field of a row that is read becomes a `Column` of its own,
//! and padding and unread fields go.

use super::Round;
use crate::analysis::address::Address;
use crate::llvm::{Builder, Function, Global, Inst, Module, Opcode, Type, Value};
use crate::size::estimate::Estimate;
use crate::size::share::column::{Column, Storage};
use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// A smaller table cannot pay for a trial.
const LEAST_BYTES: u64 = 16;
const MOST_ENTRIES: u64 = 1 << 20;

struct Read {
    load: Inst,
    address: Address,
}

struct Layout {
    reads: Vec<Read>,
    row_bytes: i64,
    /// By the field's offset in a row, and its type.
    columns: IndexMap<(i64, Type), Column>,
}

pub fn run(round: &mut Round) -> Result<()> {
    let module = round.editor.module;
    let Some(storage) = Storage::of(module, round.editor.host, round.settings) else { return Ok(()) };
    let changeable: FxHashSet<Function> = round.unsanitized().into_iter().collect();
    let mut layouts = Vec::new();
    for table in module.variables().filter(|&variable| is_own_constant(variable)) {
        match reads_of(table, &changeable).and_then(|reads| lay_out(table, reads, storage)) {
            Ok(layout) => layouts.extend(layout.map(|layout| (table, layout))),
            Err(Refusal(place, reason)) if is_wide(table) => {
                round.admission.explain(place, || format!("the table {} stays as it is: {reason}", table.name()))
            }
            Err(_) => {}
        }
    }
    let readers = |layout: &Layout| layout.reads.iter().map(|read| read.load.function()).unique().collect_vec();
    let prices = round.price_list(&layouts.iter().flat_map(|(_, layout)| readers(layout)).unique().collect_vec());
    let mut look_ups = Vec::new();
    for (table, mut layout) in layouts {
        let data_saving = data_saving(table, &layout, storage);
        let steps = |read: &Read| layout.columns[&layout.field(read)].decoding_steps();
        let penalty = layout.reads.iter().map(|read| steps(read) * prices.penalty(read.load.block())).sum::<f32>();
        let readers = readers(&layout);
        let users = readers.iter().map(|&reader| (reader, prices.body_bytes(reader)));
        if data_saving <= 0.0 || !round.admits(users, Estimate::guess(data_saving - penalty)) {
            continue;
        }
        readers.iter().for_each(|&reader| round.editor.change(reader));
        round.editor.expect(readers[0], data_saving, penalty);
        round.editor.describe("Narrowed", layout.reads[0].load.into(), None, || {
            format!("the table {} takes {data_saving} bytes less", table.name())
        });
        let name = [&table.name_bytes()[..], b".column"].concat();
        let new = layout.columns.values_mut().filter_map(|column| column.store(&name)).collect_vec();
        look_ups.extend(layout.reads.iter().map(|read| (read.load, layout.look_up(read, module))));
        round.editor.bond(readers, data_saving, new.into_iter().chain([table]));
    }
    // An index may be the result of another table's read, so no load goes before all look-ups stand.
    for (load, look_up) in look_ups {
        load.replace_uses_with(look_up);
        load.erase();
    }
    let readers = round.editor.transaction.changed.keys().copied().collect_vec();
    readers
        .into_iter()
        .try_for_each(|reader| round.editor.tidy(reader, "early-cse,instcombine<no-verify-fixpoint>,adce"))
}

fn is_own_constant(variable: Global) -> bool {
    variable.is_constant_variable()
        && variable.linkage().is_local()
        && variable.section().is_none()
        && variable.variable_attribute_count() == 0
        && variable.comdat().is_none()
        && variable.ty().address_space() == 0
        && !variable.is_thread_local()
        && !variable.is_externally_initialized()
        && variable.module().layout().allocated_bytes(variable.value_type()) >= LEAST_BYTES
}

/// Strings are many, and not worth a remark.
fn is_wide(table: Global) -> bool {
    table.value_type().element().is_some_and(|element| element.int_width() != Some(8))
}

struct Refusal(Inst, &'static str);

/// Empty if anything but code names the table.
fn reads_of(table: Global, changeable: &FxHashSet<Function>) -> Result<Vec<Read>, Refusal> {
    let (module, mut loads) = (table.module(), Vec::new());
    table.drop_dead_users();
    let mut pending = table.uses().collect_vec();
    while let Some(used) = pending.pop() {
        match used.user.as_inst() {
            _ if used.index == 0 && used.user.is_gep() => pending.extend(used.user.uses()),
            None => return Ok(Vec::new()),
            Some(inst) if inst.opcode() != Opcode::Load => return Err(Refusal(inst, "its address is used")),
            Some(load) if load.is_volatile() || load.atomic_mode() != 0 => {
                return Err(Refusal(load, "a read of it is volatile or atomic"));
            }
            Some(load) if !changeable.contains(&load.function()) => {
                return Err(Refusal(load, "a function that reads it may not change"));
            }
            Some(load) => loads.push(load),
        }
    }
    let read = |load: Inst| {
        let address = Address::of(load.operand(0), module);
        let is_known = address.base == table.value() && address.is_exact;
        if is_known { Ok(Read { load, address }) } else { Err(Refusal(load, "an index may wrap around")) }
    };
    loads.into_iter().map(read).collect()
}

fn greatest_common_divisor(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// `None` for what is not indexed, or only by bytes.
fn lay_out(table: Global, reads: Vec<Read>, storage: Storage) -> Result<Option<Layout>, Refusal> {
    let module = table.module();
    let strides = reads.iter().flat_map(|read| &read.address.terms).map(|&(_, stride)| stride);
    let row_bytes = strides.fold(0, greatest_common_divisor);
    if row_bytes < 2 {
        return Ok(None);
    }
    let (mut layout, mut entries) = (Layout { reads, row_bytes, columns: IndexMap::new() }, 0);
    let table_bytes = module.layout().allocated_bytes(table.value_type());
    for read in &layout.reads {
        let field @ (offset, ty) = layout.field(read);
        if layout.columns.contains_key(&field) {
            continue;
        }
        let end = (table_bytes + 1).saturating_sub(module.layout().allocated_bytes(ty));
        let offsets = (offset as u64..end).step_by(row_bytes as usize);
        entries += end / row_bytes as u64;
        if entries > MOST_ENTRIES {
            return Err(Refusal(read.load, "it has too many entries"));
        }
        let rows: Option<Vec<_>> = offsets.map(|offset| table.read_initializer(ty, offset)).collect();
        let column =
            rows.filter(|rows| !rows.is_empty()).and_then(|rows| Column::new(rows, storage, read.load.function()));
        layout.columns.insert(field, column.ok_or(Refusal(read.load, "what is read has no shorter form"))?);
    }
    Ok(Some(layout))
}

fn data_saving(table: Global, layout: &Layout, storage: Storage) -> f32 {
    let relocations: u64 = layout.columns.values().map(Column::symbols).sum();
    let before = table.module().layout().allocated_bytes(table.value_type()) + relocations * storage.relocation_bytes;
    before as f32 - layout.columns.values().map(Column::data_bytes).sum::<f32>()
}

impl Layout {
    fn field(&self, read: &Read) -> (i64, Type) {
        (read.address.offset.rem_euclid(self.row_bytes), read.load.ty())
    }

    /// Puts a look-up in the new column before the load.
    fn look_up(&self, read: &Read, module: Module) -> Value {
        let builder = Builder::before(read.load);
        let number =
            |bytes: i64| *module.int_type(8 * module.pointer_bytes()).signed(bytes.div_euclid(self.row_bytes).into());
        let add = |sum: Value, &(index, stride): &(Value, i64)| {
            builder.binary(Opcode::Add, sum, builder.binary(Opcode::Mul, index, number(stride)))
        };
        let row = read.address.terms.iter().fold(number(read.address.offset), add);
        self.columns[&self.field(read)].read(&builder, row)
    }
}
