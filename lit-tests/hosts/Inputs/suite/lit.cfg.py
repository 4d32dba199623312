import subprocess
from typing import Any

import lit.formats

config: Any = globals()["config"]
config.name = "example"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c"]

flags = subprocess.check_output(["whittle", "flags", "opt", "--compiler=opt"], text=True).strip()
config.substitutions.append(("%normalize", f"opt {flags} -passes=whittle-normalize -S"))
