//===- Difference.h - Two runs compared -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_CHECK_DIFFERENCE_H
#define WEFT_RUNTIME_CHECK_DIFFERENCE_H

#include "weft/Runtime/Check/StoreLog.h"

namespace weft::rt {

/// How memory differs from what the original loops left in a log.
struct Difference {
  struct Element {
    StoreLog::Writer By;
    const char *Address;
    /// The original loops do not store to it; By stores to its neighbours.
    bool IsStray;
    alignas(16) std::array<char, 16> Expected, Found;

    /// From the writer's base; 0 if there is none.
    int64_t index() const;
  };

  /// Compares, and puts back what the original loops have stored. With
  /// \p OwnsGaps, no other thread may have stored between the loops' stores.
  static Difference repair(const StoreLog &Log, bool OwnsGaps);

  int64_t Count = 0;
  /// In the first array that differs, the one with the lowest index.
  Element First = {};
  /// The largest difference, over the largest magnitude in its array.
  double Relative = 0;
  /// All are between finite floating-point values.
  bool AreAllReal = true;
};

/// With all the digits that tell two values apart.
std::array<char, 48> formatValue(const WeftStore &Store, const char *Value);

} // namespace weft::rt

#endif // WEFT_RUNTIME_CHECK_DIFFERENCE_H
