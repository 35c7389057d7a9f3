//===- Director.h - Rank 0's side of the job ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_DIRECTOR_H
#define WEFT_RUNTIME_RANKS_DIRECTOR_H

#include "weft/Runtime/Ranks/Performer.h"
#include "weft/Runtime/Ranks/RankCosts.h"

namespace weft::rt {

/// Where distributed regions go. One thread uses it at a time, in the standard
/// floating-point mode.
class Director {
public:
  /// What a call leaves in the caller's thread.
  struct Effects {
    int Errno = 0;
    unsigned FloatFlags = 0;
  };

  /// Returns whether the region has run.
  virtual bool run(WeftRankSite &Site, const WeftRankRun &Run,
                   const FloatEnvironment &Mode) = 0;
  virtual bool takeOver(int64_t Cycles, int64_t InnerCycles, int64_t Runs,
                        int64_t Bytes) = 0;
  virtual void read(Range Bytes) = 0;
  virtual void overwrite(Range Bytes) = 0;
  virtual void writeBack() = 0;
  virtual void stop() = 0;

  /// From a run until the next write-back.
  bool HoldsData = false;
  Effects Pending;

protected:
  ~Director() = default;

  /// The ranks and a device never hold data at the same time.
  static void writeBackDevice();
  /// Runs all of a region here, in memory that must be current.
  void runWhole(const WeftRankSite &Site, const WeftRankRun &Run,
                const FloatEnvironment &Mode);
};

/// \p Self is rank 0.
Director *createDirector(Performer &Self, const Cluster &Job, bool IsForced);

/// One that only plans and costs the regions, for each of a list of rank counts
/// such as "2,4,8", and reports when it stops.
Director *createPredictor(const char *RankCounts);

/// Hands the regions to \p Chosen from now on.
void installDirector(Director &Chosen, int64_t FewestCycles);

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_DIRECTOR_H
