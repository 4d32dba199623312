//! `whittle flags`: what to pass to a host so that it loads the plugin.

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use itertools::Itertools;
use std::io::Write;
use std::process::{Command, ExitCode};
use std::{env, fs};
use whittle::llvm::MAJOR;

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
    /// For RUSTFLAGS. The plugin runs in the linker
    Rustc,
    /// For RUSTFLAGS, with unstable options. The plugin runs in rustc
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
    match &arguments.compiler {
        Some(compiler) => host.check(&words_of(compiler))?,
        None => host.warn_about_usual_compiler(),
    }
    let environment = env::var("WHITTLE_OPTIONS").unwrap_or_default();
    let options = arguments.options.unwrap_or_else(|| environment.clone());
    ensure!(
        host != Host::RustcNightly || options == environment,
        "rustc cannot pass options to a plugin; set WHITTLE_OPTIONS for both this command and the build"
    );
    whittle::plugin::check_options(&options)?;
    let flags = host.flags(&Plugin::beside_this_program()?, &options);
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
        let settings = format!("-whittle-options=build={digest:016x},{options}");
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

    /// Only a warning, since the build may name another compiler where this program cannot see it.
    fn warn_about_usual_compiler(self) {
        let compiler = match self {
            Self::Opt => "opt".to_owned(),
            _ if self.is_rust() => env::var("RUSTC").unwrap_or("rustc".to_owned()),
            _ => env::var("CC").unwrap_or("clang".to_owned()),
        };
        if let Err(mismatch) = self.check(&words_of(&compiler)) {
            eprintln!("whittle: warning: {mismatch:#}");
        }
    }

    fn check(self, compiler: &[&str]) -> Result<()> {
        match self {
            Self::Clang => check_version(compiler, "--version", "clang version ", &format!("clang-{MAJOR}")),
            Self::Lto => {
                Self::Clang.check(compiler)?;
                let lld = output_of(compiler, "-print-prog-name=ld.lld")?;
                check_version(&[lld.trim()], "--version", "LLD ", &format!("lld-{MAJOR}"))
            }
            Self::Rustc | Self::RustcNightly => {
                check_version(compiler, "-vV", "LLVM version: ", &format!("a Rust release with LLVM {MAJOR}"))
            }
            Self::Opt => check_version(compiler, "--version", "LLVM version ", &format!("opt-{MAJOR}")),
        }
    }
}

/// A compiler is either a path, or a command line like `ccache clang`.
fn words_of(compiler: &str) -> Vec<&str> {
    if fs::exists(compiler).is_ok_and(|is_path| is_path) {
        vec![compiler]
    } else {
        compiler.split_whitespace().collect()
    }
}

fn output_of(command: &[&str], flag: &str) -> Result<String> {
    let (program, arguments) = command.split_first().context("the compiler's name is empty")?;
    let output = Command::new(program).args(arguments).arg(flag).output();
    Ok(String::from_utf8_lossy(&output.with_context(|| format!("cannot run {program}"))?.stdout).into_owned())
}

/// Checks the major version that `command flag` prints after `label`.
fn check_version(command: &[&str], flag: &str, label: &str, remedy: &str) -> Result<()> {
    let name = command.join(" ");
    let output = output_of(command, flag).with_context(|| format!("the plugin needs {remedy}"))?;
    match output.split_once(label).and_then(|(_, version)| version.split('.').next()?.parse::<u32>().ok()) {
        Some(MAJOR) => Ok(()),
        Some(major) => bail!(
            "{name} uses LLVM {major}, but this plugin is for LLVM {MAJOR}; use {remedy}, or a Whittle built for LLVM \
             {major} if that is 19 to 22"
        ),
        None => bail!("{name} cannot load the plugin, which needs {remedy}"),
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
    let is_plain = flag.chars().all(|character| character.is_alphanumeric() || "-_=,./+@:".contains(character));
    if is_plain { flag.to_owned() } else { format!("'{}'", flag.replace('\'', r"'\''")) }
}
