//! The one table of passes, and how pipeline text and host options select from it.

use crate::options::{Options, options_of, split_outside_brackets};
use crate::pass::{Pass, PassInfo, Point};
use crate::{lto, narrow, normalize, reduce, similarity, size};
use anyhow::{Context, Result, bail};
use itertools::Itertools;

const WHOLE_PASSES: &[&PassInfo] = &[
    &lto::PASS,
    &normalize::PASS,
    &narrow::PASS,
    &similarity::PASS,
    &size::SHRINK,
    &reduce::PASS,
    &reduce::DELTA_PASS,
];

pub fn passes() -> impl Iterator<Item = &'static PassInfo> {
    WHOLE_PASSES.iter().copied().chain(size::PARTS.iter().map(|part| &part.info))
}

pub struct Configured {
    pub info: &'static PassInfo,
    /// Pipeline text that builds this pass again.
    pub spelling: String,
    pub pass: Pass,
}

fn configure(info: &'static PassInfo, text: &str) -> Result<Configured> {
    let spelling = if text.is_empty() { info.name.to_owned() } else { format!("{}<{text}>", info.name) };
    let mut options = Options::new(text);
    let pass = (info.build)(&mut options).and_then(|pass| options.finish().map(|()| pass));
    Ok(Configured { info, pass: pass.with_context(|| spelling.clone())?, spelling })
}

/// The pass that a pipeline element names, if it is one of ours.
pub fn parse(element: &str) -> Result<Option<Configured>> {
    passes().find_map(|info| Some(configure(info, options_of(element, info.name)?))).transpose()
}

/// The passes that join the host's pipeline at `point`.
///
/// `settings` lists `pass<options>`, `no-pass`, and a `build=ID` that is meant for caches. A pass that never joins by
/// itself runs last if it is listed, except for the stages of `whittle-shrink`, whose settings go to that.
pub fn automatic(point: Point, optimizing: bool, settings: &str) -> Result<Vec<Configured>> {
    let items = split_outside_brackets(settings, ',').filter(|item| !item.starts_with("build=")).collect_vec();
    for item in &items {
        if parse(item.strip_prefix("no-").unwrap_or(item))?.is_none() {
            let names = passes().map(|info| info.name).join(", ");
            bail!("'{item}' in -whittle-options or WHITTLE_OPTIONS is not a pass; the passes are {names}");
        }
    }
    let is_stage =
        |item: &str| size::PARTS.iter().any(|part| item.trim_start_matches("no-").starts_with(part.info.name));
    let enabled = passes().filter(|info| !items.iter().any(|item| item.strip_prefix("no-") == Some(info.name)));
    let joining = enabled.filter(|info| !is_stage(info.name)).filter_map(|info| {
        let stage_setting = |item| (info.name == size::SHRINK.name && is_stage(item)).then_some(item);
        let chosen = items.iter().filter_map(|&item| options_of(item, info.name).or(stage_setting(item))).collect_vec();
        let is_last = matches!(point, Point::OptimizerLast(_) | Point::FullLtoLast);
        let mut usual = Point::OF_PLAIN_COMPILATION.into_iter().chain([Point::FullLtoEarly]);
        let defaults = match usual.any(|point| (info.automatic)(point).is_some()) {
            true => (info.automatic)(point).filter(|_| optimizing)?,
            false => (is_last && !chosen.is_empty()).then_some("")?,
        };
        Some(configure(info, &[defaults].into_iter().chain(chosen).filter(|text| !text.is_empty()).join(";")))
    });
    joining.collect()
}
