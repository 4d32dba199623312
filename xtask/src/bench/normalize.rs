//! `whittle-normalize` beside LLVM's `normalize`, and `whittle diff`, on the -O2 corpus.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::Options;
use crate::corpus::{Build, Level, Target};
use crate::process::{Run, fastest_of};
use crate::product::Product;
use crate::report::{self, Table};

const OURS: &str = "whittle-normalize";
const PEER: &str = "normalize";
const FIRST_LLVM_WITH_PEER: u32 = 20;
/// LLVM's pass does not finish on every module. The others take it under two seconds.
const PEER_SECONDS: &str = "20";
const TIMED_RUNS: usize = 3;

/// What `check-normalize measure` and `measure-diff` print.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Figures {
    functions: usize,
    changed_by_second_run: Vec<String>,
    changed_by_scramble: Vec<String>,
    reported_after_scramble: Vec<String>,
    insertion_lines: Vec<u32>,
    changes: BTreeMap<String, usize>,
    missed_changes: Vec<String>,
}

impl Figures {
    fn add(&mut self, other: Self) {
        self.functions += other.functions;
        self.changed_by_second_run.extend(other.changed_by_second_run);
        self.changed_by_scramble.extend(other.changed_by_scramble);
        self.reported_after_scramble.extend(other.reported_after_scramble);
        self.insertion_lines.extend(other.insertion_lines);
        other.changes.into_iter().for_each(|(kind, count)| *self.changes.entry(kind).or_default() += count);
        self.missed_changes.extend(other.missed_changes);
    }

    /// The median and the 95th percentile.
    fn spread(&self) -> String {
        let mut lines = self.insertion_lines.clone();
        lines.sort_unstable();
        let at = |percent: usize| lines.get((lines.len() * percent).div_ceil(100).saturating_sub(1)).unwrap_or(&0);
        format!("{} / {}", at(50), at(95))
    }

    fn pass_cells(&self) -> [String; 4] {
        let share = |failed: &[String]| format!("{:.2}%", 100.0 - 100.0 * failed.len() as f64 / self.functions as f64);
        let functions = report::count(self.functions as u64);
        [functions, share(&self.changed_by_second_run), share(&self.changed_by_scramble), self.spread()]
    }

    fn diff_cells(&self) -> [String; 4] {
        let made: usize = self.changes.values().sum();
        let reported = format!("{} of {made}", made - self.missed_changes.len());
        [
            self.reported_after_scramble.len().to_string(),
            self.insertion_lines.len().to_string(),
            self.spread(),
            reported,
        ]
    }
}

struct Bench {
    product: Product,
    checker: PathBuf,
    scratch: tempfile::TempDir,
}

pub fn run(options: &Options) -> Result<()> {
    let product = Product::build()?;
    ensure!(product.llvm.major >= FIRST_LLVM_WITH_PEER, "LLVM {} has no `{PEER}` pass", product.llvm.major);
    let bench = Bench { checker: product.checker("normalize")?, product, scratch: tempfile::tempdir()? };
    let builds = options.builds(Target::X86_64, Level::O2)?;
    let shared = bench.finished_by_peer(&builds)?;
    bench.normal_form(OURS, &builds)?;
    bench.normal_form(PEER, &shared)?;
    bench.diff(&builds)?;
    bench.speed(&builds, &shared)
}

impl Bench {
    fn figures(&self, arguments: &[&str], module: &Path) -> Result<Figures> {
        Ok(serde_json::from_str(&Command::new(&self.checker).args(arguments).arg(module).run()?.stdout)?)
    }

    fn seconds(&self, passes: &str, module: &Path) -> Result<f64> {
        let run = || self.product.opt(passes, module).args(["-disable-output", "-disable-verify"]).run();
        Ok(fastest_of(TIMED_RUNS, run)?.cpu_seconds)
    }

    fn finished_by_peer(&self, builds: &[Build]) -> Result<Vec<Build>> {
        let mut finished = Vec::new();
        for build in builds {
            let opt = self.product.opt(PEER, &build.module()?);
            let mut limited = Command::new("timeout");
            limited.arg(PEER_SECONDS).arg(opt.get_program()).args(opt.get_args()).arg("-disable-output");
            if limited.outcome()?.status.success() {
                finished.push(build.clone());
            } else {
                println!(
                    "\n`{PEER}` does not finish {} in {PEER_SECONDS} s, so its figures leave it out.",
                    build.program
                );
            }
        }
        Ok(finished)
    }

    fn normal_form(&self, pass: &str, builds: &[Build]) -> Result<()> {
        let header = ["Program", "Functions", "Same after a second run", "Same after a scramble", "Lines", "Driver"];
        let title = format!("{pass} (lines changed by one insertion: median / 95th percentile)");
        let (mut table, mut total) = (Table::new(title, header), Figures::default());
        for build in builds {
            let (module, output) = (build.module()?, self.scratch.path().join("normalized.bc"));
            let figures = self.figures(&["measure", "--pass", pass], &module)?;
            // LLVM's pass moves loads past stores, and such a program may never end.
            let mut driver = "not run";
            if pass == OURS {
                self.product.opt(pass, &module).arg("-o").arg(&output).run()?;
                build.drive(&output)?;
                driver = "passes";
            }
            table.row([build.program.to_string()].into_iter().chain(figures.pass_cells()).chain([driver.into()]));
            total.add(figures);
        }
        table.row(["all".to_owned()].into_iter().chain(total.pass_cells()));
        table.print();
        Ok(())
    }

    fn diff(&self, builds: &[Build]) -> Result<()> {
        let header = ["Program", "Reported after a scramble", "Insertions", "Lines", "Real changes reported"];
        let (mut table, mut total) = (Table::new("whittle diff", header), Figures::default());
        for build in builds {
            let figures = self.figures(&["measure-diff"], &build.module()?)?;
            table.row([build.program.to_string()].into_iter().chain(figures.diff_cells()));
            total.add(figures);
        }
        table.row(["all".to_owned()].into_iter().chain(total.diff_cells()));
        table.print();
        println!("\nReal changes by kind: {:?}", total.changes);
        Ok(())
    }

    fn speed(&self, builds: &[Build], finished_by_peer: &[Build]) -> Result<()> {
        let header = ["Program", "Loading only", OURS, PEER, "Speed-up", "Speed-up without loading"];
        let mut table = Table::new("CPU time of opt", header);
        let cells = |[load, ours, peer]: [f64; 3]| {
            let ratios = [peer / ours, (peer - load) / (ours - load)].map(|ratio| format!("{ratio:.1}x"));
            [load, ours, peer].map(report::seconds).into_iter().chain(ratios)
        };
        let mut total = [0.0; 3];
        for build in builds {
            let (module, name) = (build.module()?, build.program.to_string());
            let (load, ours) = (self.seconds("no-op-module", &module)?, self.seconds(OURS, &module)?);
            if finished_by_peer.iter().any(|other| other.program.to_string() == name) {
                let times = [load, ours, self.seconds(PEER, &module)?];
                total.iter_mut().zip(times).for_each(|(sum, time)| *sum += time);
                table.row([name].into_iter().chain(cells(times)));
            } else {
                table.row([name, report::seconds(load), report::seconds(ours), format!("over {PEER_SECONDS} s")]);
            }
        }
        table.row(["all that both finish".to_owned()].into_iter().chain(cells(total)));
        table.print();
        Ok(())
    }
}
