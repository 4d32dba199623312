//! Real builds with the flags that `whittle flags` prints, each beside the same build without them.

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::modules::NO_PASSES;
use super::{EVERY_REWRITE, PEERS, ratio};
use crate::bench::Options;
use crate::corpus::{Build, Executable, Level, Program, Target};
use crate::process::median_pair;
use crate::product::Product;
use crate::report::{self, Table, change, count};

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

    /// Builds the program, with the plugin and its options if they are given, and runs its driver.
    fn build(self, build: &Build, plugin: Option<(&Product, &str)>) -> Result<Executable> {
        let options = |given| if self == Self::NoCost { EVERY_REWRITE } else { given };
        let flags_for = |host| plugin.map_or(Ok(Vec::new()), |(product, given)| product.flags(host, options(given)));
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

/// Loaded bytes under full LTO, without and with LLVM's own size passes. They run where the plugin does: in lld, after
/// its pipeline. That takes naming the pipeline, so both sides name it.
fn peer_sizes(build: &Build) -> Result<[u64; 2]> {
    let lto = Mode::Full.clang_flag().to_owned();
    let objects = build.objects(std::slice::from_ref(&lto))?;
    let size = |passes: &str| {
        // clang has the linker optimize at O2 when it is given -Oz.
        let flags = [lto.clone(), "-Xlinker".into(), format!("--lto-newpm-passes=lto<O2>,{passes}")];
        let executable = build.link_for_size(&objects, &flags)?;
        executable.run().with_context(|| format!("after {passes}, without the plugin"))?;
        executable.loaded_bytes()
    };
    Ok([size(NO_PASSES)?, size(PEERS[1])?])
}

/// `None` if the peer breaks the program, which is no reason to withhold Whittle's figures.
fn peer_ratio(build: &Build, options: &Options) -> Option<f64> {
    let sizes = options.size.baseline(build, "lto-peer", || peer_sizes(build));
    sizes.inspect_err(|error| eprintln!("warning: {error:#}")).ok().map(|[plain, with_peer]| ratio(with_peer, plain))
}

pub fn run(options: &Options) -> Result<()> {
    let product = options.size.product()?;
    let plugin = (&product, &*options.size.plugin_options);
    for &target in options.targets(&[Target::host()?]) {
        let builds = options.builds(target, Level::Oz)?;
        for &mode in crate::chosen_or_all(&options.size.modes) {
            let (title, pairs) =
                (format!("Executables for {target} at -Oz, {mode}. Every driver passed"), options.size.pairs);
            let mut header = vec!["Program", "Loaded bytes", "With the plugin", "Change"];
            header.extend((mode == Mode::Full).then_some(PEERS[1]));
            header.extend(["Build time", "With the plugin", "Change"].iter().filter(|_| pairs > 0));
            let mut table = Table::new(title, header);
            let (mut size_ratios, mut peer_ratios) = (Vec::new(), Vec::new());
            for build in builds.iter().filter(|build| mode.suits(build)) {
                let name = format!("bytes{}{}", mode.clang_flag(), if mode == Mode::Nightly { "-nightly" } else { "" });
                let mut sizes = [None; 2];
                let mut times = Vec::new();
                if pairs > 0 {
                    let [before, after] = median_pair(pairs, |side| {
                        let executable = mode.build(build, (side == 1).then_some(plugin))?;
                        sizes[side] = Some(executable.loaded_bytes()?);
                        Ok(executable.build_seconds)
                    })?;
                    times = vec![report::seconds(before), report::seconds(after), change(after / before)];
                }
                let size = |side: usize| {
                    sizes[side].map_or_else(|| mode.build(build, (side == 1).then_some(plugin))?.loaded_bytes(), Ok)
                };
                let (before, after) = (options.size.baseline(build, &name, || size(0))?, size(1)?);
                let cells = [build.program.to_string(), count(before), count(after), change(ratio(after, before))];
                let peer = (mode == Mode::Full).then(|| peer_ratio(build, options));
                let peer_cell = peer.map(|ratio| ratio.map_or_else(|| "failed".into(), change));
                table.row(cells.into_iter().chain(peer_cell).chain(times));
                size_ratios.push([ratio(after, before)]);
                peer_ratios.extend(peer);
            }
            // A mean over fewer programs than ours would not compare.
            let peer_ratios: Vec<_> =
                peer_ratios.into_iter().map(|it| Some([it?])).collect::<Option<_>>().unwrap_or_default();
            let mut peer_summaries = report::summaries(&peer_ratios).into_iter().map(|(_, [ratio])| change(ratio));
            for (name, [ours]) in report::summaries(&size_ratios) {
                table.row([name, "", "", &change(ours)].into_iter().chain(peer_summaries.next().as_deref()));
            }
            if !size_ratios.is_empty() {
                table.print();
            }
        }
    }
    Ok(())
}
