//! Writes modules of near-copies.
//!
//! Each statement has a seed, so functions that use the same seeds come out alike. Now and then a copy takes another
//! turn at one choice: a flag, attribute, constant, callee, operand, edge or whole statement.

use fastrand::Rng;
use std::fmt::Write;

const VARIABLES: usize = 4;

const PRELUDE: &str = r#"
@cells = global [8 x i32] zeroinitializer, align 8
@others = global [8 x i32] zeroinitializer, align 8
declare void @observe(i32) nounwind
declare void @observe_address(ptr) nounwind
declare void @throw_if_odd(i32)
declare i32 @personality(...)
declare void @llvm.assume(i1)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
define i32 @step0(i32 %x, ptr %p) nounwind { %v = load i32, ptr %p  %r = add i32 %x, %v  ret i32 %r }
define i32 @step1(i32 %x, ptr %p) { store i32 %x, ptr %p  %r = xor i32 %x, 5  ret i32 %r }
define i32 @step2(i32 %x, ptr %p) { call void @throw_if_odd(i32 %x)  ret i32 9 }
!0 = !{i32 0, i32 100}
"#;

struct Writer {
    /// The same for all copies of a statement.
    shared: Rng,
    own: Rng,
    /// One choice in this many is the copy's own.
    rarity: u32,
    index: usize,
    slots: String,
    code: String,
    names: usize,
    pad: Option<String>,
    /// The labels that leave or continue the loops around.
    escapes: Vec<String>,
    pointers: Vec<String>,
}

macro_rules! emit {
    ($writer:ident, $($text:tt)*) => { writeln!($writer.code, $($text)*).expect("a string takes any text") };
}

impl Writer {
    fn pick(&mut self, count: usize) -> usize {
        let common = self.shared.u32(..) as usize % count;
        if self.own.u32(..self.rarity) == 0 { self.own.usize(..count) } else { common }
    }

