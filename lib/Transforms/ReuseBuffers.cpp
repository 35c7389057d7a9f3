//===- ReuseBuffers.cpp - Does without the user's temporary arrays --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   t = malloc(...);                  t = malloc(...);
//   for (i...) {                      for (i...) {
//     t[i] = f(x[i]);          =>       own = f(x[i]);
//     y[i] = g(t[i]);                   y[i] = g(own);
//   }                                 }
//   free(t);                          free(t);
//
// The allocation stays for the original loops; pages that nothing touches cost
// no memory. Buffers that cannot shrink become twins if their lives are apart,
// and then get the same storage.
//
//===----------------------------------------------------------------------===//

#include "ReuseBuffers.h"

#include "weft/Analysis/Buffers.h"

using namespace llvm;
using namespace weft;

/// What \p Subscript owes to the outer \p Depth loops.
static Polynomial outerPart(const Polynomial &Subscript, unsigned Depth) {
  Polynomial Part;
  for (unsigned Dim : seq(Depth))
    Part = Part + Subscript.coefficient({Symbol::Iterator, Dim}) *
                      Polynomial::iterator(Dim);
  return Part;
}

/// Whether a copy for each iteration of the outer \p Depth loops ends up
/// smaller than the array.
static bool shrinksAt(const Region &R, ArrayRef<Memlet *> Uses,
                      unsigned Depth) {
  const Memlet &First = *Uses.front();
  unsigned Dropped = 0, Moving = 0;
  for (const Scope *Loop : loopsSharedBy(R, Uses, Depth))
    if (const Row &Own = Loop->Rows.at(First.Owner->Id); !Own.isTile())
      Dropped |= 1U << Own.Dim;
  for (unsigned Dim : seq(Depth))
    Moving |= unsigned(R.dependsOn(First, Dim)) << Dim;
  auto MovesAlike = [&](const Memlet *M) {
    return llvm::equal(M->Subscripts, First.Subscripts,
                       [&](const Polynomial &A, const Polynomial &B) {
                         return !A.hasPiecewise() &&
                                outerPart(A, Depth) == outerPart(B, Depth);
                       });
  };
  return (Dropped & Moving) != 0 &&
         (Dropped | Moving) == maskTrailingOnes<unsigned>(Depth) &&
         all_of(Uses, MovesAlike) && writesAllThatItReads(Uses, Depth);
}

/// The most loops for which \p Data shrinks, or zero.
static unsigned findPrivateDepth(const Region &R, const Container &Data) {
  std::vector<Memlet *> Uses = R.memletsOf(Data);
  unsigned Depth = Uses.front()->Owner->depth();
  for (const Memlet *M : Uses)
    Depth = std::min(Depth, commonDepth(*Uses.front()->Owner, *M->Owner));
  while (Depth > 0 && !shrinksAt(R, Uses, Depth))
    --Depth;
  return Depth;
}

static Container &replace(Region &R, const Container &Data, unsigned Depth) {
  std::vector<Memlet *> Uses = R.memletsOf(Data);
  for (size_t Dim : reverse(seq(Uses.front()->Subscripts.size()))) {
    for (Memlet *M : Uses)
      M->Subscripts[Dim] =
          M->Subscripts[Dim] - outerPart(M->Subscripts[Dim], Depth);
    if (Polynomial First = Uses.front()->Subscripts[Dim];
        !First.varies() &&
        all_of(Uses, [&](Memlet *M) { return M->Subscripts[Dim] == First; }))
      for (Memlet *M : Uses)
        M->Subscripts.erase(M->Subscripts.begin() + Dim);
  }
  Container &Own =
      R.createTemporary(Data.Name + ".private", Data.ElementBytes, Depth);
  for (Memlet *M : Uses)
    R.redirectToPrivate(*M, Own);
  return Own;
}

namespace {
/// The first and the last of the root's children that use a container.
struct Life {
  Container *Data;
  size_t First, Last;
};
/// Lives that follow one another.
using Succession = SmallVector<Life>;
} // namespace

/// Deals \p Buffers out to as few successions as can be.
static std::vector<Succession> findSuccessions(const Region &R,
                                               ArrayRef<Container *> Buffers) {
  SmallVector<Life> Lives;
  for (Container *Data : Buffers) {
    Life &Own = Lives.emplace_back(Life{Data, SIZE_MAX, 0});
    for (auto [N, Child] : enumerate(R.Root->Children))
      for (const Memlet *M : R.memletsOf(*Data))
        if (R.Root->K != Scope::Sequence ||
            is_contained(Child->tasklets(), M->Owner))
          Own = {Data, std::min(Own.First, N), N};
  }
  stable_sort(Lives, [](Life A, Life B) { return A.First < B.First; });
  std::vector<Succession> All;
  for (const Life &Own : Lives) {
    auto Vacant = find_if(
        All, [&](const Succession &S) { return S.back().Last < Own.First; });
    (Vacant != All.end() ? *Vacant : All.emplace_back()).push_back(Own);
  }
  return All;
}

bool weft::hasBuffersToShare(Region &R) {
  std::vector<Container *> Buffers = findBuffers(R);
  return findSuccessions(R, Buffers).size() < Buffers.size();
}

/// Windows and staged slabs are laid out by the user's strides.
static bool needsOwnStrides(const Region &R, const Container &Data) {
  bool Found = false;
  R.Root->forEach([&](const Scope &S) {
    for (const Memlet *M : S.Product.Windows
                               ? ArrayRef<const Memlet *>(S.Task->Memlets)
                               : ArrayRef(S.Staged))
      Found |= M->Data == &Data;
  });
  return Found;
}

void weft::reuseBuffers(Region &R, bool IsForDevice) {
  // 1. Shrink what the schedule lets shrink.
  std::vector<Container *> Whole;
  for (Container *Data : findBuffers(R)) {
    if (needsOwnStrides(R, *Data))
      continue;
    if (unsigned Depth = findPrivateDepth(R, *Data)) {
      replace(R, *Data, Depth);
      R.Steps.push_back("shrink " + Data->Name);
    } else {
      Whole.push_back(Data);
    }
  }
  // 2. Let the others take turns. Alone, one is best left where the host has
  // it.
  for (const Succession &Lives : findSuccessions(R, Whole)) {
    if (Lives.size() == 1 && !IsForDevice)
      continue;
    SmallVector<Container *> Twins;
    for (const Life &Own : Lives) {
      Twins.push_back(&replace(R, *Own.Data, 0));
      R.Steps.push_back((Lives.size() > 1 ? "overlay " : "confine ") +
                        Own.Data->Name);
    }
    for (Container *Own : Twins)
      copy_if(Twins, std::back_inserter(Own->Twins),
              [&](const Container *Other) { return Other != Own; });
  }
}
