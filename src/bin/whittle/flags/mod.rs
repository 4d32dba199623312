//! `whittle flags`: what to pass to a host so that it loads the plugin.

mod compiler;
mod rust;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use compiler::Compiler;
use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::io::Write;
use std::process::ExitCode;
use std::{env, fs};
use whittle::plugin::version::{matching, matching_rust};

/// Options are percent-encoded, since Make needs brackets quoted, and `$(whittle flags)` would keep the quotes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'=').remove(b',');

/// Print the flags that load the plugin into a compiler or linker
///
/// The flags name this build of the plugin and its options, so ccache, Cargo and the ThinLTO cache notice when either
/// changes. Call this from the build, rather than pasting what it prints.
#[derive(clap::Args)]
pub struct Arguments {
    host: Host,
    /// Fail unless this clang or rustc uses the plugin's LLVM. Without it, $CC or clang, or $RUSTC or rustc, is checked
    /// and a mismatch is a warning
    #[arg(long, value_name = "COMMAND")]
    compiler: Option<String>,
    /// Options of the passes, like 'whittle-shrink<skip=isr_*>,no-whittle-narrow' [default: $WHITTLE_OPTIONS]
    #[arg(long, value_name = "TEXT")]
    options: Option<String>,
    /// With `rustc`, let it write a staticlib. That holds bitcode, so link it with clang and `whittle flags lto`
    #[arg(long)]
    bitcode_staticlib: bool,
    /// How to separate the flags
    #[arg(long, value_enum, default_value_t = Format::Words)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Host {
    /// For CFLAGS and CXXFLAGS
    Clang,
    /// For LDFLAGS, when clang links with -flto or -flto=thin
    Lto,
    /// For RUSTFLAGS, on Linux targets. The plugin runs in the linker
    Rustc,
    /// For RUSTFLAGS, with unstable options. The plugin runs in rustc, for any target and crate type
    RustcNightly,
    /// For opt, beside -passes
    Opt,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Spaces, with shell quotes where a flag needs them. RUSTFLAGS is never quoted
    Words,
    /// One flag a line, for CMake and Meson
    Lines,
    /// For CARGO_ENCODED_RUSTFLAGS, which allows spaces in paths
    Encoded,
}

struct Plugin {
    path: String,
    digest: u64,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let host = arguments.host;
    let compiler = Compiler::new(&arguments.compiler.clone().unwrap_or_else(|| host.usual_compiler()));
    match host.check(&compiler) {
        // The build may name another compiler where this program cannot see it.
        Err(mismatch) if arguments.compiler.is_none() => eprintln!("whittle: warning: {mismatch:#}"),
        outcome => outcome?,
    }
    let environment = env::var("WHITTLE_OPTIONS").unwrap_or_default();
    let options = arguments.options.unwrap_or_else(|| environment.clone());
    ensure!(
        host != Host::RustcNightly || options == environment,
        "rustc cannot pass options to a plugin; set WHITTLE_OPTIONS for both this command and the build"
    );
    whittle::plugin::check_options(&options)?;
    let mut flags = host.flags(&Plugin::beside_this_program()?, &options);
    if host == Host::Rustc {
        flags.extend(rust::linker_flags(&compiler));
        if !arguments.bitcode_staticlib {
            flags.extend(
                rust::staticlib_refusal()
                    .inspect_err(|error| eprintln!("whittle: warning: {error:#}"))
                    .into_iter()
                    .flatten(),
            );
        }
    }
    writeln!(std::io::stdout(), "{}", arguments.format.join(&flags, host)?)?;
    Ok(ExitCode::SUCCESS)
}

impl Plugin {
    fn beside_this_program() -> Result<Self> {
        let path = env::current_exe()?.with_file_name("libwhittle.so");
        let bytes = fs::read(&path).with_context(|| {
            format!("the plugin must stand beside this program, as a build or an install leaves it: {}", path.display())
        })?;
        let path = path.to_str().with_context(|| format!("{} is not UTF-8; move it", path.display()))?.to_owned();
        Ok(Self { path, digest: xxhash_rust::xxh3::xxh3_64(&bytes) })
    }
}

