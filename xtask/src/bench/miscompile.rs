//! `whittle bisect` and `whittle reduce --miscompile`, beside llvm-reduce with a script that runs `lli` twice.

mod cases;

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::cases::Case;
use super::Options;
use super::reduce::{TUNING, instructions};
use crate::process::{Outcome, Run};
use crate::product::Product;
use crate::report::{self, Table, count, seconds};

/// llvm-reduce is stopped once it has used so many times Whittle's CPU time. It could take hours.
const PATIENCE: f64 = 11.0;
/// The unit of the times in `/proc`.
const TICKS_PER_SECOND: f64 = 100.0;

/// Succeeds if the program ends, and does something else after the pipeline.
const SCRIPT: &str = r#"#!/bin/sh
before=$(timeout "$LIMIT" lli "$1" 2> /dev/null; echo "status $?")
# Out of time, or ended by a signal.
case ${before##* } in 124 | 129 | 1[345]?) exit 1 ;; esac
opt -load-pass-plugin="$PLUGIN" -passes="$PIPELINE" "$1" -o "$1.bc" || exit 1
after=$(timeout "$LIMIT" lli "$1.bc" 2> /dev/null; echo "status $?")
rm "$1.bc"
test "$before" != "$after"
"#;

/// The CPU time of a running process and of the children that it has waited for.
fn cpu_seconds_of(pid: u32) -> Result<f64> {
    let stat = fs_err::read_to_string(format!("/proc/{pid}/stat"))?;
    let fields = stat.rsplit_once(") ").context("the kernel's format is unknown")?.1.split(' ');
    Ok(fields.skip(11).take(4).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / TICKS_PER_SECOND)
}

/// Gives the CPU time, and whether the command ended by itself.
fn run_until(mut command: Command, limit: f64) -> Result<(f64, bool)> {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?;
    loop {
        let used = cpu_seconds_of(child.id())?;
        if child.try_wait()?.is_some() {
            return Ok((used, true));
        } else if used >= limit {
            Command::new("kill").args(["-KILL", "--", &format!("-{}", child.id())]).run()?;
            return Ok(child.wait().map(|_| (used, false))?);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

struct Bench<'a> {
    product: &'a Product,
    plugin: &'a Path,
    case: &'a Case,
    dir: &'a Path,
}

impl Bench<'_> {
    fn prepared(&self, mut command: Command) -> Result<Command> {
        command.current_dir(self.dir).env("PATH", self.product.llvm.search_path()?);
        command
            .env("PLUGIN", self.plugin)
            .env("PIPELINE", &self.case.pipeline)
            .env("LIMIT", self.case.native_limit().to_string());
        command.envs(self.case.joining.map(|kind| ("PLANTED", kind)));
        Ok(command)
    }

    fn whittle(&self, words: &[&str]) -> Result<Outcome> {
        let mut whittle = self.prepared(self.product.whittle())?;
        whittle.args(words).arg(&self.case.pipeline).arg("--load-pass-plugin").arg(self.plugin).arg("input.ll").run()
    }

    fn size(&self, file: &str) -> Option<u64> {
        fs_err::read_to_string(self.dir.join(file)).ok().map(|text| instructions(&text))
    }

    fn is_wrong_under_lli(&self, file: &str) -> Result<bool> {
        Ok(self.prepared(Command::new(self.dir.join("test.sh")))?.arg(file).outcome()?.status.success())
    }
}

fn yes_or_no(holds: bool) -> String {
    if holds { "yes" } else { "NO" }.to_owned()
}

pub fn run(options: &Options) -> Result<()> {
    let product = options.size.product()?;
    let (plugin, interpreter) = (cases::plugin(&product.llvm)?, product.checker("interpret")?);
    let header = [
        "Case",
        "Instructions",
        "Right pass",
        "Bisect",
        "Reduce",
        "Result",
        "Defined",
        "Wrong under lli",
        "llvm-reduce",
        "Its result",
        "CPU ratio",
    ];
    let mut table = Table::new("Bisecting and reducing miscompiles: CPU; instructions", header);
    let mut cases = cases::all(&product, options)?;
    cases.retain(|case| options.cases.is_empty() || options.cases.iter().any(|part| case.name.contains(part)));
    ensure!(!cases.is_empty(), "no case has such a name");
    let (bar, mut sizes) = (report::progress("Reducing", cases.len()), Vec::new());
    for case in &cases {
        let dir = tempfile::tempdir()?;
        fs_err::write(dir.path().join("input.ll"), &case.text)?;
        fs_err::write(dir.path().join("test.sh"), SCRIPT)?;
        fs_err::set_permissions(dir.path().join("test.sh"), std::fs::Permissions::from_mode(0o755))?;
        let bench = Bench { product: &product, plugin: &plugin, case, dir: dir.path() };
        let (bisect, ours) = (bench.whittle(&["bisect", "--passes"])?, bench.whittle(&["reduce", "--miscompile"])?);
        let named = bisect.stdout.split('\'').nth(1).unwrap_or_default().to_lowercase();
        let size = bench.size("reduced.ll").context("there is no result")?;
        let is_defined =
            Command::new(&interpreter).arg("run").arg(dir.path().join("reduced.ll")).outcome()?.status.code()
                != Some(99);

        let mut peer = bench.prepared(product.llvm.tool("llvm-reduce"))?;
        peer.args([TUNING, "--test=./test.sh", "input.ll", "-o", "theirs.ll"]);
        let (theirs, has_ended) =
            if options.no_peer { (0.0, false) } else { run_until(peer, PATIENCE * ours.cpu_seconds)? };
        let [more, less] = if has_ended { ["", ""] } else { ["> ", "< "] };
        let row = [
            case.name.clone(),
            count(instructions(&case.text)),
            yes_or_no(named.contains(case.guilty)),
            seconds(bisect.cpu_seconds),
            seconds(ours.cpu_seconds),
            size.to_string(),
            yes_or_no(is_defined),
            yes_or_no(bench.is_wrong_under_lli("reduced.ll")?),
            format!("{more}{}", seconds(theirs)),
            count(bench.size("theirs.ll").unwrap_or(instructions(&case.text))),
            format!("{less}{:.3}", ours.cpu_seconds / theirs),
        ];
        bar.suspend(|| eprintln!("{}", row.join(" | ")));
        table.row(row);
        sizes.push(size as f64);
        bar.inc(1);
    }
    table.print();
    println!("\nThe median result has {} instructions.", report::median(&sizes));
    Ok(())
}
