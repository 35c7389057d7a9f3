//===- RowPairs.h - Sums two long sparse rows side by side ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each term of a row waits for the one before, and a long row fills the
// processor's window, so the next row cannot start. Here the inner loops of two
// rows run together for as long as both go on. The two iterations then run as
// usual, except that their inner loops start where that left off.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_ROWPAIRS_H
#define WEFT_CODEGEN_ROWPAIRS_H

#include "weft/CodeGen/BodyCopy.h"

namespace weft {

class RowPairs {
public:
  /// Whether the body of \p T has one inner loop, which sums, and stores
  /// nothing until that has finished.
  static bool appliesTo(const Region &R, const Tasklet &T);

  /// \p Rows is the whole loop. Each worker must get both rows of a pair.
  RowPairs(Emitter &E, const Tasklet &T, Span Rows);

  using Tests = llvm::function_ref<void(BodyCopy &)>;
  /// Comes in front of each iteration. \p MayRun is false after a hit.
  void runAhead(llvm::Value *Iterator, llvm::Value *MayRun, Tests AddTests);
  /// Makes \p Copy, which is that iteration, skip what has been done.
  void resume(BodyCopy &Copy);

private:
  void interleave(llvm::Value *Iterator, Tests AddTests);

  Emitter &E;
  const Tasklet &T;
  const llvm::Loop &Inner;
  Span Rows;
  /// Stack slots: whether the last row was long, and whether this pair has run.
  llvm::Value *WasLong = nullptr, *HasRun = nullptr;
  /// For each row of the pair, a slot for each phi of the inner loop.
  std::array<Values, 2> States;
  llvm::Value *IsFirst = nullptr;
};

} // namespace weft

#endif // WEFT_CODEGEN_ROWPAIRS_H
