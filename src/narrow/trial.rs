//! In code that is optimized for size, a narrowing stays only if the real back end makes the function smaller.

use crate::llvm::{Function, Host, Remarks, backend::Snapshot};
use crate::pass::Change;
use crate::size::measure::{Batch, length};

/// A trial can be off by about this many bytes for the root of the function's, since it has stand-ins for variables.
const NOISE: f32 = 0.15;
/// A trial takes time for all of a function. Each narrowed instruction pays for this many.
const INSTRUCTIONS_PAID_FOR: usize = 100;

/// `narrow` edits the function. Before each edit it tells its second argument how many instructions that is to narrow.
pub fn if_smaller(
    function: Function,
    host: Host,
    remarks: Remarks,
    narrow: impl Fn(Remarks, &mut dyn FnMut(usize)) -> Change,
) -> Change {
    let copy = || Batch::of(function.module(), [function]);
    let (mut before, mut narrowed) = (None, 0);
    let change = narrow(remarks.silenced(), &mut |count| {
        narrowed += count;
        before.get_or_insert_with(|| (Snapshot::of(function), copy()));
    });
    let Some((snapshot, old_code)) = before else {
        return if remarks.wanted() { narrow(remarks, &mut |_| {}) } else { change };
    };
    let is_worth_trial = length(function) <= INSTRUCTIONS_PAID_FOR * narrowed;
    let bytes = |batch: Batch| Some(batch.measure(host)?.remove(&function)?.bytes);
    let is_smaller =
        is_worth_trial && bytes(old_code).zip(bytes(copy())).is_some_and(|(old, new)| old - new > NOISE * old.sqrt());
    if is_smaller && !remarks.wanted() {
        return change;
    }
    host.forget(function);
    snapshot.restore();
    if !is_smaller {
        let reason =
            if is_worth_trial { "it would not shrink" } else { "too little of it narrows to be worth a trial" };
        remarks.missed("TakenBack", function, || format!("{} stays as it was: {reason}", function.name()));
    } else {
        // Only now is it known that the remarks are true.
        narrow(remarks, &mut |_| {});
    }
    Change::Anything
}
