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

#ifndef WEFT_LIB_CODEGEN_MASKEDFOOTPRINT_H
#define WEFT_LIB_CODEGEN_MASKEDFOOTPRINT_H

#include "Extremes.h"

namespace weft {

class MaskedFootprint {
public:
  MaskedFootprint(Region &R, const Container &Data);

  /// The part of \p Loose that the tests leave.
  ByteRange narrow(Emitter &E, ByteRange Loose) const;

private:
  /// Where Premise is not negative, Slack is not either.
  struct Test {
    Polynomial Slack, Premise;
  };
  struct Read {
    Polynomial Offset;
    std::vector<Interval> Box;
    std::vector<Test> Tests;
  };

  static void findTests(Region &R, const Expr &Condition, bool Outcome,
                        std::vector<Test> &Tests);
  Span offsetsOf(Emitter &E, const Read &Access) const;

  const Container &Data;
  /// Empty if nothing is to be gained.
  std::vector<Read> Reads;
};

} // namespace weft

#endif // WEFT_LIB_CODEGEN_MASKEDFOOTPRINT_H
