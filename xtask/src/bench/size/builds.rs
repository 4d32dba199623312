//! Real builds with the flags that `whittle flags` prints, each beside the same build without them.

use anyhow::Result;
use clap::ValueEnum;

use super::ratio;
use crate::bench::Options;
use crate::corpus::{Build, Executable, Level, Program, Target};
use crate::process::median_pair;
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
    #[strum(to_string = "Cargo, with the plugin in rustc")]
    Nightly,
}

impl Mode {
    fn is_lto(self) -> bool {
        matches!(self, Self::Thin | Self::Full)
    }

    fn is_cargo(self) -> bool {
        matches!(self, Self::Cargo | Self::Nightly)
    }

    fn suits(self, build: &Build) -> bool {
        // wasm-ld loads no plugins.
        self.is_cargo() == (build.program == Program::Rust) && !(self.is_lto() && build.target == Target::Wasm32)
    }

    /// What both the build with the plugin and the one without it pass to clang.
    fn clang_flag(self) -> &'static str {
        match self {
            Self::Files | Self::NoCost | Self::Cargo | Self::Nightly => "-g0",
            Self::Debug => "-g",
            Self::Thin => "-flto=thin",
            Self::Full => "-flto=full",
        }
    }

    /// Builds the program, with the plugin if one is given, and runs its driver.
    fn build(self, build: &Build, plugin: Option<&Product>) -> Result<Executable> {
        let options = if self == Self::NoCost { "whittle-shrink<no-cost>" } else { "" };
        let flags_for = |host| plugin.map_or(Ok(Vec::new()), |product| product.flags(host, options));
        let executable = if self.is_cargo() {
            let is_nightly = self == Self::Nightly;
            build.with_cargo(&flags_for(if is_nightly { "rustc-nightly" } else { "rustc" })?, is_nightly)?
        } else {
            let (mut compile, mut link) = (flags_for("clang")?, if self.is_lto() { flags_for("lto")? } else { vec![] });
            compile.push(self.clang_flag().into());
            link.push(self.clang_flag().into());
            build.with_clang(&compile, &link)?
        };
        executable.run()?;
        Ok(executable)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let product = Product::build()?;
    for &target in options.targets(&[Target::host()?]) {
        let builds = options.builds(target, Level::Oz)?;
        for &mode in crate::chosen_or_all(&options.size.modes) {
            let (title, pairs) =
                (format!("Executables for {target} at -Oz, {mode}. Every driver passed"), options.size.pairs);
            let header =
                ["Program", "Loaded bytes", "With the plugin", "Change", "Build time", "With the plugin", "Change"];
            let mut table = Table::new(title, &header[..if pairs > 0 { 7 } else { 4 }]);
            let mut size_ratios = Vec::new();
            for build in builds.iter().filter(|build| mode.suits(build)) {
                let name = format!("bytes{}{}", mode.clang_flag(), if mode == Mode::Nightly { "-nightly" } else { "" });
                let mut sizes = [None; 2];
                let mut times = Vec::new();
                if pairs > 0 {
                    let [before, after] = median_pair(pairs, |side| {
                        let executable = mode.build(build, (side == 1).then_some(&product))?;
                        sizes[side] = Some(executable.loaded_bytes()?);
                        Ok(executable.build_seconds)
                    })?;
                    times = vec![report::seconds(before), report::seconds(after), change(after / before)];
                }
                let size = |side: usize| {
                    sizes[side].map_or_else(|| mode.build(build, (side == 1).then_some(&product))?.loaded_bytes(), Ok)
                };
                let (before, after) = (options.size.baseline(build, &name, || size(0))?, size(1)?);
                let cells = [build.program.to_string(), count(before), count(after), change(ratio(after, before))];
                table.row(cells.into_iter().chain(times));
                size_ratios.push(ratio(after, before));
            }
            if !size_ratios.is_empty() {
                table.row(["geometric mean", "", "", &change(geometric_mean(size_ratios))]);
                table.print();
            }
        }
    }
    Ok(())
}
