//! Real builds with the flags that `whittle flags` prints, each beside the same build without them.

use anyhow::Result;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::ratio;
use crate::bench::Options;
use crate::corpus::{Build, Level, Program, Target};
use crate::product::Product;
use crate::report::{self, Table, change, count, geometric_mean};

#[derive(Clone, Copy, PartialEq, ValueEnum, strum::Display)]
pub enum Mode {
    #[strum(to_string = "file by file")]
    Files,
    #[strum(to_string = "file by file, with -g")]
    Debug,
    #[strum(to_string = "file by file, with every legal rewrite")]
    NoCost,
    #[strum(to_string = "ThinLTO")]
    Thin,
    #[strum(to_string = "full LTO")]
    Full,
    #[strum(to_string = "stable Cargo")]
    Cargo,
}

#[derive(Serialize, Deserialize)]
struct Built {
    loaded_bytes: u64,
    cpu_seconds: f64,
}

impl Mode {
    fn is_lto(self) -> bool {
        matches!(self, Self::Thin | Self::Full)
    }

    fn suits(self, build: &Build) -> bool {
        // wasm-ld loads no plugins.
        (self == Self::Cargo) == (build.program == Program::Rust) && !(self.is_lto() && build.target == Target::Wasm32)
    }

    /// What both the build with the plugin and the one without it pass to clang.
    fn clang_flag(self) -> &'static str {
        match self {
            Self::Files | Self::NoCost | Self::Cargo => "-g0",
            Self::Debug => "-g",
            Self::Thin => "-flto=thin",
            Self::Full => "-flto=full",
        }
    }

    /// Builds the program, with the plugin if one is given, and runs its driver.
    fn build(self, build: &Build, plugin: Option<&Product>) -> Result<Built> {
        let options = if self == Self::NoCost { "whittle-shrink<no-cost>" } else { "" };
        let flags_for = |host| plugin.map_or(Ok(Vec::new()), |product| product.flags(host, options));
        let executable = if self == Self::Cargo {
            build.with_cargo(&flags_for("rustc")?)?
        } else {
            let (mut compile, mut link) = (flags_for("clang")?, if self.is_lto() { flags_for("lto")? } else { vec![] });
            compile.push(self.clang_flag().into());
            link.push(self.clang_flag().into());
            build.with_clang(&compile, &link)?
        };
        executable.run()?;
        Ok(Built { loaded_bytes: executable.loaded_bytes()?, cpu_seconds: executable.build_seconds })
    }
}

pub fn run(options: &Options) -> Result<()> {
    let product = Product::build()?;
    for &target in options.targets(&[Target::host()?]) {
        let builds = options.builds(target, Level::Oz)?;
        for &mode in crate::chosen_or_all(&options.size.modes) {
            let mut table = Table::new(
                format!("Executables for {target} at -Oz, {mode}. Every driver passed"),
                ["Program", "Loaded bytes", "With the plugin", "Change", "Build time", "With the plugin", "Change"],
            );
            let mut size_ratios = Vec::new();
            for build in builds.iter().filter(|build| mode.suits(build)) {
                let name = format!("build{}", mode.clang_flag());
                let before = options.size.baseline(build, &name, || mode.build(build, None))?;
                let after = mode.build(build, Some(&product))?;
                let size_ratio = ratio(after.loaded_bytes, before.loaded_bytes);
                table.row([
                    build.program.to_string(),
                    count(before.loaded_bytes),
                    count(after.loaded_bytes),
                    change(size_ratio),
                    report::seconds(before.cpu_seconds),
                    report::seconds(after.cpu_seconds),
                    change(after.cpu_seconds / before.cpu_seconds),
                ]);
                size_ratios.push(size_ratio);
            }
            if !size_ratios.is_empty() {
                table.row(["geometric mean", "", "", &change(geometric_mean(size_ratios))]);
                table.print();
            }
        }
    }
    Ok(())
}
