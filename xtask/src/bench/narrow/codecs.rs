//! Libraries that nobody rewrote for Whittle: libyuv's portable row functions, and mozjpeg without its assembly.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use itertools::Itertools;

use super::{ALIGNED, Bench, times};
use crate::corpus::files_in;
use crate::corpus::sources::{self, crate_dir, matching};
use crate::process::Run;
use crate::report::{self, Table};

const PINS: &str = "bench/sources/codecs";
const PROCESSORS: [&str; 2] = ["x86-64-v3", "x86-64"];
const ROW_FILES: [&str; 3] = ["source/row_common.cc", "source/scale_common.cc", "source/compare_common.cc"];
#[rustfmt::skip]
const JPEG_FILES: [&str; 16] = [
    "jc[a-e]*.c", "jch*.c", "jcinit.c", "jc[m-p]*.c", "jcsample.c", "jctrans.c", "jda[pt]*[!j].c", "jd[c-h]*.c", "jdinput.c",
    "jd[m-t]*.c", "j[efiq]*.c", "jmem*.c", "jsimd_none.c", "jutils.c", "jaricom.c", "jdarith.c",
];
/// Parts of other files.
const JPEG_INCLUDES: [&str; 5] = ["jccolext.c", "jdcolext.c", "jdcol565.c", "jdmrgext.c", "jdmrg565.c"];

struct Library<'a> {
    name: &'a str,
    dir: PathBuf,
    files: Vec<String>,
    flags: Vec<String>,
}

fn codecs_dir() -> PathBuf {
    crate::root().join("bench/codecs")
}

pub fn run(bench: &Bench) -> Result<()> {
    libyuv(bench)?;
    mozjpeg(bench)
}

impl Library<'_> {
    fn clang(&self, bench: &Bench) -> Command {
        let mut clang = bench.product.llvm.tool("clang");
        clang.current_dir(&self.dir).args(["-w", "-DNDEBUG"]).args(&self.flags);
        clang
    }

    /// A shared library without the plugin, and one with it.
    fn build(&self, bench: &Bench, processor: &str) -> Result<Vec<PathBuf>> {
        let build = |is_on| {
            let objects = bench.path(&format!("{}-{processor}-{is_on}", self.name));
            fs_err::create_dir(&objects)?;
            sources::compile(self.name, &self.files, &objects, "o", || {
                let mut clang = self.clang(bench);
                bench.narrowing(&mut clang, is_on).args([
                    "-c",
                    "-O3",
                    "-fPIC",
                    ALIGNED,
                    &format!("-march={processor}"),
                ]);
                Ok(clang)
            })?;
            let library = objects.with_extension("so");
            self.clang(bench).args(["-shared", "-lm"]).args(files_in(&objects)?).arg("-o").arg(&library).run()?;
            Ok(library)
        };
        [false, true].into_iter().map(build).collect()
    }
}

fn harness(bench: &Bench, compiler: &str, source: &str) -> Result<PathBuf> {
    let (mut clang, harness) = (bench.product.llvm.tool(compiler), bench.path("harness"));
    clang.args(["-O1", "-I"]).arg(bench.path("")).arg(codecs_dir().join(source)).arg("-o").arg(&harness).run()?;
    Ok(harness)
}

/// A line of `rows.inc` for each row function that preprocessed code defines.
fn row_functions(code: &str) -> String {
    let code = code.split_whitespace().join(" ");
    let row = |(end, _)| {
        let (before, (parameters, after)) = (&code[..end], code[end + 3..].split_once(')')?);
        let (name, result, qualifier) = before.rsplitn(4, ' ').next_tuple()?;
        let is_public = after.starts_with(" {") && qualifier != "static";
        is_public.then(|| format!("ROW({result}, {name}_C, {parameters})\n"))
    };
    code.match_indices("_C(").filter_map(row).collect()
}

