//===- OpenMP.h - Access to the OpenMP runtimes ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime does not link libomp. If it did, libomp's omp_* and GOMP_*
// symbols could take the place of those of a program that uses libgomp, and
// every program would pay for loading it.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OPENMP_H
#define WEFT_RUNTIME_OPENMP_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace weft::rt {

/// libomp's ident_t.
struct KmpLocation {
  int32_t Reserved1, Flags, Reserved2, Reserved3;
  const char *Source;
};

using KmpMicrotask = void (*)(const int32_t *GlobalId, const int32_t *TeamId,
                              void *Argument);

/// The entry points of libomp that run a team.
struct KmpInterface {
  int32_t (*GlobalThreadNum)(const KmpLocation *) = nullptr;
  int32_t (*BoundNumThreads)(const KmpLocation *) = nullptr;
  void (*PushNumThreads)(const KmpLocation *, int32_t GlobalId,
                         int32_t Threads) = nullptr;
  void (*ForkCall)(const KmpLocation *, int32_t Arguments, KmpMicrotask,
                   ...) = nullptr;
  void (*SetBlocktime)(int Milliseconds) = nullptr;
  int (*GetLevel)() = nullptr;
  size_t (*GetStackBytes)() = nullptr;
  void (*SetStackBytes)(size_t) = nullptr;

  bool isComplete() const {
    return GlobalThreadNum && BoundNumThreads && PushNumThreads && ForkCall &&
           SetBlocktime && GetLevel && GetStackBytes && SetStackBytes;
  }
};

/// The OpenMP runtimes that the program itself uses. Any member may be null.
struct ProgramOpenMP {
  /// omp_get_level of each runtime.
  std::array<int (*)(), 3> GetLevel = {};
  int (*GetMaxThreads)() = nullptr;
  /// True if Weft's workers are the program's OpenMP threads too.
  bool HasLibomp = false;
};

/// Loads nothing.
ProgramOpenMP findProgramOpenMP();

/// Keeps the first OpenMP that it finds for getProgramOpenMP.
void lookForProgramOpenMP();
const ProgramOpenMP &getProgramOpenMP();

/// Whether the environment asks more of OpenMP than a number of threads.
bool hasSettingsForOpenMP();

/// Returns the program's libomp, or else loads one. The result is incomplete if
/// there is none.
KmpInterface loadLibomp();

} // namespace weft::rt

#endif // WEFT_RUNTIME_OPENMP_H
