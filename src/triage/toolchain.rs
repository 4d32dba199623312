//! Command lines of clang, opt, llc, rustc and lld: taking them apart, changing them and running them.

use crate::sandbox::quote;
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// They only pass the rest of the line on.
const WRAPPERS: &[&str] = &["$", "env", "ccache", "sccache", "time", "not", "--crash"];
const FRONT_END_ACTIONS: &[&str] = &["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc", "-emit-codegen-only"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// `clang`, which runs the others.
    Driver,
    /// `clang -cc1`.
    FrontEnd,
    Opt,
    Llc,
    Rustc,
    /// With LTO.
    Linker,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub(super) environment: Vec<(String, String)>,
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
}

pub struct Finished {
    pub status: ExitStatus,
    pub log: String,
}

/// Words as a shell reads them back.
pub fn shell_words(words: impl IntoIterator<Item: AsRef<str>>) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "-_=+.,/:@".contains(it));
    let quoted = |word: &str| match word.split_once('=') {
        _ if is_plain(word) => word.to_owned(),
        Some((name, value)) if is_plain(name) => format!("{name}={}", shlex::try_quote(value).unwrap_or_default()),
        _ => shlex::try_quote(word).unwrap_or_default().into_owned(),
    };
    words.into_iter().map(|word| quoted(word.as_ref())).join(" ")
}

impl fmt::Display for Line {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let settings = self.environment.iter().map(|(name, value)| format!("{name}={value}"));
        out.write_str(&shell_words(settings.chain([self.program.clone()]).chain(self.arguments.iter().cloned())))
    }
}

/// LLVM's tools take every option with one dash or two.
fn undashed(word: &str) -> Option<&str> {
    word.strip_prefix("--").or(word.strip_prefix('-'))
}

impl Line {
    /// Takes words, or a whole line in one word, also as a crash report prints it.
    pub fn pasted(words: &[String]) -> Result<Self> {
        let mut words = match words {
            [line] if !Path::new(line).is_file() => {
                shlex::split(&line.replace('\r', "")).context("the command has an open quote")?
            }
            _ => words.to_vec(),
        };
        words.drain(..words.iter().position(|word| word == "arguments:").map_or(0, |label| label + 1));
        words.retain(|word| !["<", "2>&1"].contains(&&word[..]));
        if let Some(operator) = words.iter().find(|word| ["|", "&&", "||", ";", ">"].contains(&&word[..])) {
            bail!("give one command, without '{operator}'");
        }
        let (mut words, mut environment) = (words.into_iter(), Vec::new());
        let program = loop {
            let word = words.next().context("the command is empty")?;
            match word.split_once('=') {
                Some((name, value)) if !name.contains('/') => environment.push((name.into(), value.into())),
                _ if WRAPPERS.contains(&&word[..]) => {}
                _ => break word,
            }
        };
        which::which(&program).ok().with_context(|| format!("'{program}' is not a program, or not on PATH"))?;
        Ok(Self { environment, program, arguments: words.collect() })
    }

    fn real_program(&self) -> PathBuf {
        which::which(&self.program).ok().and_then(|path| path.canonicalize().ok()).unwrap_or_default()
    }

