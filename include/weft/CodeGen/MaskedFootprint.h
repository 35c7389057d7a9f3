//===- MaskedFootprint.h - Bounds the reads under a padding test ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A window that is tested with y * stride + u - pad < h is beyond isl, so its
// footprint includes the padding, and with that any array allocated next to it.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_MASKEDFOOTPRINT_H
#define WEFT_CODEGEN_MASKEDFOOTPRINT_H

#include "weft/CodeGen/Extremes.h"

namespace weft {

class MaskedFootprint {
public:
  MaskedFootprint(Region &R, const Container &Data);

  /// The part of \p Loose that the tests leave.
  ByteRange narrow(Emitter &E, ByteRange Loose) const;

  /// The least and the greatest value of \p Index, if it is the offset of one
  /// of these reads.
  std::optional<Span> valuesOf(Emitter &E,
                               const Assumptions::NoWrap &Index) const;

private:
  /// Where Premise is not negative, Slack is not either.
  struct Test {
    Polynomial Slack, Premise;
  };
  struct Read {
    const Memlet *Source;
    std::vector<Interval> Box = {};
    std::vector<Test> Tests = {};
    /// The tests mean that only if these fit in 32 bits.
    std::vector<Polynomial> Narrow = {};
  };

  static void findTests(Region &R, const Expr &Condition, bool Outcome,
                        Read &Access);
  Span offsetsOf(Emitter &E, const Read &Access) const;

  const Container &Data;
  /// Empty if nothing is to be gained.
  std::vector<Read> Reads;
};

} // namespace weft

#endif // WEFT_CODEGEN_MASKEDFOOTPRINT_H
