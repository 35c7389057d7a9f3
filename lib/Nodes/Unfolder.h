//===- Unfolder.h - Turns tasklets into terms -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   t = 0;
//   for (j...)
//     if (a[i][j] > t)        =>    b[i] = mul(2, fold max(0, a[i][j]))
//       t = a[i][j];
//   b[i] = 2 * t;
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_NODES_UNFOLDER_H
#define WEFT_LIB_NODES_UNFOLDER_H

#include "TermPool.h"

namespace weft::nodes {

class Unfolder {
public:
  explicit Unfolder(const Region &R) : R(R) {}

  /// What \p T leaves in the element that it writes. The axis of each loop
  /// that moves the element is the loop's depth.
  const Term &resultOf(const Tasklet &T);

private:
  /// A tasklet, and the axis of each of its loops.
  struct Instance {
    const Tasklet *T;
    llvm::SmallVector<Axis> Loops;
  };
  using Known = llvm::DenseMap<const Expr *, const Term *>;

  const Term *written(const Instance &At, const Axes &Folded);
  const Term *fold(const Instance &At, const Term &Step, Axes Folded);
  const Term *before(const Memlet &M, const Instance &At);
  const Term *fromWriter(const Tasklet &Writer, const Memlet &M,
                         const Instance &At);
  const Term *initial(const Memlet &M, const Instance &At);
  const Term *unfold(const Expr &E, const Instance &At, Known &Done);
  const Term *input(const llvm::Value &V);
  const Term *apply(Term T);

  const Region &R;
  TermPool Pool;
  /// Inside a fold: whether a test of counters has been left out.
  bool *IsGuarded = nullptr;
  /// Shared temporaries could take exponentially many steps.
  int StepsLeft = 0;
};

/// Gives each loop of \p Write's tasklet that \p Loops lacks the axis by which
/// it meets \p Read, or a folded one. Returns whether they do meet.
bool alignLoops(const Memlet &Write, llvm::SmallVectorImpl<Axis> &Loops,
                const Memlet &Read, llvm::ArrayRef<Axis> ReadLoops);

} // namespace weft::nodes

#endif // WEFT_LIB_NODES_UNFOLDER_H