    pub(super) fn tool(&self) -> Tool {
        let names = [PathBuf::from(&self.program), self.real_program()];
        let names = names.map(|path| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        let is = |tool: &str| names.iter().any(|name| name.split(['-', '+', '.']).any(|part| part == tool));
        match self.arguments.first().map(String::as_str) {
            Some("-cc1") => Tool::FrontEnd,
            Some("-cc1as") => Tool::Other,
            _ if is("clang") => Tool::Driver,
            _ if is("opt") => Tool::Opt,
            _ if is("llc") => Tool::Llc,
            _ if is("rustc") => Tool::Rustc,
            _ if self.arguments.iter().any(|word| word.starts_with("-plugin-opt=")) => Tool::Linker,
            _ => Tool::Other,
        }
    }

    /// Another program of the same LLVM, by its bare name if that finds it.
    pub(super) fn sibling(&self, name: &str) -> Self {
        let beside = self.real_program().with_file_name(name);
        let bare = Self { environment: self.environment.clone(), program: name.into(), arguments: Vec::new() };
        let is_found = !beside.is_file() || beside.canonicalize().is_ok_and(|real| real == bare.real_program());
        if is_found { bare } else { Self { program: beside.display().to_string(), ..bare } }
    }

    /// What the driver would run, with its temporary files in `scratch`. Any other line is its own only job.
    pub(super) fn jobs(&self, scratch: &Path) -> Result<Vec<Self>> {
        if self.tool() != Tool::Driver {
            return Ok(vec![self.clone()]);
        }
        let mut asking = self.clone().with(["-###"]);
        asking.environment.push(("TMPDIR".into(), scratch.display().to_string()));
        let log = asking.succeed()?;
        let job = |line: &str| {
            let (program, arguments) =
                shlex::split(line)?.split_first().map(|(first, rest)| (first.clone(), rest.to_vec()))?;
            Some(Self { environment: self.environment.clone(), program, arguments })
        };
        Ok(log.lines().filter(|line| line.starts_with(" \"")).filter_map(job).collect())
    }

    /// The values of `-name=value` and `-name value`.
    pub(super) fn values(&self, name: &str) -> Vec<String> {
        let value = |(index, word): (usize, &String)| match undashed(word)?.strip_prefix(name)? {
            "" => self.arguments.get(index + 1).cloned(),
            rest => rest.strip_prefix('=').map(String::from),
        };
        self.arguments.iter().enumerate().filter_map(value).collect()
    }

    /// Drops an option that has a value.
    pub(super) fn without_value(mut self, name: &str) -> Self {
        let mut is_value = false;
        self.arguments.retain(|word| {
            let rest = undashed(word).and_then(|word| word.strip_prefix(name));
            let was_value = std::mem::replace(&mut is_value, rest == Some(""));
            !was_value && !rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('='))
        });
        self
    }

    pub(super) fn without(mut self, is_dropped: impl Fn(&str) -> bool) -> Self {
        self.arguments.retain(|word| !is_dropped(word));
        self
    }

    pub(super) fn with(mut self, words: impl IntoIterator<Item: Into<String>>) -> Self {
        self.arguments.extend(words.into_iter().map(Into::into));
        self
    }

    pub(super) fn with_path(self, path: &Path) -> Self {
        self.with([path.display().to_string()])
    }

    pub(super) fn writing(self, path: &Path) -> Self {
        self.without_value("o").with(["-o"]).with_path(path)
    }

    /// Adds one of LLVM's own options, in the way that this tool takes them.
    pub(super) fn with_llvm_option(self, option: &str) -> Self {
        match self.tool() {
            Tool::Driver | Tool::FrontEnd => self.with(["-mllvm", option]),
            Tool::Rustc => self.with([format!("-Cllvm-args={option}")]),
            Tool::Linker => self.with([format!("-plugin-opt={option}")]),
            Tool::Opt | Tool::Llc => self.with([option]),
            Tool::Other => self,
        }
    }

    /// Such as `O2`.
    pub(super) fn level(&self) -> Option<&str> {
        let levels = self.arguments.iter().filter_map(|word| word.strip_prefix("-plugin-opt=").or(undashed(word)));
        levels.rev().find(|word| word.len() == 2 && word.starts_with('O'))
    }

    pub(super) fn pipeline(&self) -> String {
        let named = self.values("passes").pop().or(self.values("p").pop()).filter(|_| self.tool() == Tool::Opt);
        let kind = if self.tool() == Tool::Linker { "lto" } else { "default" };
        named.unwrap_or_else(|| format!("{kind}<{}>", self.level().unwrap_or("O2").replace("Og", "O1")))
    }

    pub(super) fn without_pipeline(self) -> Self {
        let line = self.without_value("passes").without_value("p");
        line.without(|word| undashed(word).is_some_and(|word| word.len() == 2 && word.starts_with('O')))
    }

    pub(super) fn plugins(&self) -> Vec<String> {
        [self.values("fpass-plugin"), self.values("load-pass-plugin")].concat()
    }

    /// The line without its input file, and that file. Standard input is `-`.
    pub(super) fn split_input(&self) -> (Self, PathBuf) {
        let is_option_value = |index: usize| {
            let option = index.checked_sub(1).and_then(|before| undashed(&self.arguments[before]));
            option.is_some_and(|option| ["o", "load", "load-pass-plugin", "main-file-name"].contains(&option))
        };
        let is_input =
            |(index, word): (usize, &String)| (word == "-" || Path::new(word).is_file()) && !is_option_value(index);
        let mut line = self.clone();
        // The driver puts the front end's input after its language.
        let after_language = self.arguments.iter().rposition(|word| word == "-x").map(|flag| flag + 2);
        let named =
            after_language.filter(|&index| self.arguments.get(index).is_some_and(|word| is_input((index, word))));
        let place = named.or_else(|| self.arguments.iter().enumerate().rposition(is_input));
        let input = place.map_or("-".into(), |index| line.arguments.remove(index));
        (line, input.into())
    }

