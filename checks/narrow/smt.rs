//! Writing SMT-LIB, and asking z3.

use anyhow::{Context, Result, bail};
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write as _};
use std::process::{Child, ChildStdout, Command, Stdio};

/// One lane of an integer.
#[derive(Clone)]
pub struct Lane {
    pub bits: String,
    pub poison: String,
    pub width: u32,
}

#[derive(Default)]
pub struct Script {
    declarations: String,
    /// Nested `let`s, still open.
    bindings: String,
    definitions: usize,
    /// The variables for all of whose values the failure must hold.
    quantified: Vec<String>,
    inputs: std::collections::HashSet<String>,
}

pub fn number(value: u128, width: u32) -> String {
    format!("(_ bv{} {width})", if width < 128 { value & ((1 << width) - 1) } else { value })
}

pub fn extend(bits: &str, signed: bool, by: u32) -> String {
    format!("((_ {}_extend {by}) {bits})", if signed { "sign" } else { "zero" })
}

pub fn low_bits(bits: &str, width: u32) -> String {
    format!("((_ extract {} 0) {bits})", width - 1)
}

pub fn any(conditions: impl IntoIterator<Item = String>) -> String {
    conditions.into_iter().fold("(or false".to_owned(), |all, condition| all + " " + &condition) + ")"
}

impl Lane {
    pub fn is_true(&self) -> String {
        format!("(= {} #b1)", self.bits)
    }

    pub fn choose(condition: &str, yes: &Lane, no: &Lane) -> Lane {
        let ite = |yes, no| format!("(ite {condition} {yes} {no})");
        Lane { bits: ite(&yes.bits, &no.bits), poison: ite(&yes.poison, &no.poison), width: yes.width }
    }
}

impl Script {
    pub fn define(&mut self, term: &str) -> String {
        self.definitions += 1;
        let name = format!("t{}", self.definitions);
        _ = writeln!(self.bindings, "(let (({name} {term}))");
        name
    }

    /// Names the terms of a lane, so that using it does not copy them.
    pub fn lane(&mut self, Lane { bits, poison, width }: Lane) -> Lane {
        Lane { bits: self.define(&bits), poison: self.define(&poison), width }
    }

    /// New bits, which the solver picks either to show a failure or to avoid it.
    pub fn choice(&mut self, width: u32, avoids_failure: bool) -> String {
        if !avoids_failure {
            return self.input(&format!("choice{}", self.inputs.len()), width).bits;
        }
        let name = format!("free{}", self.quantified.len());
        self.quantified.push(format!("({name} (_ BitVec {width}))"));
        name
    }

    /// An arbitrary lane, the same for each mention of `name`.
    pub fn input(&mut self, name: &str, width: u32) -> Lane {
        let (bits, poison) = (format!("in.{name}.i{width}"), format!("in.{name}.i{width}.poison"));
        if self.inputs.insert(bits.clone()) {
            _ = writeln!(self.declarations, "(declare-const {bits} (_ BitVec {width}))(declare-const {poison} Bool)");
        }
        Lane { bits, poison, width }
    }
}

pub enum Verdict {
    Proved,
    /// With the inputs that show it.
    Refuted(String),
    TimedOut,
}

pub struct Solver {
    process: Child,
    answers: BufReader<ChildStdout>,
    pub effort: u64,
}

impl Solver {
    /// `effort` is z3's resource limit, which unlike a time limit gives the same verdicts on any machine.
    pub fn start(effort: u64) -> Result<Self> {
        let spawned = Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut process = spawned.context("cannot start z3; install it, as with `apt install z3`")?;
        let answers = BufReader::new(process.stdout.take().expect("the output is piped"));
        Ok(Self { process, answers, effort })
    }

    fn ask(&mut self, question: &str) -> Result<String> {
        writeln!(self.process.stdin.as_mut().expect("the input is piped"), "{question}\n(echo \"end\")")?;
        let lines = (&mut self.answers).lines().take_while(|line| !matches!(line.as_deref(), Ok("end")));
        Ok(lines.collect::<Result<Vec<_>, _>>()?.join("\n"))
    }

    /// Proves that `failure` cannot hold.
    pub fn exclude(&mut self, script: &Script, failure: &str, effort: u64) -> Result<Verdict> {
        let (mut logic, closing) = ("QF_BV", ")".repeat(script.definitions));
        let mut formula = format!("{}{failure}{closing}", script.bindings);
        if !script.quantified.is_empty() {
            (logic, formula) = ("BV", format!("(forall ({}) {formula})", script.quantified.concat()));
        }
        let setup = format!("(reset)(set-option :rlimit {effort})(set-logic {logic})");
        match self.ask(&format!("{setup}\n{}(assert {formula})(check-sat)", script.declarations))?.as_str() {
            "unsat" => Ok(Verdict::Proved),
            "unknown" => Ok(Verdict::TimedOut),
            "sat" => {
                let mut names: Vec<_> = script.inputs.iter().map(|name| format!("{name} {name}.poison")).collect();
                names.sort();
                Ok(Verdict::Refuted(self.ask(&format!("(get-value (true {}))", names.join(" ")))?))
            }
            answer if answer.contains("resource limit") || answer.contains("canceled") => Ok(Verdict::TimedOut),
            answer => bail!("z3 answered: {answer}"),
        }
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        // Closes its input, at which it ends.
        _ = self.process.wait();
    }
}
