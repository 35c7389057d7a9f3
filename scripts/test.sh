#!/usr/bin/env bash
# Builds Weft and runs all its tests: GoogleTest, lit and whole programs.
# Arguments go to lit, for example --filter=Runtime.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${WEFT_BUILD_DIR:-$root/build}
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

packages=(flang-22:@/bin/flang python3:python3 make:make gcc:gcc
  clang-tools-22:@/bin/clang-offload-bundler qemu-user:qemu-aarch64 pkgconf:pkg-config)
if [[ $(uname -m) != aarch64 ]]; then
  packages+=(gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc
    libc6-dev-arm64-cross:/usr/aarch64-linux-gnu/include)
fi
# Elsewhere, the tests that need these are skipped if they are missing.
if is_debian_12; then
  packages+=(libamdhip64-dev:/usr/include/hip rocm-device-libs:/usr/lib/cmake/AMDDeviceLibs
    libopenblas-dev:/usr/share/doc/libopenblas-dev
    chromium-headless-shell:chromium-headless-shell ccache:ccache)
  [[ -n ${WEFT_NO_MPI:-} ]] || packages+=(libmpich-dev:mpicc.mpich mpich:mpirun.mpich)
fi
require "${packages[@]}"
"$root/scripts/build.sh"
provide_cuda "$(realpath "$build")/cuda"

results=$build/test/results.json
rm -f "$results"
status=0
"$(command -v lit-22 || command -v lit)" -sv -o "$results" "$@" "$build/test" ||
  status=$?

python3 - "$results" <<'END'
import json, sys
with open(sys.argv[1]) as results:
    codes = [test["code"] for test in json.load(results)["tests"]]
passed = codes.count("PASS")
failed = sum(code in ("FAIL", "XPASS", "UNRESOLVED", "TIMEOUT") for code in codes)
print(f"{passed} passed, {failed} failed")
END
exit "$status"
