//! Finds LLVM, compiles the shim against it, and binds the shim's C header.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const SUPPORTED: RangeInclusive<u32> = 19..=23;

struct Llvm {
    config: PathBuf,
    major: u32,
}

impl Llvm {
    fn probe(config: impl AsRef<OsStr>) -> Result<Self, String> {
        let shown = config.as_ref().display();
        let config = which::which(&config).map_err(|_| format!("{shown} is not a program"))?;
        let version = ask(&config, &["--version"])?;
        match version.split('.').next().and_then(|major| major.parse().ok()) {
            Some(major) if SUPPORTED.contains(&major) => Ok(Self { config, major }),
            _ => Err(format!("{shown} belongs to LLVM {version}")),
        }
    }

    fn find() -> Result<Self, String> {
        if let Some(config) = env::var_os("LLVM_CONFIG") {
            return Self::probe(config).map_err(|cause| format!("LLVM_CONFIG is set, but {cause}"));
        }
        let newest = SUPPORTED.rev().find_map(|major| Self::probe(format!("llvm-config-{major}")).ok());
        newest.map_or_else(|| Self::probe("llvm-config"), Ok)
    }
}

fn ask(config: &Path, question: &[&str]) -> Result<String, String> {
    let failed = |cause: &str| format!("`{} {}` failed: {}", config.display(), question.join(" "), cause.trim());
    let output = Command::new(config).args(question).output().map_err(|error| failed(&error.to_string()))?;
    if !output.status.success() {
        return Err(failed(&String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn compile_shim(llvm: &Llvm, headers: &str) -> Result<(), String> {
    if !Path::new(headers).join("llvm/Passes/PassBuilder.h").exists() {
        return Err(format!("the headers of LLVM {} are not in {headers}", llvm.major));
    }
    let entries = fs::read_dir("cxx-shim").map_err(|error| error.to_string())?;
    let mut sources: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| path.extension() == Some(OsStr::new("cpp")));
    sources.sort();

    let mut build = cc::Build::new();
    for definition in ask(&llvm.config, &["--cxxflags"])?.split_whitespace().filter(|flag| flag.starts_with("-D")) {
        build.flag(definition);
    }
    // Assertions add members to LLVM's classes, so the shim follows the library.
    if ask(&llvm.config, &["--assertion-mode"])? == "OFF" {
        build.define("NDEBUG", None);
    }
    build.cpp(true).std("c++17").debug(false).files(sources).flags(["-isystem", headers]);
    // rustc's LLVM has no RTTI to link against.
    build.flags(["-fno-rtti", "-fno-exceptions", "-fvisibility-inlines-hidden"]);
    build.warnings_into_errors(env::var_os("WHITTLE_WERROR").is_some()).compile("whittle-shim");
    Ok(())
}

fn bind_shim(headers: &str, out: &Path) -> Result<(), String> {
    let bindings = bindgen::builder()
        .header("cxx-shim/shim.h")
        .clang_args(["-isystem", headers])
        .allowlist_item("Whittle.*")
        .allowlist_recursively(false)
        .prepend_enum_name(false)
        .layout_tests(false)
        .generate_comments(false)
        .generate()
        .map_err(|error| format!("libclang could not read the shim's header: {error}"))?;
    bindings.write_to_file(out.join("shim.rs")).map_err(|error| error.to_string())
}

/// Programs link libLLVM. The plugin never does: it uses its host's copy.
fn link_programs(llvm: &Llvm, out: &Path) -> Result<(), String> {
    let folder = ask(&llvm.config, &["--libdir"])?;
    let flag = ask(&llvm.config, &["--link-shared", "--libs"])?;
    println!("cargo::rustc-link-search=native={folder}");
    for kind in ["bins", "examples"] {
        println!("cargo::rustc-link-arg-{kind}={flag}");
        println!("cargo::rustc-link-arg-{kind}=-Wl,-rpath,{folder}");
    }
    // Cargo has no link argument for a library's own unit tests.
    let library = flag.trim_start_matches("-l");
    let link = format!("#[link(name = {library:?})] unsafe extern \"C\" {{}}");
    fs::write(out.join("link_llvm.rs"), link).map_err(|error| error.to_string())
}

fn build() -> Result<(), String> {
    println!("cargo::rerun-if-changed=cxx-shim");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    println!("cargo::rerun-if-env-changed=WHITTLE_WERROR");
    let llvm = Llvm::find()?;
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let headers = ask(&llvm.config, &["--includedir"])?;
    compile_shim(&llvm, &headers)?;
    bind_shim(&headers, &out)?;
    link_programs(&llvm, &out)?;
    println!("cargo::rustc-env=WHITTLE_LLVM_MAJOR={}", llvm.major);
    println!("cargo::rustc-env=WHITTLE_LLVM_SUPPORTED={} to {}", SUPPORTED.start(), SUPPORTED.end());
    // Lazy binding lets a host of another version get as far as the version check.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,lazy");
    Ok(())
}

fn main() {
    if let Err(cause) = build() {
        let (oldest, newest) = SUPPORTED.into_inner();
        eprintln!("Whittle needs LLVM {oldest} to {newest} and its headers: {cause}.");
        eprintln!("On Debian or Ubuntu, with N for the version: apt install llvm-N-dev libclang-N-dev g++");
        eprintln!("Elsewhere, install LLVM with libclang, and set LLVM_CONFIG to the path of its llvm-config.");
        exit(1);
    }
}
