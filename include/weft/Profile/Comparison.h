//===- Comparison.h - The same loops in two runs --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PROFILE_COMPARISON_H
#define WEFT_PROFILE_COMPARISON_H

#include "weft/Profile/Profile.h"

namespace weft::profile {

/// A loop of the source, which may be many of the machine code.
struct ComparedLoop {
  std::string Function;
  std::optional<SourceRange> Source;
  /// Exclusive seconds on the busiest thread, if the run was seen there.
  std::optional<double> Before, After;
  /// The greater of its two exclusive coverages.
  double Percent = 0;

  std::optional<double> speedup() const;
};

struct Comparison {
  RunSummary Baseline;
  /// The greatest change comes first.
  std::vector<ComparedLoop> Loops;
};

Comparison compare(const Profile &Before, const Profile &After);

} // namespace weft::profile

#endif // WEFT_PROFILE_COMPARISON_H
