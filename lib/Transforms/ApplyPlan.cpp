//===- ApplyPlan.cpp - Carry out what the search has chosen ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ApplyPlan.h"

#include "weft/Analysis/Operations.h"

using namespace llvm;
using namespace weft;

/// A map at least this long keeps any number of threads busy.
static constexpr int64_t LongMap = 256;

static Error applyPart(Schedule &S, Schedule::Slot &Node, const Plan &P);

static Error applyLoop(Schedule &S, Schedule::Slot &Node, const Plan &P) {
  Band Rows = P.Taken->Rows;
  Row First = Rows.begin()->second;
  for (auto &[Id, Own] : Rows)
    Own = Row{Own.Dim, Own.Sign};
  if (Error E = First.isTile() ? S.tile(Node, Rows, First.TileSize)
                               : S.interchange(Node, Rows))
    return E;
  if (First.Skew != 0)
    if (Error E = S.skew(*Node, First.SkewDim, First.Skew))
      return E;
  if (Error E = applyPart(S, Node->Children.front(), *P.Parts.front()))
    return E;
  if (P.Place.isVector())
    return S.vectorize(*Node, P.Place.Lanes, P.Place.Registers);
  return P.Place.Copies > 1 ? S.unrollAndJam(*Node, P.Place.Copies)
                            : Error::success();
}

static Error applySplit(Schedule &S, Schedule::Slot &Node, const Plan &P) {
  SmallVector<Group> Parts;
  for (const Plan *Part : P.Parts)
    Parts.push_back(Part->For->Tasklets);
  if (Error E = S.distribute(Node, Parts))
    return E;
  for (auto [Child, Part] : zip_equal(Node->Children, P.Parts))
    if (Error E = applyPart(S, Child, *Part))
      return E;
  Node = Scope::sequence(std::move(Node->Children));
  return Error::success();
}

static Error applyPart(Schedule &S, Schedule::Slot &Node, const Plan &P) {
  if (P.Taken->K == Option::Split)
    return applySplit(S, Node, P);
  if (P.Taken->K == Option::Library)
    S.contract(Node, P.Taken->Product);
  if (P.Taken->K == Option::Reduce)
    S.reduce(Node, P.Taken->Accumulators);
  if (P.Taken->K == Option::Loop)
    if (Error E = applyLoop(S, Node, P))
      return E;
  return P.Place.Threads ? S.parallelize(*Node) : Error::success();
}

/// Such a node has loops of its own, and shares them out itself.
static bool holdsLibraryNode(const Scope &S) {
  bool Found = false;
  S.forEach([&](const Scope &Inner) {
    Found |= Inner.K == Scope::Library || Inner.K == Scope::Reduce;
  });
  return Found;
}

/// Fusion saves a pass over the data that two loops share.
static bool isWorthFusing(const Scope &A, const Scope &B,
                          const CostModel &Costs) {
  if (A.K != Scope::Loop || B.K != Scope::Loop || !A.IsMap || !B.IsMap ||
      holdsLibraryNode(A) || holdsLibraryNode(B))
    return false;
  Group First = A.tasklets(), Second = B.tasklets();
  const Row &RowA = A.Rows.begin()->second, &RowB = B.Rows.begin()->second;
  // Lanes need both loops to run over the same points.
  if (RowA.isTile() || RowB.isTile() ||
      (A.Place.grain() > 1 &&
       !(RowA == RowB &&
         all_of(concat<const Tasklet *const>(First, Second),
                [&](const Tasklet *T) {
                  return T->depth() == First.front()->depth() &&
                         T->Domain.is_equal(First.front()->Domain).is_true();
                }))))
    return false;
  for (const Tasklet *X : First)
    for (const Tasklet *Y : Second)
      for (const Memlet *M : X->Memlets)
        for (const Memlet *N : Y->Memlets) {
          double Stride = Costs.Guess.stride(*M, A.Rows.at(X->Id).Dim);
          if (M->Data == N->Data && Stride != 0 &&
              Stride == Costs.Guess.stride(*N, B.Rows.at(Y->Id).Dim))
            return true;
        }
  return false;
}

static void fuseIntoProducts(Schedule &S, Scope &Sequence) {
  for (unsigned N = 0; N < Sequence.Children.size(); ++N) {
    if (Sequence.Children[N]->K != Scope::Library)
      continue;
    while (N > 0 && !errorToBool(S.fuseIntoProduct(Sequence, N, N - 1)))
      --N;
    while (N + 1 < Sequence.Children.size() &&
           !errorToBool(S.fuseIntoProduct(Sequence, N, N + 1)))
      continue;
  }
}

