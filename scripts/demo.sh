#!/usr/bin/env bash
# Builds Weft, then compiles one unchanged program with and without it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${WEFT_BUILD_DIR:-$root/build}")
"$root/scripts/build.sh" Weft weft_rt weft_rt_static weft-cc weft-c++ weft-fortran

out=$build/demo
mkdir -p "$out"
cd "$root"
clang=$(command -v clang-22 || command -v clang)
flags=(-O3 -march=native examples/matmul.c)

printf '\n$ %s\n' "${clang##*/} ${flags[*]}"
"$clang" "${flags[@]}" -o "$out/clang"
printf '$ %s\n' "weft-cc ${flags[*]} -Rpass=weft -Rpass-missed=weft"
"$build/bin/weft-cc" "${flags[@]}" -Rpass=weft -Rpass-missed=weft -o "$out/weft"

# Runs one build and prints the time of its kernel.
measure() {
  if ! "$out/$1" >"$out/$1.out" 2>"$out/$1.err"; then
    cat "$out/$1.err" >&2
    echo "The $1 build failed to run." >&2
    return 1
  fi
  sed -n 's/^kernel seconds: //p' "$out/$1.err"
}

plain=$(measure clang)
weft=$(measure weft)
LC_ALL=C awk -v plain="$plain" -v weft="$weft" 'BEGIN {
  printf "\nclang   %8.3f s\nweft-cc %8.3f s\n", plain, weft
  printf "Weft is %.1f times as fast.\n", plain / weft
}'

if ! diff "$out/clang.out" "$out/weft.out"; then
  echo "The outputs differ." >&2
  exit 1
fi
echo "The outputs agree: $(cat "$out/weft.out")"
