//! Prints modules of any size that are hard for a pass: long, deep, wide, or made of parts that all look alike.

use clap::{Parser, ValueEnum};

#[derive(Parser)]
struct Arguments {
    shape: Shape,
    /// How many times its part repeats
    size: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shape {
    /// Each instruction uses the one before
    Chain,
    /// One block of stores, whose addresses are all computed at its top
    Stores,
    /// Alike blocks in a row, each with an early exit
    Blocks,
    /// Loops nested as deep as the size
    Nest,
    /// A switch of that many cases, and a phi of that many entries
    Switch,
    /// A ring of alike phis in one block
    Ring,
    /// Alike instructions that nothing uses
    Twins,
    /// Alike blocks that nothing reaches
    Unreachable,
    /// Small near-equal functions, each calling the next
    Functions,
    /// One graph of wide arithmetic, as deep as it is large
    Graph,
    /// Small graphs in one block, which share a leaf
    Truncs,
    /// A chain of branches on one value, each with a phi
    Diamonds,
    /// A switch and a phi with wide arithmetic in each arm
    Arms,
    /// One loop whose phis hand a value down the line
    Phis,
    /// Small vectorizable loops in a row
    Loops,
    /// Assumptions about one value
    Assumptions,
    /// Functions that differ in their constants, all called by one
    Copies,
    /// One block that repeats a run of calls
    Calls,
    /// Two large functions that differ in a constant of each block
    Pair,
    /// Invokes of one pad, each with a stack slot of its own
    Invokes,
}

/// Joins copies of `text`, with each `#` as the copy's number and each `^` as the next.
fn repeat(text: &str, count: usize) -> String {
    (0..count).map(|at| text.replace('#', &at.to_string()).replace('^', &(at + 1).to_string()) + "\n").collect()
}

fn function(body: &str) -> String {
    format!("define i32 @f(i32 %v0, ptr %p, i1 %c) {{\ntop:\n{body}\n}}\n")
}

/// A function that computes in 64 bits from 16, and keeps 16 bits of `%vLAST`.
fn wide_function(body: &str, last: usize) -> String {
    format!(
        "define i16 @f(i16 %a, i16 %b, ptr %p) {{\nentry:\n%v0 = zext i16 %a to i64\n%w = zext i16 %b to i64\n\
         br label %b0\nb0:\n{body}%r = trunc i64 %v{last} to i16\nret i16 %r\n}}\n"
    )
}

const CALLS: &str = "%a# = call i32 @get(ptr %p, i32 #)\n%m# = mul i32 %a#, %v0\n%x# = xor i32 %m#, 91\n\
                     %d# = call i32 @get(ptr %p, i32 %x#)\n%s# = add i32 %d#, %a#\nstore volatile i32 %s#, ptr %p";

impl Shape {
    fn module(self, size: usize) -> String {
        let each = |text: &str| repeat(text, size);
        let wide = |text: &str| wide_function(&each(text), size);
        let switch = |ty: &str, arm: &str, arriving: &str| {
            let (cases, arms) = (each(&format!("{ty} #, label %y#")), each(&format!("y#:\n{arm}\nbr label %z")));
            format!("switch {ty} %v0, label %z [{cases}]\n{arms}z:\n%v1 = phi {ty} [0, %b0]{}", each(arriving))
        };
        match self {
            Self::Chain => function(&format!("{}ret i32 %v{size}", each("%v^ = add i32 %v#, 1"))),
            Self::Stores => function(&format!(
                "{}{}ret i32 0",
                each("%at# = getelementptr i32, ptr %p, i64 #"),
                each("store i32 %v0, ptr %at#")
            )),
            Self::Blocks => function(&format!(
                "br label %b0\n{}b{size}:\nret i32 1\nout:\nret i32 0",
                each(
                    "b#:\n%v^ = load volatile i32, ptr %p\n%c# = icmp eq i32 %v^, %v#\nbr i1 %c#, label %b^, label %out"
                )
            )),
            Self::Nest => function(&format!(
                "br label %h0\n{}h{size}:\nbr label %l{size}\n{}l0:\nret i32 0",
                each("h#:\nbr label %h^"),
                each("l^:\nbr i1 %c, label %h#, label %l#")
            )),
            Self::Switch => function(&format!("br label %b0\nb0:\n{}ret i32 %v1", switch("i32", "", ", [#, %y#]"))),
            Self::Ring => function(&format!(
                "br label %ring\nring:\n{}%r{size} = phi i32 [%v0, %top], [%r0, %ring]\n\
                 br i1 %c, label %ring, label %out\nout:\nret i32 %r0",
                each("%r# = phi i32 [%v0, %top], [%r^, %ring]")
            )),
            Self::Twins => function(&(each("%t# = add i32 %v0, 1\n%u# = mul i32 %t#, 3") + "ret i32 0")),
            Self::Unreachable => function(&format!("br label %out\n{}out:\nret i32 0", each("b#:\nbr label %out"))),
            Self::Functions => {
                let one =
                    "define internal i32 @f.#(i32 %x) {\n%y = add i32 %x, #\n%z = call i32 @f.^(i32 %y)\nret i32 %z\n}";
                format!("{}declare i32 @f.{size}(i32)\n", each(one))
            }
            Self::Graph => wide("%m# = mul i64 %v#, %w\n%x# = xor i64 %m#, #\n%v^ = add i64 %x#, %v#"),
            Self::Truncs => wide(
                "%v^ = add i64 %w, #\n%s# = lshr i64 %v^, 3\n%t# = trunc i64 %s# to i16\nstore volatile i16 %t#, ptr %p",
            ),
            Self::Diamonds => wide(
                "%c# = icmp ult i64 %w, #\nbr i1 %c#, label %y#, label %b^\ny#:\n%x# = xor i64 %v#, %w\nbr label %b^\n\
                 b^:\n%v^ = phi i64 [%v#, %b#], [%x#, %y#]",
            ),
            Self::Arms => wide_function(&switch("i64", "%x# = add i64 %w, #", ", [%x#, %y#]"), 1),
            Self::Phis => {
                let (phis, steps) = (each("%v^ = phi i64 [0, %b0], [%n#, %l]"), each("%n# = add i64 %v#, 1"));
                let exit = "%c = load volatile i1, ptr %p\nbr i1 %c, label %l, label %z\nz:\n";
                wide_function(&format!("br label %l\nl:\n{phis}{steps}{exit}"), size)
            }
            Self::Loops => wide(
                "br label %l#\nl#:\n%i# = phi i64 [0, %b#], [%j#, %l#]\n%s# = phi i64 [0, %b#], [%v^, %l#]\n\
                 %g# = getelementptr i8, ptr %p, i64 %i#\n%x# = load i8, ptr %g#\n%e# = zext i8 %x# to i64\n\
                 %v^ = add i64 %s#, %e#\n%j# = add i64 %i#, 1\n%c# = icmp eq i64 %j#, 100\n\
                 br i1 %c#, label %b^, label %l#\nb^:\nstore volatile i64 %v^, ptr %p",
            ),
            Self::Assumptions => wide(
                "%c# = icmp ne i64 %w, #\ncall void @llvm.assume(i1 %c#)\n%q# = udiv i64 %v0, %w\n%v^ = xor i64 %q#, %v#",
            ),
            Self::Copies => {
                let copy = format!(
                    "define internal i32 @f.#(i32 %v0, ptr %p) {{\n{}%r = sub i32 %s0, #\nret i32 %r\n}}",
                    repeat(CALLS, 2)
                );
                each(&copy) + &function(&format!("{}ret i32 %v{size}", each("%v^ = call i32 @f.#(i32 %v#, ptr %p)")))
            }
            Self::Calls => function(&(each(CALLS) + "ret i32 0")),
            Self::Pair => {
                let block = format!("b#:\n{CALLS}\n%c# = icmp eq i32 %s#, 7\nbr i1 %c#, label %out, label %b^");
                let first = function(&format!("br label %b0\n{}b{size}:\nret i32 1\nout:\nret i32 0", each(&block)));
                first.replace("@f(", "@g(").replace(", 91\n", ", 92\n") + &first
            }
            Self::Invokes => {
                let scope = "call void @llvm.lifetime.start.p0(i64 4, ptr %s#)\nstore i32 %v#, ptr %s#\n\
                             %a# = invoke i32 @get(ptr %s#, i32 #) to label %n# unwind label %pad\nn#:\n\
                             %b# = invoke i32 @get(ptr %p, i32 %a#) to label %m# unwind label %pad\nm#:\n\
                             %v^ = mul i32 %a#, %b#\ncall void @llvm.lifetime.end.p0(i64 4, ptr %s#)";
                let pad = "pad:\n%e = landingpad { ptr, i32 } cleanup\nresume { ptr, i32 } %e";
                let body = format!("{}{}ret i32 %v{size}\n{pad}", each("%s# = alloca i32"), each(scope));
                function(&body).replacen(") {", ") personality ptr @get {", 1)
            }
        }
    }
}

fn main() {
    let Arguments { shape, size } = Arguments::parse();
    println!("target triple = \"x86_64-linux-gnu\"\ntarget datalayout = \"n8:16:32:64\"\ndeclare i32 @get(ptr, i32)");
    print!("{}", shape.module(size));
}
