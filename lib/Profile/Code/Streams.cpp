//===- Streams.cpp - The ways in which a loop walks memory ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Streams.h"

using namespace llvm;
using namespace weft::profile;

/// Accesses that are further apart than this and their stride are to different
/// arrays or rows.
static constexpr uint64_t CacheLineBytes = 64;

namespace {
/// The size of the access at each offset.
using Accesses = std::map<int64_t, unsigned>;

/// Accesses whose addresses differ by constants.
struct Family {
  uint64_t StrideBytes = 0;
  Accesses Offsets;
};
} // namespace

static bool leavesNoGaps(const Accesses &Stream, uint64_t Stride) {
  std::map<uint64_t, uint64_t> Covered;
  for (auto [Offset, Bytes] : Stream) {
    uint64_t Begin = (uint64_t(Offset) - Stream.begin()->first) % Stride;
    Covered[Begin] = std::max(Covered[Begin], Begin + Bytes);
  }
  uint64_t Reached = 0;
  for (auto [Begin, End] : Covered)
    if (Begin <= Reached)
      Reached = std::max(Reached, End);
  return Reached >= Stride;
}

static std::vector<Accesses> splitIntoStreams(const Family &F) {
  std::vector<Accesses> Streams;
  for (auto [Offset, Bytes] : F.Offsets) {
    if (Streams.empty() || uint64_t(Offset) - Streams.back().rbegin()->first >
                               std::max(F.StrideBytes, CacheLineBytes))
      Streams.emplace_back();
    Streams.back().emplace(Offset, Bytes);
  }
  return Streams;
}

/// What tells the array of an address that is not simply strided from others:
/// the terms that stay, apart from those of its stride.
static Sum baseOf(const Sum &Address, const Iteration &Pass) {
  bool IsLinear = Pass.variationOf(Address) == Variation::Linear;
  Sum Base, Stride = Pass.strideOf(Address);
  for (auto [Term, Factor] : Address.Terms)
    if (IsLinear ? !Stride.Terms.count(Term)
                 : Pass.variationOf(Term) == Variation::None)
      Base.Terms[Term] = Factor;
  if (!Base.Terms.empty())
    return Base;
  // A large constant is the address of a global array.
  constexpr int64_t PageBytes = 4096;
  return Address.Constant >= PageBytes ? Sum{{}, Address.Constant / PageBytes}
                                       : Sum{Address.Terms, 0};
}

void weft::profile::countStreams(const Iteration &Pass, Figures &Out) {
  std::map<Sum, Family> Strided;
  std::set<Sum> Unknown, Indirect;
  for (const Iteration::Step &S : Pass.steps()) {
    if (!S.Address)
      continue;
    const MemoryOperand &M = *S.Code->Memory;
    Variation Varies = Pass.variationOf(*S.Address);
    Sum Stride = Pass.strideOf(*S.Address);
    if (Varies == Variation::Loaded) {
      Indirect.insert(baseOf(*S.Address, Pass));
    } else if (Varies == Variation::Irregular || !Stride.Terms.empty() ||
               (M.Index && isVector(*M.Index))) {
      Unknown.insert(baseOf(*S.Address, Pass));
    } else {
      Family &F = Strided[{S.Address->Terms, 0}];
      F.StrideBytes = Stride.Constant < 0 ? -uint64_t(Stride.Constant)
                                          : uint64_t(Stride.Constant);
      unsigned &Bytes = F.Offsets[S.Address->Constant];
      Bytes = std::max(Bytes, M.Bytes);
    }
  }

  unsigned Zero = 0, One = 0, Constant = 0;
  for (const Family &F : make_second_range(Strided))
    for (const Accesses &Stream : splitIntoStreams(F))
      ++(F.StrideBytes == 0                    ? Zero
         : leavesNoGaps(Stream, F.StrideBytes) ? One
                                               : Constant);
  Out[Column::StrideZero] = Figure::of(Zero);
  Out[Column::StrideOne] = Figure::of(One);
  Out[Column::StrideConstant] = Figure::of(Constant);
  Out[Column::StrideUnknown] = Figure::of(Unknown.size());
  Out[Column::Indirect] = Figure::of(Indirect.size());
}
