//! Writes modules that repeat themselves within one function: unrolled turns, switch arms that end alike, reads of
//! constant tables, and many calls of small local functions. Now and then one repeat strays from its pattern.

use crate::near_copies::{Platform, debug};
use fastrand::Rng;
use itertools::Itertools;

const VARIABLES: usize = 4;
const CELLS: usize = 24;
const ROWS: usize = 16;
const HELPERS: usize = 3;

const PRELUDE: &str = "
@cells = global [24 x i32] zeroinitializer
@first = internal constant i32 11
@second = internal constant [2 x i32] [i32 22, i32 33]
@third = internal global i32 44
declare void @observe(i32) nounwind
declare void @observe_wide(i64) nounwind
declare i32 @outside(i32)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
";
const POINTERS: [&str; 4] = ["@first", "@second", "getelementptr (i8, ptr @second, i32 4)", "@third"];

/// Each field is an integer of that many bits, or a pointer.
type Table = Vec<Option<u32>>;

fn field_type(field: Option<u32>) -> String {
    field.map_or("ptr".into(), |bits| format!("i{bits}"))
}

fn row_type(table: &Table) -> String {
    format!("{{ {} }}", table.iter().copied().map(field_type).join(", "))
}

fn table(random: &mut Rng, name: usize) -> (Table, String) {
    let kinds = [Some(8), Some(16), Some(32), Some(32), Some(64), None];
    let table: Table = (0..random.usize(1..4)).map(|_| kinds[random.usize(..kinds.len())]).collect();
    let mut column = |&field: &Option<u32>| {
        let (start, spread, step) = (random.i64(..) >> random.u32(20..64), 1i64 << random.u32(..20), random.i64(-3..4));
        let (is_linear, has_null) = (random.u32(..5) == 0, random.bool());
        let entry = |row: usize| match field {
            None if has_null && random.u32(..4) == 0 => "ptr null".into(),
            None => format!("ptr {}", POINTERS[random.usize(..POINTERS.len())]),
            Some(bits) => {
                let number = start + if is_linear { step * row as i64 } else { random.i64(0..=spread) };
                format!("i{bits} {}", number << (64 - bits) >> (64 - bits))
            }
        };
        (0..ROWS).map(entry).collect_vec()
    };
    let columns = table.iter().map(&mut column).collect_vec();
    let row = |row: usize| format!("{} {{ {} }}", row_type(&table), columns.iter().map(|it| &it[row]).join(", "));
    let rows = (0..ROWS).map(row).join(", ");
    let text = format!("@table{name} = internal constant [{ROWS} x {}] [{rows}]\n", row_type(&table));
    (table, text)
}

struct Writer<'a> {
    text: String,
    names: usize,
    tables: &'a [Table],
    /// How many of the local functions it may call.
    helpers: usize,
    index_type: &'a str,
    /// Makes the choices of a pattern, and starts afresh for each repeat.
    pattern: Rng,
    /// Makes those that differ between repeats.
    own: Rng,
    turn: usize,
    rotation: usize,
    /// One choice in this many strays.
    rarity: u32,
}

