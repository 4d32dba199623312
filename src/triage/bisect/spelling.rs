//! How to write one step of a pipeline as a pipeline of its own. A running pass tells its name, but not its options.

use crate::llvm::{Context, Module};
use crate::options::{options_of, split_outside_brackets};
use crate::plugin::foreign::{expand_pipeline, pass_name};
use crate::triage::optimized;
use crate::triage::oracle::{Evidence, Oracle};
use itertools::Itertools;

/// A pass with its options, and the adaptors around it.
struct Leaf {
    element: String,
    nest: Vec<String>,
}

impl Leaf {
    fn pipeline(&self) -> String {
        let outermost = self.nest.iter().rposition(|adaptor| adaptor == "function").unwrap_or(0);
        self.nest[outermost..].iter().rev().fold(self.element.clone(), |inner, adaptor| format!("{adaptor}({inner})"))
    }
}

/// A plugin's pass goes by the name of its C++ class, which may have parentheses.
fn plain(text: &str) -> String {
    text.replace("(anonymous namespace)", "{anonymous}")
}

fn leaves(pipeline: &str) -> Vec<Leaf> {
    const ADAPTORS: &[&str] = &["cgscc", "function", "loop", "loop-mssa"];
    let (mut leaves, mut pending) = (Vec::new(), vec![Leaf { element: plain(pipeline), nest: Vec::new() }]);
    while let Some(Leaf { element, mut nest }) = pending.pop() {
        let parts = split_outside_brackets(&element, ',').collect_vec();
        if parts.len() != 1 {
            pending.extend(parts.into_iter().rev().map(|part| Leaf { element: part.into(), nest: nest.clone() }));
        } else if let Some((adaptor, inner)) = element.strip_suffix(')').and_then(|text| text.split_once('(')) {
            nest.extend(adaptor.split('<').next().filter(|name| ADAPTORS.contains(name)).map(String::from));
            pending.push(Leaf { element: inner.into(), nest });
        } else {
            leaves.push(Leaf { element, nest });
        }
    }
    leaves
}

/// Gives each mention of one of Whittle's passes the option `limit=`.
pub fn with_limit(pipeline: &str, pass: &str, limit: usize) -> String {
    let limited = |piece: &str| {
        let (element, end) = piece.split_at(piece.trim_end_matches([',', '(', ')']).len());
        match options_of(element, pass) {
            Some("") => format!("{pass}<limit={limit}>{end}"),
            Some(options) => format!("{pass}<{options};limit={limit}>{end}"),
            None => piece.to_owned(),
        }
    };
    pipeline.split_inclusive([',', '(', ')']).map(limited).collect()
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Repeat {
    /// What the user calls the pass.
    pub name: String,
    pub pipeline: String,
}

/// Each way in which the pipeline runs the pass.
pub fn spellings(pipeline: &str, pass: &str) -> Vec<Repeat> {
    let pass = &pass_name(pass)[..];
    let (mut found, class) = (Vec::new(), plain(pass));
    for typed in leaves(pipeline) {
        let all = leaves(&expand_pipeline(&typed.pipeline()).unwrap_or_default());
        let own = all.iter().filter(|leaf| options_of(&leaf.element, &class).is_some());
        found.extend(own.map(|leaf| match all.len() {
            1 => Repeat { name: typed.element.split('<').next().unwrap_or(pass).into(), pipeline: typed.pipeline() },
            _ => Repeat { name: pass.into(), pipeline: leaf.pipeline() },
        }));
    }
    found.push(Repeat { name: pass.into(), pipeline: pass.into() });
    found.into_iter().unique().filter(|repeat| expand_pipeline(&repeat.pipeline).is_ok()).collect()
}

/// Pipelines for the last pass that a crashing `opt` named, in its stack dump or under `-opt-bisect-limit`.
pub fn of_failed_pass(log: &str, pipeline: &str) -> Vec<String> {
    let dumped = log.lines().filter_map(|line| line.split_once("\tRunning pass \"")?.1.split('"').next()).next_back();
    let gated =
        log.lines().filter_map(|line| line.strip_prefix("BISECT: running pass (")?.split_once(") ")).next_back();
    let named = gated.and_then(|(_, rest)| rest.split(" on ").next()).map(|pass| spellings(pipeline, pass));
    let known = named.into_iter().flatten().map(|repeat| repeat.pipeline);
    // Whittle may not know the passes of the user's plugins, or of another LLVM.
    let typed = leaves(pipeline).into_iter().rev().filter(|leaf| expand_pipeline(&leaf.pipeline()).is_err());
    known.chain(dumped.map(String::from)).chain(typed.map(|leaf| leaf.pipeline())).unique().collect()
}

/// A short pipeline under which the module goes wrong. If the pass only brings undefined behaviour, later passes are
/// added, which make machine code show it.
pub fn repeat(before: Module, pipeline: &str, pass: &str, oracle: &Oracle) -> Option<Repeat> {
    let weigh = |pipeline: &str| {
        let context = Context::new();
        optimized(&context, before, pipeline)
            .and_then(|after| oracle.weigh(*after, Evidence::Visible))
            .unwrap_or(Evidence::None)
    };
    let mut alone = spellings(pipeline, pass).into_iter().map(|repeat| (weigh(&repeat.pipeline), repeat));
    match alone.find(|(evidence, _)| *evidence > Evidence::None) {
        Some((Evidence::Latent, repeat)) => {
            let own = expand_pipeline(&repeat.pipeline).unwrap_or_default();
            let needs_adaptor = own.starts_with("function") && !repeat.pipeline.starts_with("function(");
            let step = if needs_adaptor { format!("function({})", repeat.pipeline) } else { repeat.pipeline.clone() };
            let mut longer = [format!("{step},default<O2>"), pipeline.to_owned()].into_iter();
            Some(Repeat {
                pipeline: longer.find(|it| weigh(it) >= Evidence::Visible).unwrap_or(repeat.pipeline),
                ..repeat
            })
        }
        Some((_, repeat)) => Some(repeat),
        None => (weigh(pipeline) > Evidence::None).then(|| Repeat { name: pass.into(), pipeline: pipeline.into() }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_keeps_its_options_and_only_the_adaptors_that_it_needs() {
        let text = "a<x;y>,cgscc(devirt<4>(inline,function<eager>(loop-mssa(licm<z>),(anonymous namespace)::B)))";
        let expected = ["a<x;y>", "cgscc(inline)", "function(loop-mssa(licm<z>))", "function({anonymous}::B)"];
        assert_eq!(leaves(text).iter().map(Leaf::pipeline).collect_vec(), expected);
    }

    #[test]
    fn a_limit_joins_the_options() {
        assert_eq!(with_limit("w,module(w<a>),wx", "w", 3), "w<limit=3>,module(w<a;limit=3>),wx");
    }
}
