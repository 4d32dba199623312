//! Modules that are hard for a normalizer: long, deep, wide, or made of parts that all look alike.

use itertools::Itertools;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shape {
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
    /// Near-equal functions, each calling the next
    Functions,
}

impl Shape {
    pub fn module(self, size: usize) -> String {
        let each = |line: &dyn Fn(usize, usize) -> String| (0..size).map(|at| line(at, at + 1)).join("\n");
        let body = match self {
            Self::Chain => each(&|at, next| format!("%v{next} = add i32 %v{at}, 1")) + &format!("\nret i32 %v{size}"),
            Self::Stores => [
                each(&|at, _| format!("%at{at} = getelementptr i32, ptr %p, i64 {at}")),
                each(&|at, _| format!("store i32 %v0, ptr %at{at}")),
                "ret i32 0".into(),
            ]
            .join("\n"),
            Self::Blocks => {
                let block = |at, next| {
                    format!(
                        "b{at}:\n%v{next} = load volatile i32, ptr %p\n%c{at} = icmp eq i32 %v{next}, %v{at}\n\
                         br i1 %c{at}, label %b{next}, label %out"
                    )
                };
                format!("br label %b0\n{}\nb{size}:\nret i32 1\nout:\nret i32 0", each(&block))
            }
            Self::Nest => {
                let headers = each(&|at, next| format!("h{at}:\nbr label %h{next}"));
                let latches = each(&|at, next| format!("l{next}:\nbr i1 %c, label %h{at}, label %l{at}"));
                format!("br label %h0\n{headers}\nh{size}:\nbr label %l{size}\n{latches}\nl0:\nret i32 0")
            }
            Self::Switch => {
                let cases = each(&|at, _| format!("i32 {}, label %b{at}", size - at));
                let blocks = each(&|at, _| format!("b{at}:\nbr label %out"));
                let entries = each(&|at, _| format!(", [ {at}, %b{at} ]"));
                let phi = format!("%r = phi i32 [ 0, %top ]{entries}");
                format!("switch i32 %v0, label %out [{cases}]\n{blocks}\nout:\n{phi}\nret i32 %r")
            }
            Self::Ring => {
                let phis = each(&|at, next| format!("%r{at} = phi i32 [ %v0, %top ], [ %r{}, %ring ]", next % size));
                format!("br label %ring\nring:\n{phis}\nbr i1 %c, label %ring, label %out\nout:\nret i32 %r0")
            }
            Self::Twins => {
                each(&|at, _| format!("%t{at} = add i32 %v0, 1\n%u{at} = mul i32 %t{at}, 3")) + "\nret i32 0"
            }
            Self::Unreachable => {
                format!("br label %out\n{}\nout:\nret i32 0", each(&|at, _| format!("b{at}:\nbr label %out")))
            }
            Self::Functions => {
                let function = |at, next| {
                    format!(
                        "define internal i32 @f.{at}(i32 %x) {{\n%y = add i32 %x, {}\n\
                         %z = call i32 @f.{next}(i32 %y)\nret i32 %z\n}}",
                        at % 7
                    )
                };
                return format!("{}\ndeclare i32 @f.{size}(i32)\n", each(&function));
            }
        };
        format!("define i32 @f(i32 %v0, ptr %p, i1 %c) {{\ntop:\n{body}\n}}\n")
    }
}