impl Writer<'_> {
    fn line(&mut self, text: &str) {
        self.text += &format!("  {text}\n");
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("t{}", self.names)
    }

    fn value(&mut self, text: &str) -> String {
        let name = format!("%{}", self.fresh());
        self.line(&format!("{name} = {text}"));
        name
    }

    fn choose(&mut self, count: usize) -> usize {
        let usual = self.pattern.usize(..count);
        if self.own.u32(..self.rarity) == 0 { self.own.usize(..count) } else { usual }
    }

    /// Below `end`. It is the same in each repeat, grows evenly, or has no pattern.
    fn number(&mut self, end: usize) -> usize {
        let (start, step) = (self.choose(end), self.pattern.usize(1..4));
        [start, (start / 4 + step * self.turn) % end, self.own.usize(..end)][self.pattern.usize(..3)]
    }

    fn variable(&mut self) -> String {
        format!("%v{}", (self.choose(VARIABLES) + self.rotation * self.turn) % VARIABLES)
    }

    fn cell(&mut self) -> String {
        let (index, ty) = (self.number(CELLS - 4), self.index_type);
        let index =
            if self.pattern.bool() { index.to_string() } else { self.value(&format!("add {ty} %near, {index}")) };
        self.value(&format!("getelementptr inbounds i32, ptr @cells, {ty} {index}"))
    }

    fn look_up(&mut self, index: &str) -> String {
        let (name, ty) = (self.pattern.usize(..self.tables.len()), self.index_type);
        let (table, row) = (&self.tables[name], self.value(&format!("and i32 {index}, 7")));
        let row = if ty == "i32" { row } else { self.value(&format!("zext i32 {row} to {ty}")) };
        let (skipped, field) = (self.pattern.usize(..=ROWS - 8), self.pattern.usize(..table.len()));
        let row = self.value(&format!("add {ty} {row}, {skipped}"));
        let address = self
            .value(&format!("getelementptr inbounds {}, ptr @table{name}, {ty} {row}, i32 {field}", row_type(table)));
        let entry = self.value(&format!("load {}, ptr {address}", field_type(table[field])));
        match table[field] {
            Some(32) => entry,
            Some(64) => {
                self.line(&format!("call void @observe_wide(i64 {entry})"));
                self.value(&format!("trunc i64 {entry} to i32"))
            }
            Some(bits) => self.value(&format!("sext i{bits} {entry} to i32")),
            None => {
                let is_null = self.value(&format!("icmp eq ptr {entry}, null"));
                let pointer = self.value(&format!("select i1 {is_null}, ptr @cells, ptr {entry}"));
                self.value(&format!("load i32, ptr {pointer}"))
            }
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        match self.pattern.usize(..if depth == 0 { 4 } else { 12 }) {
            0 => {
                let end = [32, 200, 70_000][self.pattern.usize(..3)];
                self.number(end).to_string()
            }
            1 | 2 => {
                let variable = self.variable();
                self.value(&format!("load i32, ptr {variable}"))
            }
            3 => {
                let (cell, kind) = (self.cell(), ["volatile ", "", "", "", "", ""][self.choose(6)]);
                self.value(&format!("load {kind}i32, ptr {cell}"))
            }
            4 => {
                let index = self.expression(depth - 1);
                self.look_up(&index)
            }
            5 if self.helpers > 0 => {
                let (left, right, callee) = (self.expression(0), self.expression(depth - 1), self.choose(self.helpers));
                self.value(&format!("call i32 @helper{callee}(i32 {left}, i32 {right})"))
            }
            6 => {
                let (left, right) = (self.expression(depth - 1), self.expression(0));
                let predicate = ["ult", "ugt", "slt", "eq"][self.choose(4)];
                let holds = self.value(&format!("icmp {predicate} i32 {left}, {right}"));
                self.value(&format!("select i1 {holds}, i32 {left}, i32 5"))
            }
            7 => {
                let (left, right, name) =
                    (self.expression(depth - 1), 1 + self.number(31), ["shl", "lshr", "udiv"][self.choose(3)]);
                self.value(&format!("{name} i32 {left}, {right}"))
            }
            _ => {
                let (left, right) = (self.expression(depth - 1), self.expression(depth - 1));
                let name = ["add", "add", "xor", "xor", "sub", "mul", "or", "and"][self.choose(8)];
                let flag = if ["add", "sub", "mul"].contains(&name) && self.own.u32(..40) == 0 { "nsw " } else { "" };
                self.value(&format!("{name} {flag}i32 {left}, {right}"))
            }
        }
    }

    fn statement(&mut self, may_branch: bool) {
        let value = self.expression(2);
        match self.pattern.usize(..if may_branch { 9 } else { 7 }) {
            0..=2 => {
                let variable = self.variable();
                self.line(&format!("store i32 {value}, ptr {variable}"));
            }
            3 | 4 => {
                let cell = self.cell();
                self.line(&format!("store i32 {value}, ptr {cell}"));
            }
            5 => self.line(&format!("call void @observe(i32 {value})")),
            6 => {
                let slot = ["%slot0", "%slot1"][self.choose(2)];
                self.line(&format!("call void @llvm.lifetime.start.p0(i64 4, ptr {slot})"));
                self.line(&format!("store volatile i32 {value}, ptr {slot}"));
                self.line(&format!("call void @llvm.lifetime.end.p0(i64 4, ptr {slot})"));
            }
            _ => {
                let (then, end, is_odd) = (self.fresh(), self.fresh(), self.value(&format!("trunc i32 {value} to i1")));
                let other = if self.pattern.bool() { "done" } else { &end };
                self.text += &format!("  br i1 {is_odd}, label %{then}, label %{other}\n{then}:\n");
                self.statement(false);
                self.text += &format!("  br label %{end}\n{end}:\n");
            }
        }
    }

    fn repeat(&mut self, seed: u64, turn: usize, may_branch: bool) {
        (self.pattern, self.turn) = (Rng::with_seed(seed), turn);
        self.rotation = self.pattern.usize(..VARIABLES);
        (0..self.pattern.usize(1..5)).for_each(|_| self.statement(may_branch));
    }

    fn arms(&mut self, seed: u64) {
        let (labels, end) = ((0..self.own.usize(2..6)).map(|_| self.fresh()).collect_vec(), self.fresh());
        let cases = labels.iter().enumerate().map(|(case, label)| format!("i32 {case}, label %{label}")).join(" ");
        let tested = self.value(&format!("urem i32 %y, {}", labels.len() + 1));
        self.line(&format!("switch i32 {tested}, label %{end} [ {cases} ]"));
        for (turn, label) in labels.iter().enumerate() {
            self.text += &format!("{label}:\n");
            if self.own.u32(..3) == 0 {
                let own_seed = self.own.u64(..);
                self.repeat(own_seed, 0, false);
            }
            self.repeat(seed, turn, true);
            self.line(&format!("br label %{end}"));
        }
        self.text += &format!("{end}:\n");
    }

    fn body(mut self, parts: usize, most_turns: usize) -> String {
        (0..VARIABLES).for_each(|index| self.line(&format!("%v{index} = alloca i32")));
        (0..2).for_each(|index| self.line(&format!("%slot{index} = alloca i32")));
        for (index, start) in ["%x", "%y", "1", "%x"].iter().enumerate() {
            self.line(&format!("store i32 {start}, ptr %v{index}"));
        }
        self.line("%low = trunc i32 %x to i2");
        self.line(&format!("%near = zext i2 %low to {}", self.index_type));
        for _ in 0..parts {
            match (self.own.u64(..), most_turns > 1 && self.own.u32(..5) < 2) {
                (seed, true) => self.arms(seed),
                (seed, false) => (0..self.own.usize(1..=most_turns)).for_each(|turn| self.repeat(seed, turn, false)),
            }
        }
        self.text += "  br label %done\ndone:\n";
        let shown = if most_turns > 1 { self.own.usize(..VARIABLES) } else { 0 };
        for variable in 1..=shown {
            let value = self.value(&format!("load i32, ptr %v{variable}"));
            self.line(&format!("call void @observe(i32 {value})"));
        }
        let mut result = self.value("load i32, ptr %v0");
        if self.own.u32(..4) == 0 {
            result = self.value(&format!("tail call i32 @outside(i32 {result})"));
        }
        self.line(&format!("ret i32 {result}"));
        self.text
    }
}

