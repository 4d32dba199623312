//! The failures that the reducers are measured on. The crashes are those of LLVM 22.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

use crate::cache;
use crate::corpus::{Build, Level, Program, Target};
use crate::llvm::Llvm;
use crate::process::Run;

enum Source {
    /// One file of a program, at -O2.
    File(Program, &'static str),
    /// One file of Lua, at -O2 with debug info.
    Debug(&'static str),
    /// The functions of the Rust program whose names match.
    Rust(&'static str),
    Stress,
}

pub struct Job {
    pub name: &'static str,
    source: Source,
    /// Shell text that succeeds if the file `$1` is interesting.
    test: &'static str,
    /// The option that stands for the same test.
    pub built_in: Option<&'static str>,
}

const LOOP_EXITS_CRASH: &str = r#"opt -passes=unify-loop-exits -disable-output "$1"; test $? -gt 128"#;

pub const JOBS: &[Job] = &[
    Job {
        name: "lstrlib.c: unify-loop-exits crashes",
        source: Source::File(Program::Lua, "lstrlib.c.bc"),
        test: LOOP_EXITS_CRASH,
        built_in: Some("--crash=unify-loop-exits"),
    },
    Job {
        name: "lparser.c: SPIR-V says \"Unknown function\"",
        source: Source::File(Program::Lua, "lparser.c.bc"),
        test: r#"llc -mtriple=spirv64 "$1" -o /dev/null 2>&1 | grep -q "Unknown function in""#,
        built_in: Some("--crash-codegen=spirv64"),
    },
    Job {
        name: "ltable.c: assembly has sbbl",
        source: Source::File(Program::Lua, "ltable.c.bc"),
        test: r#"llc "$1" -o - | grep -q sbbl"#,
        built_in: None,
    },
    Job {
        name: "lvm.c: assembly has a folded reload",
        source: Source::File(Program::Lua, "lvm.c.bc"),
        test: r#"llc "$1" -o - | grep -q "Folded Reload""#,
        built_in: None,
    },
    Job {
        name: "llvm-stress: 20 or more fdiv",
        source: Source::Stress,
        test: r#"test "$(grep -c fdiv "$1")" -ge 20"#,
        built_in: None,
    },
    Job {
        name: "db_impl.cc, exceptions: MSP430 crashes",
        source: Source::File(Program::Leveldb, "db-db_impl.cc.bc"),
        // A second crash lies nearby. The script tells them apart by the stack, as the built-in test does.
        test: r#"llc -mtriple=msp430 "$1" -o /dev/null 2>&1 | grep -m1 LiveVariables | grep -q runOnBlock"#,
        built_in: Some("--crash-codegen=msp430"),
    },
    Job {
        name: "serde_json, Rust: unify-loop-exits crashes",
        source: Source::Rust("serde_json"),
        test: LOOP_EXITS_CRASH,
        built_in: Some("--crash=unify-loop-exits"),
    },
    Job {
        name: "lstring.c -g: DWARF has an entry value",
        source: Source::Debug("lstring.c.bc"),
        test: r#"llc "$1" -o - | grep -q "DW_OP_.*entry_value""#,
        built_in: None,
    },
];

impl Job {
    pub fn program(&self) -> Option<Program> {
        match self.source {
            Source::File(program, _) => Some(program),
            Source::Debug(_) => Some(Program::Lua),
            Source::Rust(_) => Some(Program::Rust),
            Source::Stress => None,
        }
    }

    fn text(&self, llvm: &Llvm) -> Result<String> {
        let build = |program| Build::new(program, Target::X86_64, Level::O2);
        let mut tool = llvm.tool(match self.source {
            Source::File(..) | Source::Debug(_) => "llvm-dis",
            Source::Rust(_) => "llvm-extract",
            Source::Stress => "llvm-stress",
        });
        match self.source {
            Source::File(program, name) => {
                let files = build(program)?.bitcode_files()?;
                tool.arg(files.iter().find(|file| file.ends_with(name)).context("the corpus lacks the file")?)
            }
            Source::Debug(name) => {
                let lua = build(Program::Lua)?;
                let compile =
                    |dir: &Path| lua.compile_files(dir, "bc", |clang| clang.args(["-emit-llvm", "-g"])).map(drop);
                tool.arg(cache::artifact(&format!("bitcode/{lua}-g"), &lua, compile)?.join(name))
            }
            Source::Rust(pattern) => tool.args(["-S", "--rfunc", pattern]).arg(build(Program::Rust)?.module()?),
            Source::Stress => tool.args(["-seed=1", "-size=40000"]),
        };
        Ok(tool.args(["-o", "-"]).run()?.stdout)
    }

    /// Writes `input.ll`, and `test.sh`, which adds a byte to `runs` each time. Returns the input.
    pub fn prepare(&self, llvm: &Llvm, dir: &Path) -> Result<String> {
        let (text, script) = (self.text(llvm)?, dir.join("test.sh"));
        fs_err::write(dir.join("input.ll"), &text)?;
        let tools = llvm.bin().display().to_string().replace('\'', r"'\''");
        fs_err::write(&script, format!("#!/bin/sh\nPATH='{tools}':$PATH\nprintf . >> runs\n{}\n", self.test))?;
        fs_err::set_permissions(script, std::fs::Permissions::from_mode(0o755))?;
        Ok(text)
    }
}
