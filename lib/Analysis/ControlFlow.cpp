//===- ControlFlow.cpp - The iterations in which each block runs ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"

#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/LocalAllocations.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/Screen.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace weft;

static constexpr unsigned MaxDomainPieces = 12;

ControlFlow::ControlFlow(Region &R, const FunctionAnalyses &FA)
    : Fixed(R.Nest, FA,
            [this](const BasicBlock *BB) {
              auto It = Facts.find(BB);
              return It != Facts.end() && !It->second.IsMasked &&
                     !mayFollowDataExit(*BB);
            }),
      Values(
          R, FA, Fixed,
          [this](const BasicBlock *From,
                 const BasicBlock *To) -> std::optional<isl::set> {
            auto It = Edges.find({From, To});
            if (It == Edges.end() || It->second.IsMasked)
              return std::nullopt;
            return It->second.Domain;
          },
          [this](const BasicBlock *BB) {
            auto It = Facts.find(BB);
            return It == Facts.end() ? isl::set() : It->second.Domain;
          }),
      R(R), FA(FA) {}

std::vector<const SourceLoop *>
ControlFlow::loopsAround(const BasicBlock *BB) const {
  std::vector<const SourceLoop *> Loops;
  for (const Loop *L = FA.LI.getLoopFor(BB); L; L = L->getParentLoop())
    if (auto It = Sources.find(L); It != Sources.end())
      Loops.insert(Loops.begin(), It->second.begin(), It->second.end());
  return Loops;
}

Error ControlFlow::analyze(const LoopSet *IrregularLoops) {
  Irregular = IrregularLoops;
  Values.FollowsRows = !Irregular;
  if (Error E = screenShape(R.Nest, FA.DT))
    return E;
  LoopBlocksRPO Blocks(&R.Nest);
  Blocks.perform(&FA.LI);
  if (containsIrreducibleCFG<const BasicBlock *>(Blocks, FA.LI))
    return refuse(Reason::IrregularControl);
  // An opaque body would go on using the storage that a local array stands for.
  for (const BasicBlock *BB : R.Nest.blocks())
    for (const Instruction &I : *BB)
      if (Irregular && managesLocalArray(I, R.Nest, FA.TLI))
        return refuse(Reason::UnsupportedOperation, &I,
                      "an allocation in an irregular loop");

  BasicBlock *Entry = R.Nest.getLoopPreheader();
  Order.push_back(Entry);
  Facts[Entry].Domain = universe(R.Isl.get(), 0);
  if (Error E = R.IsSequence ? analyzeSequence() : analyzeLoop(R.Nest))
    return E;
  if (!Irregular)
    Values.addRunningCounters();
  Order.push_back(exitOf(R.Nest));
  Facts[Order.back()] = Facts[Entry];
  return Error::success();
}

/// The blocks between the nests are a straight line.
Error ControlFlow::analyzeSequence() {
  const BasicBlock *Before = R.Nest.getLoopPreheader();
  for (BasicBlock *BB = R.Nest.getHeader();;) {
    Order.push_back(BB);
    Facts.try_emplace(BB, BlockFacts{Facts[Before].Domain, false, Before});
    if (BB == R.Nest.getLoopLatch())
      return Error::success();
    Before = std::exchange(BB, BB->getSingleSuccessor());
    Edges[{Before, BB}] = Facts[Before];
    if (Loop *Next = FA.LI.getLoopFor(BB); Next != &R.Nest) {
      if (Error E = analyzeLoop(*Next))
        return E;
      BB = exitOf(*Next);
    }
  }
}

Error ControlFlow::analyzeLoop(Loop &L) {
  Current = &L;
  if (Error E = screenShape(L, FA.DT))
    return E;
  std::vector<Polynomial> Extents;
  if (Flat) {
    // The header may load the sizes, and those loads are known to run.
    Facts[L.getHeader()] = Facts[L.getLoopPreheader()];
    Extents = Flat->extentsOf(L, [&](Value *V) {
      Value *Invariant = Fixed.get(V);
      return R.parameter(Invariant ? Invariant : V);
    });
  }
  SourceLoop &Source = R.Loops.emplace_back();
  Sources[&L] = {&Source};
  Polynomial Done = Values.addLoop(L, Source, Extents);
  if (VisitsEveryOrigin &&
      !Values.visitEveryOrigin(L, Source, [&](const isl::set &Cases) {
        exclude(*L.getLoopPreheader(), Cases);
      }))
    return refuse(Reason::UnknownTripCount);

  // Until the exit test is reached, the loop is taken to run forever.
  const BasicBlock *Entry = L.getLoopPreheader();
  unsigned Depth = Values.depthOf(L.getHeader());
  isl::set Started = withRank(Facts[Entry].Domain, Depth);
  if (Extents.empty())
    Started =
        Started.intersect(R.toAffine(Done, Depth).ge_set(R.toAffine(0, Depth)));
  Facts[L.getHeader()] = {Started.coalesce(), Facts[Entry].IsMasked, Entry};

  size_t FirstBlock = Order.size();
  LoopBlocksRPO Blocks(&L);
  Blocks.perform(&FA.LI);
  const BasicBlock *Test = exitTestOf(L);
  for (BasicBlock *BB : Blocks) {
    if (all_of(predecessors(BB), [&](const BasicBlock *From) {
          return !runs(From) || FA.DT.dominates(BB, From);
        }))
      Skipped.insert(BB);
    if (!runs(BB))
      continue;
    auto Inner = find_if(L, [&](const Loop *Sub) { return Sub->contains(BB); });
    if (Inner != L.end() && !(Irregular && Irregular->contains(*Inner))) {
      if ((*Inner)->getHeader() == BB)
        if (Error E = analyzeLoop(**Inner))
          return E;
      Current = &L;
      continue;
    }
    Order.push_back(BB);
    if (Error E = analyzeBlock(*BB))
      return E;
    if (BB == Test) {
      if (Error E = Extents.empty() ? boundLoop(L, Done, FirstBlock)
                                    : boundFlatLoop(L, Done, Extents))
        return E;
      continue;
    }
    Expected<bool> IsAssumed = assumeBranch(*BB);
    if (!IsAssumed)
      return IsAssumed.takeError();
    if (!*IsAssumed)
      branchFrom(*BB);
  }
  return Error::success();
}

