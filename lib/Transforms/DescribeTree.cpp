//===- DescribeTree.cpp - A scope tree as named steps ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The steps name every loop from the outside in, so they give the same tree
// whichever order the source had. Placements follow from the inside out.
//
//===----------------------------------------------------------------------===//

#include "Script.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace weft;

std::vector<StepOperand> weft::operandsOf(const Band &Rows) {
  std::vector<StepOperand> Operands;
  for (const auto &[Id, Own] : Rows)
    Operands.push_back({Id, Own.Dim, Own.Sign, Own.TileSize});
  return Operands;
}

static std::vector<StepOperand> operandsOf(const Group &Tasklets) {
  std::vector<StepOperand> Operands;
  for (const Tasklet *T : Tasklets)
    Operands.push_back({T->Id});
  return Operands;
}

namespace {
class Describer {
public:
  void describe(const Scope &S);

  std::vector<ScheduleStep> Steps;

private:
  void describeParts(ArrayRef<const Scope *> Parts);
  void describeLoop(const Scope &S);
  void describeProduct(const Scope &S);
  void describeWaves(const Scope &S);
};
} // namespace

/// A product's neighbours are parts of their own until they are fused.
void Describer::describeParts(ArrayRef<const Scope *> Parts) {
  ScheduleStep Split{"distribute"};
  std::vector<ScheduleStep> Fusions;
  for (const Scope *Part : Parts) {
    if (Part->K != Scope::Library) {
      Split.Groups.push_back(operandsOf(Part->tasklets()));
      continue;
    }
    std::vector<StepOperand> Product = {{Part->Task->Id}};
    size_t Before = Fusions.size();
    bool IsPlaced = false;
    for (const std::unique_ptr<Scope> &Side : drop_begin(Part->Children)) {
      std::vector<StepOperand> Own = operandsOf(Side->tasklets());
      bool IsAfter = Own.front().Tasklet > Part->Task->Id;
      if (IsAfter && !std::exchange(IsPlaced, true))
        Split.Groups.push_back(Product);
      Split.Groups.push_back(Own);
      Fusions.insert(IsAfter ? Fusions.end() : Fusions.begin() + Before,
                     {"fuse-into", {Product, Own}});
    }
    if (!IsPlaced)
      Split.Groups.push_back(Product);
  }
  bool HasLoops = any_of(Parts, [](auto *S) { return S->K != Scope::Leaf; });
  bool IsInOrder = is_sorted(Split.Groups, [](const auto &A, const auto &B) {
    return A.front().Tasklet < B.front().Tasklet;
  });
  if (Split.Groups.size() > 1 && (HasLoops || !IsInOrder))
    Steps.push_back(std::move(Split));
  for (const Scope *Part : Parts)
    Part->K == Scope::Library ? describeProduct(*Part) : describe(*Part);
  append_range(Steps, Fusions);
}

void Describer::describeProduct(const Scope &S) {
  const Contraction &C = S.Product;
  ScheduleStep Contract{"contract", {{{S.Task->Id}}}};
  if (!C.Windows)
    Contract.Sizes = {int(C.BlockRows), int(C.BlockColumns), int(C.BlockDepth)};
  Steps.push_back(std::move(Contract));
  if (S.Place.Threads)
    Steps.push_back({"parallelize", {{{S.Task->Id}}}});
}

void Describer::describeLoop(const Scope &S) {
  const Row &First = S.Rows.begin()->second;
  std::vector<StepOperand> Loop = operandsOf(S.Rows), Plain = Loop;
  for (StepOperand &Own : Plain)
    Own.TileSize = 1;
  if (First.isTile())
    Steps.push_back({"tile", {Plain}, {First.TileSize}});
  else
    Steps.push_back({"interchange", {Plain}});
  if (First.Skew != 0)
    Steps.push_back({"skew",
                     {Loop, {{Loop.front().Tasklet, First.SkewDim}}},
                     {First.Skew}});
  describe(S.body());
  if (S.Place.isVector())
    Steps.push_back({"vectorize", {Loop}, {int(S.Place.width())}});
  if (S.Place.Copies > 1)
    Steps.push_back({"unroll-and-jam", {Loop}, {int(S.Place.Copies)}});
  if (S.Place.Threads)
    Steps.push_back({S.Place.InTurn ? "take-turns" : "parallelize", {Loop}});
  if (S.Place.Collapse)
    Steps.push_back({"collapse", {Loop}});
}

void Describer::describeWaves(const Scope &S) {
  SmallVector<int> Sizes = {S.StepsPerTile};
  const Scope *Time = &S.body();
  for (; Time->isSlanted(); Time = &Time->body())
    Sizes.push_back(Time->Rows.begin()->second.TileSize);
  describe(*Time);
  Steps.push_back({"time-tile", {operandsOf(Time->Rows)}, Sizes});
}

void Describer::describe(const Scope &S) {
  if (S.isSlanted()) {
    describeWaves(S);
  } else if (S.K == Scope::Loop) {
    describeLoop(S);
  } else if (S.K == Scope::Library) {
    describeParts(&S);
  } else if (S.K == Scope::Sequence) {
    describeParts(
        map_to_vector(S.Children, [](const auto &Part) -> const Scope * {
          return Part.get();
        }));
  } else if (S.K == Scope::Reduce) {
    Steps.push_back({"reduce", {operandsOf(S.tasklets())}});
    if (S.Place.Threads)
      Steps.push_back({"parallelize", {operandsOf(S.tasklets())}});
  }
}

std::vector<ScheduleStep> weft::describeTree(const Region &R) {
  Describer Tree;
  Tree.describe(*R.Root);
  if (R.Estimate.NeedsThreads)
    Tree.Steps.push_back({"require-threads"});
  return Tree.Steps;
}
