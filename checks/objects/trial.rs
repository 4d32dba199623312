//! Compiles one module with and without the plugin, and holds the objects to the promises.

use crate::back_end;
use crate::facts::Facts;
use crate::object::{Object, PieceId};
use crate::pair::Pair;
use crate::promise::Promise;
use anyhow::Result;
use itertools::Itertools;
use std::cell::OnceCell;
use whittle::llvm::{Module, OwnedModule, Place};
use whittle::plugin::run_pipeline;

#[derive(Default)]
pub struct Verdict {
    pub has_changed: bool,
    pub findings: Vec<(Promise, String)>,
    /// Of the new functions, and of all functions without the plugin.
    pub new_lines: Lines,
    pub plain_lines: Lines,
}

/// The bytes of code in objects with a line table, and how many of them have a line.
#[derive(Clone, Copy, Default)]
pub struct Lines {
    pub bytes: u64,
    pub located: u64,
}

impl Lines {
    fn of(object: &Object, functions: impl Iterator<Item = PieceId>) -> Self {
        let lines =
            |id: PieceId| Some(Self { bytes: object[id].bytes.len() as u64, located: object[id].bytes_with_line? });
        functions.filter_map(lines).fold(Self::default(), Self::plus)
    }

    pub fn plus(self, more: Self) -> Self {
        Self { bytes: self.bytes + more.bytes, located: self.located + more.located }
    }

    pub fn percent(self) -> Option<f64> {
        (self.bytes > 0).then(|| 100.0 * self.located as f64 / self.bytes as f64)
    }
}

/// A module, and its objects once they are needed.
pub struct Build<'a> {
    module: OwnedModule<'a>,
    objects: [OnceCell<Object>; 2],
}

impl<'a> Build<'a> {
    pub fn new(module: OwnedModule<'a>) -> Self {
        Self { module, objects: Default::default() }
    }

    fn with_plugin(input: &OwnedModule<'a>, pipeline: &str) -> Result<Self> {
        let module = input.clone_in_order();
        run_pipeline(*module, pipeline)?;
        module.verify().map(|()| Self::new(module))
    }

    fn without_plugin(input: &OwnedModule<'a>, pipeline: &str) -> Result<Self> {
        let module = input.clone_in_order();
        let passes = top_level_passes(pipeline).filter(|pass| !pass.starts_with("whittle-")).join(",");
        if !passes.is_empty() {
            module.run_passes(&passes)?;
        }
        Ok(Self::new(module))
    }

    /// The machine outliner moves code between functions by itself, so it runs only for the object's size.
    fn object(&self, may_outline: bool) -> Result<&Object> {
        let may_outline = may_outline && is_outlined_by_default(*self.module);
        let cell = &self.objects[usize::from(may_outline)];
        if let Some(object) = cell.get() {
            return Ok(object);
        }
        Object::compile(&self.module, may_outline).map(|object| cell.get_or_init(|| object))
    }

    fn is_like(&self, other: &Self) -> bool {
        self.module.to_string() == other.module.to_string()
    }
}

fn top_level_passes(pipeline: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    pipeline.split(move |character| {
        depth += i32::from("<(".contains(character)) - i32::from(">)".contains(character));
        character == ',' && depth == 0
    })
}

fn is_outlined_by_default(module: Module) -> bool {
    ["aarch64", "arm", "thumb", "riscv"].iter().any(|family| module.triple().starts_with(family))
        && module.definitions().any(|function| function.attributes().has(Place::Function, "minsize"))
}

/// The promises among `wanted` that `shrunk` breaks, except the one that takes a second input.
pub fn compare(plain: &Build, shrunk: &Build, pipeline: &str, wanted: &[Promise]) -> Result<Verdict> {
    let facts = Facts::new(*plain.module, pipeline);
    let owed = wanted.iter().copied().filter(|promise| promise.is_owed(&facts)).collect_vec();
    let mut verdict = Verdict { has_changed: true, ..Verdict::default() };
    if owed.iter().any(|&promise| promise != Promise::Growth) {
        let pair = Pair::new(plain.object(false)?, shrunk.object(false)?, &facts);
        for (promise, check) in owed.iter().filter_map(|&promise| Some((promise, promise.check()?))) {
            verdict.findings.extend(check(&pair).into_iter().unique().map(|text| (promise, text)));
        }
        if owed.contains(&Promise::Lines) {
            verdict.new_lines = Lines::of(pair.shrunk, pair.new_functions());
            verdict.plain_lines = Lines::of(pair.plain, pair.plain.functions());
        }
    }
    if owed.contains(&Promise::Growth) {
        let growth = back_end::growth(plain.object(true)?, shrunk.object(true)?);
        verdict.findings.extend(growth.map(|text| (Promise::Growth, text)));
    }
    Ok(verdict)
}

fn stripped<'a>(module: &OwnedModule<'a>) -> OwnedModule<'a> {
    let copy = module.clone_in_order();
    copy.strip_debug_info();
    copy
}

/// Takes the plain and the shrunk build of an input, and those of the input without its debug info.
pub fn depends_on_debug_info([plain, shrunk]: [&Build; 2], [bare_plain, bare_shrunk]: [&Build; 2]) -> Result<bool> {
    fn code<'a>(build: &'a Build) -> Result<Vec<&'a [u8]>> {
        let object = build.object(false)?;
        Ok(object.functions().map(|id| &*object[id].bytes).sorted().collect())
    }
    // LLVM's passes and back ends sometimes heed debug info, which the plugin cannot help.
    Ok(code(shrunk)? != code(bare_shrunk)?
        && code(plain)? == code(bare_plain)?
        && code(&Build::new(stripped(&shrunk.module)))? != code(bare_shrunk)?)
}

pub fn run(input: &OwnedModule, pipeline: &str, wanted: &[Promise]) -> Result<Verdict> {
    let (plain, shrunk) = (Build::without_plugin(input, pipeline)?, Build::with_plugin(input, pipeline)?);
    if shrunk.is_like(&plain) {
        return Ok(Verdict::default());
    }
    let mut verdict = compare(&plain, &shrunk, pipeline, wanted)?;
    if wanted.contains(&Promise::SameCode) && input.has_flag("Debug Info Version") {
        let bare = stripped(input);
        let bare_builds = [&Build::without_plugin(&bare, pipeline)?, &Build::with_plugin(&bare, pipeline)?];
        if depends_on_debug_info([&plain, &shrunk], bare_builds)? {
            verdict.findings.push((Promise::SameCode, "debug info changes the machine code".into()));
        }
    }
    // LLVM's own passes would change the output again, so only Whittle's run twice.
    let own_passes = top_level_passes(pipeline).filter(|pass| pass.starts_with("whittle-")).join(",");
    if verdict.findings.is_empty() && !own_passes.is_empty() {
        let again = Build::with_plugin(&shrunk.module, &own_passes)?;
        if !again.is_like(&shrunk) {
            let findings = compare(&plain, &again, pipeline, wanted)?.findings;
            verdict.findings.extend(findings.into_iter().map(|(promise, text)| (promise, text + ", on a second run")));
        }
    }
    Ok(verdict)
}
