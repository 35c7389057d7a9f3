//===- OpenMP.cpp - What the program and its user do with OpenMP ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/OpenMP.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <unistd.h>

using namespace weft::rt;

static constexpr ProgramOpenMP NoOpenMP;
static std::atomic<const ProgramOpenMP *> Known = &NoOpenMP;

/// Takes no lock, which a fork could leave held.
void weft::rt::lookForProgramOpenMP() {
  const ProgramOpenMP *Before = Known;
  if (Before != &NoOpenMP)
    return;
  ProgramOpenMP Found = findProgramOpenMP();
  if (!Found.GetMaxThreads && !Found.HasLibomp)
    return;
  void *Memory = std::malloc(sizeof(Found));
  if (Memory &&
      !Known.compare_exchange_strong(Before, new (Memory) ProgramOpenMP(Found)))
    std::free(Memory);
}

const ProgramOpenMP &weft::rt::getProgramOpenMP() { return *Known; }

bool weft::rt::hasSettingsForOpenMP() {
  for (char **Entry = environ; Entry && *Entry; ++Entry) {
    auto StartsWith = [&](const char *Prefix) {
      return std::strncmp(*Entry, Prefix, std::strlen(Prefix)) == 0;
    };
    if ((StartsWith("OMP_") || StartsWith("KMP_") || StartsWith("GOMP_")) &&
        !StartsWith("OMP_NUM_THREADS=") && !StartsWith("OMP_THREAD_LIMIT="))
      return true;
  }
  return false;
}
