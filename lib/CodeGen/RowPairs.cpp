//===- RowPairs.cpp - Sums two long sparse rows side by side --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/RowPairs.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace weft;

/// The processor overlaps shorter rows by itself.
static constexpr int64_t LongRow = 48;

/// The blocks of an iteration that may come before \p Inner.
static SmallSetVector<const BasicBlock *, 8> blocksBefore(const Loop &Inner) {
  SmallSetVector<const BasicBlock *, 8> Blocks;
  Blocks.insert(Inner.getLoopPreheader());
  for (size_t N = 0; N < Blocks.size(); ++N)
    if (Blocks[N] != Inner.getParentLoop()->getHeader())
      Blocks.insert_range(predecessors(Blocks[N]));
  return Blocks;
}

static const IrregularAccess *streamOf(const OpaqueBody &Body) {
  auto It = find_if(Body.Irregulars,
                    [](const IrregularAccess &A) { return A.StreamsIn; });
  return It == Body.Irregulars.end() ? nullptr : &*It;
}

bool RowPairs::appliesTo(const Region &R, const Tasklet &T) {
  constexpr size_t LargestBody = 120;
  const OpaqueBody &Body = *T.Opaque;
  if (!R.MayUnroll || !R.Root->IsMap || T.Loops.front()->Direction < 0 ||
      T.SetsErrno || !streamOf(Body) || R.Nest.getSubLoops().size() != 1 ||
      !Body.Scratches.empty() || !Body.Locals.empty() ||
      !Body.Carried.empty() || !Body.Totals.empty() || !Body.Exits.empty() ||
      Body.Test == OpaqueBody::Testing::InParts)
    return false;
  const Loop &Inner = *R.Nest.getSubLoops().front();
  SmallSetVector<const BasicBlock *, 8> Blocks = blocksBefore(Inner);
  Blocks.insert_range(Inner.blocks());
  size_t Size = 0;
  for (const BasicBlock *BB : Blocks) {
    Size += BB->size();
    // Where LLVM may reorder a sum, its bits would depend on the pairing.
    if (!is_contained(Body.Blocks, BB) ||
        any_of(*BB, [&](const Instruction &I) {
          return isa<StoreInst>(I) ||
                 (isa<FPMathOperator>(I) && I.hasAllowReassoc() &&
                  Body.Test != OpaqueBody::Testing::InLoop);
        }))
      return false;
  }
  return Size <= LargestBody && Inner.getExitingBlock() == Inner.getHeader() &&
         Inner.getLoopLatch() != Inner.getHeader() &&
         any_of(Inner.getHeader()->phis(), [](const PHINode &Phi) {
           return Phi.getType()->isFloatingPointTy();
         });
}

RowPairs::RowPairs(Emitter &E, const Tasklet &T, Span Rows)
    : E(E), T(T), Inner(*E.R.Nest.getSubLoops().front()), Rows(Rows) {}

/// A loop with tests would not be vectorised anyway.
static void keepOrder(const BodyCopy &Copy, const OpaqueBody &Body,
                      const Loop &Inner) {
  for (const BasicBlock *BB : Inner.blocks())
    for (const Instruction &I : *BB)
      if (isa<FPMathOperator>(I) && !Body.Invariants.count(&I))
        Copy.of(I).setHasAllowReassoc(false);
}

/// Sends to \p End each way on that is not to \p Inner or round it.
static void cutOffRest(const BodyCopy &Copy, const Loop &Inner,
                       BasicBlock *End) {
  SmallSetVector<const BasicBlock *, 8> Kept = blocksBefore(Inner);
  Kept.insert(Inner.getHeader());
  for (const BasicBlock *BB : Kept)
    for (auto [N, To] : enumerate(successors(BB)))
      if (!Kept.contains(To) && !Inner.contains(To)) {
        Instruction &Branch = Copy.of(*BB->getTerminator());
        Branch.getSuccessor(N)->removePredecessor(Branch.getParent(),
                                                  /*KeepOneInputPHIs=*/true);
        Branch.setSuccessor(N, End);
      }
}

