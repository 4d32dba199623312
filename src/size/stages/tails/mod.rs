//! Joins blocks of one function that end alike, with a phi for each operand that differs, and no call.
//!
//! ```text
//! case 1: emit(21, temp(x)); release(x); break;          case 1: k = 21; goto tail;
//! case 2: emit(34, temp(x)); release(x); break;     =>   case 2: k = 34;
//!                                                        tail:   emit(k, temp(x)); release(x); break;
//! ```
//!
//! This is cross-jumping. The back end does it too, but only for machine code that is exactly the same. An *arm* is one
//! of the blocks, and its *tail* the instructions at its end that the others have too. Where whole arms are joined, the
//! blocks before them come to end alike, so sweeps repeat and join branching code a block at a time.

mod find;
mod join;

use super::Round;
use crate::llvm::Function;
use crate::pass::working_on;
use crate::size::estimate::Estimate;
use crate::size::share::legality::caller_inspectors;
use crate::size::share::operation::Operations;
use anyhow::Result;
use find::Finder;

const MOST_SWEEPS: usize = 8;
/// The share of its bytes that a function must save to be worth a trial in a quick build.
const QUICK_YIELD: f32 = 0.03;
/// Of a saving, for each of its bytes.
const VARIANCE: f32 = 8.0;

pub fn run(round: &mut Round) -> Result<()> {
    let module = round.editor.module;
    let (operations, inspectors) = (Operations::new(module), caller_inspectors(module));
    let mut functions = round.unsanitized();
    functions.retain(|&function| find::may_have_tails(function));
    let mut prices = round.price_list(&functions);
    for function in functions {
        working_on(function);
        let mut is_admitted = false;
        for _ in 0..MOST_SWEEPS {
            let found = Finder::new(function, &operations, &inspectors, &prices, round).find();
            let saving: f32 = found.iter().map(|tails| tails.saving - tails.penalty).sum();
            is_admitted =
                is_admitted || !found.is_empty() && admits(round, function, prices.body_bytes(function), saving);
            if found.is_empty() || !is_admitted {
                break;
            }
            round.editor.change(function);
            round.editor.allow_joined_jumps(function);
            for tails in &found {
                round.editor.expect(function, tails.saving, tails.penalty);
                round.editor.describe("Joined", tails.first_inst().into(), None, || {
                    format!("{} blocks share their last {} instructions", tails.arms.len(), tails.length())
                });
            }
            join::join_all(&found, &operations, &mut prices);
        }
    }
    Ok(())
}

fn admits(round: &mut Round, function: Function, bytes: f32, saving: f32) -> bool {
    match round.settings.is_quick() {
        true if saving <= QUICK_YIELD * bytes => false,
        true => round.admits([(function, bytes)], Estimate { saving, variance: VARIANCE * saving }),
        false => round.admits([(function, bytes)], Estimate::guess(saving)),
    }
}