    fn one_of<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.pick(choices.len())]
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn define(&mut self, text: String) -> String {
        let name = self.name();
        emit!(self, "  %{name} = {text}");
        format!("%{name}")
    }

    fn value(&mut self) -> String {
        match self.pick(VARIABLES + 1) {
            VARIABLES => self.one_of(&["0", "1", "2", "7", "300", "-1", "2147483647"]).to_owned(),
            variable => self.define(format!("load i32, ptr %v{variable}")),
        }
    }

    fn assign(&mut self, value: String) {
        let variable = self.pick(VARIABLES);
        emit!(self, "  store i32 {value}, ptr %v{variable}");
    }

    fn condition(&mut self) -> String {
        let (left, right) = (self.value(), self.value());
        let predicate = self.one_of(&["eq", "ne", "slt", "sgt", "ult", "uge"]);
        self.define(format!("icmp {predicate} i32 {left}, {right}"))
    }

    fn address(&mut self) -> String {
        let base = self.pick(self.pointers.len());
        let (base, offset) = (self.pointers[base].clone(), 4 * self.pick(2));
        self.define(format!("getelementptr inbounds i8, ptr {base}, i64 {offset}"))
    }

    /// A call, or an invoke inside a protected block.
    fn call(&mut self, text: String, has_result: bool) -> String {
        let (result, next) = (format!("%{}", self.name()), self.name());
        let target = if has_result { format!("{result} = ") } else { String::new() };
        match self.pad.clone().filter(|_| self.pick(8) > 0) {
            Some(pad) => emit!(self, "  {target}invoke {text} to label %{next} unwind label %{pad}\n{next}:"),
            None => emit!(self, "  {target}call {text}"),
        }
        result
    }

    /// Runs `write` on its own seed, so that a change inside leaves what follows alone.
    fn seeded(&mut self, seed: u64, write: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.shared, Rng::with_seed(seed));
        write(self);
        self.shared = outer;
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..self.shared.usize(1..=4) {
            let seed = self.shared.u64(..);
            self.seeded(seed, |writer| writer.statement(depth));
        }
    }

    fn statement(&mut self, depth: u32) {
        match self.pick(if depth == 0 { 12 } else { 19 }) {
            0..=2 => {
                let (left, right, operation) =
                    (self.value(), self.value(), self.one_of(&["add", "sub", "mul", "xor", "and", "or"]));
                let result = self.define(format!("{operation} i32 {left}, {right}"));
                self.assign(result);
            }
            3 => {
                let (left, right) = (self.value(), self.value());
                let operation = self.one_of(&["add", "add nsw", "add nuw", "mul nsw", "mul", "or disjoint", "or"]);
                let result = self.define(format!("{operation} i32 {left}, {right}"));
                emit!(self, "  call void @observe(i32 {result})");
            }
            4 => {
                let (condition, yes, no) = (self.condition(), self.value(), self.value());
                let result = self.define(format!("select i1 {condition}, i32 {yes}, i32 {no}"));
                self.assign(result);
            }
            5 => {
                let (address, volatile) = (self.address(), self.one_of(&["", "", "volatile "]));
                let result = self.define(format!("load {volatile}i32, ptr {address}"));
                self.assign(result);
            }
            6 => {
                let (value, address) = (self.value(), self.address());
                emit!(self, "  store i32 {value}, ptr {address}");
            }
            7 => {
                let (address, promise) =
                    (self.address(), self.one_of(&["", "", ", !range !0", ", !range !0", ", align 8"]));
                let (result, attribute) =
                    (self.define(format!("load i32, ptr {address}{promise}")), self.one_of(&["", "", "noundef "]));
                emit!(self, "  call void @observe(i32 {attribute}{result})");
            }
            8 | 9 => {
                let (value, address, step) = (self.value(), self.address(), self.pick(3));
                let result = self.call(format!("i32 @step{step}(i32 {value}, ptr {address})"), true);
                self.assign(result);
            }
            10 if self.index > 0 => {
                let (callee, left, right) = (self.pick(self.index), self.value(), self.value());
                if self.pick(4) == 0 {
                    return emit!(self, "  call void @observe_address(ptr @f{callee})");
                }
                let result = self.call(format!("i32 @f{callee}(i32 {left}, ptr @others, i32 {right})"), true);
                self.assign(result);
            }
            10 | 11 => self.leave(),
            12 | 13 => self.branch(depth - 1),
            14 => self.switch(depth - 1),
            15 | 16 => self.repeat(depth - 1),
            17 => self.scope(depth - 1),
            _ => self.protect(depth - 1),
        }
    }

    fn leave(&mut self) {
        let (condition, out, on) = (self.condition(), self.name(), self.name());
        emit!(self, "  br i1 {condition}, label %{out}, label %{on}\n{out}:");
        let way = self.pick(self.escapes.len() + 1);
        match self.escapes.get(way).cloned() {
            Some(label) => emit!(self, "  br label %{label}"),
            None => {
                let result = self.value();
                emit!(self, "  ret i32 {result}");
            }
        }
        emit!(self, "{on}:");
        // True on this path, and so safe to assume.
        if self.pick(4) == 0 {
            let opposite = self.define(format!("xor i1 {condition}, true"));
            emit!(self, "  call void @llvm.assume(i1 {opposite})");
        }
    }

    fn arms(&mut self, labels: &[String], join: &str, depth: u32) {
        for label in labels {
            emit!(self, "{label}:");
            if self.pick(4) > 0 {
                self.statements(depth);
            }
            emit!(self, "  br label %{join}");
        }
        emit!(self, "{join}:");
    }

    fn branch(&mut self, depth: u32) {
        let (condition, labels, join, first) =
            (self.condition(), [self.name(), self.name()], self.name(), self.pick(2));
        emit!(self, "  br i1 {condition}, label %{}, label %{}", labels[first], labels[1 - first]);
        self.arms(&labels, &join, depth);
    }

    fn switch(&mut self, depth: u32) {
        let (value, labels, join) = (self.value(), [self.name(), self.name(), self.name()], self.name());
        let tested = self.define(format!("and i32 {value}, 3"));
        let mut target = || labels.get(self.pick(4)).unwrap_or(&join);
        let [default, a, b, c] = [target(), target(), target(), target()];
        let last = 2 + self.pick(2);
        emit!(
            self,
            "  switch i32 {tested}, label %{default} [ i32 0, label %{a} i32 1, label %{b} i32 {last}, label %{c} ]"
        );
        self.arms(&labels, &join, depth);
    }

    fn repeat(&mut self, depth: u32) {
        let [counter, head, latch, done] = [self.name(), self.name(), self.name(), self.name()];
        let (start, bound) = (self.pick(2), 2 + self.pick(2));
        self.slots += &format!("  %{counter} = alloca i32\n");
        emit!(self, "  store i32 {start}, ptr %{counter}");
        // Entering at the latch too makes the loop irreducible.
        let (entry, condition) = ([&head, &done, &head, &latch][self.pick(4)], self.condition());
        match entry == &head {
            true => emit!(self, "  br label %{head}\n{head}:"),
            false => emit!(self, "  br i1 {condition}, label %{head}, label %{entry}\n{head}:"),
        }
        self.escapes.extend([latch.clone(), done.clone()]);
        self.statements(depth);
        self.escapes.truncate(self.escapes.len() - 2);
        emit!(self, "  br label %{latch}\n{latch}:");
        let old = self.define(format!("load i32, ptr %{counter}"));
        let new = self.define(format!("add i32 {old}, 1"));
        let again = self.define(format!("icmp ult i32 {new}, {bound}"));
        emit!(self, "  store i32 {new}, ptr %{counter}\n  br i1 {again}, label %{head}, label %{done}\n{done}:");
    }

    fn scope(&mut self, depth: u32) {
        let (slot, size) = (format!("%{}", self.name()), 8 << self.pick(2));
        self.slots += &format!("  {slot} = alloca [{size} x i8], align 8\n");
        for _ in 0..1 + self.pick(4) / 3 {
            let (value, second) = (self.value(), self.define(format!("getelementptr i8, ptr {slot}, i64 4")));
            emit!(self, "  call void @llvm.lifetime.start.p0(i64 {size}, ptr {slot})");
            emit!(self, "  store i32 {value}, ptr {slot}\n  store i32 3, ptr {second}");
            self.pointers.push(slot.clone());
            self.statements(depth);
            self.pointers.pop();
            let result = self.define(format!("call i32 @step0(i32 1, ptr {slot})"));
            self.assign(result);
            emit!(self, "  call void @llvm.lifetime.end.p0(i64 {size}, ptr {slot})");
        }
    }

    fn protect(&mut self, depth: u32) {
        let (pad, done, catches) = (self.name(), self.name(), self.pick(2) == 0);
        let outer = self.pad.replace(pad.clone());
        self.statements(depth);
        let value = self.value();
        self.call(format!("void @throw_if_odd(i32 {value})"), false);
        self.pad = outer;
        emit!(self, "  br label %{done}\n{pad}:");
        let exception =
            self.define(format!("landingpad {{ ptr, i32 }} {}", if catches { "catch ptr null" } else { "cleanup" }));
        self.statements(0);
        match catches {
            true => emit!(self, "  br label %{done}\n{done}:"),
            false => emit!(self, "  resume {{ ptr, i32 }} {exception}\n{done}:"),
        }
    }
}

