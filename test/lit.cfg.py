"""Configuration of the tests in lit/ and programs/."""

import ctypes.util
import glob
import os
import platform
import shutil
import subprocess
import sys

import lit.formats

if not hasattr(config, "weft_build_dir"):
    lit_config.fatal("give lit a path under build/test, not under test")

config.name = "Weft"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs", "parsers", "tools"]
config.test_source_root = os.path.join(config.weft_source_dir, "test")
config.test_exec_root = os.path.join(config.weft_build_dir, "test")

bin_dir = os.path.join(config.weft_build_dir, "bin")
lib_dir = os.path.join(config.weft_build_dir, "lib")
plugin = os.path.join(lib_dir, "libWeft.so")
config.environment["PATH"] = os.pathsep.join(
    [bin_dir, config.llvm_tools_dir, config.environment["PATH"]]
)

# Schedules depend on the machine, so a test that checks one names its own.
fixed_machine = "--weft-target=cpu --weft-cache=32K,512K,8M"

# A name must come before any that is a prefix of it.
config.substitutions += [
    ("%weft-cc", os.path.join(bin_dir, "weft-cc")),
    ("%weft-cxx", os.path.join(bin_dir, "weft-c++")),
    ("%weft-fortran", os.path.join(bin_dir, "weft-fortran")),
    ("%weft-lib", lib_dir),
    ("%weft-include", os.path.join(config.weft_source_dir, "include")),
    ("%avx2", f"--target=x86_64-linux-gnu -march=x86-64-v3 {fixed_machine}"),
    ("%inputs", os.path.join(config.test_source_root, "lit", "Inputs")),
    ("%clangxx", config.clangxx),
    ("%clang", config.clang),
    ("%flang", config.flang),
    ("%opt", f"{config.llvm_tools_dir}/opt -load-pass-plugin={plugin}"),
    ("%plugin", plugin),
    ("%python", sys.executable),
    ("%run-aarch64", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
]

config.available_features.add(platform.machine())
if platform.machine() == "x86_64" and shutil.which("qemu-x86_64"):
    config.available_features.add("qemu-x86_64")
if shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc"):
    config.available_features.add("qemu-aarch64")

if shutil.which("ccache"):
    config.available_features.add("ccache")

config.mpi_names = [
    name
    for name in ["openmpi", "mpich"]
    if shutil.which(f"mpirun.{name}")
    and os.path.exists(f"{lib_dir}/libweft_{name}.so")
]
config.available_features.update(config.mpi_names)
config.substitutions.append(("%launch", f"{config.test_source_root}/launch.sh"))


def first_match(patterns):
    return next((p for each in patterns for p in sorted(glob.glob(each))), None)


def roots(variables, *usual):
    return [*filter(None, map(os.environ.get, variables)), *usual]


def provide(name, text):
    """Makes a feature and a substitution of that name."""
    config.available_features.add(name)
    config.substitutions.append((f"%{name}", text))


def is_recent_toolkit(root):
    ptxas = f"{root}/bin/ptxas"
    usage = [ptxas, "--help"]
    return (
        os.path.exists(f"{root}/nvvm/libdevice/libdevice.10.bc")
        and os.path.exists(ptxas)
        and b"sm_100" in subprocess.run(usage, capture_output=True).stdout
    )


fuzzers = os.path.join(config.test_exec_root, "fuzz", "parsers")
if os.path.exists(f"{fuzzers}/fuzz-schedule"):
    provide("fuzzers", fuzzers)

# scripts/test.sh installs a toolkit here if there is no other.
own_cuda = os.path.join(config.weft_build_dir, "cuda")
cuda_roots = roots(["CUDA_PATH", "CUDA_HOME"], "/usr/local/cuda", own_cuda)
if cuda := next(filter(is_recent_toolkit, cuda_roots), None):
    config.environment["CUDA_PATH"] = cuda
    provide("ptxas", f"{cuda}/bin/ptxas")
    # A toolkit of only the back end's tools has nvcc but not its headers.
    needs = [f"{cuda}/bin/nvcc", f"{cuda}/include/crt/host_config.h"]
    if all(map(os.path.exists, needs)) and shutil.which("g++"):
        provide("nvcc", f"{cuda}/bin/nvcc -allow-unsupported-compiler")
if header := first_match(
    f"{root}/{below}/cuda.h"
    for root in cuda_roots + ["/usr"]
    for below in ["include", "targets/*/include"]
):
    provide("cuda-headers", f"-idirafter {os.path.dirname(header)}")

rocm_roots = roots(["ROCM_PATH"], "/opt/rocm", "/usr")
if ocml := first_match(
    f"{root}/{below}amdgcn/bitcode/ocml.bc"
    for root in rocm_roots
    for below in ["", "lib/", "lib/*/"]
):
    config.environment["HIP_DEVICE_LIB_PATH"] = os.path.dirname(ocml)
    provide("rocm-device-libs", os.path.dirname(ocml))
if hip := first_match(f"{root}/include/hip" for root in rocm_roots):
    include = os.path.dirname(hip)
    provide("hip-headers", f"-D__HIP_PLATFORM_AMD__ -idirafter {include}")
if glob.glob("/usr/include/**/openblas_config.h") and ctypes.util.find_library(
    "openblas"
):
    config.available_features.add("cblas")