impl Host {
    fn is_rust(self) -> bool {
        matches!(self, Self::Rustc | Self::RustcNightly)
    }

    fn flags(self, Plugin { path, digest }: &Plugin, options: &str) -> Vec<String> {
        let settings = format!("-whittle-options=build={digest:016x},{}", utf8_percent_encode(options, ESCAPED));
        let settings = settings.trim_end_matches(',');
        // `-load` makes `-whittle-options` known before lld reads it. `-Wl,` would split these at commas.
        let to_linker =
            [format!("--load-pass-plugin={path}"), format!("-mllvm=-load={path}"), format!("-mllvm={settings}")]
                .into_iter()
                .flat_map(|flag| ["-Xlinker".to_owned(), flag]);
        match self {
            // `-fplugin` does the same for clang 19. A bare `-mllvm` would also reach the assembler, which has no plugin.
            Self::Clang => {
                let to_compiler = ["-Xclang", "-mllvm", "-Xclang", settings].map(String::from);
                [format!("-fplugin={path}"), format!("-fpass-plugin={path}")].into_iter().chain(to_compiler).collect()
            }
            Self::Lto => ["-fuse-ld=lld".to_owned()].into_iter().chain(to_linker).collect(),
            Self::Rustc => ["-Clinker-plugin-lto".to_owned()]
                .into_iter()
                .chain(to_linker.map(|flag| format!("-Clink-arg={flag}")))
                .collect(),
            Self::RustcNightly => {
                let identity = xxhash_rust::xxh3::xxh3_64(settings.as_bytes());
                vec![format!("-Zllvm-plugins={path}"), format!("--cfg=whittle_{identity:016x}")]
            }
            Self::Opt => vec![format!("-load-pass-plugin={path}"), settings.to_owned()],
        }
    }

    fn usual_compiler(self) -> String {
        match self {
            Self::Opt => "opt".to_owned(),
            _ if self.is_rust() => env::var("RUSTC").unwrap_or("rustc".to_owned()),
            _ => env::var("CC").unwrap_or("clang".to_owned()),
        }
    }

    fn check(self, compiler: &Compiler) -> Result<()> {
        match self {
            Self::Clang => compiler.check_version("--version", "clang version ", &matching("clang")),
            Self::Lto => {
                Self::Clang.check(compiler)?;
                let target = compiler.ask(&["-dumpmachine"])?;
                ensure!(
                    !target.starts_with("wasm") && !target.contains("windows"),
                    "the linker for {target} loads no plugins; compile without -flto, with `whittle flags clang` alone"
                );
                let lld = compiler.ask(&["-print-prog-name=ld.lld"])?;
                Compiler::new(&lld).check_version("--version", "LLD ", &matching("lld"))
            }
            Self::Rustc | Self::RustcNightly => {
                compiler.check_version("-vV", "LLVM version: ", &matching_rust())?;
                if self == Self::Rustc { rust::check_target(compiler) } else { Ok(()) }
            }
            Self::Opt => compiler.check_version("--version", "LLVM version ", &matching("opt")),
        }
    }
}

impl Format {
    fn join(self, flags: &[String], host: Host) -> Result<String> {
        Ok(match self {
            Self::Lines => flags.join("\n"),
            Self::Encoded => flags.join("\x1f"),
            Self::Words if host.is_rust() => {
                if let Some(flag) = flags.iter().find(|flag| flag.contains(char::is_whitespace)) {
                    bail!(
                        "RUSTFLAGS cannot hold the space in '{flag}'; set CARGO_ENCODED_RUSTFLAGS from --format=encoded"
                    );
                }
                flags.join(" ")
            }
            Self::Words => flags.iter().map(|flag| shell_word(flag)).join(" "),
        })
    }
}

/// Leaves `=` and `,` bare, unlike the usual quoting, so that `$(whittle flags clang)` works without `eval`.
fn shell_word(flag: &str) -> String {
    let is_plain = flag.chars().all(|character| character.is_alphanumeric() || "-_=,./+@:%".contains(character));
    if is_plain { flag.to_owned() } else { format!("'{}'", flag.replace('\'', r"'\''")) }
}
