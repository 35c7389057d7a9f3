//===- Step.h - The names of the scheduling steps -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_STEP_H
#define WEFT_TRANSFORMS_STEP_H

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace weft {

enum class Step : uint8_t {
  Privatize,
  Distribute,
  Fuse,
  Interchange,
  Skew,
  Tile,
  UnrollAndJam,
  Vectorize,
  Contract,
  Parallelize,
  Reduce,
  Offload,
  Block,
  TimeTile,
};

/// Indexed by Step.
inline constexpr std::array<std::string_view, 14> StepNames = {
    "privatize", "distribute",     "fuse",      "interchange", "skew",
    "tile",      "unroll-and-jam", "vectorize", "contract",    "parallelize",
    "reduce",    "offload",        "block",     "time-tile"};

class StepSet {
public:
  constexpr StepSet() = default;
  constexpr StepSet(std::initializer_list<Step> Steps) {
    for (Step S : Steps)
      insert(S);
  }

  static constexpr StepSet all() {
    StepSet Set;
    Set.Bits = (1U << StepNames.size()) - 1;
    return Set;
  }

  constexpr void insert(Step S) { Bits |= bit(S); }
  constexpr void erase(Step S) { Bits &= ~bit(S); }
  constexpr StepSet operator&(StepSet Other) const {
    Other.Bits &= Bits;
    return Other;
  }
  constexpr bool contains(Step S) const { return (Bits & bit(S)) != 0; }

private:
  static constexpr unsigned bit(Step S) {
    return 1U << static_cast<unsigned>(S);
  }

  unsigned Bits = 0;
};

} // namespace weft

#endif // WEFT_TRANSFORMS_STEP_H
