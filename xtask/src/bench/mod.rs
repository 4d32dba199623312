//! `cargo xtask bench`: Whittle beside LLVM's own passes.

mod diff;
mod miscompile;
mod narrow;
mod normalize;
mod reduce;
mod scale;
mod size;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};

use crate::corpus::{Build, Level, NO_MATCHING_RUST, Program, Target};
use crate::llvm::Llvm;
use crate::report;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    tool: Option<Tool>,
    /// Tables to print [default: all]
    #[arg(value_name = "TABLE")]
    tables: Vec<TableName>,
    #[command(flatten)]
    options: Options,
}

/// The part of the corpus that a table covers.
#[derive(Args)]
pub struct Options {
    /// Measure only these programs
    #[arg(long = "program", value_name = "PROGRAM", value_delimiter = ',')]
    programs: Vec<Program>,
    /// Measure on these targets [default: each table has its own]
    #[arg(long = "target", value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<Target>,
    /// In `scale`, measure only these shapes, or `sqlite`
    #[arg(long = "shape", value_name = "SHAPE", value_delimiter = ',')]
    shapes: Vec<String>,
    /// In `miscompile`, measure only the cases whose names hold this text
    #[arg(long = "case", value_name = "TEXT")]
    cases: Vec<String>,
    /// In `miscompile`, leave llvm-reduce out
    #[arg(long)]
    no_peer: bool,
    /// In `narrow`, measure only these parts
    #[arg(long = "part", value_name = "PART", value_delimiter = ',')]
    parts: Vec<narrow::Part>,
    #[command(flatten)]
    size: size::SizeOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum TableName {
    /// Loaded and compressed bytes after whittle-shrink, beside mergefunc and iroutliner
    Size,
    /// Whether any small source file grows
    Files,
    /// Time and memory of whittle-shrink, beside mergefunc and iroutliner
    Time,
    /// Time and memory of whittle-similarity, beside ir-similarity
    Similarity,
    /// How much slower the programs run after whittle-shrink
    Slowdown,
    /// Size and build time with the plugin in clang, lld and Cargo
    Builds,
    /// WebAssembly after wasm-opt and brotli
    Shipped,
    /// Whether any library grows when it is linked from one of its functions alone
    Entries,
    /// Flash bytes of a Cortex-M3 image, built in three ways and run under QEMU
    Firmware,
    /// whittle-normalize beside normalize
    Normalize,
    /// Whether whittle diff calls each file equal to its build with -g
    DiffDebug,
    /// whittle diff --steps beside opt -print-changed
    DiffSteps,
    /// whittle-narrow on kernels, codecs and whole programs
    Narrow,
    /// whittle-reduce beside llvm-reduce
    Reduce,
    /// whittle bisect and whittle reduce --miscompile, beside llvm-reduce
    Miscompile,
    /// Every pass on hard shapes and at ten times the size, and the time that loading the plugin takes
    Scale,
}

#[derive(Subcommand)]
enum Tool {
    /// Print the path of a program's bitcode module, building it if need be
    Module(BuildArguments),
    /// Compile a transformed module of a program, print its size, and run it with the program's driver
    Drive {
        #[command(flatten)]
        build: BuildArguments,
        module: PathBuf,
    },
}

#[derive(Args)]
struct BuildArguments {
    program: Program,
    #[arg(long, default_value_t = Target::X86_64)]
    target: Target,
    #[arg(long, default_value_t = Level::Oz)]
    level: Level,
}

impl Options {
    /// The targets asked for, or else `defaults`.
    pub fn targets<'a>(&'a self, defaults: &'a [Target]) -> &'a [Target] {
        if self.targets.is_empty() { defaults } else { &self.targets }
    }

    pub fn programs(&self) -> &[Program] {
        crate::chosen_or_all(&self.programs)
    }

    /// The chosen programs that can be built for `target`. Says why any other is left out.
    pub fn builds(&self, target: Target, level: Level) -> Result<Vec<Build>> {
        let (llvm, mut builds) = (Llvm::preferred()?, Vec::new());
        for &program in self.programs() {
            let lacks_rust = program == Program::Rust && llvm.matching_rust().is_none();
            match program.obstacle(target).or(lacks_rust.then_some(NO_MATCHING_RUST)) {
                Some(obstacle) => eprintln!("Leaving out {program} on {target}: {obstacle}"),
                None => builds.push(Build::new(program, target, level)?),
            }
        }
        Ok(builds)
    }
}

impl BuildArguments {
    fn build(&self) -> Result<Build> {
        Build::new(self.program, self.target, self.level)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    match &arguments.tool {
        Some(Tool::Module(build)) => println!("{}", build.build()?.module()?.display()),
        Some(Tool::Drive { build, module }) => drive(&build.build()?, module)?,
        None => {
            for table in crate::chosen_or_all(&arguments.tables) {
                let print = match table {
                    TableName::Size => size::modules::size,
                    TableName::Files => size::files::run,
                    TableName::Time => size::time::shrink,
                    TableName::Similarity => size::time::similarity,
                    TableName::Slowdown => size::modules::slowdown,
                    TableName::Builds => size::builds::run,
                    TableName::Shipped => size::shipped::run,
                    TableName::Entries => size::entries::run,
                    TableName::Firmware => size::firmware::run,
                    TableName::Normalize => normalize::run,
                    TableName::DiffDebug => diff::debug_info,
                    TableName::DiffSteps => diff::steps,
                    TableName::Narrow => narrow::run,
                    TableName::Reduce => reduce::run,
                    TableName::Miscompile => miscompile::run,
                    TableName::Scale => scale::run,
                };
                print(&arguments.options)?;
            }
        }
    }
    Ok(())
}

fn drive(build: &Build, module: &std::path::Path) -> Result<()> {
    let dir = tempfile::tempdir()?;
    let objects = [dir.path().join("module.o")];
    build.compile_module(module, &objects[0])?;
    println!("{} loaded bytes", report::count(build.library_image(&objects)?.loaded_bytes()));
    println!("the driver passed in {}", report::seconds(build.link_driver(&objects, &[])?.run()?.cpu_seconds));
    Ok(())
}
