#!/bin/sh
# Succeeds if the first program has less code and data than the second.
set -eu
bytes() { llvm-size "$1" | awk 'NR == 2 { print $1 + $2 }'; }
new=$(bytes "$1")
old=$(bytes "$2")
echo "$1: $new bytes; $2: $old bytes"
[ "$new" -lt "$old" ]
