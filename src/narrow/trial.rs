//! In code that is optimized for size, a narrowing stays only if the real back end makes the function no larger.

use crate::llvm::{Function, Host, Remarks, backend::Snapshot};
use crate::pass::Change;
use crate::size::measure::Batch;

/// `narrow` edits the function, and calls its second argument before each edit.
pub fn unless_larger(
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
    let has_grown = old.zip(new).is_none_or(|(old, new)| new > old);
    if !has_grown && !remarks.wanted() {
        return change;
    }
    host.forget(function);
    snapshot.restore();
    if has_grown {
        remarks.missed("TakenBack", function, || format!("{} stays as it was: it would grow", function.name()));
    } else {
        // Only now is it known that the remarks are true.
        narrow(remarks, &mut || {});
    }
    Change::Anything
}