/// The text of a module, with its variables still in stack slots.
pub fn module(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let pool: Vec<u64> = (0..5).map(|_| random.u64(..)).collect();
    let mut text = PRELUDE.to_owned();
    let mut parts: Vec<u64> = Vec::new();
    let rarity = [8, 30, 100, 1000][random.usize(..4)];
    for index in 0..random.usize(3..7) {
        if parts.is_empty() || random.u32(..3) == 0 {
            parts = (0..random.usize(1..4)).map(|_| pool[random.usize(..pool.len())]).collect();
        }
        let pointers = ["%p", "@cells", "@others"].map(String::from).into();
        let (slots, code, names, pad, escapes) = Default::default();
        let mut writer = Writer {
            shared: Rng::with_seed(seed),
            own: random.fork(),
            rarity,
            index,
            slots,
            code,
            names,
            pad,
            escapes,
            pointers,
        };
        for (variable, start) in ["%x", "%y", "%x", "3"].iter().enumerate() {
            writer.slots += &format!("  %v{variable} = alloca i32\n");
            emit!(writer, "  store i32 {start}, ptr %v{variable}");
        }
        for &part in &parts {
            writer.seeded(part, |writer| writer.statements(2));
        }
        let (observed, result) = (writer.value(), writer.value());
        emit!(writer, "  call void @observe(i32 {observed})\n  ret i32 {result}");
        let linkage = ["", "", "internal", "linkonce_odr", "weak"][random.usize(..5)];
        let attribute = ["", "", "minsize optsize", "nounwind"][random.usize(..4)];
        let Writer { slots, code, .. } = writer;
        text += &format!(
            "define {linkage} i32 @f{index}(i32 %x, ptr %p, i32 %y) {attribute} personality ptr @personality {{\n{slots}{code}}}\n"
        );
        text += &format!(
            "define i32 @entry{index}(i32 %x, i32 %y) \"nooutline\" {{ %r = call i32 @f{index}(i32 %x, ptr @cells, i32 %y)  ret i32 %r }}\n"
        );
    }
    text
}
