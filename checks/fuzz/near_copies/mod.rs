//! Writes modules of near-copies: their linkage, attributes, callees and callers.

mod body;
pub mod debug;
mod platform;

use body::{Recipe, body};
use fastrand::Rng;
use platform::Binding::{self, *};
pub use platform::{Format, Platform};

const PRELUDE: &str = r#"
@cells = global [8 x i32] zeroinitializer, align 8
@others = global [8 x i32] zeroinitializer, align 8
declare void @observe(i32) nounwind
declare void @observe_wide(i64) nounwind
declare void @observe_address(ptr) nounwind
declare void @throw_if_odd(i32)
declare i32 @outside0(i32, ptr)
declare i32 @outside1(i32, ptr)
declare protected i32 @outside_protected(i32, ptr)
declare extern_weak i32 @outside_weak(i32, ptr)
declare i32 @in_assembly(i32, ptr)
declare i32 @outside_wide(i64, i64)
declare i32 @personality(...)
declare void @llvm.assume(i1)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
!0 = !{i32 0, i32 100}
"#;

/// The callees that a module defines: each one's name, promise and body.
const STEPS: [[&str; 3]; 3] = [
    ["step0", "nounwind", "  %v = load i32, ptr %p\n  %r = add i32 %x, %v\n  ret i32 %r\n"],
    ["step1", "", "  store i32 %x, ptr %p\n  %r = xor i32 %x, 5\n  ret i32 %r\n"],
    ["step2", "", "  call void @throw_if_odd(i32 %x)\n  ret i32 9\n"],
];

const CALLEES: [&str; 8] =
    ["step0", "step1", "step2", "outside0", "outside1", "outside_weak", "in_assembly", "outside_protected"];

const BINDINGS: [Binding; 10] = [Local, Local, Local, Public, Public, Hidden, Protected, Weak, Inline, HiddenInline];

struct Function {
    name: String,
    parameters: &'static str,
    binding: Binding,
    attributes: String,
    is_placed: bool,
    /// Its address means nothing, unless the module observes it.
    is_anonymous: bool,
    body: String,
}

impl Function {
    fn new(name: String, parameters: &'static str, binding: Binding, attributes: &str, body: String) -> Self {
        Self { name, parameters, binding, attributes: attributes.into(), is_placed: false, is_anonymous: false, body }
    }
}

/// A choice that most of a module's functions make alike.
struct Habit<'a, T> {
    choices: &'a [T],
    usual: T,
    /// One function in this many chooses for itself.
    rarity: u32,
}

impl<'a, T: Copy> Habit<'a, T> {
    fn new(random: &mut Rng, choices: &'a [T]) -> Self {
        Self { choices, usual: choices[random.usize(..choices.len())], rarity: [2, 6, 1000][random.usize(..3)] }
    }

    fn choose(&self, random: &mut Rng) -> T {
        if random.u32(..self.rarity) == 0 { self.choices[random.usize(..self.choices.len())] } else { self.usual }
    }
}

fn copies(random: &mut Rng, platform: &Platform) -> Vec<Function> {
    let pool: Vec<u64> = (0..5).map(|_| random.u64(..)).collect();
    let known_callees = CALLEES.len() - usize::from(platform.format != Format::Elf);
    let callees = match random.u32(..3) {
        0 => CALLEES[..STEPS.len()].to_vec(),
        _ => random.choose_multiple(CALLEES[..known_callees].iter().copied(), 3),
    };
    let is_small = platform.is_small;
    let mut recipe = Recipe {
        parts: Vec::new(),
        own_seed: 0,
        rarity: [8, 30, 100, 1000][random.usize(usize::from(is_small)..4)],
        depth: if is_small { 1 } else { 2 },
        earlier_copies: 0,
        callees: &callees,
        may_catch: !is_small || random.u32(..3) == 0,
    };
    let goals: &[&str] = if is_small { &["optsize", "minsize optsize"] } else { &["", "", "minsize optsize"] };
    let (goal, binding) = (Habit::new(random, goals), Habit::new(random, &BINDINGS));
    let hardening = Habit::new(random, &["", "", "", "", "ssp", "sspstrong", "sspstrong", "sspreq"]);
    let unwinding = Habit::new(random, if recipe.may_catch { &["", "", "", "nounwind"] } else { &["nounwind"] });
    let placement = Habit::new(random, &[false, false, false, false, false, true]);
    let count = random.usize(3..if is_small { 5 } else { 7 });
    let copy = |index| {
        let is_twin = index > 0 && random.u32(..5) == 0;
        if !is_twin {
            if index == 0 || random.u32(..if is_small { 4 } else { 3 }) == 0 {
                recipe.parts =
                    (0..random.usize(1 + usize::from(is_small)..4)).map(|_| pool[random.usize(..pool.len())]).collect();
            }
            (recipe.own_seed, recipe.earlier_copies) = (random.u64(..), index);
        }
        let attributes = [goal.choose(random), hardening.choose(random), unwinding.choose(random)].join(" ");
        let (name, parameters) = (format!("f{index}"), "i32 %x, ptr %p, i32 %y");
        let function = Function::new(name, parameters, binding.choose(random), &attributes, body(&recipe));
        Function { is_placed: placement.choose(random), is_anonymous: random.bool(), ..function }
    };
    (0..count).map(copy).collect()
}

