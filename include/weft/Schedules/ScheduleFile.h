//===- ScheduleFile.h - Schedules as text ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One format serves schedule files and tuning databases; docs/schedules.md
// describes it. This needs only LLVM's Support library.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SCHEDULES_SCHEDULEFILE_H
#define WEFT_SCHEDULES_SCHEDULEFILE_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace weft {

/// "T3", or "T3:-i1" for one of its loops, or "T3:i1/64" for tiles of that.
struct StepOperand {
  unsigned Tasklet = 0;
  std::optional<unsigned> Dim = std::nullopt;
  int Sign = 1, TileSize = 1;
};

/// NAME OPERAND... [| OPERAND...]... [by SIZE...]
struct ScheduleStep {
  std::string Name;
  std::vector<std::vector<StepOperand>> Groups = {};
  llvm::SmallVector<int> Sizes = {};
  /// Where it was read.
  unsigned Line = 0;

  std::string str() const;
};

struct RegionSchedule {
  /// What the region computes, however it is spelt.
  std::string Key;
  /// If set, it applies only to this function, or on this machine.
  std::string Function, Machine;
  /// Chooses between regions with one key in one function.
  unsigned SourceLine = 0;
  /// For each tasklet, its iterators in the key's order.
  std::vector<std::string> Loops;
  std::vector<ScheduleStep> Steps;
  /// Those above it and in it, each with its '#'. All are written above it.
  std::vector<std::string> Comments;

  std::string str() const;
};

struct ScheduleFile {
  static constexpr unsigned Version = 1;

  /// An error names the file and the line.
  static llvm::Expected<ScheduleFile> read(llvm::StringRef Path);
  static llvm::Expected<ScheduleFile> parse(llvm::StringRef Text,
                                            llvm::StringRef Path);
  /// Replaces the file in one step, so a reader sees all of one version.
  llvm::Error write(llvm::StringRef Path) const;

  /// The entry that applies to the region \p Wanted, if any.
  const RegionSchedule *find(const RegionSchedule &Wanted) const;

  std::vector<RegionSchedule> Regions;
  /// Those after the last region.
  std::vector<std::string> LastComments = {};
};

/// The files in the folder of a tuning run: the schedules to try, a folder of
/// those that the compiler took, and what each region's runs took.
inline constexpr llvm::StringLiteral TrialFile = "trial", TakenFolder = "taken",
                                     TimesFile = "times";

} // namespace weft

#endif // WEFT_SCHEDULES_SCHEDULEFILE_H
