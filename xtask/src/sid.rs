//! `cargo xtask sid`: another task, run in a Debian sid of its own, for an LLVM that this system does not package.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;

use crate::llvm::NEWEST_MAJOR;
use crate::packages::{self, Package, as_root};
use crate::process::Run;

#[derive(Args)]
pub struct Arguments {
    /// Where sid is installed. It also holds all that the task builds
    #[arg(long, value_name = "DIR", default_value = "/var/cache/whittle-sid")]
    dir: PathBuf,
    /// The task and its arguments [default: test, on the newest supported LLVM]
    #[arg(value_name = "TASK", trailing_var_arg = true)]
    task: Vec<String>,
}

/// Written last, so it also shows that the installation is complete.
const APT_SETTINGS: &str = "etc/apt/apt.conf.d/whittle";

pub fn run(Arguments { dir, task }: &Arguments) -> Result<()> {
    packages::require(&[Package::new("debootstrap", "/usr/sbin/debootstrap"), Package::new("bubblewrap", "bwrap")])?;
    if !dir.join(APT_SETTINGS).exists() {
        install(dir)?;
    }
    let suite = ["test".to_owned(), format!("--llvm={NEWEST_MAJOR}")];
    let task = if task.is_empty() { &suite[..] } else { task };
    Err(inside(dir)?.arg(std::env::current_exe()?).args(task).exec()).context("cannot start bwrap")
}

fn install(dir: &Path) -> Result<()> {
    eprintln!("Installing Debian sid with debootstrap, into {}", dir.display());
    // Later this system's certificates are mounted where that package writes, so it could not be installed then.
    as_root().args(["debootstrap", "--variant=minbase", "--include=ca-certificates", "sid"]).arg(dir).run()?;
    let inherited = ["Acquire::Check-Valid-Until", "Acquire::Check-Date", "Acquire::http"];
    let settings = tempfile::NamedTempFile::new()?;
    fs_err::write(settings.path(), Command::new("apt-config").arg("dump").args(inherited).run()?.stdout)?;
    as_root().args(["install", "--mode=644"]).arg(settings.path()).arg(dir.join(APT_SETTINGS)).show()
}

/// Runs its arguments as root in `dir`. What it sees of this system is read-only.
fn inside(dir: &Path) -> Result<Command> {
    let answer = |program: &str, question: &[&str]| -> Result<PathBuf> {
        Ok(Command::new(program).current_dir(crate::root()).args(question).run()?.stdout.trim_end().into())
    };
    let rust = answer("rustc", &["--print", "sysroot"])?;
    let cargo_home = PathBuf::from(std::env::var_os("CARGO_HOME").context("run this through cargo")?);
    let history = answer("git", &["rev-parse", "--path-format=absolute", "--git-common-dir"])?;
    let network = ["/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs/ca-certificates.crt"].map(PathBuf::from);
    let shared =
        [crate::root().into(), history, std::env::current_exe()?, rust.clone(), cargo_home.join("config.toml")];

    let mut bwrap = as_root();
    bwrap.args(["bwrap", "--die-with-parent", "--bind"]).arg(dir).args(["/", "--dev", "/dev", "--proc", "/proc"]);
    for path in shared.iter().chain(&network) {
        bwrap.arg("--ro-bind-try").args([path, path]);
    }
    let search_path = std::env::join_paths([rust.join("bin"), "/usr/sbin".into(), "/usr/bin".into()])?;
    let target = OsString::from("/var/cache/whittle");
    for (name, value) in [("PATH", search_path), ("CARGO_HOME", cargo_home.into()), ("CARGO_TARGET_DIR", target)] {
        bwrap.args(["--setenv", name]).arg(value);
    }
    bwrap.args(["--unsetenv", "LLVM_CONFIG", "--unsetenv", "WHITTLE_BENCH_DIR", "--chdir"]).arg(crate::root());
    Ok(bwrap)
}
