//===- Trials.h - Build and run a program with given schedules ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TUNE_TRIALS_H
#define WEFT_LIB_TUNE_TRIALS_H

#include "weft/Schedules/ScheduleFile.h"
#include "weft/Tune/Tune.h"

#include "llvm/Support/Regex.h"

#include <map>

namespace weft::tune {

struct RegionTime {
  uint64_t Runs = 0;
  double Seconds = 0;
};

/// By a region's key.
template <typename T> using ByRegion = std::map<std::string, T>;

struct Measurement {
  /// The least of the repeats.
  ByRegion<RegionTime> Times;
  double Seconds = 0;
  /// Of the exit status, the standard output and the output files.
  uint64_t OutputHash = 0;
  /// All repeats gave that.
  bool IsRepeatable = true;
};

class Trials {
public:
  /// Works in the existing \p Folder.
  Trials(const Settings &Given, std::string Folder,
         std::vector<llvm::Regex> Ignored)
      : Given(Given), Folder(std::move(Folder)), Ignored(std::move(Ignored)) {}

  /// Returns the schedules that the compiler took.
  llvm::Expected<ByRegion<RegionSchedule>> build(const ScheduleFile &Wanted);
  /// Builds the program as the user will, with the database and no clocks.
  llvm::Error buildForUse();
  llvm::Expected<Measurement> measure(unsigned Repeats,
                                      std::optional<double> Limit);

private:
  std::string pathOf(llvm::StringRef Name) const;
  llvm::Error runBuild(const std::string &Variable);
  llvm::Expected<Measurement> measureOnce(std::optional<double> Limit);
  llvm::Expected<std::string> readOutput(const std::string &Path) const;

  const Settings &Given;
  std::string Folder;
  std::vector<llvm::Regex> Ignored;
};

} // namespace weft::tune

#endif // WEFT_LIB_TUNE_TRIALS_H
