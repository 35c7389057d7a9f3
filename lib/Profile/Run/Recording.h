//===- Recording.h - The samples of a run ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_RECORDING_H
#define WEFT_LIB_PROFILE_RUN_RECORDING_H

#include "AddressMaps.h"

namespace weft::profile {

class Recording {
public:
  struct Frame {
    /// In a caller, an address within the call.
    Location Where;
    std::optional<unsigned> Caller;
  };

  struct Sample {
    /// On the monotonic clock.
    double EndSeconds;
    /// The CPU time up to then that the sample stands for.
    double Seconds;
    pid_t Thread;
    /// The innermost frame.
    unsigned Stack;
  };

  /// Beyond \p MaxSamples, neighbouring samples of a thread are merged.
  explicit Recording(size_t MaxSamples = size_t(1) << 22)
      : MaxSamples(MaxSamples) {}

  /// Unwinds the stack.
  void add(pid_t Process, Sample New, const AddressMap &Map, Registers State,
           llvm::ArrayRef<uint8_t> Stack);

  Binaries Files;
  /// A tree, in which callers come first.
  std::vector<Frame> Frames;
  std::vector<Sample> Samples;
  std::set<pid_t> Processes;
  /// Samples that were taken; of those, the ones whose stack is incomplete;
  /// and those that the kernel had no room for.
  uint64_t Taken = 0, CutShort = 0, Lost = 0;
  /// By the kernel's account, of the processes that were waited for.
  double UserSeconds = 0;
  /// Estimates of the instructions run near each place, where the hardware
  /// counts them.
  std::map<Location, double> Retired;

private:
  void thin();

  size_t MaxSamples;
  /// How many samples make one.
  unsigned Thinning = 1;
  /// For each thread, the count and the time of samples not kept yet.
  std::map<pid_t, std::pair<unsigned, double>> Skipped;
  std::map<std::pair<std::optional<unsigned>, Location>, unsigned> FrameIndex;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_RECORDING_H
