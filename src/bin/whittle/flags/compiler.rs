//! Asking the user's compiler about itself.

use anyhow::{Context, Result, bail};
use std::path::Path;
use std::process::Command;
use whittle::llvm::MAJOR;
use whittle::plugin::version::remedies;

pub struct Compiler {
    words: Vec<String>,
}

impl Compiler {
    /// `command` is either a path, or a command line like `ccache clang`.
    pub fn new(command: &str) -> Self {
        let is_path = Path::new(command).exists();
        Self {
            words: if is_path { vec![command.into()] } else { command.split_whitespace().map(Into::into).collect() },
        }
    }

    /// The value of its `--target`.
    pub fn target(&self) -> Option<&str> {
        let next = self.words.iter().skip_while(|word| *word != "--target").nth(1).map(String::as_str);
        next.or_else(|| self.words.iter().find_map(|word| word.strip_prefix("--target=")))
    }

    pub fn ask(&self, question: &[&str]) -> Result<String> {
        let (program, arguments) = self.words.split_first().context("the compiler's name is empty")?;
        let output = Command::new(program).args(arguments).args(question).output();
        Ok(String::from_utf8_lossy(&output.with_context(|| format!("cannot run {program}"))?.stdout).trim().to_owned())
    }

    /// Checks the major version that it prints after `label`, when given `flag`.
    pub fn check_version(&self, flag: &str, label: &str, remedy: &str) -> Result<()> {
        let name = self.words.join(" ");
        let output = self.ask(&[flag]).with_context(|| format!("the plugin needs {remedy}"))?;
        match output.split_once(label).and_then(|(_, version)| version.split('.').next()?.parse::<u32>().ok()) {
            Some(MAJOR) => Ok(()),
            Some(major) => {
                bail!("{name} uses LLVM {major}, but this plugin is for LLVM {MAJOR}; {}", remedies(major, remedy))
            }
            None => bail!("{name} cannot load the plugin, which needs {remedy}"),
        }
    }
}
