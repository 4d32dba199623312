//! Building and locating the plugin, the `whittle` command and the checkers.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::llvm::Llvm;
use crate::process::{self, Run};

/// Whittle, built for one LLVM.
pub struct Product {
    pub llvm: Llvm,
    profile: String,
    /// Set for an LLVM other than the preferred one, so that neither build evicts the other.
    own_target_dir: Option<PathBuf>,
    /// Set for a build that was made elsewhere.
    prebuilt_dir: Option<PathBuf>,
}

impl Product {
    /// Builds the plugin and the command for the preferred LLVM.
    pub fn build() -> Result<Self> {
        let product = Self::locate(Llvm::preferred()?, "release")?;
        product.cargo("build").show()?;
        Ok(product)
    }

    /// The plugin and the command that `dir` already holds. They must suit the preferred LLVM.
    pub fn prebuilt(dir: &Path) -> Result<Self> {
        let prebuilt_dir = Some(fs_err::canonicalize(dir)?);
        let product = Self { prebuilt_dir, ..Self::locate(Llvm::preferred()?, "release")? };
        ensure!(product.plugin().exists(), "{} holds no libwhittle.so", dir.display());
        Ok(product)
    }

    /// Says where a build goes, without making it. `WHITTLE_PROFILE` overrides the Cargo profile.
    pub fn locate(llvm: Llvm, default_profile: &str) -> Result<Self> {
        let profile = std::env::var("WHITTLE_PROFILE").unwrap_or_else(|_| default_profile.to_owned());
        let own_target_dir = (llvm != Llvm::preferred()?).then(|| target_dir().join(format!("llvm-{}", llvm.major)));
        Ok(Self { llvm, profile, own_target_dir, prebuilt_dir: None })
    }

    /// A Cargo subcommand, set up for this LLVM and profile.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut command = process::cargo();
        command.args([subcommand, "--profile", &self.profile]);
        if let Some(dir) = &self.own_target_dir {
            command.env("CARGO_TARGET_DIR", dir).env("LLVM_CONFIG", self.llvm.bin().join("llvm-config"));
        }
        command
    }

    /// The folder that holds the plugin, the command and `examples/`.
    pub fn dir(&self) -> PathBuf {
        let folder = if self.profile == "dev" { "debug" } else { &self.profile };
        self.prebuilt_dir.clone().unwrap_or_else(|| self.own_target_dir.clone().unwrap_or_else(target_dir).join(folder))
    }

    pub fn plugin(&self) -> PathBuf {
        self.dir().join("libwhittle.so")
    }

    pub fn whittle(&self) -> Command {
        Command::new(self.dir().join("whittle"))
    }

    /// What `whittle flags` prints for a host.
    pub fn flags(&self, host: &str, options: &str) -> Result<Vec<String>> {
        let mut whittle = self.whittle();
        whittle.args(["flags", host, "--format=lines", "--options", options]).env("CC", self.llvm.bin().join("clang"));
        Ok(whittle.run()?.stdout.lines().map(String::from).collect())
    }

    /// Builds `checks/<area>` and returns the program.
    pub fn checker(&self, area: &str) -> Result<PathBuf> {
        let name = format!("check-{area}");
        if self.prebuilt_dir.is_none() {
            self.cargo("build").args(["--example", &name]).show()?;
        }
        Ok(self.dir().join("examples").join(name))
    }

    /// `opt` with the plugin loaded, running `passes` on `input`. The caller adds `-o` or `-disable-output`.
    pub fn opt(&self, passes: &str, input: &Path) -> Command {
        let mut command = self.llvm.tool("opt");
        command.arg("-load-pass-plugin").arg(self.plugin()).arg(format!("-passes={passes}")).arg(input);
        command
    }
}

pub fn target_dir() -> PathBuf {
    crate::root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}