/// The text of a module, with its variables still in stack slots.
pub fn module(seed: u64, platform: &Platform) -> String {
    let mut random = Rng::with_seed(seed);
    let (tables, data): (Vec<Table>, String) = (0..2).map(|name| table(&mut random, name)).unzip();
    let (has_debug_info, goal) =
        (random.u32(..6) == 0, ["optsize", "minsize optsize"][usize::from(random.u32(..4) > 0)]);
    let is_narrow = ["thumb", "riscv32", "wasm32"].iter().any(|start| platform.triple.starts_with(start));
    let mut text = platform.module_flags(has_debug_info) + PRELUDE + &data;
    for index in 0..HELPERS + 2 {
        let is_helper = index < HELPERS;
        let writer = Writer {
            text: String::new(),
            names: 0,
            tables: &tables,
            helpers: if is_helper { index.min(1) } else { HELPERS },
            index_type: if is_narrow { "i32" } else { "i64" },
            pattern: Rng::with_seed(0),
            own: random.fork(),
            turn: 0,
            rotation: 0,
            rarity: [20, 200, 10_000][random.usize(..3)],
        };
        let (linkage, name, body) = match is_helper {
            true => ("internal", format!("helper{index}"), writer.body(1, 1)),
            false => ("", format!("entry{index}"), writer.body(random.usize(1..3), 10)),
        };
        text += &format!("define {linkage} i32 @{name}(i32 %x, i32 %y) nounwind {goal} {} ", platform.attributes());
        text += &if has_debug_info { debug::located(&body, &name, index) } else { format!("{{\n{body}}}\n") };
    }
    text
}
