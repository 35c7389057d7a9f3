//===- Script.h - What one rank is to do ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Rank 0 alone decides, and tells each rank its part as a list of words. All
// scripts of a plan hold their collective orders in the same sequence, so the
// ranks cannot disagree or wait for each other in a circle.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_SCRIPT_H
#define WEFT_RUNTIME_RANKS_SCRIPT_H

#include "weft/Runtime/Heap.h"

#include <cstdint>
#include <type_traits>

namespace weft::rt {

/// A message is its peer, whether it comes in, and a list of Subarrays.
enum class Order : uint8_t {
  /// A SiteId, a FloatEnvironment, the context's bytes and the WeftRankArrays.
  Enter,
  /// A Range that a worker is about to fill.
  Expect,
  /// A GridShape, and the axes for broadcasts.
  UseGrid,
  /// A count of messages, and those.
  Exchange,
  /// A message.
  Broadcast,
  /// For the last two.
  Wait,
  /// A WeftPiece.
  Compute,
  /// Each rank gets a copy of rank 0's scalars.
  Fork,
  /// Rank 0 joins those, and their errno.
  Join,
  /// A rank.
  SendScalars,
  ReceiveScalars,
  /// Whether to measure memory. Workers report, and give up their data.
  Release,
  Stop,
};

template <typename T> constexpr size_t countWords(size_t Values) {
  return ((Values * sizeof(T)) + sizeof(int64_t) - 1) / sizeof(int64_t);
}

class Script {
public:
  template <typename T> void put(const T &Value) { putWords(&Value, 1); }
  template <typename T> void putList(const T *Values, int64_t Count) {
    put(Count);
    putWords(Values, Count);
  }
  void append(const Script &Other) {
    putWords(Other.Words.begin(), Other.Words.size());
  }

  bool empty() const { return Words.empty(); }
  int64_t countBytes() const { return Words.size() * sizeof(int64_t); }
  bool operator==(const Script &Other) const {
    return std::equal(Words.begin(), Words.end(), Other.Words.begin(),
                      Other.Words.end());
  }

  Vector<int64_t> Words;

private:
  template <typename T> void putWords(const T *Values, size_t Count) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (Count == 0)
      return;
    size_t Old = Words.size();
    Words.resize(Old + countWords<T>(Count));
    Words.end()[-1] = 0;
    std::memcpy(&Words[Old], Values, Count * sizeof(T));
  }
};

class ScriptReader {
public:
  explicit ScriptReader(const Script &Text)
      : Next(Text.Words.begin()), End(Text.Words.end()) {}

  bool atEnd() const { return Next == End; }
  template <typename T> T take() {
    T Value;
    takeWords(&Value, 1);
    return Value;
  }
  /// Adds to \p Values, and returns how many.
  template <typename T> int64_t takeList(Vector<T> &Values) {
    auto Count = take<int64_t>();
    Values.resize(Values.size() + Count);
    if (Count > 0)
      takeWords(Values.end() - Count, Count);
    return Count;
  }

private:
  template <typename T> void takeWords(T *Values, size_t Count) {
    std::memcpy(static_cast<void *>(Values), Next, Count * sizeof(T));
    Next += countWords<T>(Count);
  }

  const int64_t *Next, *End;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_SCRIPT_H
