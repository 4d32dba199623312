//! What stable rustc needs, and what it must refuse.
//!
//! It loads no plugins, so the flags make it write bitcode and leave the rest to lld. That fails where there is no link,
//! as for a staticlib, or no such linker. The flags are printed before anyone knows the crate type and the target, so
//! they carry their own refusals: arguments that are harmless elsewhere, and whose names are the message.

use super::compiler::Compiler;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// A C compiler ignores this when it links. The linkers of WebAssembly and bare metal, which rustc runs itself, quote it.
const TARGET_REFUSAL: &str = "-Dwhittle_flags_rustc_is_for_Linux_targets__use_whittle_flags_rustc_nightly";
const STATICLIB_REFUSAL: &str =
    "whittle-would-fill-a-staticlib-with-bitcode.Use-whittle-flags-rustc-nightly.Or-add--bitcode-staticlib";

pub fn check_target(rustc: &Compiler) -> Result<()> {
    let Some(target) = rustc.target().map(String::from).or(env::var("CARGO_BUILD_TARGET").ok()) else { return Ok(()) };
    ensure!(
        target.contains("linux") || target == "host-tuple",
        "these flags load the plugin into the linker of a Linux target, and not that of {target}; use `whittle flags \
         rustc-nightly`, with a nightly Rust or with RUSTC_BOOTSTRAP=1"
    );
    Ok(())
}

/// Chooses the lld that comes with rustc, which has the same LLVM, or else the system's.
pub fn linker_flags(rustc: &Compiler) -> Vec<String> {
    let own_lld = || {
        let answer = rustc.ask(&["--print=sysroot", "--print=host-tuple"]).ok()?;
        let (sysroot, host) = answer.split_once('\n')?;
        let folder = format!("{sysroot}/lib/rustlib/{host}/bin/gcc-ld");
        Path::new(&folder).exists().then(|| format!("-B{folder}"))
    };
    let flags = own_lld().into_iter().chain(["-fuse-ld=lld", TARGET_REFUSAL].map(String::from));
    flags.map(|flag| format!("-Clink-arg={flag}")).collect()
}

/// Names an empty linker script as a static library. An rlib carries it as it is, and a linker reads it. Only a staticlib
/// must take it apart, and then rustc stops with its name.
pub fn staticlib_refusal() -> Result<[String; 2]> {
    let caches = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = caches.or_else(|| Some(env::home_dir()?.join(".cache"))).context("there is no home folder")?;
    let folder = folder.join("whittle");
    let script = folder.join(STATICLIB_REFUSAL);
    if !script.exists() {
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&script, "/* Written by `whittle flags rustc`. */\n"))
            .with_context(|| {
                format!("a staticlib will hold bitcode, and not be refused, since {} is not writable", folder.display())
            })?;
    }
    Ok([format!("-Lnative={}", folder.display()), format!("-lstatic:+whole-archive,+verbatim={STATICLIB_REFUSAL}")])
}
