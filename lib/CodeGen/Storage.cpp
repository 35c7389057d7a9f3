//===- Storage.cpp - Where temporaries live -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Storage.h"

#include "weft/Analysis/Buffers.h"
#include "weft/CodeGen/Errno.h"
#include "weft/CodeGen/LoopAst.h"

using namespace llvm;
using namespace weft;

/// Callers may run on small stacks.
static constexpr int64_t MaxStackBytes = 4096;
static constexpr int64_t PartAlignment = 64;

/// The loops \p Shared run side by side on one copy of the storage.
static TemporaryLayout layOut(const Region &R, const Container &Data,
                              ArrayRef<Memlet *> Uses,
                              ArrayRef<const Scope *> Shared = {}) {
  TemporaryLayout Layout{&Data, nullptr, {}, {}, 1, false, 1};
  unsigned Dropped = 0;
  bool IsThreaded = false;
  const Tasklet &First = *Uses.front()->Owner;
  const Scope *Threads = R.Root->threadsOf(R.Root->nodeOf(First));
  for (const Scope *Loop : loopsSharedBy(R, Uses, Data.PrivateDepth)) {
    const Row &Own = Loop->Rows.at(First.Id);
    IsThreaded |=
        Threads &&
        is_contained(Threads->loopsAround(R.Root->nodeOf(First)), Loop);
    if (Own.isTile() || is_contained(Shared, Loop))
      continue;
    Dropped |= 1U << Own.Dim;
    Layout.Home = Loop;
    Layout.Grain *= Loop->Place.grain();
    Layout.IsPerWorker = IsThreaded;
  }

  for (unsigned Dim : seq<unsigned>(Uses.front()->Subscripts.size()))
    if (!(Dropped >> Dim & 1))
      Layout.Kept.push_back(Dim);
  if (Layout.Kept.empty())
    return Layout;
  isl::set Elements = touchedElements(Uses);
  int64_t Limit = MaxStackBytes / (int64_t(Data.ElementBytes) * Layout.Grain);
  for (unsigned Dim : Layout.Kept) {
    std::optional<int64_t> Extent = constantExtent(Elements, Dim);
    if (Layout.StackElements && Extent &&
        *Extent <= Limit / *Layout.StackElements)
      *Layout.StackElements *= *Extent;
    else
      Layout.StackElements.reset();
  }
  for (unsigned Dim : reverse(seq(Data.PrivateDepth)))
    if (Dropped >> Dim & 1)
      Elements = Elements.project_out(isl::dim::set, Dim, 1);
  // Constant bounds let LLVM turn a small array into registers.
  Layout.Box = boundingBox(
      Layout.StackElements ? Elements.project_out_all_params() : Elements);
  return Layout;
}

/// What does not fit the stack of one device thread is in the device's memory,
/// where neighbouring threads get neighbouring elements.
static TemporaryLayout layOutOnDevice(const Region &R, const Container &Data,
                                      ArrayRef<Memlet *> Uses) {
  const Tasklet &First = *Uses.front()->Owner;
  const Scope *Kernel = nullptr, *Team = nullptr;
  R.Root->forEach([&](const Scope &S) {
    if (S.K == Scope::Kernel && is_contained(S.tasklets(), &First))
      Kernel = &S;
    else if ((S.K == Scope::Reduce || S.K == Scope::Library) &&
             is_contained(S.tasklets(), &First))
      Team = &S;
  });
  const Scope &Node = R.Root->nodeOf(First);
  TemporaryLayout Layout = layOut(R, Data, Uses);
  if (Layout.StackElements &&
      is_contained((Team ? Team : Kernel)->loopsAround(Node), Layout.Home))
    return Layout;

  std::vector<const Scope *> Shared = Kernel->loopsAround(Node);
  erase_if(Shared,
           [&](const Scope *Loop) { return !Team && !Loop->Place.Grid; });
  Layout = layOut(R, Data, Uses, Shared);
  Layout.Home = nullptr;
  Layout.Grain = 1;
  Layout.StackElements.reset();
  unsigned Across =
      Shared.empty() ? Data.PrivateDepth : Shared.back()->Rows.at(First.Id).Dim;
  if (auto *It = find(Layout.Kept, Across); Across < Data.PrivateDepth &&
                                            It != Layout.Kept.end() &&
                                            !R.Isl.hasFailed()) {
    auto Range = Layout.Box.begin() + (It - Layout.Kept.begin());
    std::rotate(Range, Range + 1, Layout.Box.end());
    std::rotate(It, It + 1, Layout.Kept.end());
  }
  return Layout;
}

std::vector<TemporaryLayout> weft::layOutTemporaries(const Region &R) {
  bool IsOffloaded = false;
  R.Root->forEach([&](const Scope &S) { IsOffloaded |= S.K == Scope::Kernel; });
  std::vector<TemporaryLayout> Layouts;
  for (const Container &Data : R.Containers)
    if (std::vector<Memlet *> Uses = R.memletsOf(Data);
        Data.isTemporary() && !Uses.empty())
      Layouts.push_back(IsOffloaded ? layOutOnDevice(R, Data, Uses)
                                    : layOut(R, Data, Uses));
  // Emission has no budget, so bounds that are too intricate must fail here.
  for (const TemporaryLayout &Layout : Layouts)
    for (const Interval &Range : Layout.Box)
      for (const isl::pw_aff &Bound : {Range.Min, Range.Max})
        if (!R.Isl.hasFailed())
          toAstExpr(Bound);
  return Layouts;
}

Workspace::Part Workspace::reserve(Value *Bytes, bool IsPerWorker) {
  IsUsed = true;
  Value *&End = IsPerWorker ? PerWorker : Shared;
  Part Reserved{End, IsPerWorker};
  End = E.add(End,
              E.B.CreateAnd(E.add(Bytes, PartAlignment - 1), -PartAlignment));
  return Reserved;
}

Value *Workspace::totalBytes(Value *Workers) {
  return E.add(Shared, E.multiply(PerWorker, Workers));
}

Value *Workspace::acquire(Value *Bytes, bool UseRuntime) {
  Bytes = E.max(Bytes, E.constant(PartAlignment));
  if (UseRuntime)
    return Block = E.call("weft_rt_acquire", E.B.getPtrTy(), Bytes);
  Value *Errno = errnoAddress(E);
  Value *Saved = E.B.CreateLoad(E.B.getInt32Ty(), Errno, /*isVolatile=*/true);
  Block = E.call("aligned_alloc", E.B.getPtrTy(),
                 {E.constant(PartAlignment), Bytes});
  E.B.CreateStore(Saved, Errno, /*isVolatile=*/true);
  return Block;
}

void Workspace::release(bool UseRuntime) {
  if (Block)
    E.call(UseRuntime ? "weft_rt_release" : "free", E.B.getVoidTy(), Block);
}

Value *Workspace::addressOf(Part P, Value *Worker) {
  Value *Offset = P.Offset;
  if (P.IsPerWorker)
    Offset = E.add(E.add(Shared, Offset), E.multiply(PerWorker, Worker));
  return E.byteOffset(Block, Offset);
}
