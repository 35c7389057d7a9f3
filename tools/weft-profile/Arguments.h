//===- Arguments.h - The command line of weft profile ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_WEFT_PROFILE_ARGUMENTS_H
#define WEFT_TOOLS_WEFT_PROFILE_ARGUMENTS_H

#include "weft/Profile/Formats.h"
#include "weft/Profile/Profiler.h"

namespace weft::profile {

struct Output {
  void (*Write)(const Report &, llvm::raw_ostream &);
  /// "-" for standard output, and empty for standard error.
  std::string Path;
};

struct Arguments {
  bool WantsHelp = false;
  ProfilerOptions Run;
  /// Stored profiles, or empty.
  std::string Input, Baseline;
  std::vector<Output> Outputs;
  std::optional<double> Threshold;
  std::optional<size_t> MaxRows;
};

llvm::Expected<Arguments> parseArguments(llvm::ArrayRef<llvm::StringRef> Words);
void printHelp(llvm::raw_ostream &OS);

} // namespace weft::profile

#endif // WEFT_TOOLS_WEFT_PROFILE_ARGUMENTS_H
