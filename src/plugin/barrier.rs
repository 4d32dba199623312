//! Turns errors and panics into errors of the host.

use crate::llvm::ffi::WhittleFail;
use crate::pass::take_current_function;
use anyhow::{Result, anyhow};
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

struct Failure {
    message: String,
    is_bug: bool,
}

thread_local! {
    /// While `reporting` runs, the first error of a pass.
    static REPORT: RefCell<Option<Result<()>>> = const { RefCell::new(None) };
}

fn catch<T>(pass: &str, work: impl FnOnce() -> Result<T>) -> Result<T, Failure> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let function = take_current_function();
    let (cause, is_bug) = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => (format!("{error:#}"), false),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            (format!("internal error: {}", text.unwrap_or("unknown cause")), true)
        }
    };
    let place = function.map(|name| format!(" in function '{name}'")).unwrap_or_default();
    Err(Failure { message: format!("{pass}{place}: {cause}"), is_bug })
}

/// A failure ends the host, since the IR may be half rewritten. Under `reporting`, an error gives `None` instead.
pub fn guard<T>(pass: &str, work: impl FnOnce() -> Result<T>) -> Option<T> {
    let failure = match catch(pass, work) {
        Ok(value) => return Some(value),
        Err(failure) => failure,
    };
    if failure.is_bug || REPORT.with_borrow(Option::is_none) {
        unsafe { WhittleFail(failure.message.as_str().into(), failure.is_bug) }
    }
    REPORT.set(REPORT.take().map(|earlier| earlier.and(Err(anyhow!(failure.message)))));
    None
}

/// Runs a pipeline of Whittle's own, and returns the errors of its passes.
pub fn reporting(work: impl FnOnce() -> Result<()>) -> Result<()> {
    let outer = REPORT.replace(Some(Ok(())));
    let outcome = work();
    REPORT.replace(outer).unwrap_or(Ok(())).and(outcome)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::llvm::Context;

    #[test]
    fn a_panic_names_the_pass_and_the_function() {
        let context = Context::new();
        let module = context.parse(b"declare void @victim()", "test").unwrap();
        let failure = catch::<()>("whittle-x", || {
            crate::pass::working_on(module.function("victim").unwrap());
            panic!("broken {}", "invariant")
        });
        assert_eq!(failure.unwrap_err().message, "whittle-x in function 'victim': internal error: broken invariant");
    }

    #[test]
    fn a_command_gets_a_bad_option_as_an_error() {
        let context = Context::new();
        let module = context.parse(b"declare void @f()", "test").unwrap();
        let error = crate::plugin::run_pipeline(*module, "whittle-outline<limit=x>").unwrap_err();
        assert!(error.to_string().starts_with("whittle: whittle-outline<limit=x>: bad value 'x'"), "{error}");
    }
}