/// The instructions of each function, without their addresses.
fn opcodes(bench: &Bench, library: &Path) -> Result<Vec<String>> {
    let listing = bench.product.llvm.tool("llvm-objdump").args(["-d", "--no-show-raw-insn"]).arg(library).run()?.stdout;
    let word = |line: &'_ str| line.split_whitespace().nth(1).unwrap_or_default().to_owned();
    // A comment may go on for several lines.
    let is_code = |line: &&str| !line.trim_start().starts_with('#');
    Ok(listing
        .split("\n\n")
        .map(|function| function.lines().filter(is_code).map(word).filter(|it| !it.contains("nop")).join(" "))
        .collect())
}

fn libyuv(bench: &Bench) -> Result<()> {
    let (dir, flags) = (crate_dir(PINS, "yuv-sys")?.join("libyuv"), ["-Iinclude", "-DLIBYUV_DISABLE_X86"]);
    let library = Library {
        name: "libyuv",
        dir,
        files: ROW_FILES.map(String::from).into(),
        flags: flags.map(String::from).into(),
    };
    let code = library.clang(bench).args(["-E", "-P"]).args(ROW_FILES).run()?.stdout;
    fs_err::write(bench.path("rows.inc"), row_functions(&code))?;
    let harness = harness(bench, "clang++", "libyuv.cc")?;

    let header = ["processor", "functions", "changed", "1.3x or more", "mean of all", "worst changed", "unchanged"];
    let mut summary = Table::new("libyuv under -O3", header);
    for processor in PROCESSORS {
        let builds = library.build(bench, processor)?;
        let (plain, narrowed) = (opcodes(bench, &builds[0])?, opcodes(bench, &builds[1])?);
        let (mut changed, mut unchanged) = (Vec::new(), Vec::new());
        let mut table =
            Table::new(format!("libyuv's changed functions on {processor}"), ["function", "plain", "speed-up"]);
        for (name, times) in times(Command::new(&harness).args(&builds).arg("200"))? {
            let [old, new] = [&plain, &narrowed].map(|all| all.iter().find(|it| it.starts_with(&format!("<{name}>"))));
            let ratio = times[0] / times[1];
            if old == new {
                unchanged.push(ratio);
            } else {
                changed.push(ratio);
                table.row([name, format!("{:.0} ns", times[0]), format!("{ratio:.2}")]);
            }
        }
        table.print();
        let least = |ratios: &[f64]| ratios.iter().copied().fold(f64::INFINITY, f64::min);
        summary.row([
            processor.to_owned(),
            (changed.len() + unchanged.len()).to_string(),
            changed.len().to_string(),
            changed.iter().filter(|&&ratio| ratio >= 1.3).count().to_string(),
            format!("{:.3}", report::geometric_mean([&changed[..], &unchanged].concat())),
            format!("{:.2}", least(&changed)),
            format!("{:.2} to {:.2}", least(&unchanged), unchanged.iter().copied().fold(0.0, f64::max)),
        ]);
    }
    summary.print();
    Ok(())
}

fn mozjpeg(bench: &Bench) -> Result<()> {
    let (dir, own) = (crate_dir(PINS, "mozjpeg-sys")?.join("vendor"), codecs_dir().join("mozjpeg"));
    let mut files = matching(&dir, &JPEG_FILES)?;
    files.retain(|file| !JPEG_INCLUDES.contains(&file.as_str()));
    files.push(own.join("calls.c").display().to_string());
    let library =
        Library { name: "mozjpeg", dir, files, flags: vec!["-I.".to_owned(), format!("-I{}", own.display())] };
    let harness = harness(bench, "clang", "mozjpeg.c")?;
    let mut table = Table::new("mozjpeg under -O3", ["processor", "job", "plain", "speed-up"]);
    for processor in PROCESSORS {
        for (job, times) in times(Command::new(&harness).args(library.build(bench, processor)?).arg("20"))? {
            table.row([processor, &job, &format!("{:.2} ms", times[0] / 1e6), &format!("{:.2}", times[0] / times[1])]);
        }
    }
    table.print();
    Ok(())
}
