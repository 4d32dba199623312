//! Refuses a host of another LLVM major version as the library loads, before any other call into it.

use crate::llvm::MAJOR;
use crate::llvm::ffi::WhittleRegisterCommandLineOption;
use std::ffi::c_uint;
use std::mem::transmute;
use std::ptr::null_mut;

#[used]
#[unsafe(link_section = ".init_array.00101")]
static ON_LOAD: extern "C" fn() = on_load;

const SUPPORTED: &str = env!("WHITTLE_LLVM_SUPPORTED");

/// The name of this LLVM's `tool`, and where it is installed.
pub fn matching(tool: &str) -> String {
    let name = format!("{tool}-{MAJOR}");
    match which::which(&name) {
        Ok(path) => format!("{name} (installed at {})", path.display()),
        Err(_) => format!("{name} (not found on PATH)"),
    }
}

pub fn matching_rust() -> String {
    format!("a Rust release with LLVM {MAJOR}")
}

/// The two ways out for a host that has LLVM `major`.
pub fn remedies(major: u32, matching_host: &str) -> String {
    format!(
        "use {matching_host}, or build Whittle for LLVM {major} with `LLVM_CONFIG=llvm-config-{major} cargo build \
         --release` (it supports {SUPPORTED})"
    )
}

/// `None` before LLVM 16, which has no call that tells.
fn host_major() -> Option<c_uint> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
    let get: Option<GetVersion> = unsafe { transmute(libc::dlsym(libc::RTLD_DEFAULT, c"LLVMGetVersion".as_ptr())) };
    let mut major = 0;
    unsafe { get?(&mut major, null_mut(), null_mut()) };
    Some(major)
}

fn mismatch(host: Option<c_uint>) -> String {
    let is_rust = std::env::current_exe().is_ok_and(|path| path.ends_with("rustc") || path.ends_with("rust-lld"));
    let (name, matching_host) = match is_rust {
        true => ("this Rust", matching_rust()),
        false => ("the host", format!("an LLVM {MAJOR} host, such as {}", matching("clang"))),
    };
    match host {
        Some(major) => format!("{name} uses LLVM {major}; {}", remedies(major, &matching_host)),
        None => format!("{name} uses one older than 16, or exports none; use {matching_host}"),
    }
}

extern "C" fn on_load() {
    let host = host_major();
    if host != Some(MAJOR) {
        eprintln!("whittle: this plugin was built for LLVM {MAJOR}, but {}", mismatch(host));
        std::process::exit(1);
    }
    // Hosts read their command line after loading a plugin and before asking it anything.
    unsafe { WhittleRegisterCommandLineOption() };
}
