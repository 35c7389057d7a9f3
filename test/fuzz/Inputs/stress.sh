#!/usr/bin/env bash
# Usage: stress.sh FIRST LAST OPT...
# OPT is opt with the plugin loaded, and llvm-stress is beside it.
set -euo pipefail

for ((number = $1; number <= $2; number++)); do
  passes='weft,weft-residency'
  ((number % 2)) || passes='default<O2>'
  "${3%opt}llvm-stress" -seed="$number" -size=$((20 + number % 7 * 60)) |
    "${@:3}" -mtriple=x86_64-linux-gnu -passes="$passes" -disable-output \
      -weft-stress="$number" -weft-target=emulator,mpi ||
    { echo "module $number failed" >&2 && exit 1; }
done
