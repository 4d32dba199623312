//! `cargo xtask demo`: one real program, built with and without the plugin.

use anyhow::{Result, ensure};
use clap::Args;

use crate::corpus::{Build, Level, Program, Target};
use crate::product::Product;
use crate::report::{self, Table};

#[derive(Args)]
pub struct Arguments {
    /// The C or C++ program to build
    #[arg(default_value_t = Program::Zstd)]
    program: Program,
}

pub fn run(&Arguments { program }: &Arguments) -> Result<()> {
    ensure!(program != Program::Rust, "the demo builds with clang; `cargo xtask bench builds` covers the Rust program");
    let product = Product::build()?;
    let build = Build::new(program, Target::host()?, Level::Oz)?;
    let plugin_flag = format!("-fpass-plugin={}", product.plugin().display());

    let before = build_and_run(&build, None)?;
    let after = build_and_run(&build, Some(plugin_flag.clone()))?;

    let mut table =
        Table::new(format!("{program}: both builds ran and passed their checks"), ["Build", "Loaded bytes", "Change"]);
    table.row(["clang -Oz", &report::count(before), ""]);
    let change = report::change(after as f64 / before as f64);
    table.row(["clang -Oz -fpass-plugin=libwhittle.so", &report::count(after), &change]);
    table.print();
    println!("\nTo use it in your own build, add {plugin_flag}");
    Ok(())
}

fn build_and_run(build: &Build, flag: Option<String>) -> Result<u64> {
    eprintln!("Building and running {} {} the plugin", build.program, if flag.is_some() { "with" } else { "without" });
    let executable = build.with_clang(flag.as_slice(), &[])?;
    executable.run()?;
    executable.loaded_bytes()
}
