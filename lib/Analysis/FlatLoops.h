//===- FlatLoops.h - Gives a flat loop its neighbour's shape --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i...) for (j...)             for (i...) for (j...)
//     c[i * n + j] = ...;       =>      c[i * n + j] = ...;
//   for (x = 0; x < m * n; x++)       for (i...) for (j...)
//     c[x] = f(c[x]);                   c[i * n + j] = f(c[i * n + j]);
//
// An array has one shape in a region, and only loops of one shape can fuse. The
// shape shows once the sequence is lifted, so it is then lifted again.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_FLATLOOPS_H
#define WEFT_LIB_ANALYSIS_FLATLOOPS_H

#include "weft/Analysis/Lifter.h"

namespace weft {

class FlatLoops {
public:
  /// Finds the single loops of \p Lifted that cover several dimensions of an
  /// array.
  FlatLoops(const Region &Lifted, const llvm::LoopInfo &LI);

  bool empty() const { return Shapes.empty(); }
  /// The extents that \p L should get, outermost first; none if it is not flat.
  /// \p Rename gives the parameter that stands for an input of the first lift.
  std::vector<Polynomial>
  extentsOf(const llvm::Loop &L,
            llvm::function_ref<Symbol(llvm::Value *)> Rename) const;

private:
  std::vector<llvm::Value *> Inputs;
  std::map<const llvm::Loop *, std::vector<Polynomial>> Shapes;
};

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_FLATLOOPS_H
