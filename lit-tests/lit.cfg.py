"""Run as: lit lit-tests --param llvm_bin=LLVM_BIN_DIR --param build_dir=CARGO_OUTPUT_DIR"""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

import lit.formats  # type: ignore[import-not-found]

# lit defines both before it runs this file.
config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]


def folder(name: str) -> Path:
    if name not in lit_config.params:
        lit_config.fatal(f"pass --param {name}=DIR, or run `cargo xtask test`")
    return Path(lit_config.params[name]).resolve()


llvm_bin = folder("llvm_bin")
build_dir = folder("build_dir")
version = subprocess.check_output([llvm_bin / "llvm-config", "--version"], text=True)
major = int(version.split(".")[0])
plugin = shlex.quote(str(build_dir / "libwhittle.so"))

config.name = f"whittle-llvm-{major}"
# The tests are written for bash, which lit 23 uses only if asked twice.
insist = {"force_execute_external": True} if lit.__versioninfo__[0] >= 23 else {}
config.test_format = lit.formats.ShTest(execute_external=True, **insist)
config.suffixes = [".ll", ".c", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build_dir / "lit")

tools = [llvm_bin, build_dir, build_dir / "examples"]
config.environment["PATH"] = os.pathsep.join([*map(str, tools), os.environ["PATH"]])
for name in ("HOME", "CARGO_HOME", "RUSTUP_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

config.available_features.add(f"llvm-{major}")
config.available_features.add(f"host-{os.uname().machine}")
config.available_features.update(f"llvm-{old}-or-newer" for old in range(19, major + 1))
# `%runs PIPELINE FILE` checks that main returns 0 after the pipeline, and again after a following O2.
runs = f"bash {shlex.quote(str(Path(__file__).parent / 'runs.sh'))} %opt"
compare_sizes = f"bash {shlex.quote(str(Path(__file__).parent / 'no_larger.sh'))}"
# LLVM reads padding and spare bits on purpose, so only the addresses are checked.
memcheck = "valgrind -q --error-exitcode=99 --undef-value-errors=no " if "valgrind" in lit_config.params else ""
if memcheck:
    config.available_features.add("valgrind")
config.substitutions += [
    ("%runs", runs),
    ("%no_larger", f"{compare_sizes} 0"),
    ("%smaller", f"{compare_sizes} 1"),
    # Succeeds if the object, executable or text holds a function that the size passes made.
    ("%shares", "grep -caE '[.](outlined|merged|shared)'"),
    ("%every_rewrite", "env WHITTLE_OPTIONS='whittle-shrink<no-cost>'"),
    ("%plugin", plugin),
    ("%opt", f"{memcheck}opt -load-pass-plugin={plugin}"),
    ("%clangxx", f"clang++ -fpass-plugin={plugin}"),
    ("%clang", f"clang -fpass-plugin={plugin}"),
    ("%llvm_major", str(major)),
]

runtime = subprocess.check_output([llvm_bin / "clang", "--print-resource-dir"], text=True).strip()
if any(Path(runtime).glob("lib/*/libclang_rt.asan*")):
    config.available_features.add("compiler-rt")

# The folder of a rustc and a cargo that have this LLVM. They may be too old to build Whittle, so each test asks for them.
if "rust_bin" in lit_config.params:
    config.available_features.add("matching-rustc")
    config.substitutions.append(("%use_matching_rust", f'export PATH={shlex.quote(str(folder("rust_bin")))}:"$PATH"'))

others = (shutil.which(f"opt-{other}") for other in range(19, 24) if other != major)
if other_opt := next(filter(None, others), None):
    config.available_features.add("other-llvm")
    config.substitutions.append(("%other_opt", shlex.quote(other_opt)))
