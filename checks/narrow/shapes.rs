//! Functions of any size, in the shapes that are hard for an analysis.

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shape {
    /// One graph, as deep as it is large
    Chain,
    /// Small graphs in one block, which share a leaf
    Block,
    /// A chain of branches on one value, each with a phi
    Diamonds,
    /// A switch and a phi with an arm for each instruction
    Switch,
    /// One loop whose phis hand a value down the line
    Phis,
    /// Small vectorizable loops in a row
    Loops,
    /// Assumptions about one value
    Assumptions,
    Functions,
}

impl Shape {
    /// A module of about `size` instructions.
    pub fn module(self, size: usize) -> String {
        // Repeats `text`, with each `#` as the copy's number and each `^` as the next.
        let repeat = |text: &str, instructions: usize| -> (String, usize) {
            let copy = |at: usize| text.replace('#', &at.to_string()).replace('^', &(at + 1).to_string());
            ((0..size / instructions).map(copy).collect(), size / instructions)
        };
        let function = |body: String, last: usize| {
            format!(
                "define i16 @f(i16 %a, i16 %b, ptr %p) {{\nentry:\n%v0 = zext i16 %a to i64\n%w = zext i16 %b to i64\n\
                 br label %b0\nb0:\n{body}%r = trunc i64 %v{last} to i16\nret i16 %r\n}}\n"
            )
        };
        let plain = |text, instructions| {
            let (body, last) = repeat(text, instructions);
            function(body, last)
        };
        let functions = match self {
            Self::Chain => plain("%m# = mul i64 %v#, %w\n%x# = xor i64 %m#, #\n%v^ = add i64 %x#, %v#\n", 3),
            Self::Block => plain(
                "%v^ = add i64 %w, #\n%s# = lshr i64 %v^, 3\n%t# = trunc i64 %s# to i16\nstore volatile i16 %t#, ptr %p\n",
                4,
            ),
            Self::Diamonds => plain(
                "%c# = icmp ult i64 %w, #\nbr i1 %c#, label %y#, label %b^\ny#:\n%x# = xor i64 %v#, %w\nbr label %b^\n\
                 b^:\n%v^ = phi i64 [%v#, %b#], [%x#, %y#]\n",
                5,
            ),
            Self::Switch => {
                let (cases, arms) =
                    (repeat("i64 #, label %y#\n", 2).0, repeat("y#:\n%x# = add i64 %w, #\nbr label %z\n", 2).0);
                let entries = repeat(", [%x#, %y#]", 2).0;
                function(format!("switch i64 %v0, label %z [{cases}]\n{arms}z:\n%v1 = phi i64 [0, %b0]{entries}\n"), 1)
            }
            Self::Phis => {
                let (phis, last) = repeat("%v^ = phi i64 [0, %b0], [%n#, %l]\n", 2);
                let steps = repeat("%n# = add i64 %v#, 1\n", 2).0;
                let exit = "%c = load volatile i1, ptr %p\nbr i1 %c, label %l, label %z\nz:\n";
                function(format!("br label %l\nl:\n{phis}{steps}{exit}"), last)
            }
            Self::Loops => plain(
                "br label %l#\nl#:\n%i# = phi i64 [0, %b#], [%j#, %l#]\n%s# = phi i64 [0, %b#], [%v^, %l#]\n\
                 %g# = getelementptr i8, ptr %p, i64 %i#\n%x# = load i8, ptr %g#\n%e# = zext i8 %x# to i64\n\
                 %v^ = add i64 %s#, %e#\n%j# = add i64 %i#, 1\n%c# = icmp eq i64 %j#, 100\n\
                 br i1 %c#, label %b^, label %l#\nb^:\nstore volatile i64 %v^, ptr %p\n",
                11,
            ),
            Self::Assumptions => plain(
                "%c# = icmp ne i64 %w, #\ncall void @llvm.assume(i1 %c#)\n%q# = udiv i64 %v0, %w\n%v^ = xor i64 %q#, %v#\n",
                4,
            ),
            Self::Functions => repeat(&function("%v1 = mul i64 %v0, %w\n".to_owned(), 1).replace("@f", "@f#"), 6).0,
        };
        format!("target triple = \"x86_64-linux-gnu\"\ntarget datalayout = \"n8:16:32:64\"\n{functions}")
    }
}