/// A public function that calls each of `callees`, the last one as a tail call.
fn caller(name: String, callees: &[&Function], attributes: &str) -> Function {
    let (mut body, mut value) = (String::new(), "%x".to_owned());
    for (index, callee) in callees.iter().enumerate() {
        body += &format!("  %r{index} = tail call i32 @{}(i32 {value}, ptr @cells, i32 %y)\n", callee.name);
        value = format!("%r{index}");
    }
    Function::new(name, "i32 %x, i32 %y", Public, attributes, body + &format!("  ret i32 {value}\n"))
}

fn callers(random: &mut Rng, platform: &Platform, copies: &[Function]) -> Vec<Function> {
    if !platform.is_small {
        let entry = |(index, copy)| caller(format!("entry{index}"), &[copy], "\"nooutline\"");
        return copies.iter().enumerate().map(entry).collect();
    }
    // Copies with one caller live and die together, so that they may share code file by file.
    let discardable = Vec::from_iter(copies.iter().filter(|copy| copy.binding == Local || copy.binding.is_inline()));
    let groups = discardable.chunks([1, 2, 4, 4][random.usize(..4)]).enumerate();
    groups.map(|(index, group)| caller(format!("user{index}"), group, "nounwind optsize")).collect()
}

fn only_if(condition: bool, words: &str) -> &str {
    if condition { words } else { "" }
}

/// The text of a module, with its variables still in stack slots.
pub fn module(seed: u64, platform: &Platform) -> String {
    let mut random = Rng::with_seed(seed);
    let mut functions = copies(&mut random, platform);
    let code: String = functions.iter().map(|function| &*function.body).collect();
    functions.extend(callers(&mut random, platform, &functions));
    for [name, promise, body] in STEPS.into_iter().filter(|[name, ..]| code.contains(name)) {
        let binding = BINDINGS[random.usize(..BINDINGS.len())];
        functions.push(Function::new(name.into(), "i32 %x, ptr %p", binding, promise, body.into()));
    }
    let has_debug_info = random.u32(..if platform.is_small { 8 } else { 4 }) == 0;
    let mut text = if code.contains("in_assembly") { platform.assembly("in_assembly") } else { String::new() };
    text += &if platform.format == Format::Elf { PRELUDE.into() } else { PRELUDE.replace("protected i32", "i32") };
    text += &platform.module_flags(has_debug_info);
    for (index, function) in functions.iter().enumerate() {
        let Function { name, parameters, binding, attributes, body, .. } = function;
        let has_comdat = binding.is_inline() && platform.has_comdats();
        let words = [
            only_if(function.is_anonymous && !code.contains(&format!("(ptr @{name})")), "unnamed_addr"),
            attributes,
            &platform.attributes(),
            only_if(function.is_placed, platform.section()),
            only_if(has_comdat, "comdat"),
            only_if(name.starts_with('f') && code.contains("landingpad"), "personality ptr @personality"),
        ];
        text += only_if(has_comdat, &format!("${name} = comdat any\n"));
        text += &format!("define {} i32 @{name}({parameters}) {} ", platform.linkage(*binding), words.join(" "));
        text += &if has_debug_info { debug::located(body, name, index) } else { format!("{{\n{body}}}\n") };
    }
    text
}
