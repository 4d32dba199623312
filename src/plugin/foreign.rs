//! Other people's plugins, for the pipelines that the `whittle` command runs.

use super::{PluginInfo, barrier, register_names};
use crate::llvm::MAJOR;
use crate::llvm::ffi::*;
use anyhow::{Context, Result, bail, ensure};
use std::ffi::{CStr, CString};
use std::path::Path;
use std::sync::Mutex;

type Register = unsafe extern "C" fn(*mut WhittlePassBuilder);

static LOADED: Mutex<Vec<Register>> = Mutex::new(Vec::new());

/// From now on, `run_named_passes` knows the plugin's passes, and they join `default<O2>` and the like as in `opt`.
pub fn load(path: &Path) -> Result<()> {
    let load = || {
        // A bare name would be looked for among the system's libraries.
        let file = CString::new(path.canonicalize()?.into_os_string().into_encoded_bytes())?;
        let library = unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
        if library.is_null() {
            bail!("{}", unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy());
        }
        let entry = non_null(unsafe { libc::dlsym(library, c"llvmGetPassPluginInfo".as_ptr()) });
        let entry = entry.context("it has no llvmGetPassPluginInfo")?;
        // Some fields may be wrong for another LLVM, but not the first.
        let info = unsafe { std::mem::transmute::<*mut libc::c_void, extern "C" fn() -> PluginInfo>(entry) }();
        ensure!(info.api_version == unsafe { WhittlePluginApiVersion() }, "it was not built for LLVM {MAJOR}");
        LOADED.lock().expect("no holder panics").push(info.register);
        Ok(())
    };
    load().with_context(|| format!("cannot load the plugin {}", path.display()))
}

pub(super) unsafe fn register(builder: *mut WhittlePassBuilder) {
    LOADED.lock().expect("no holder panics").iter().for_each(|register| unsafe { register(builder) });
}

/// Every pass that `run_named_passes` would run, with its options and adaptors.
pub fn expand_pipeline(pipeline: &str) -> Result<String> {
    let mut text = String::new();
    barrier::reporting(|| {
        let (is_valid, bytes) =
            collect_bytes(|sink| unsafe { WhittleExpandPipeline(pipeline.into(), Some(register_names), sink) });
        text = String::from_utf8_lossy(&bytes).into_owned();
        ensure!(is_valid, "{text}");
        Ok(())
    })
    .with_context(|| format!("bad pipeline '{pipeline}'"))?;
    Ok(text)
}

/// What pipelines call a pass. Older LLVMs report passes by their C++ classes.
pub fn pass_name(class: &str) -> String {
    String::from_utf8_lossy(&collect_bytes(|sink| unsafe { WhittlePassName(class.into(), sink) }).1).into_owned()
}

/// Sets options of LLVM and of the loaded plugins, as on the command line of `opt`. A bad one ends the process.
pub fn set_options(options: &[String]) -> Result<()> {
    let words = ["whittle"].into_iter().chain(options.iter().map(String::as_str)).map(CString::new);
    let words = words.collect::<Result<Vec<_>, _>>()?;
    let pointers = Vec::from_iter(words.iter().map(|word| word.as_ptr()));
    unsafe { llvm_sys::support::LLVMParseCommandLineOptions(pointers.len() as i32, pointers.as_ptr(), c"".as_ptr()) };
    Ok(())
}
