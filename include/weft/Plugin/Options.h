//===- Options.h - The user's options -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One table of options serves the plugin and the drivers. It uses no LLVM
// library, so that a driver starts without loading one.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PLUGIN_OPTIONS_H
#define WEFT_PLUGIN_OPTIONS_H

#include "weft/Offload/DeviceOptions.h"
#include "weft/Transforms/Step.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// The oldest glibc that the program must run with, if it may use libmvec.
enum class Libmvec : uint8_t { None, Glibc222, Glibc235 };

/// Which objects carry notes for weft profile.
enum class NoteScope : uint8_t { None, Regions, All };

struct SourcePlace {
  std::string File;
  uint64_t Line;
};

struct Options {
  /// False under target=serial, whose code needs no runtime library.
  bool UseRuntime = true;
  /// False if the targets include serial and not cpu.
  bool UseThreads = true;
  /// True if they include mpi.
  bool UseRanks = false;
  DeviceOptions Devices;
  /// reassociate: floating-point sums may be reordered.
  bool Reassociate = false;
  /// blas: matrix products may call a vendor's library.
  bool UseBlas = false;
  /// libmvec=VERSION.
  Libmvec VectorLibrary = Libmvec::None;
  /// dump-graph=DIR, or empty.
  std::string DumpGraphDir;
  /// notes=WHICH.
  NoteScope Notes = NoteScope::Regions;

  /// schedule=FILE, tuning=FILE and trial=DIR, or empty.
  std::string ScheduleFile, TuningFile, TrialDir;
  /// skip=NAME,...: functions, and loops by their first lines, to leave alone.
  std::vector<std::string> SkippedFunctions;
  std::vector<SourcePlace> SkippedLoops;
  /// steps=NAME,...: the steps that the scheduler may use.
  StepSet Steps = StepSet::all();
  /// cache=L1,L2,L3 in bytes; zero where the target's own size applies.
  std::array<uint64_t, 3> CacheBytes = {};
  /// budget=N: the isl operations that one nest may take.
  uint64_t Budget = 2000000;
  /// stress=N: take every nest at every size, with a legal schedule picked
  /// pseudo-randomly from N. With 0 the schedule is the usual one.
  std::optional<uint64_t> Stress;
};

/// Applies one "name" or "name=value". On failure, returns a message that names
/// the cause and lists the valid options or values.
std::optional<std::string> applyOption(std::string_view Text, Options &Opts);

/// One line for each option, each name preceded by \p Prefix.
std::string describeOptions(std::string_view Prefix);

} // namespace weft

#endif // WEFT_PLUGIN_OPTIONS_H