void RowPairs::interleave(Value *Iterator, Tests AddTests) {
  const Instruction &Entry = *Inner.getLoopPreheader()->getTerminator(),
                    &Back = *Inner.getLoopLatch()->getTerminator();
  BodyCopy First(E, T, Iterator);
  BasicBlock *End = E.B.GetInsertBlock(), *SecondsEnd = nullptr;
  std::optional<BodyCopy> Second;
  First.before(First.of(Entry), [&] {
    Second.emplace(E, T, E.add(Iterator, 1));
    SecondsEnd = E.B.GetInsertBlock();
  });
  for (auto [Copy, State] : zip_equal(std::array{&First, &*Second}, States)) {
    Copy->skipExitTest();
    AddTests(*Copy);
    keepOrder(*Copy, *T.Opaque, Inner);
    // Each row does its last term again, and so gets to test its whole range.
    Second->before(Second->of(Back), [&, Copy = Copy, &State = State] {
      for (auto [Phi, Slot] : zip_equal(Inner.getHeader()->phis(), State))
        E.B.CreateStore(&Copy->of(Phi), Slot);
      E.B.CreateStore(E.B.getTrue(), HasRun);
    });
  }
  cutOffRest(First, Inner, End);
  cutOffRest(*Second, Inner, End);

  BasicBlock *Start = First.of(Entry).getParent(),
             *Header = First.of(Entry).getSuccessor(0),
             *SecondsHeader = Second->of(Entry).getSuccessor(0);
  SecondsEnd->getTerminator()->setSuccessor(0, End);
  Second->of(Entry).setSuccessor(0, Start);
  First.of(Back).setSuccessor(0, SecondsHeader);
  Second->of(Back).setSuccessor(0, Header);
  Header->replacePhiUsesWith(First.of(Back).getParent(),
                             Second->of(Back).getParent());
  SecondsHeader->replacePhiUsesWith(Second->of(Entry).getParent(), Start);
  Header->splice(Header->begin(), SecondsHeader, SecondsHeader->begin(),
                 SecondsHeader->getFirstNonPHIIt());
}

void RowPairs::runAhead(Value *Iterator, Value *MayRun, Tests AddTests) {
  IRBuilder<> &B = E.B;
  auto Cleared = [&](Type *Ty) {
    AllocaInst *Slot = E.stackSlot(Ty);
    IRBuilder<>(&*E.function().getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
        .CreateStore(Constant::getNullValue(Ty), Slot);
    return Slot;
  };
  WasLong = Cleared(B.getInt1Ty());
  HasRun = Cleared(B.getInt1Ty());
  for (Values &State : States) {
    State.clear();
    for (const PHINode &Phi : Inner.getHeader()->phis())
      State.push_back(Cleared(Phi.getType()));
  }

  IsFirst = B.CreateIsNull(B.CreateAnd(E.subtract(Iterator, Rows.Begin), 1));
  E.ifThen(
      B.CreateAnd(IsFirst, B.CreateOr(B.CreateLoad(B.getInt1Ty(), WasLong),
                                      B.CreateLoad(B.getInt1Ty(), HasRun))),
      [&] {
        B.CreateStore(B.getFalse(), HasRun);
        E.ifThen(B.CreateAnd({B.CreateLoad(B.getInt1Ty(), WasLong),
                              B.CreateICmpSLT(E.add(Iterator, 1), Rows.End),
                              MayRun}),
                 [&] { interleave(Iterator, AddTests); });
      });
}

void RowPairs::resume(BodyCopy &Copy) {
  IRBuilder<> &B = E.B;
  keepOrder(Copy, *T.Opaque, Inner);
  const IrregularAccess &Stream = *streamOf(*T.Opaque);
  Copy.afterLoop(Stream, Inner, [&](ByteRange Row) {
    int64_t Bytes = int64_t(Stream.Access->getDataLayout().getTypeStoreSize(
        Stream.Access->getType()));
    B.CreateStore(B.CreateICmpSGE(E.subtract(Row.End, Row.Begin),
                                  E.constant(LongRow * Bytes)),
                  WasLong);
  });

  Instruction &Entry = Copy.of(*Inner.getLoopPreheader()->getTerminator());
  Values Starts;
  Copy.before(Entry, [&] {
    for (const PHINode &Phi : Inner.getHeader()->phis())
      B.CreateStore(
          Copy[Phi.getIncomingValueForBlock(Inner.getLoopPreheader())],
          Starts.emplace_back(E.stackSlot(Phi.getType())));
    E.ifThen(B.CreateLoad(B.getInt1Ty(), HasRun), [&] {
      for (auto [Phi, Start, OfFirst, OfSecond] :
           zip_equal(Inner.getHeader()->phis(), Starts, States[0], States[1]))
        B.CreateStore(B.CreateSelect(IsFirst,
                                     B.CreateLoad(Phi.getType(), OfFirst),
                                     B.CreateLoad(Phi.getType(), OfSecond)),
                      Start);
    });
  });
  IRBuilder<> Before(&Entry);
  for (auto [Phi, Start] : zip_equal(Inner.getHeader()->phis(), Starts))
    cast<PHINode>(Copy.of(Phi))
        .setIncomingValueForBlock(Entry.getParent(),
                                  Before.CreateLoad(Phi.getType(), Start));
}