static void fuseNeighbours(Schedule &S, Schedule::Slot &Node,
                           const CostModel &Costs) {
  if (Node->K == Scope::Sequence) {
    fuseIntoProducts(S, *Node);
    for (unsigned N = 0; N + 1 < Node->Children.size();)
      if (!isWorthFusing(*Node->Children[N], *Node->Children[N + 1], Costs) ||
          errorToBool(S.fuse(*Node, N)))
        ++N;
    Node = Scope::sequence(std::move(Node->Children));
  }
  if (Node->K != Scope::Library && Node->K != Scope::Reduce)
    for (Schedule::Slot &Child : Node->Children)
      fuseNeighbours(S, Child, Costs);
}

static void collapseShortMaps(Schedule &S, Scope &Node,
                              const CostModel &Costs) {
  if (!Node.Place.Threads) {
    for (Schedule::Slot &Child : Node.Children)
      collapseShortMaps(S, *Child, Costs);
    return;
  }
  if (Node.K != Scope::Loop || Node.body().K != Scope::Loop ||
      holdsLibraryNode(Node))
    return;
  if (all_of(Node.tasklets(), [&](const Tasklet *T) {
        unsigned Outer = Node.Rows.at(T->Id).Dim,
                 Inner = Node.body().Rows.at(T->Id).Dim;
        return T->Loops[Outer]->MaxTrips.value_or(0) < LongMap &&
               !(Costs.Guess.coupledWith(*T, Inner) >> Outer & 1);
      }))
    consumeError(S.collapse(Node));
}

static void recordCostsOf(Scope &Node, RegisterTile Tile, const Scope *Around,
                          const CostModel &Costs) {
  constexpr double BytesPerCycle = 32;
  if (Node.K == Scope::Library) {
    Node.Cycles = Costs.perProduct(*Node.Task, Node.Product);
    for (Schedule::Slot &Fused : drop_begin(Node.Children))
      recordCostsOf(*Fused, {}, nullptr, Costs);
    return;
  }
  if (Node.K == Scope::Leaf) {
    const Tasklet &T = *Node.Task;
    double Streamed = 0;
    for (const Memlet *M : T.Memlets)
      if (Around && !M->Data->isTemporary() &&
          Costs.Guess.stride(*M, Around->Rows.at(T.Id).Dim) != 0)
        Streamed += M->Data->ElementBytes;
    Node.Cycles = std::max(
        Streamed / BytesPerCycle / 2,
        Costs.body({&T}, Tile, Around ? &Around->Rows : nullptr,
                   Around && !Around->IsMap && Tile.Vector != &Around->Rows &&
                       !isReorderableReduction(T)) /
            Tile.grain());
    return;
  }
  if (Node.K == Scope::Reduce) {
    Group Body = Node.tasklets();
    const Scope &Innermost =
        *Node.loopsAround(Node.nodeOf(*Body.front())).back();
    recordCostsOf(Node.body(),
                  {&Innermost.Rows, nullptr, Costs.lanesFor(Body), 1, 1},
                  nullptr, Costs);
    Node.body().forEach(
        [&](const Scope &Inner) { Node.Cycles += Inner.Cycles; });
    return;
  }
  if (Node.Place.isVector())
    Tile = {&Node.Rows, Tile.Jam, Node.Place.Lanes, Node.Place.Registers,
            Tile.Copies};
  if (Node.Place.Copies > 1)
    Tile = {Tile.Vector, &Node.Rows, Tile.Lanes, Tile.Registers,
            Node.Place.Copies};
  for (Schedule::Slot &Child : Node.Children)
    recordCostsOf(*Child, Tile, Node.K == Scope::Loop ? &Node : Around, Costs);
}

Error weft::applyPlan(Schedule &S, const Plan &Best, const CostModel &Costs,
                      StepSet Allowed) {
  if (Error E = applyPart(S, S.R.Root, Best))
    return E;
  if (Allowed.contains(Step::Fuse))
    fuseNeighbours(S, S.R.Root, Costs);
  collapseShortMaps(S, *S.R.Root, Costs);
  return Error::success();
}

void weft::recordCosts(Region &R, const CostModel &Costs) {
  recordCostsOf(*R.Root, {}, nullptr, Costs);
}
