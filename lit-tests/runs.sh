#!/usr/bin/env bash
# Usage: runs.sh PLUGIN PIPELINE FILE. A wrongly kept flag shows only once later passes have used it.
set -euo pipefail
opt -load-pass-plugin="$1" -passes="$2" "$3" | lli
opt -load-pass-plugin="$1" -passes="$2" "$3" | opt -passes='default<O2>' | lli
