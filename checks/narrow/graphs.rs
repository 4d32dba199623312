//! Random functions in which narrowing is often legal, and often just not.

use fastrand::Rng;
use std::fmt::Write as _;

/// A target, a wide width and the narrower ones around it. Small widths keep the solver quick.
const SETTINGS: [(&str, u32, &[u32]); 10] = [
    ("target datalayout = \"n4:8:12\"", 12, &[4, 4, 8]),
    ("target datalayout = \"n4:5:8\"", 8, &[4, 4, 3]),
    ("target datalayout = \"n4\"", 8, &[4]),
    ("target datalayout = \"n3:6\"", 12, &[3, 6, 5]),
    ("target datalayout = \"n8\"", 16, &[8, 8, 4]),
    ("target datalayout = \"n4:8\"", 9, &[4, 8, 1]),
    ("", 10, &[1, 3, 8]),
    ("target triple = \"x86_64-linux-gnu\"\ntarget datalayout = \"n8:16:32:64\"", 32, &[8, 8, 16]),
    ("target triple = \"riscv32\"\ntarget datalayout = \"p:32:32-n32\"", 64, &[8, 16, 32]),
    ("target datalayout = \"n8:64\"", 120, &[8, 64]),
];
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

struct Generator {
    random: Rng,
    text: String,
    names: usize,
    wide: u32,
    narrow: &'static [u32],
    is_vector: bool,
    /// The wide values that dominate the current place.
    pool: Vec<String>,
    block: String,
}

pub fn module(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let (target, wide, narrow) = SETTINGS[random.usize(..SETTINGS.len())];
    let (is_vector, (text, pool)) = (random.u8(..6) == 0, Default::default());
    let mut this = Generator { random, text, names: 0, wide, narrow, is_vector, pool, block: "entry".to_owned() };
    let mut parameters = Vec::new();
    for at in 0..this.random.usize(2..5) {
        let width = if this.chance(4) { wide } else { this.pick(narrow) };
        parameters.push(format!("{}{} %a{at}", this.ty(width), this.flags(&["noundef"])));
        this.leaf(format!("%a{at}"), width);
    }
    for _ in 0..this.random.u8(1..3) {
        match this.random.u8(..8) {
            0 | 1 if !is_vector => this.diamond(),
            2 | 3 => this.cycle(),
            4 if !is_vector => {
                let condition = this.condition();
                this.line(format!("call void @llvm.assume(i1 {condition})"));
                this.operations(3);
            }
            _ => this.operations(4),
        }
    }
    (0..this.random.u8(1..3)).for_each(|_| this.root());
    format!(
        "{target}\ndeclare void @use(...)\ndefine void @f({}) {{\nentry:\n{}  ret void\n}}\n",
        parameters.join(", "),
        this.text
    )
}