/// Post-dominance within one iteration of \p L.
static bool alwaysFollows(const BasicBlock &BB, const BasicBlock &Above,
                          const Loop &L) {
  SmallPtrSet<const BasicBlock *, 16> Seen = {&BB};
  SmallVector<const BasicBlock *> Work(successors(&Above));
  while (!Work.empty()) {
    const BasicBlock *Next = Work.pop_back_val();
    if (isColdExitOf(*Next, L))
      continue;
    if (Next == L.getHeader() || !L.contains(Next))
      return false;
    if (Seen.insert(Next).second)
      append_range(Work, successors(Next));
  }
  return true;
}

Error ControlFlow::analyzeBlock(BasicBlock &BB) {
  if (!isa<BranchInst>(BB.getTerminator()) && !Irregular)
    return refuse(Reason::UnsupportedOperation, BB.getTerminator(),
                  BB.getTerminator()->getOpcodeName());
  // The first block in, after or under the exit test of a loop is known by now.
  if (Facts.count(&BB))
    return Error::success();

  const BasicBlock *Above = FA.DT.getNode(&BB)->getIDom()->getBlock();
  if (Irregular) {
    const Loop &Own = *FA.LI.getLoopFor(&BB);
    Facts[&BB] = {Facts[Above].Domain,
                  &Own != Current || Facts[Own.getHeader()].IsMasked ||
                      !FA.DT.dominates(&BB, Own.getLoopLatch())};
    return Error::success();
  }
  if (alwaysFollows(BB, *Above, *FA.LI.getLoopFor(&BB))) {
    Facts[&BB] = {Facts[Above].Domain, Facts[Above].IsMasked, Above};
    return Error::success();
  }
  BlockFacts Joined;
  for (const BasicBlock *From : predecessors(&BB)) {
    if (!runs(From))
      continue;
    const BlockFacts &Edge = Edges.at({From, &BB});
    Joined.Domain = Joined.Domain.is_null()
                        ? Edge.Domain
                        : Joined.Domain.unite(Edge.Domain).coalesce();
    Joined.IsMasked |= Edge.IsMasked;
  }
  if (countOf(Joined.Domain.n_basic_set()) > MaxDomainPieces)
    return refuse(Reason::TooLarge, BB.getTerminator(),
                  std::to_string(MaxDomainPieces) + " cases of conditions");
  Facts[&BB] = Joined;
  return Error::success();
}

void ControlFlow::branchFrom(BasicBlock &BB) {
  if (Irregular)
    return;
  const BlockFacts &From = Facts[&BB];
  auto *Branch = cast<BranchInst>(BB.getTerminator());
  BlockFacts Taken{From.Domain, From.IsMasked}, Other = Taken;
  if (Branch->isConditional() &&
      Branch->getSuccessor(0) != Branch->getSuccessor(1)) {
    size_t Assumed = Values.Assumptions.size();
    std::optional<isl::set> Holds =
        Values.condition(Branch->getCondition(), &BB);
    // A test such as i % 3 == 0 is cheaper as a mask than as holes in a domain.
    if (Holds && Holds->involves_locals().is_false()) {
      Taken.Domain = From.Domain.intersect(*Holds).coalesce();
      Other.Domain = From.Domain.subtract(*Holds).coalesce();
    } else {
      Values.Assumptions.erase(Values.Assumptions.begin() + Assumed,
                               Values.Assumptions.end());
      Taken.IsMasked = Other.IsMasked = true;
    }
    Edges[{&BB, Branch->getSuccessor(1)}] = Other;
  }
  Edges[{&BB, Branch->getSuccessor(0)}] = Taken;
}

