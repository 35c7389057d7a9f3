//===- StoredSchedules.h - The schedules that the user has given ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PLUGIN_STOREDSCHEDULES_H
#define WEFT_LIB_PLUGIN_STOREDSCHEDULES_H

#include "weft/Plugin/Options.h"
#include "weft/Schedules/ScheduleFile.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace llvm {
class Module;
} // namespace llvm

namespace weft {

struct MachineModel;
class StepError;

/// Reads each file once, and reports what is wrong with it.
class StoredSchedules {
public:
  explicit StoredSchedules(llvm::Module &M) : M(M) {}

  /// Whether regions need their keys and their steps under \p Opts.
  static bool areInUse(const Options &Opts);
  /// Tells machines apart as far as schedules depend on them.
  static std::string nameOf(const MachineModel &Machine, llvm::StringRef Cpu);

  /// Reports a damaged file even if no region will ask for it.
  void load(const Options &Opts);
  /// From the user's own file, else from a tuning run or the database.
  const RegionSchedule *find(const Options &Opts, const RegionSchedule &Wanted);
  /// A step in the user's own file is an error. A tuned one may just not suit
  /// this spelling.
  void reportFailure(const Options &Opts, const RegionSchedule &Wanted,
                     const StepError &Why);
  /// Tells a tuning run which schedule a region got.
  void noteTaken(const Options &Opts, RegionSchedule Taken);
  /// Warns of entries for this module's functions that matched no region.
  void warnOfUnused(const Options &Opts);

private:
  const ScheduleFile &get(const std::string &Path);
  void report(const llvm::Twine &Message);

  llvm::Module &M;
  llvm::StringMap<ScheduleFile> Files;
  llvm::SmallPtrSet<const RegionSchedule *, 8> Used;
  llvm::StringSet<> Reported;
};

} // namespace weft

#endif // WEFT_LIB_PLUGIN_STOREDSCHEDULES_H