    /// The same work on an IR file, whose path is still to be added.
    pub(super) fn taking_ir(&self) -> Self {
        let line = self.split_input().0;
        if line.tool() == Tool::FrontEnd {
            line.without_dependency_file().without_value("x").with(["-x", "ir"])
        } else {
            line
        }
    }

    fn without_dependency_file(self) -> Self {
        self.without_value("dependency-file").without_value("MT")
    }

    /// The front end or `opt`, stopping before any back end.
    pub(super) fn emitting_ir(&self, path: &Path) -> Self {
        let line = self.clone().writing(path);
        match line.tool() {
            Tool::FrontEnd => line
                .without(|word| FRONT_END_ACTIONS.contains(&word))
                .without_dependency_file()
                .with(["-w", "-emit-llvm-bc"]),
            _ => line.without(|word| undashed(word) == Some("disable-output")),
        }
    }

    /// The front end alone.
    pub(super) fn emitting_unoptimized_ir(&self, path: &Path) -> Self {
        self.emitting_ir(path).with(["-disable-llvm-passes"])
    }

    /// The module just before a pass, by its number under `-print-pass-numbers`.
    pub(super) fn module_before(&self, number: usize, scratch: &Path) -> Result<String> {
        let line = self.emitting_ir(&scratch.join("unused.bc")).with_llvm_option("-print-module-scope");
        let log = line.with_llvm_option(&format!("-print-before-pass-number={number}")).run()?.log;
        let text =
            &log[log.find("; ModuleID").with_context(|| format!("{} printed no IR{}", self.program, quote(&log)))?..];
        // Messages may follow the module.
        let is_ir = |line: &&str| {
            line.is_empty() || line.starts_with([' ', ';', '@', '%', '$', '!', '}', '"']) || {
                let keywords =
                    ["define", "declare", "attributes", "target", "source_filename", "module", "uselistorder"];
                let first = line.split(' ').next().unwrap_or_default();
                keywords.contains(&first)
                    || first.ends_with(':') && !line[first.len()..].trim_start().starts_with(char::is_alphanumeric)
            }
        };
        // The inliner empties a dead function long before it erases it.
        Ok(text
            .lines()
            .take_while(is_ir)
            .join("\n")
            .replace("\ndeclare internal ", "\ndeclare ")
            .replace("\ndeclare private ", "\ndeclare "))
    }

    pub(super) fn run(&self) -> Result<Finished> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).envs(self.environment.iter().cloned()).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        let output = command.stdout(Stdio::null()).output().with_context(|| format!("cannot run {}", self.program))?;
        Ok(Finished { status: output.status, log: String::from_utf8_lossy(&output.stderr).into_owned() })
    }

    /// Returns what it wrote to standard error.
    pub(super) fn succeed(&self) -> Result<String> {
        let Finished { status, log } = self.run()?;
        let messages =
            || log.lines().filter(|line| !line.starts_with("BISECT: ") && numbered_pass(line).is_none()).join("\n");
        ensure!(status.success(), "{} failed with {status}{}", self.program, quote(&messages()));
        Ok(log)
    }
}

/// The number and the rest of a line such as ` Running pass 7 SROAPass on main`.
pub fn numbered_pass(line: &str) -> Option<(usize, &str)> {
    let (number, rest) = line.strip_prefix(" Running pass ")?.split_once(' ')?;
    Some((number.parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_from_a_crash_report_reads_like_its_words() {
        let pasted = Line::pasted(&["0.\tProgram arguments: A=b env sh \"-o\" 'a b' --passes=x,y\r".into()]).unwrap();
        assert_eq!(pasted.to_string(), "A=b sh -o 'a b' --passes=x,y");
        assert_eq!(pasted.values("passes"), ["x,y"]);
        assert_eq!(pasted.without_pipeline().writing(Path::new("c")).to_string(), "A=b sh -o c");
    }
}
