//! The rewrites. Each stage finds some, proposes them to `Round::admission`, and makes those that are admitted through
//! `Round::editor`.

mod fold;
mod frames;
mod inline;
mod merge;
mod outline;
mod reroll;
mod tables;
mod tails;
mod variants;

use super::admission::{Admission, Proposal, User};
use super::editor::Editor;
use super::eligibility::Eligibility;
use super::estimate::{Estimate, Frequencies, Model, PriceList, Prices};
use super::settings::Settings;
use super::share::properties::is_sanitized;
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

pub const STAGES: [Stage; 9] = [
    Stage { pass: c"whittle-merge", name: "fold", rounds: 3, run: fold::run },
    Stage { pass: c"whittle-merge", name: "merge", rounds: 3, run: merge::run },
    Stage { pass: c"whittle-outline", name: "outline", rounds: 2, run: outline::run },
    Stage { pass: c"whittle-inline", name: "inline", rounds: 3, run: inline::run },
    Stage { pass: c"whittle-tables", name: "tables", rounds: 1, run: tables::run },
    Stage { pass: c"whittle-reroll", name: "reroll", rounds: 1, run: reroll::run },
    Stage { pass: c"whittle-tails", name: "tails", rounds: 1, run: tails::run },
    Stage { pass: c"whittle-variants", name: "variants", rounds: variants::ROUNDS, run: variants::run },
    Stage { pass: c"whittle-frames", name: "frames", rounds: 1, run: frames::run },
];

/// What a stage works with, for one turn.
pub struct Round<'a> {
    /// The functions to look at.
    pub functions: Vec<Function>,
    /// Counts from 1.
    pub number: usize,
    pub stage: &'a Stage,
    pub settings: &'a Settings,
    pub model: &'a Model,
    pub eligibility: &'a mut Eligibility,
    pub frequencies: &'a mut Frequencies,
    pub admission: Admission<'a>,
    pub editor: &'a mut Editor,
}

impl Round<'_> {
    pub fn is_last(&self) -> bool {
        self.number == self.stage.rounds
    }

    pub fn stream(&self, functions: &[Function]) -> Stream {
        Stream::with_callees(functions, self.settings.callees())
    }

    /// The round's functions, less those that a sanitizer is yet to instrument, since it checks the code as written.
    pub fn unsanitized(&self) -> Vec<Function> {
        self.functions.iter().copied().filter(|&function| !is_sanitized(function)).collect()
    }

    pub fn price_list(&mut self, functions: &[Function]) -> PriceList {
        let stream = self.stream(functions);
        PriceList::new(&Prices::new(&stream, self.model).with_penalties(self.penalties(&stream)))
    }

    /// Proposes an edit that makes no new function, to each of `functions` with its estimated bytes.
    pub fn admits(&mut self, functions: impl IntoIterator<Item = (Function, f32)>, estimate: Estimate) -> bool {
        let users = functions.into_iter().map(|(function, bytes)| User { function, bytes, saving: 0.0 }).collect();
        self.admission.offer(&Proposal { users, estimate, ..Proposal::default() }).is_ok()
    }

    /// What `Prices::with_penalties` takes.
    pub fn penalties(&mut self, stream: &Stream) -> Vec<f32> {
        if !(self.settings.cost && self.settings.speed) {
            return Vec::new();
        }
        self.frequencies.penalties(stream, self.model, |function| self.eligibility.is_cold(function))
    }
}
