//===- PassOptions.h - The audit's options in a compile -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FP64_PASSOPTIONS_H
#define WEFT_FP64_PASSOPTIONS_H

#include <cstdint>
#include <string>

namespace weft::fp64 {

struct PassOptions {
  enum class Severity : uint8_t { Off, Warn, Error };
  /// fp64=off|warn|error.
  Severity Level = Severity::Off;
  /// False under fp64-no-moves.
  bool CountMoves = true;
  /// fp64-allow=FILE, or empty.
  std::string AllowList;

  bool operator==(const PassOptions &O) const {
    return Level == O.Level && CountMoves == O.CountMoves &&
           AllowList == O.AllowList;
  }
};

} // namespace weft::fp64

#endif // WEFT_FP64_PASSOPTIONS_H
