//===- ByteSet.h - Sets of addresses, as values ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Unlike a RangeSet, which changes a range at a time, these are combined whole.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_BYTESET_H
#define WEFT_RUNTIME_RANKS_BYTESET_H

#include "weft/Runtime/Offload/RangeSet.h"

namespace weft::rt {

class ByteSet {
public:
  ByteSet() = default;
  explicit ByteSet(Range Bytes) { append(Bytes); }
  /// From ranges in any order.
  explicit ByteSet(Vector<Range> Ranges);

  ByteSet copy() const;

  const Range *begin() const { return Runs.begin(); }
  const Range *end() const { return Runs.end(); }
  bool empty() const { return Runs.empty(); }
  int64_t countRuns() const { return static_cast<int64_t>(Runs.size()); }
  int64_t countBytes() const;
  Range getHull() const;
  bool overlaps(Range Bytes) const;
  bool covers(Range Bytes) const;

  ByteSet operator|(const ByteSet &Other) const;
  ByteSet operator&(const ByteSet &Other) const;
  ByteSet operator-(const ByteSet &Other) const;
  bool operator==(const ByteSet &Other) const;

  /// Removes the lowest \p Bytes, or all if there are fewer, and returns them.
  ByteSet takeFirst(int64_t Bytes);

private:
  /// \p Next must not begin before the last run does.
  void append(Range Next);
  /// The first run from \p From on that ends after \p Address.
  const Range *seek(const Range *From, int64_t Address) const;

  /// Sorted; no two touch.
  Vector<Range> Runs;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_BYTESET_H
