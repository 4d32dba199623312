//! The time and memory that passes take, beyond those of loading the module.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::PEERS;
use super::modules::NO_PASSES;
use crate::bench::Options;
use crate::corpus::{Build, Level, Program, Target};
use crate::process::{Run, fastest_of};
use crate::product::Product;
use crate::report::{self, Table};

const RUNS: usize = 3;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Cost {
    seconds: f64,
    bytes: u64,
}

pub fn shrink(options: &Options) -> Result<()> {
    compare(options, &PEERS, &options.size.passes)
}

pub fn similarity(options: &Options) -> Result<()> {
    compare(options, &["require<ir-similarity>"], "print<whittle-similarity><summary>")?;
    similar_command(options)
}

fn similar_command(options: &Options) -> Result<()> {
    let (product, mut files) = (options.size.product()?, Vec::new());
    for build in options.builds(Target::X86_64, Level::Oz)?.iter().filter(|build| build.program != Program::Rust) {
        files.extend(build.bitcode_files()?);
    }
    let zstd = Build::new(Program::Zstd, Target::X86_64, Level::Oz)?.module()?;
    let ours = product.whittle().args(["similar", "--json"]).args(&files).run()?;
    let peer = product.llvm.tool("llvm-sim").arg(zstd).args(["-o", "/dev/null"]).run()?;
    let mut table = Table::new("The commands", ["Command", "CPU time, peak memory"]);
    for (name, outcome) in
        [(format!("whittle similar on {} files", files.len()), ours), ("llvm-sim on zstd".into(), peer)]
    {
        table.row(cells(&name, &[Cost { seconds: outcome.cpu_seconds, bytes: outcome.peak_bytes }]));
    }
    table.print();
    Ok(())
}

fn compare(options: &Options, peers: &[&str], ours: &str) -> Result<()> {
    let product = options.size.product()?;
    for &target in options.targets(&[Target::X86_64]) {
        let mut table = Table::new(
            format!("CPU time and peak memory added to loading the {target} -Oz module, fastest of {RUNS} runs"),
            [&["Program", "Loading"], peers, &[ours]].concat(),
        );
        let mut totals = vec![Cost::default(); peers.len() + 2];
        let builds = options.builds(target, Level::Oz)?;
        for build in report::progress(format!("Timing {ours}"), builds.len()).wrap_iter(builds.iter()) {
            let loading = measure(&product, build, NO_PASSES)?;
            let added = |passes: &str| measure(&product, build, passes).map(|cost| cost.beyond(loading));
            let mut costs = vec![loading];
            for peer in peers {
                costs.push(options.size.baseline(build, &format!("cost-{peer}"), || added(peer))?);
            }
            costs.push(added(ours)?);
            table.row(cells(&build.program.to_string(), &costs));
            for (total, cost) in totals.iter_mut().zip(costs) {
                total.seconds += cost.seconds;
                total.bytes += cost.bytes;
            }
        }
        table.row(cells("sum", &totals));
        let our_total = totals[peers.len() + 1];
        let multiples = totals[1..=peers.len()].iter().map(|peer| {
            format!("{:.1}x, {:.1}x", peer.seconds / our_total.seconds, super::ratio(peer.bytes, our_total.bytes))
        });
        table.row(["as a multiple of Whittle's".into(), String::new()].into_iter().chain(multiples));
        table.print();
    }
    Ok(())
}

fn measure(product: &Product, build: &Build, passes: &str) -> Result<Cost> {
    let module = build.module()?;
    let outcome = fastest_of(RUNS, || product.opt(passes, &module).args(["-disable-output", "-disable-verify"]).run())?;
    Ok(Cost { seconds: outcome.cpu_seconds, bytes: outcome.peak_bytes })
}

impl Cost {
    fn beyond(self, base: Self) -> Self {
        Self { seconds: (self.seconds - base.seconds).max(0.0), bytes: self.bytes.saturating_sub(base.bytes) }
    }
}

fn cells(name: &str, costs: &[Cost]) -> Vec<String> {
    let cell = |cost: &Cost| format!("{}, {}", report::seconds(cost.seconds), report::megabytes(cost.bytes));
    [name.to_owned()].into_iter().chain(costs.iter().map(cell)).collect()
}
