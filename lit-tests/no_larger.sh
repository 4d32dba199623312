#!/usr/bin/env bash
# Usage: no_larger.sh FILE OTHER [PERCENT]. Checks that FILE's loaded bytes are at most that share of OTHER's.
set -euo pipefail
bytes() { llvm-size "$1" | awk 'NR == 2 { print $1 + $2 }'; }
own=$(bytes "$1") other=$(bytes "$2")
echo "$own against $other bytes"
((100 * own <= ${3:-100} * other))
