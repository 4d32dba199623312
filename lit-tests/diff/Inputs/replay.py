"""Checks that each step starts from the text that the last one left, and that the last ones match the result of opt.

Both arguments are JSON from `whittle diff`, with so much context that a hunk is a whole function.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any


def sides(change: Any) -> tuple[list[str], list[str]]:
    (hunk,) = change["hunks"]
    old, new = ([line[1:] for line in hunk["lines"] if line[0] != sign] for sign in "+-")
    return old, new


def operations(lines: list[str]) -> list[str]:
    """Names and order follow a function's history, so only the first word of each instruction is compared."""
    return sorted(re.sub(r"^ *(%\S+ = )?", "", line).split()[0] for line in lines if line.startswith(" "))


history, result = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
texts: dict[str, list[str]] = {}
for step in history["steps"]:
    for change in step["changes"]:
        if change["kind"] == "function":
            before, after = sides(change)
            assert texts.get(change["name"], before) == before, (step["number"], change["name"])
            texts[change["name"]] = after
expected = {change["name"]: sides(change)[1] for change in result["changes"] if change["kind"] == "function"}
for name, text in texts.items():
    assert operations(text) == operations(expected.get(name, [])), name
print(len(history["steps"]), "steps follow each other")
