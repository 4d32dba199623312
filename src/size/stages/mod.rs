//! The rewrites. Each stage finds some, proposes them to `Round::admission`, and makes those that are admitted through
//! `Round::editor`.

mod fold;
mod merge;
mod outline;

use super::admission::Admission;
use super::editor::Editor;
use super::eligibility::Eligibility;
use super::estimate::{Frequencies, Model};
use super::settings::Settings;
use super::share::stream::Stream;
use crate::llvm::Function;
use anyhow::Result;
use std::ffi::CStr;

pub struct Stage {
    /// The pass whose options and remarks it has.
    pub pass: &'static CStr,
    pub name: &'static str,
    /// How often the stages of its pass take turns. A later round sees only what the one before changed or put off.
    pub rounds: usize,
    pub run: fn(&mut Round) -> Result<()>,
}

pub const STAGES: [Stage; 3] = [
    Stage { pass: c"whittle-merge", name: "fold", rounds: 3, run: fold::run },
    Stage { pass: c"whittle-merge", name: "merge", rounds: 3, run: merge::run },
    Stage { pass: c"whittle-outline", name: "outline", rounds: 2, run: outline::run },
];

/// What a stage works with, for one turn.
pub struct Round<'a> {
    /// The functions to look at.
    pub functions: Vec<Function>,
    pub is_last: bool,
    pub settings: &'a Settings,
    pub model: &'a Model,
    pub eligibility: &'a mut Eligibility,
    pub frequencies: &'a mut Frequencies,
    pub admission: Admission<'a>,
    pub editor: &'a mut Editor,
}

impl Round<'_> {
    pub fn stream(&self, functions: &[Function]) -> Stream {
        Stream::with_callees(functions, self.settings.callees())
    }

    /// What `Prices::with_penalties` takes.
    pub fn penalties(&mut self, stream: &Stream) -> Vec<f32> {
        if !(self.settings.cost && self.settings.speed) {
            return Vec::new();
        }
        self.frequencies.penalties(stream, self.model, |function| self.eligibility.is_cold(function))
    }
}