/// The loop is outermost, and runs over a box. Its header's last test is not in
/// that box, so the header must do nothing else.
Error ControlFlow::boundFlatLoop(Loop &L, const Polynomial &Done,
                                 ArrayRef<Polynomial> Extents) {
  BasicBlock *Header = L.getHeader(), *Entry = L.getLoopPreheader();
  unsigned Rank = Extents.size();
  Polynomial Trips = 1;
  isl::set &Box = Facts[Header].Domain;
  for (auto [Dim, Extent] : enumerate(Extents)) {
    isl::pw_aff Iterator = R.toAffine(Polynomial::iterator(Dim), Rank);
    Box = Box.intersect(Iterator.ge_set(R.toAffine(0, Rank)))
              .intersect(Iterator.lt_set(R.toAffine(Extent, Rank)));
    if (Dim > 0)
      Sources[&L].push_back(&R.Loops.emplace_back());
    Sources[&L].back()->MaxTrips = Extent.asConstant();
    Values.assumeNonNegative(Extent, Entry);
    Trips = Trips * Extent;
  }

  auto *Branch = cast<BranchInst>(exitTestOf(L)->getTerminator());
  auto *Compare = dyn_cast<ICmpInst>(Branch->getCondition());
  if (Branch->getParent() != Header || !L.contains(Branch->getSuccessor(0)) ||
      !Compare || !Compare->isStrictPredicate() ||
      Values.slack(*Compare, true, Header) != Trips - Done - 1 ||
      !all_of(*Header, [&](Instruction &I) {
        return isa<PHINode>(I) || &I == Branch || Fixed.get(&I) ||
               (!I.mayReadOrWriteMemory() && !I.isUsedOutsideOfBlock(Header));
      }))
    return refuse(Reason::UnknownTripCount, Branch);
  Facts[Branch->getSuccessor(0)] = {Box, Facts[Entry].IsMasked, Header};
  Facts[exitOf(L)] = {Facts[Entry].Domain, Facts[Entry].IsMasked, Entry};
  return Error::success();
}

Error ControlFlow::boundLoop(Loop &L, const Polynomial &Done,
                             size_t FirstBlock) {
  BasicBlock *Test = exitTestOf(L);
  auto *Branch = cast<BranchInst>(Test->getTerminator());
  std::optional<isl::set> Holds =
      Values.condition(Branch->getCondition(), Test);
  if (!Holds)
    return refuse(Reason::UnknownTripCount, Branch);
  bool StaysIfTrue = L.contains(Branch->getSuccessor(0));
  isl::set Started = Facts[L.getHeader()].Domain;
  isl::set Exits =
      (StaysIfTrue ? Started.subtract(*Holds) : Started.intersect(*Holds))
          .coalesce();
  Values.setExits(L, Exits);

  const BasicBlock *Entry = L.getLoopPreheader();
  unsigned Depth = Values.depthOf(Test);
  isl::set Ends = withRank(Exits, Depth - 1).coalesce();
  if (isEmpty(Ends) && !isEmpty(Started))
    return refuse(Reason::UnknownTripCount, Branch);
  if (isl::set Never = Facts[Entry].Domain.subtract(Ends); !isEmpty(Never)) {
    Excluded.emplace_back(Entry, Never);
    Started = Started.intersect(withRank(Ends, Depth));
  }

  // An iteration runs unless an earlier one has left the loop.
  SourceLoop &Source = *Sources[&L].front();
  int Dim = int(Depth) - 1;
  isl::map Later = withEqualPrefix(
      isl::map::universe(
          universe(R.Isl.get(), Depth).get_space().map_from_set()),
      Dim);
  Later = Source.Direction > 0
              ? Later.order_lt(isl::dim::in, Dim, isl::dim::out, Dim)
              : Later.order_lt(isl::dim::out, Dim, isl::dim::in, Dim);
  isl::set Dead = Exits.apply(Later).coalesce();
  isl::set Tested = Started.subtract(Dead).coalesce();
  isl::set Body = Started.subtract(Dead.unite(Exits).coalesce())
                      .coalesce()
                      .remove_redundancies();
  for (size_t Index = FirstBlock; Index < Order.size(); ++Index) {
    isl::set &Domain = Facts[Order[Index]].Domain;
    Domain = Domain.intersect(withRank(Tested, rankOf(Domain))).coalesce();
  }
  isl::pw_aff Count = R.toAffine(Done + 1, Depth).intersect_domain(Body);
  Source.MaxTrips = asInteger(isl::manage(isl_pw_aff_max_val(Count.release())));

  BasicBlock *Stay = Branch->getSuccessor(StaysIfTrue ? 0 : 1);
  if (Stay != L.getHeader())
    Facts[Stay] = {Body, Facts[Entry].IsMasked, Test};
  Facts[exitOf(L)] = {Facts[Entry].Domain, Facts[Entry].IsMasked, Entry};
  return Error::success();
}
