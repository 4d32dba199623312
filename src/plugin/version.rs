//! Refuses a host of another LLVM major version as the library loads, before any other call into it.

use crate::llvm::MAJOR;
use crate::llvm::ffi::WhittleRegisterCommandLineOption;
use std::ffi::c_uint;
use std::mem::transmute;
use std::ptr::null_mut;

#[used]
#[unsafe(link_section = ".init_array.00101")]
static ON_LOAD: extern "C" fn() = on_load;

pub const SUPPORTED: &str = env!("WHITTLE_LLVM_SUPPORTED");

/// The name of this LLVM's `tool`, and where it is installed.
pub fn matching(tool: &str) -> String {
    let name = format!("{tool}-{MAJOR}");
    match which::which(&name) {
        Ok(path) => format!("{name} (installed at {})", path.display()),
        Err(_) => format!("{name} (not found on PATH)"),
    }
}

/// `None` before LLVM 16, which has no call that tells.
fn host_major() -> Option<c_uint> {
    type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
    let get: Option<GetVersion> = unsafe { transmute(libc::dlsym(libc::RTLD_DEFAULT, c"LLVMGetVersion".as_ptr())) };
    let mut major = 0;
    unsafe { get?(&mut major, null_mut(), null_mut()) };
    Some(major)
}

extern "C" fn on_load() {
    let host = host_major();
    if host != Some(MAJOR) {
        let found = host.map_or("one older than 16, or exports none".to_owned(), |major| format!("LLVM {major}"));
        eprintln!(
            "whittle: this plugin was built for LLVM {MAJOR}, but the host uses {found}. Use an LLVM {MAJOR} host, \
             such as {}, or rebuild Whittle with LLVM_CONFIG set to the host's llvm-config ({SUPPORTED}).",
            matching("clang")
        );
        std::process::exit(1);
    }
    // Hosts read their command line after loading a plugin and before asking it anything.
    unsafe { WhittleRegisterCommandLineOption() };
}
