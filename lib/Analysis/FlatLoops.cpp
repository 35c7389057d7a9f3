//===- FlatLoops.cpp - Gives a flat loop its neighbour's shape ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FlatLoops.h"

#include "weft/Analysis/AffineForms.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace weft;

/// The extents of an array with these \p Strides and \p Elements.
static std::vector<Polynomial> shapeOf(Polynomial Elements,
                                       ArrayRef<Polynomial> Strides) {
  std::vector<Polynomial> Extents;
  for (const Polynomial &Stride : Strides) {
    auto [Extent, Rest] = Elements.divide(Stride);
    if (Extents.empty() && (Extent.isZero() || Extent == 1))
      continue;
    if (!Rest.isZero())
      return {};
    Extents.push_back(Extent);
    Elements = Stride;
  }
  return Extents;
}

FlatLoops::FlatLoops(const Region &Lifted, const LoopInfo &LI)
    : Inputs(Lifted.Inputs.begin(), Lifted.Inputs.end()) {
  for (const Tasklet *T : Lifted.allTasklets())
    for (const Memlet *M : T->Memlets) {
      if (T->depth() != 1 || !M->Origin || M->Data->Strides.size() < 2 ||
          !M->Data->Tables.empty() ||
          M->Offset.coefficient({Symbol::Iterator, 0}) != 1)
        continue;
      std::vector<Polynomial> Trips =
          piecesOf(Lifted, T->Domain.dim_max(0).sub(T->Domain.dim_min(0)));
      const Loop *L = LI.getLoopFor(M->Origin->getParent());
      if (Trips.size() != 1 || L == &Lifted.Nest || !L->isInnermost())
        continue;
      if (std::vector<Polynomial> Extents =
              shapeOf(Trips.front() + 1, M->Data->Strides);
          Extents.size() > 1)
        Shapes.try_emplace(L, Extents);
    }
}

std::vector<Polynomial>
FlatLoops::extentsOf(const Loop &L,
                     function_ref<Symbol(Value *)> Rename) const {
  std::vector<Polynomial> Extents;
  auto It = Shapes.find(&L);
  for (const Polynomial &Old :
       It == Shapes.end() ? ArrayRef<Polynomial>() : ArrayRef(It->second)) {
    Polynomial &New = Extents.emplace_back();
    for (const auto &[Product, Coefficient] : Old.terms()) {
      Polynomial Term = Coefficient;
      for (Symbol S : Product)
        Term = Term * Rename(Inputs[S.Index]);
      New = New + Term;
    }
  }
  return Extents;
}
