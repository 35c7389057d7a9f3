//===- Profiler.h - Runs a program and finds its loops --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PROFILE_PROFILER_H
#define WEFT_PROFILE_PROFILER_H

#include "weft/Profile/Profile.h"

#include "llvm/Support/Error.h"

namespace weft::profile {

enum class SamplerChoice : uint8_t { Automatic, PerfEvents, Timer };

struct ProfilerOptions {
  std::vector<std::string> Command;
  SamplerChoice Sampler = SamplerChoice::Automatic;
  /// Samples a second on each thread, with perf events.
  unsigned Frequency = 500;
  /// Run the program again, to count its floating-point operations.
  bool CountOperations = false;
  /// Whose scheduling model to use; empty for this machine's.
  std::string Cpu;
};

/// The program could not be started.
class LaunchError : public llvm::ErrorInfo<LaunchError, llvm::StringError> {
public:
  using ErrorInfo::ErrorInfo;
  static char ID;
};

/// Signals that would end this process go to the program instead. They stay
/// blocked afterwards, so that the report gets written.
llvm::Expected<Profile> profileProgram(const ProfilerOptions &Opts);

/// Ends this process as the program ended.
[[noreturn]] void exitAs(const RunSummary &Run);

} // namespace weft::profile

#endif // WEFT_PROFILE_PROFILER_H