impl Generator {
    fn chance(&mut self, one_in: u8) -> bool {
        self.random.u8(..one_in) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn ty(&self, width: u32) -> String {
        if self.is_vector { format!("<2 x i{width}>") } else { format!("i{width}") }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn line(&mut self, text: String) {
        _ = writeln!(self.text, "  {text}");
    }

    fn emit(&mut self, instruction: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn start(&mut self, block: &str) {
        _ = writeln!(self.text, "{block}:");
        block.clone_into(&mut self.block);
    }

    fn splat(&self, number: i128) -> String {
        let spare = 128 - self.wide;
        let number = number << spare >> spare;
        if self.is_vector { format!("splat (i{} {number})", self.wide) } else { number.to_string() }
    }

    /// Mostly at the edge of a narrow type.
    fn number(&mut self) -> i128 {
        let edge = 1i128 << (self.pick(self.narrow) - self.random.u32(..2));
        let magnitude = if self.chance(2) { edge + self.pick(&[-1, -1, -2, 0, 1]) } else { self.random.i128(0..6) };
        if self.chance(4) { -magnitude } else { magnitude }
    }

    fn constant(&mut self) -> String {
        let (number, other, wide) = (self.number(), self.pick(&["poison", "1", "-1"]), self.wide);
        if self.is_vector && self.chance(5) { format!("<i{wide} 3, i{wide} {other}>") } else { self.splat(number) }
    }

    /// Mostly a recent one, so that graphs are deep.
    fn value(&mut self) -> String {
        let first = if self.chance(2) { self.pool.len().saturating_sub(2) } else { 0 };
        self.pool[self.random.usize(first..self.pool.len())].clone()
    }

    fn operand(&mut self) -> String {
        if self.chance(3) { self.constant() } else { self.value() }
    }

    fn flags(&mut self, possible: &[&str]) -> String {
        possible.iter().filter(|_| self.chance(4)).map(|flag| format!(" {flag}")).collect()
    }

    fn leaf(&mut self, value: String, width: u32) {
        let (from, to) = (self.ty(width), self.ty(self.wide));
        let extension = self.pick(&["zext", "zext", "sext", "sext", "zext nneg"]);
        let leaf = if width < self.wide { self.emit(format!("{extension} {from} {value} to {to}")) } else { value };
        self.pool.push(leaf);
    }

    fn truncated(&mut self) -> (String, u32) {
        let (value, width, flags) = (self.value(), self.pick(self.narrow), self.flags(&["nuw", "nsw"]));
        (self.emit(format!("trunc{flags} {} {value} to {}", self.ty(self.wide), self.ty(width))), width)
    }

    fn condition(&mut self) -> String {
        let (left, right, predicate) = (self.value(), self.operand(), self.pick(&PREDICATES));
        let flags = self.flags(if whittle::llvm::MAJOR >= 20 { &["samesign"] } else { &[] });
        let compare = self.emit(format!("icmp{flags} {predicate} {} {left}, {right}", self.ty(self.wide)));
        if !self.chance(5) {
            return compare;
        }
        let (other, ty, lane) = (self.condition(), self.ty(1), if self.is_vector { "splat (i1 true)" } else { "true" });
        let joined = match self.random.u8(..4) {
            0 => format!("and {ty} {compare}, {other}"),
            1 => format!("or {ty} {compare}, {other}"),
            2 => format!("select {ty} {compare}, {ty} {other}, {ty} zeroinitializer"),
            _ => format!("select {ty} {compare}, {ty} {lane}, {ty} {other}"),
        };
        self.emit(joined)
    }

    fn call(&self, name: &str, left: &str, right: &str) -> String {
        let (ty, prefix) = (self.ty(self.wide), if self.is_vector { "v2" } else { "" });
        let right = if name == "abs" { format!("i1 {right}") } else { format!("{ty} {right}") };
        format!("call {ty} @llvm.{name}.{prefix}i{}({ty} {left}, {right})", self.wide)
    }

    fn operations(&mut self, most: u8) {
        (0..self.random.u8(1..=most)).for_each(|_| self.operation());
    }

    fn operation(&mut self) {
        let (ty, left, mut right) = (self.ty(self.wide), self.value(), self.operand());
        // Products and quotients of many bits are beyond the solver.
        let instruction = match self.random.u8(if self.wide > 16 { 4 } else { 0 }..26) {
            0 if self.chance(3) => format!("mul {ty} {left}, {left}"),
            0 => format!("mul{} {ty} {left}, {right}", self.flags(&["nuw", "nsw"])),
            1 | 2 => format!(
                "{} {ty} {left}, {right}",
                self.pick(&["udiv", "sdiv", "urem", "srem", "sdiv exact", "udiv exact"])
            ),
            3 => self.blend(&left, &right),
            4..=7 => format!("{}{} {ty} {left}, {right}", self.pick(&["add", "sub"]), self.flags(&["nuw", "nsw"])),
            8..=10 => format!("{} {ty} {left}, {right}", self.pick(&["and", "and", "or", "xor", "or disjoint"])),
            11..=13 => {
                let amount = self.pick(self.narrow);
                let highest = self.pick(&[amount, amount, amount, self.wide - 1]).into();
                let amount = if self.chance(6) { i128::from(self.wide) - 1 } else { self.random.i128(0..=highest) };
                right = if self.chance(3) {
                    self.emit(format!("and {ty} {right}, {}", self.splat(amount)))
                } else {
                    self.splat(amount)
                };
                let shift = self.pick(&[
                    "shl",
                    "shl nuw",
                    "shl nsw",
                    "lshr",
                    "lshr",
                    "ashr",
                    "ashr",
                    "lshr exact",
                    "ashr exact",
                ]);
                format!("{shift} {ty} {left}, {right}")
            }
            14..=16 => {
                let name = self.pick(&["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]);
                self.call(name, &left, &right)
            }
            17 => {
                let (bits, flag) = (self.pick(self.narrow), self.pick(&["true", "false"]));
                let (inner, name, limit) = match self.random.u8(..6) {
                    0 => ("xor", "abs", flag.to_owned()),
                    1 | 2 => ("sub", "abs", flag.to_owned()),
                    3 => ("sub", "smax", self.splat(0)),
                    4 => ("add", self.pick(&["umin", "smin"]), self.splat((1 << bits) - 1)),
                    _ => ("shl", self.pick(&["umin", "smin"]), self.splat((1 << bits) - 1)),
                };
                if inner == "shl" {
                    let amount = self.pick(&[1, 1, 1, 2]);
                    right = self.splat(amount);
                }
                let inner = self.emit(format!("{inner} {ty} {left}, {right}"));
                self.call(name, &inner, &limit)
            }
            18 | 19 => format!("select {} {}, {ty} {left}, {ty} {right}", self.ty(1), self.condition()),
            20 => {
                let (value, width) = if self.chance(3) { (self.condition(), 1) } else { self.truncated() };
                return self.leaf(value, width);
            }
            23 => {
                let [high, low] = self.pick(&[["umax", "umin"], ["smax", "smin"], ["smax", "umin"], ["umin", "umin"]]);
                let other = self.operand();
                let [high, low] =
                    [(high, &right), (low, &other)].map(|(name, it)| self.emit(self.call(name, &left, it)));
                format!("sub {ty} {high}, {low}")
            }
            24 => {
                let amount = i128::from(self.wide - self.pick(self.narrow) + self.random.u32(..2)) - 1;
                let shifted = self.emit(format!("shl {ty} {left}, {}", self.splat(amount)));
                let back = amount + self.pick(&[0, 0, 1, -1]);
                format!("ashr {ty} {shifted}, {}", self.splat(back))
            }
            25 => self.clamped_sum(),
            _ if self.is_vector && self.chance(3) => self.clamped_sum(),
            _ if self.is_vector => self.across_lanes(&left, &right),
            21 => format!("freeze {ty} {left}"),
            _ => {
                let (wider, extension) = (self.ty(self.wide + 3), self.pick(&["zext", "sext"]));
                let extended = self.emit(format!("{extension} {ty} {left} to {wider}"));
                let operation = self.pick(&["add nsw", "lshr", "ashr"]);
                format!("trunc {wider} {} to {ty}", self.emit(format!("{operation} {wider} {extended}, 2")))
            }
        };
        let result = self.emit(instruction);
        self.pool.push(result);
    }

    /// A sum whose overflow the limits may hide.
    fn clamped_sum(&mut self) -> String {
        let (ty, bits, is_signed) = (self.ty(self.wide), self.pick(self.narrow), self.chance(2));
        let [left, right] = [(); 2].map(|()| {
            let (value, narrow, extension) = (self.value(), self.ty(bits), if is_signed { "sext" } else { "zext" });
            let cut = self.emit(format!("trunc {ty} {value} to {narrow}"));
            self.emit(format!("{extension} {narrow} {cut} to {ty}"))
        });
        let (mut last, amount) = (format!("{} {ty} {left}, {right}", self.pick(&["add", "sub"])), self.random.u32(..3));
        if amount > 0 {
            let shift = self.pick(&["ashr", "ashr", "lshr", "ashr exact"]);
            last = format!("{shift} {ty} {}, {}", self.emit(last), self.splat(amount.into()));
        }
        let edge = (1i128 << (bits - u32::from(is_signed))) >> amount;
        for name in self.pick(&[["smax", "smin"], ["smax", "umin"], ["smin", "smax"], ["umin", "umax"]]) {
            let limit = if name.ends_with("min") { edge - 1 } else { self.pick(&[0, 0, -edge]) };
            let (value, limit) = (self.emit(last), limit + self.pick(&[0, 0, 0, -1, 1]));
            last = self.call(name, &value, &self.splat(limit));
        }
        last
    }

    /// Two products that share a factor.
    fn blend(&mut self, weight: &str, value: &str) -> String {
        let (ty, total, other) = (self.ty(self.wide), self.constant(), self.value());
        let rest =
            if self.chance(2) { format!("sub {ty} {total}, {weight}") } else { format!("xor {ty} {weight}, {total}") };
        let rest = self.emit(rest);
        let [one, two] =
            [format!("mul {ty} {weight}, {value}"), format!("mul {ty} {rest}, {other}")].map(|it| self.emit(it));
        format!("{} {ty} {one}, {two}", self.pick(&["add", "add", "sub"]))
    }

    fn across_lanes(&mut self, left: &str, right: &str) -> String {
        let (ty, wide) = (self.ty(self.wide), self.wide);
        let [one, two] = [(); 2].map(|()| self.pick(&["0", "1", "2", "3", "poison"]));
        let lane = match self.random.u8(..3) {
            0 => return format!("shufflevector {ty} {left}, {ty} {right}, <2 x i32> <i32 {one}, i32 {two}>"),
            1 => format!("extractelement {ty} {left}, i32 {}", self.random.u8(..2)),
            _ => {
                let step = self.pick(&["add", "and", "xor", "smin", "smax", "umin", "umax"]);
                format!("call i{wide} @llvm.vector.reduce.{step}.v2i{wide}({ty} {left})")
            }
        };
        let lane = self.emit(lane);
        let index = if self.chance(4) { lane.clone() } else { self.random.u8(..2).to_string() };
        format!("insertelement {ty} {right}, i{wide} {lane}, i{wide} {index}")
    }

    fn root(&mut self) {
        let (value, width) = match self.random.u8(..8) {
            0 => (self.value(), self.wide),
            1 | 2 => (self.condition(), 1),
            3 if !self.is_vector => {
                let (value, conversion) = (self.value(), self.pick(&["sitofp", "uitofp"]));
                let number = self.emit(format!("{conversion} i{} {value} to double", self.wide));
                return self.line(format!("call void (...) @use(double {number})"));
            }
            _ => self.truncated(),
        };
        self.line(format!("call void (...) @use({} {value})", self.ty(width)));
    }

    fn diamond(&mut self) {
        let ([left, right, join], ty) = ([(); 3].map(|()| self.name()), self.ty(self.wide));
        let branch = if self.chance(4) {
            let (tested, case) = (self.value(), self.number());
            let [one, two] = [case, case + 1].map(|case| format!("{ty} {}, label %{right}", self.splat(case)));
            format!("switch {ty} {tested}, label %{left} [{one} {two}]")
        } else {
            format!("br i1 {}, label %{left}, label %{right}", self.condition())
        };
        self.line(branch);
        let entries = [left, right].map(|arm| {
            let outer = self.pool.len();
            self.start(&arm);
            (0..self.random.u8(..3)).for_each(|_| self.operation());
            if self.chance(3) {
                self.root();
            }
            let entry = format!("[{}, %{arm}]", self.operand());
            self.pool.truncate(outer);
            self.line(format!("br label %{join}"));
            entry
        });
        self.start(&join);
        let phi = self.emit(format!("phi {ty} {}", entries.join(", ")));
        self.pool.push(phi);
    }

    /// A loop that either counts a few laps, which bounds its sums, or ends on its data.
    fn cycle(&mut self) {
        let ([head, latch, exit, next], ty) = ([(); 4].map(|()| self.name()), self.ty(self.wide));
        let (start, before) = (self.operand(), self.block.clone());
        self.line(format!("br label %{head}"));
        self.start(&head);
        let lap = self.emit(format!("phi i8 [0, %{before}], [%{next}.lap, %{latch}]"));
        let carried = self.emit(format!("phi {ty} [{start}, %{before}], [%{next}, %{latch}]"));
        self.pool.push(carried.clone());
        if !self.is_vector && self.chance(4) {
            self.diamond()
        } else {
            self.operations(2)
        }
        self.line(format!("br label %{latch}"));
        self.start(&latch);
        let (step, operation) = (self.operand(), self.pick(&["add", "add", "add nsw", "sub", "xor", "and"]));
        let base = if self.chance(2) { carried } else { self.value() };
        self.line(format!("%{next} = {operation} {ty} {base}, {step}"));
        self.line(format!("%{next}.lap = add i8 {lap}, 1"));
        self.pool.push(format!("%{next}"));
        let laps = self.random.u8(1..4);
        let again = if !self.is_vector && self.chance(2) {
            self.condition()
        } else {
            self.emit(format!("icmp ult i8 {lap}, {laps}"))
        };
        self.line(format!("br i1 {again}, label %{head}, label %{exit}"));
        self.start(&exit);
    }
}
