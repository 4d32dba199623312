//! Turns errors and panics into errors of the host.

use crate::llvm::ffi::WhittleFail;
use crate::pass::take_current_function;
use anyhow::Result;
use std::panic::{AssertUnwindSafe, catch_unwind};

fn catch<T>(pass: &str, work: impl FnOnce() -> Result<T>) -> Result<T, String> {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let function = take_current_function();
    let cause = match outcome {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => format!("{error:#}"),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("internal error: {}", text.unwrap_or("unknown cause"))
        }
    };
    let place = function.map(|name| format!(" in function '{name}'")).unwrap_or_default();
    Err(format!("{pass}{place}: {cause}"))
}

/// A failure ends the compilation, since the IR may be half rewritten.
pub fn guard<T>(pass: &str, work: impl FnOnce() -> Result<T>) -> T {
    catch(pass, work).unwrap_or_else(|message| unsafe { WhittleFail(message.as_str().into()) })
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
        assert_eq!(failure.unwrap_err(), "whittle-x in function 'victim': internal error: broken invariant");
        assert_eq!(catch::<()>("whittle-y", || anyhow::bail!("no")).unwrap_err(), "whittle-y: no");
    }
}
