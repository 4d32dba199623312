#!/usr/bin/env bash
# Usage: no_larger.sh SPARE FILE OTHER [PERCENT]
# Checks that FILE's loaded bytes, and SPARE more, are at most that share of OTHER's.
set -euo pipefail
bytes() { llvm-size "$1" | awk 'NR == 2 { print $1 + $2 }'; }
own=$(bytes "$2") other=$(bytes "$3")
echo "$own against $other bytes"
((100 * (own + $1) <= ${4:-100} * other))
