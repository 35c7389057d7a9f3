//===- Products.cpp - Launches library nodes ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ConvolutionEmitter.h"
#include "weft/CodeGen/BlasCalls.h"
#include "weft/CodeGen/LoopEmitter.h"
#include "weft/CodeGen/Outline.h"
#include "weft/Runtime/Abi.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace weft;

void LoopEmitter::emitFused(const Scope &Node, bool IsAfter,
                            const Values &Iterators, Value *Count) {
  const Tasklet &Product = *Node.Task;
  const Contraction &C = Node.Product;
  for (const std::unique_ptr<Scope> &Nest : drop_begin(Node.Children)) {
    Group Body = Nest->tasklets();
    if ((Body.front()->Id > Product.Id) != IsAfter)
      continue;
    std::vector<const Scope *> Loops =
        E.R.Root->loopsAround(Nest->nodeOf(*Body.front()));
    Values Point;
    for (const Scope *Loop : E.R.Root->loopsAround(Node))
      Point.push_back(Iterators[Loop->Rows.at(Product.Id).Dim]);
    size_t Outer = Point.size();
    for (unsigned Dim : outputDimsOf(C))
      Point.push_back(Iterators[Dim]);

    auto EmitAt = [&](Value *Column, unsigned Width) {
      Position P;
      P.Lanes.Count = Width;
      withTemporaries(Loops.back(), P, [&] {
        for (const Tasklet *T : Body) {
          Site At{Values(T->depth()), Width, SmallVector<int64_t>(T->depth()),
                  0};
          for (auto [Loop, Iterator] : zip_equal(Loops, Point))
            At.Iterators[Loop->Rows.at(T->Id).Dim] =
                Loop == Loops.back() ? Column : Iterator;
          At.LaneSteps[Loops.back()->Rows.at(T->Id).Dim] = 1;
          E.ifThen(E.test(T->Domain.params().gist(Product.Domain.params())),
                   [&] { Tasklets.emit(*T, At); });
        }
      });
    };
    Value *Begin = Point.back(), *End = E.add(Begin, Count);
    withTemporariesOf(ArrayRef(Loops).drop_front(Outer).drop_back(), {}, [&] {
      if (C.Lanes > 1 &&
          all_of(Body, [&](const Tasklet *T) { return Tasklets.canWiden(*T); }))
        Begin = E.forRange(Begin, E.add(End, 1 - int64_t(C.Lanes)), C.Lanes,
                           [&](Value *Column) { EmitAt(Column, C.Lanes); });
      E.forRange(Begin, End, 1, [&](Value *Column) { EmitAt(Column, 1); });
    });
  }
  E.setLocation(Product.Location);
}

Value *LoopEmitter::productCost(const Scope &Node,
                                ArrayRef<Value *> Iterators) {
  auto ExtentOf = [&](unsigned Dim) {
    if (Node.Product.Windows)
      return E.extent(Plan.Convolutions.at(&Node).Box[Dim]);
    const ContractionBounds &Bounds = Plan.Contractions.at(&Node);
    return E.extent(Dim == Node.Product.RowDim      ? Bounds.Rows
                    : Dim == Node.Product.ColumnDim ? Bounds.Columns
                                                    : Bounds.Terms,
                    Iterators);
  };
  Value *Cost = costOf(Node);
  for (unsigned Dim : summedDimsOf(Node.Product))
    Cost = E.multiply(ExtentOf(Dim), Cost);
  Node.forEach([&](const Scope &Inner) {
    if (Inner.K == Scope::Leaf)
      Cost = E.add(Cost, costOf(Inner));
  });
  for (unsigned Dim : outputDimsOf(Node.Product))
    Cost = E.multiply(ExtentOf(Dim), Cost);
  return Cost;
}

static int64_t flagsOf(const Contraction &C, const ContractionBounds &Bounds) {
  bool ColumnsDiffer = Bounds.ColumnsOfRow || Bounds.TermsOfColumn;
  // Where only the rows differ in length, whole columns are equal shares.
  bool WholeColumns = C.RowsInOrder || (Bounds.TermsOfRow && !ColumnsDiffer);
  return (ColumnsDiffer ? WeftUneven : 0) |
         (WholeColumns ? WeftWholeColumns : 0);
}

void LoopEmitter::launchProduct(const AstCall &Call, const Position &P) {
  const Scope &Node = *Call.Node;
  const Contraction &C = Node.Product;
  const ContractionBounds *Bounds =
      C.Windows ? nullptr : &Plan.Contractions.at(&Node);
  Values Iterators = argumentsOf(Call, P.Iterators);
  auto [Rows, Columns] =
      Bounds ? std::pair{E.extent(Bounds->Rows, Iterators),
                         E.extent(Bounds->Columns, Iterators)}
             : convolutionExtents(E, Node, Plan.Convolutions.at(&Node));

  auto RunFused = [&](bool IsAfter, const Values &First, Value *Count) {
    emitFused(Node, IsAfter, First, Count);
  };
  Pointwise Fused = Node.Children.size() > 1 ? Pointwise(RunFused) : nullptr;
  Value *UsesBlas = E.B.getFalse(), *Own = Workers;
  if (C.Blas) {
    const Scope *Team = E.R.Root->threadsOf(Node);
    Value *Callers =
        E.call("weft_rt_gemm_workers", E.B.getInt64Ty(),
               {describeGemm(E, Tasklets, Node, *Bounds, Iterators), Workers,
                E.constant(Team && Team != &Node)});
    UsesBlas = E.B.CreateIsNotNull(Callers);
    Own = E.B.CreateSelect(UsesBlas, Callers, Workers);
  }
  auto Compute = [&](ArrayRef<Value *> Tile) {
    // Of the workers of a map around and of this launch, one is number zero.
    SaveAndRestore Worker(Tasklets.Worker, E.add(Tasklets.Worker, Tile[4]));
    Value *Scratch = Memory.addressOf(Packing, Tasklets.Worker);
    if (!Bounds)
      return emitConvolution(E, Tasklets, Node, Plan.Convolutions.at(&Node),
                             Iterators, {Tile[0], Tile[1]}, {Tile[2], Tile[3]},
                             Scratch, Fused);
    Value *FirstRow = E.evaluate(Bounds->Rows.Min, Iterators);
    Value *FirstColumn = E.evaluate(Bounds->Columns.Min, Iterators);
    Span Down = {E.add(FirstRow, Tile[0]), E.add(FirstRow, Tile[1])},
         Across = {E.add(FirstColumn, Tile[2]), E.add(FirstColumn, Tile[3])};
    E.ifThen(
        UsesBlas,
        [&] {
          emitGemm(E, Tasklets, Node, *Bounds, Iterators, Down, Across, Fused);
        },
        [&] {
          emitContraction(E, Tasklets, Node, *Bounds, Iterators, Down, Across,
                          Scratch, Fused);
        });
  };
  Value *Zero = E.constant(0);
  if (!Node.Place.Threads)
    return Compute({Zero, Rows, Zero, Columns, Zero});

  Value *Cycles = launchCycles(productCost(Node, Iterators));
  Task Body = emitTask(E, 5, Compute);
  E.call("weft_rt_parallel_tiles", E.B.getVoidTy(),
         {Body.Entry, Body.Context, Rows, Columns, E.constant(C.TileRows),
          E.constant(C.tileColumns()), Cycles, Own,
          E.constant(Bounds ? flagsOf(C, *Bounds) : 0)});
}
