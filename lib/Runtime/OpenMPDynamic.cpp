//===- OpenMPDynamic.cpp - Finds libomp with the dynamic loader -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/OpenMP.h"

#include "Vendors/VendorLibrary.h"

#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <optional>
#include <unistd.h>

using namespace weft::rt;

static constexpr const char *LibompName = "libomp.so.5";

template <typename Function>
static void bind(Function *&Pointer, void *Library, const char *Name) {
  Pointer = reinterpret_cast<Function *>(dlsym(Library, Name));
}

static void *findLoaded(const char *Name) {
  return dlopen(Name, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
}

/// A second copy of libomp aborts the process, so one that is there already
/// must be used, whatever its name. RTLD_DEFAULT is null, hence the optional.
static std::optional<void *> findLoadedLibomp() {
  if (const void *Fork = dlsym(RTLD_DEFAULT, "__kmpc_fork_call")) {
    // Through the library's own handle, libgomp cannot shadow omp_*.
    Dl_info Info = {};
    void *Library = dladdr(Fork, &Info) ? findLoaded(Info.dli_fname) : nullptr;
    return Library ? Library : RTLD_DEFAULT;
  }
  for (const char *Name : {LibompName, "libomp.so", "libiomp5.so"})
    if (void *Library = findLoaded(Name))
      return Library;
  return std::nullopt;
}

static const pid_t FirstProcess = getpid();

/// dlopen searches the disk for a library that is not loaded, which takes as
/// long as to start a thread.
static bool mayHaveOpenMP() {
  auto IsNamedSo = [](dl_phdr_info *Object, size_t, void *) -> int {
    const char *Slash = std::strrchr(Object->dlpi_name, '/');
    return std::strstr(Slash ? Slash : Object->dlpi_name, "omp") != nullptr;
  };
  // A forked child may have inherited the lock of this list.
  return getpid() != FirstProcess || dl_iterate_phdr(IsNamedSo, nullptr) != 0 ||
         dlsym(RTLD_DEFAULT, "omp_get_level");
}

static ProgramOpenMP bindProgramOpenMP() {
  ProgramOpenMP Program;
  if (void *Libgomp = findLoaded("libgomp.so.1")) {
    bind(Program.GetLevel[0], Libgomp, "omp_get_level");
    bind(Program.GetMaxThreads, Libgomp, "omp_get_max_threads");
  }
  if (std::optional<void *> Libomp = findLoadedLibomp()) {
    bind(Program.GetLevel[1], *Libomp, "omp_get_level");
    bind(Program.GetMaxThreads, *Libomp, "omp_get_max_threads");
    Program.HasLibomp = true;
  }

  // With both runtimes, or one by another name, the program's calls go to the
  // first in the search order.
  if (dlsym(RTLD_DEFAULT, "GOMP_parallel")) {
    bind(Program.GetLevel[2], RTLD_DEFAULT, "omp_get_level");
    bind(Program.GetMaxThreads, RTLD_DEFAULT, "omp_get_max_threads");
  }
  return Program;
}

ProgramOpenMP weft::rt::findProgramOpenMP() {
  ProgramOpenMP Program =
      mayHaveOpenMP() ? bindProgramOpenMP() : ProgramOpenMP();
  dlerror(); // The failed lookups are none of the program's business.
  return Program;
}

KmpInterface weft::rt::loadLibomp() {
  std::optional<void *> Library = findLoadedLibomp();
  bool MayLoad = !Library && !vendor::findOwnName();
  for (const char *Name : {LibompName, "libomp.so"})
    if (MayLoad && !Library)
      if (void *Loaded = dlopen(Name, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE))
        Library = Loaded;

  KmpInterface Kmp;
  if (Library) {
    bind(Kmp.GlobalThreadNum, *Library, "__kmpc_global_thread_num");
    bind(Kmp.BoundNumThreads, *Library, "__kmpc_bound_num_threads");
    bind(Kmp.PushNumThreads, *Library, "__kmpc_push_num_threads");
    bind(Kmp.ForkCall, *Library, "__kmpc_fork_call");
    bind(Kmp.SetBlocktime, *Library, "kmpc_set_blocktime");
    bind(Kmp.GetLevel, *Library, "omp_get_level");
    bind(Kmp.GetStackBytes, *Library, "kmp_get_stacksize_s");
    bind(Kmp.SetStackBytes, *Library, "kmp_set_stacksize_s");
  }
  dlerror();
  return Kmp;
}
