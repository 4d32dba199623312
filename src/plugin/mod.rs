//! The entry point that a host calls, and the glue between its pipelines and the table of passes.

mod barrier;
pub mod foreign;
mod table;
pub mod version;

use crate::llvm::ffi::*;
use crate::llvm::observe::Observer;
use crate::llvm::{self, Function, Host, Module};
use crate::pass::{Change, Pass, Phase, Point};
use anyhow::Result;
use barrier::guard;
use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use once_cell::sync::OnceCell;
use percent_encoding::percent_decode;
use std::ffi::{c_char, c_void};
use table::Configured;

/// `PassPluginLibraryInfo`, which gained its last field in LLVM 22.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: unsafe extern "C" fn(*mut WhittlePassBuilder),
    before_codegen: [usize; (llvm::MAJOR >= 22) as usize],
}

#[unsafe(no_mangle)]
pub extern "C" fn llvmGetPassPluginInfo() -> PluginInfo {
    PluginInfo {
        api_version: unsafe { WhittlePluginApiVersion() },
        name: c"whittle".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register,
        before_codegen: Default::default(),
    }
}

/// Runs a pipeline as `opt` would with the plugin loaded.
pub fn run_pipeline(module: Module, pipeline: &str) -> Result<()> {
    barrier::reporting(|| module.run_passes_with(pipeline, Some(register), None))
}

/// Runs only what a pipeline names. It may name Whittle's passes, but none of them joins `default<O2>` and the like.
pub fn run_named_passes(module: Module, pipeline: &str, observer: Option<Observer>) -> Result<()> {
    barrier::reporting(|| module.run_passes_with(pipeline, Some(register_names), observer))
}

/// Reads the options for a host's pipeline as the host would.
pub fn check_options(settings: &str) -> Result<()> {
    Point::OF_PLAIN_COMPILATION.into_iter().try_for_each(|point| table::automatic(point, true, settings).map(drop))
}

/// Sends `log` output to standard error, as `WHITTLE_LOG` asks.
pub fn start_logging() {
    static STARTED: OnceCell<()> = OnceCell::new();
    STARTED.get_or_init(|| env_logger::init_from_env("WHITTLE_LOG"));
}

unsafe extern "C" fn register(builder: *mut WhittlePassBuilder) {
    unsafe { register_callbacks(builder, WhittleCallbacks { Parse: Some(parse), Extend: Some(extend) }) }
}

unsafe extern "C" fn register_names(builder: *mut WhittlePassBuilder) {
    extern "C" fn add_nothing(_: WhittlePoint, _: WhittlePhase, _: bool, _: *mut WhittleSlot) {}
    unsafe { register_callbacks(builder, WhittleCallbacks { Parse: Some(parse), Extend: Some(add_nothing) }) };
    unsafe { foreign::register(builder) }
}

unsafe fn register_callbacks(builder: *mut WhittlePassBuilder, callbacks: WhittleCallbacks) {
    guard("whittle", || {
        start_logging();
        for info in table::passes() {
            unsafe { WhittleRegisterPassName(builder, info.name.into()) };
        }
        unsafe { WhittleRegisterCallbacks(builder, callbacks) };
        Ok(())
    });
}

unsafe extern "C" fn parse(element: WhittleText, slot: *mut WhittleSlot) -> bool {
    guard("whittle", || {
        let pass = table::parse(&String::from_utf8_lossy(unsafe { element.bytes() }))?;
        Ok(pass.is_some_and(|pass| unsafe { add(slot, pass) }))
    })
    .unwrap_or(false)
}

#[allow(non_upper_case_globals)]
unsafe extern "C" fn extend(point: WhittlePoint, phase: WhittlePhase, optimizing: bool, slot: *mut WhittleSlot) {
    let point = match (point, phase) {
        (WhittleAtScalarOptimizerLate, _) => Point::ScalarOptimizerLate,
        (WhittleAtVectorizerStart, _) => Point::VectorizerStart,
        (WhittleAtEarlySimplification, WhittlePhasePostLink) => Point::ThinLtoEarly,
        (WhittleAtFullLtoEarly, _) => Point::FullLtoEarly,
        (WhittleAtFullLtoLast, _) => Point::FullLtoLast,
        (WhittleAtOptimizerLast, WhittlePhaseCompile) => Point::OptimizerLast(Phase::Compile),
        (WhittleAtOptimizerLast, WhittlePhasePreLink) => Point::OptimizerLast(Phase::PreLink),
        (WhittleAtOptimizerLast, WhittlePhasePostLink) => Point::OptimizerLast(Phase::PostLink),
        (WhittleAtOptimizerLast, WhittlePhaseUnknown) => Point::OptimizerLast(Phase::Unknown),
        _ => return,
    };
    guard("whittle", || {
        let environment = std::env::var_os("WHITTLE_OPTIONS").unwrap_or_default();
        let command_line = percent_decode(unsafe { WhittleCommandLineOption().bytes() }).decode_utf8_lossy();
        for pass in table::automatic(point, optimizing, &format!("{},{command_line}", environment.display()))? {
            assert!(unsafe { add(slot, pass) }, "a module pass cannot join at {point:?}");
        }
        Ok(())
    });
}

unsafe fn add(slot: *mut WhittleSlot, configured: Configured) -> bool {
    let pass = WhittlePass {
        Name: configured.info.name.into(),
        Spelling: configured.spelling.as_str().into(),
        PerFunction: matches!(configured.pass, Pass::Function(_)),
        Required: configured.info.required,
        State: Box::into_raw(Box::new(configured)).cast(),
        Run: Some(run),
        Drop: Some(release),
    };
    unsafe { WhittleAddPass(slot, pass) }
}

unsafe extern "C" fn run(
    state: *mut c_void,
    m: LLVMModuleRef,
    f: LLVMValueRef,
    host: *mut WhittleHost,
) -> WhittleChange {
    let configured = unsafe { &*state.cast::<Configured>() };
    let host = unsafe { Host::from_raw(host) };
    let change = guard(configured.info.name, || match &configured.pass {
        Pass::Module(run) => run(unsafe { Module::from_raw(m) }, host),
        Pass::Function(run) => {
            let function = unsafe { Function::from_raw(f) };
            crate::pass::working_on(function);
            run(function, host)
        }
    });
    match change.unwrap_or(Change::Anything) {
        Change::Nothing => WhittleChangedNothing,
        Change::Instructions => WhittleChangedInstructions,
        Change::Anything => WhittleChangedAnything,
    }
}

unsafe extern "C" fn release(state: *mut c_void) {
    drop(unsafe { Box::from_raw(state.cast::<Configured>()) });
}
