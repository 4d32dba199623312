//! The programs of the corpus: where their sources are, and the flags that they need.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;

use super::{Target, sources};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Program {
    Sqlite,
    Lua,
    Zstd,
    Leveldb,
    Harfbuzz,
    Rust,
}

/// How clang builds one of the C and C++ programs.
#[derive(Hash)]
pub struct Sources {
    crate_name: &'static str,
    folder: &'static str,
    patterns: &'static [&'static str],
    pub flags: &'static [&'static str],
    /// A file in `bench/drivers`.
    pub driver: &'static str,
}

/// Parts of the names of LevelDB's tests, tools and Windows files.
const NOT_LIBRARY_CODE: [&str; 6] = ["_test", "testharness", "testutil", "db_bench", "leveldbutil", "windows"];

impl Program {
    /// `None` for the Rust program, which Cargo builds.
    pub fn sources(self) -> Option<Sources> {
        let sources =
            |crate_name, folder, patterns, flags, driver| Sources { crate_name, folder, patterns, flags, driver };
        Some(match self {
            Self::Sqlite => sources("libsqlite3-sys", "sqlite3", &["sqlite3.c"], &[], "sqlite.c"),
            Self::Lua => sources("lua-src", "lua-5.4.9", &["*.c"], &[], "lua.c"),
            Self::Zstd => sources(
                "zstd-sys",
                "zstd/lib",
                &["common/*.c", "compress/*.c", "decompress/*.c"],
                &["-DZSTD_DISABLE_ASM"],
                "zstd.c",
            ),
            Self::Leveldb => sources(
                "leveldb-sys",
                "deps/leveldb-1.22",
                &["db/*.cc", "table/*.cc", "util/*.cc"],
                &[
                    "-std=c++14",
                    "-Iinclude",
                    "-DLEVELDB_PLATFORM_POSIX",
                    "-DLEVELDB_HAS_PORT_CONFIG_H=0",
                    "-DLEVELDB_IS_BIG_ENDIAN=0",
                ],
                "leveldb.cc",
            ),
            Self::Harfbuzz => sources(
                "harfbuzz-sys",
                "harfbuzz",
                &["src/harfbuzz.cc"],
                &["-std=c++14", "-fno-exceptions"],
                "harfbuzz.cc",
            ),
            Self::Rust => return None,
        })
    }

    /// Why the program cannot be built for `target`, if it cannot.
    pub fn obstacle(self, target: Target) -> Option<&'static str> {
        match (self, target) {
            (Self::Rust, _) if !target.is_host() => Some("it is built with the host's standard library only"),
            (Self::Lua, Target::Wasm32) => Some("wasi-libc has no setjmp"),
            (Self::Leveldb, Target::Wasm32) => Some("wasi-libc has no threads"),
            _ => None,
        }
    }
}

impl Sources {
    /// The folder that the program is compiled in.
    pub fn dir(&self) -> Result<PathBuf> {
        Ok(sources::crate_dir("bench/sources", self.crate_name)?.join(self.folder))
    }

    /// The files to compile, relative to `dir`, in a fixed order.
    pub fn files(&self, dir: &Path) -> Result<Vec<String>> {
        let mut files = sources::matching(dir, self.patterns)?;
        files.retain(|file| !NOT_LIBRARY_CODE.iter().any(|part| file.contains(part)));
        Ok(files)
    }
}
