//! In code that is optimized for size, a narrowing stays only if the real back end makes the function smaller.

use crate::llvm::{Function, Host, Remarks, backend::Snapshot};
use crate::pass::Change;
use crate::size::measure::Batch;

/// A trial can be off by about this many bytes for the root of the function's, since it has stand-ins for variables.
const NOISE: f32 = 0.15;

/// `narrow` edits the function, and calls its second argument before each edit.
pub fn if_smaller(
    function: Function,
    host: Host,
    remarks: Remarks,
    narrow: impl Fn(Remarks, &mut dyn FnMut()) -> Change,
) -> Change {
    let copy = || Batch::of(function.module(), [function]);
    let mut before = None;
    let change = narrow(remarks.silenced(), &mut || {
        before.get_or_insert_with(|| (Snapshot::of(function), copy()));
    });
    let Some((snapshot, old_code)) = before else {
        return if remarks.wanted() { narrow(remarks, &mut || {}) } else { change };
    };
    let [old, new] = [old_code, copy()].map(|batch| Some(batch.measure(host)?.remove(&function)?.bytes));
    let is_smaller = old.zip(new).is_some_and(|(old, new)| old - new > NOISE * old.sqrt());
    if is_smaller && !remarks.wanted() {
        return change;
    }
    host.forget(function);
    snapshot.restore();
    if !is_smaller {
        remarks.missed("TakenBack", function, || format!("{} stays as it was: it would not shrink", function.name()));
    } else {
        // Only now is it known that the remarks are true.
        narrow(remarks, &mut || {});
    }
    Change::Anything
}
