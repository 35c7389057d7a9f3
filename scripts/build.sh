#!/usr/bin/env bash
# Installs what is missing and builds Weft in build/, or in $WEFT_BUILD_DIR.
# Arguments are the targets to build; by default, all of them.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${WEFT_BUILD_DIR:-$root/build}
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

require cmake:cmake ninja-build:ninja clang-22:@/bin/clang lld-22:@/bin/ld.lld \
  llvm-22-dev:@/include/llvm libpolly-22-dev:@/include/polly \
  llvm-22-tools:@/bin/FileCheck libomp-22-dev:@/lib/clang/22/include/omp.h \
  libclang-rt-22-dev:@/lib/clang/22/lib libgtest-dev:/usr/include/gtest
# MPI is optional. Elsewhere, the build uses what it finds.
if is_debian_12 && [[ -z ${WEFT_NO_MPI:-} ]]; then
  require pkgconf:pkg-config libopenmpi-dev:mpicc.openmpi openmpi-bin:mpirun.openmpi
fi

if [[ ! -e $build/build.ninja ]]; then
  # CC and CXX may name another compiler, or even Weft's own drivers.
  tools=$("$(command -v llvm-config-22 || command -v llvm-config)" --bindir)
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING \
    -DCMAKE_C_COMPILER="$tools/clang" -DCMAKE_CXX_COMPILER="$tools/clang++"
fi
ninja -C "$build" -j "$(nproc)" "$@"
