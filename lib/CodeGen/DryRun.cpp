//===- DryRun.cpp - Tests an opaque body's accesses beforehand ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each access is tested against the containers that it must avoid. For a family
// that is written, each iteration's range must begin where the last one's
// ended, or later; and the family as a whole must lie apart from the others.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/DryRun.h"

#include "weft/CodeGen/BodyCopy.h"
#include "weft/CodeGen/Outline.h"

using namespace llvm;
using namespace weft;

static constexpr int64_t Chunks = 64;
/// Of one iteration, for the choice of workers.
static constexpr int64_t IterationCycles = 20;

DryRun::DryRun(Emitter &E, const Tasklet &T, Workspace &Memory,
               const FootprintMap &Footprints)
    : E(E), T(T), Body(*T.Opaque), Memory(Memory), Footprints(Footprints),
      ChunkHulls(
          Memory.reserve(E.constant(Chunks * int64_t(Body.Families.size() * 2 *
                                                     sizeof(int64_t))),
                         /*IsPerWorker=*/false)) {}

DryRun::Hull DryRun::emptyHull() {
  Hull H{E.stackSlot(E.B.getInt64Ty()), E.stackSlot(E.B.getInt64Ty())};
  store(H, {E.constant(INT64_MAX), E.constant(0)});
  return H;
}

DryRun::Hull DryRun::hullOfChunk(Value *Chunk, unsigned Family) {
  Value *Number =
      E.add(E.multiply(Chunk, int64_t(Body.Families.size())), Family);
  Value *Begin = E.byteOffset(Memory.addressOf(ChunkHulls, nullptr),
                              E.multiply(Number, 2 * sizeof(int64_t)));
  return {Begin, E.byteOffset(Begin, E.constant(sizeof(int64_t)))};
}

ByteRange DryRun::load(Hull H) {
  return {E.B.CreateLoad(E.B.getInt64Ty(), H.Begin),
          E.B.CreateLoad(E.B.getInt64Ty(), H.End)};
}

void DryRun::store(Hull H, ByteRange Range) {
  E.B.CreateStore(Range.Begin, H.Begin);
  E.B.CreateStore(Range.End, H.End);
}

void DryRun::include(Hull H, ByteRange Range) {
  ByteRange Old = load(H);
  store(H, {E.min(Old.Begin, Range.Begin), E.max(Old.End, Range.End)});
}

/// Includes \p Range, and returns whether it begins before the hull ended.
Value *DryRun::append(Hull H, ByteRange Range) {
  Value *IsEarly = E.B.CreateICmpSLT(Range.Begin, load(H).End);
  include(H, Range);
  return IsEarly;
}

void DryRun::emitIteration(Value *Iterator, ArrayRef<Hull> Hulls, Value *Hit) {
  IRBuilder<> &B = E.B;
  BodyCopy Copy(E, T, Iterator);
  auto Test = [&](const IrregularAccess &A, ByteRange Range) {
    Value *Fails = B.getInt1(!A.Within.empty());
    for (const Container *Data : A.Within) {
      ByteRange Own = Footprints.at(Data);
      Value *IsBefore = B.CreateICmpSLT(Range.Begin, Own.Begin);
      Fails = B.CreateAnd(
          B.CreateOr(IsBefore, B.CreateICmpSGT(Range.End, Own.End)), Fails);
    }
    for (const Container *Data : A.MayHit)
      Fails = B.CreateOr(overlap(E, Range, Footprints.at(Data)), Fails);
    Copy.failIf(Fails, Hit);
    if (Body.Families[A.Family].needsRange())
      include(Hulls[A.Family], Range);
  };
  for (const IrregularAccess &A : Body.Irregulars)
    if (Body.isTested(A))
      Copy.withRangeOf(A, [&](ByteRange Range) { Test(A, Range); });

  Copy.failAtExits(Hit);
  Copy.dropEffects();
}

void DryRun::emitChunk(Value *Chunk, Span Range, Value *Hit) {
  SmallVector<Hull> Whole;
  while (Whole.size() < Body.Families.size())
    Whole.push_back(emptyHull());
  E.forRange(Range.Begin, Range.End, 1, [&](Value *Iterator) {
    E.ifThen(E.B.CreateNot(isSet(E, Hit)), [&] {
      SmallVector<Hull> Own = Whole;
      for (auto [Family, H] : zip(Body.Families, Own))
        if (Family.mustAscend())
          H = emptyHull();
      emitIteration(Iterator, Own, Hit);
      for (auto [N, Family] : enumerate(Body.Families))
        if (Family.mustAscend())
          setIf(E, append(Whole[N], load(Own[N])), Hit);
    });
  });
  for (auto [N, H] : enumerate(Whole))
    store(hullOfChunk(Chunk, N), load(H));
}

void DryRun::compareChunks(Value *Hit) {
  SmallVector<Hull> Whole;
  while (Whole.size() < Body.Families.size())
    Whole.push_back(emptyHull());
  E.forRange(E.constant(0), E.constant(Chunks), 1, [&](Value *Chunk) {
    for (auto [N, Family] : enumerate(Body.Families))
      if (Value *IsEarly = append(Whole[N], load(hullOfChunk(Chunk, N)));
          Family.mustAscend())
        setIf(E, IsEarly, Hit);
  });
  for (auto [Family, H] : zip(Body.Families, Whole))
    for (unsigned Other : Family.Avoids) {
      ByteRange A = load(H), B = load(Whole[Other]);
      Value *StartsBefore = E.B.CreateICmpSLT(A.Begin, B.End);
      setIf(E, E.B.CreateAnd(StartsBefore, E.B.CreateICmpSLT(B.Begin, A.End)),
            Hit);
    }
}

void DryRun::emit(Value *First, Value *Count, Value *Workers, Value *Hit) {
  Value *Length = E.divideUp(Count, E.constant(Chunks));
  Task Run = emitTask(E, 3, [&](ArrayRef<Value *> Arguments) {
    E.forRange(Arguments[0], Arguments[1], 1, [&](Value *Chunk) {
      Value *Begin = E.multiply(Chunk, Length);
      emitChunk(Chunk,
                {E.add(First, Begin),
                 E.add(First, E.min(E.add(Begin, Length), Count))},
                Hit);
    });
  });
  Value *Zero = E.constant(0);
  if (Workers)
    E.call("weft_rt_parallel_for", E.B.getVoidTy(),
           {Run.Entry, Run.Context, E.constant(Chunks), E.constant(1),
            E.multiply(Count, IterationCycles), Workers, Zero});
  else
    E.B.CreateCall(Run.Entry, {Run.Context, Zero, E.constant(Chunks), Zero});
  compareChunks(Hit);
}
