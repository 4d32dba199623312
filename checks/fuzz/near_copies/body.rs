//! Writes the body of one near-copy.
//!
//! Each statement has a seed, so functions that use the same seeds come out alike. Now and then a copy takes another
//! turn at one choice: a flag, attribute, constant, callee, operand, edge or whole statement.

use fastrand::Rng;
use std::fmt::Write;

const VARIABLES: usize = 4;

/// What a body is written from. Equal recipes give equal bodies.
#[derive(Clone)]
pub struct Recipe<'a> {
    /// The seeds of its runs of statements.
    pub parts: Vec<u64>,
    pub own_seed: u64,
    /// One choice in this many is the copy's own.
    pub rarity: u32,
    /// How deeply its statements nest.
    pub depth: u32,
    /// It may call `f0` and so on, up to this one.
    pub earlier_copies: usize,
    /// Functions that take an integer and a pointer, and return an integer.
    pub callees: &'a [&'a str],
    pub may_catch: bool,
}

struct Writer<'a> {
    recipe: &'a Recipe<'a>,
    /// The same for all copies of a statement.
    shared: Rng,
    own: Rng,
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

impl Writer<'_> {
    fn pick(&mut self, count: usize) -> usize {
        let common = self.shared.u32(..) as usize % count;
        if self.own.u32(..self.recipe.rarity) == 0 { self.own.usize(..count) } else { common }
    }

    fn one_of<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.pick(choices.len())]
    }

    /// For the choices whose differences matter most to a linker or a back end.
    fn often_own<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        let common = self.one_of(choices);
        if self.own.u32(..self.recipe.rarity.div_ceil(8).min(6)) == 0 {
            self.own.choice(choices).unwrap_or(&common)
        } else {
            common
        }
    }

    fn callee(&mut self) -> String {
        self.often_own(self.recipe.callees).to_owned()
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

    fn wide_value(&mut self) -> String {
        let value = self.value();
        let extended = self.define(format!("zext i32 {value} to i64"));
        self.define(format!("mul i64 {extended}, 2654435761"))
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
        match self.pick(if depth == 0 { 15 } else { 22 }) {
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
            8 | 9 | 12 => {
                let (value, address, callee) = (self.value(), self.address(), self.callee());
                let result = self.call(format!("i32 @{callee}(i32 {value}, ptr {address})"), true);
                self.assign(result);
            }
            10 if self.recipe.earlier_copies > 0 => {
                let (callee, left, right) = (self.pick(self.recipe.earlier_copies), self.value(), self.value());
                if self.pick(4) == 0 {
                    return emit!(self, "  call void @observe_address(ptr @f{callee})");
                }
                let result = self.call(format!("i32 @f{callee}(i32 {left}, ptr @others, i32 {right})"), true);
                self.assign(result);
            }
            10 | 11 => self.leave(),
            13 => {
                let (value, operation) = (self.value(), self.one_of(&["udiv", "sdiv", "urem"]));
                let divisor = self.often_own(&["3", "10", "16", "3329"]);
                let result = self.define(format!("{operation} i32 {value}, {divisor}"));
                self.assign(result);
            }
            14 => {
                let (wide, operation) = (self.wide_value(), self.one_of(&["lshr", "shl"]));
                let amount = self.often_own(&["5", "13", "32", "40"]);
                let shifted = self.define(format!("{operation} i64 {wide}, {amount}"));
                emit!(self, "  call void @observe_wide(i64 {shifted})");
            }
            15 | 16 => self.branch(depth - 1),
            17 => self.switch(depth - 1),
            18 | 19 => self.repeat(depth - 1),
            20 if self.recipe.may_catch => self.protect(depth - 1),
            _ => self.scope(depth - 1),
        }
    }

    /// Returns a variable, or the result of a tail call.
    fn end(&mut self) {
        let (observed, mut result) = (self.value(), self.value());
        emit!(self, "  call void @observe(i32 {observed})");
        match self.pick(4) {
            0 => {
                let callee = self.callee();
                result = self.define(format!("tail call i32 @{callee}(i32 {result}, ptr @cells)"));
            }
            1 => {
                let (wide, other) = (self.wide_value(), self.often_own(&["1", "81985529216486895"]));
                result = self.define(format!("tail call i32 @outside_wide(i64 {wide}, i64 {other})"));
            }
            _ => {}
        }
        emit!(self, "  ret i32 {result}");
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
        // A slot's type decides which stack protectors guard it.
        const SLOTS: [(&str, u32); 5] =
            [("[8 x i8]", 8), ("[16 x i8]", 16), ("i64", 8), ("[2 x i32]", 8), ("[400 x i8]", 400)];
        let (slot, (ty, size)) = (format!("%{}", self.name()), SLOTS[self.pick(SLOTS.len())]);
        self.slots += &format!("  {slot} = alloca {ty}, align 8\n");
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

/// The instructions of a function of `i32 %x, ptr %p, i32 %y`, one on each line, with its variables in stack slots.
pub fn body(recipe: &Recipe) -> String {
    let pointers = ["%p", "@cells", "@others"].map(String::from).into();
    let (slots, code, names, pad, escapes) = Default::default();
    let (shared, own) = (Rng::with_seed(recipe.parts[0]), Rng::with_seed(recipe.own_seed));
    let mut writer = Writer { recipe, shared, own, slots, code, names, pad, escapes, pointers };
    for (variable, start) in ["%x", "%y", "%x", "3"].iter().enumerate() {
        writer.slots += &format!("  %v{variable} = alloca i32\n");
        emit!(writer, "  store i32 {start}, ptr %v{variable}");
    }
    for &part in &recipe.parts {
        writer.seeded(part, |writer| writer.statements(recipe.depth));
    }
    writer.end();
    writer.slots + &writer.code
}
