#!/usr/bin/env bash
# Usage: runs.sh OPT_COMMAND... PIPELINE FILE. A wrongly kept flag shows only once later passes have used it.
set -euo pipefail
result=$("${@:1:$#-2}" -passes="${*: -2:1}" "${*: -1}" -S)
lli <<<"$result"
opt -passes='default<O2>' <<<"$result" | lli
