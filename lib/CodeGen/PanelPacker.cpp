//===- PanelPacker.cpp - Packs a contraction's operands -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PanelPacker.h"

#include "weft/Analysis/Operations.h"

using namespace llvm;
using namespace weft;

/// Few enough rows of the source for the prefetcher to follow.
static constexpr int64_t TermsPackedTogether = 8;
/// What the micro-kernel takes in one iteration.
static constexpr int64_t TermsInRun = 4;

/// The size of each operand's packed block, rows first. Small products get
/// small blocks, since fresh pages would cost them more than their arithmetic.
static Values blockBytes(Emitter &E, const Contraction &C,
                         const ContractionBounds &Bounds) {
  constexpr int64_t LineBytes = PanelPacker::LineBytes;
  Values Sizes;
  Value *Depth =
      E.min(E.extent(Bounds.Box[C.SumDim]), E.constant(C.BlockDepth));
  Depth = E.B.CreateAnd(E.add(Depth, TermsInRun - 1), -TermsInRun);
  for (auto [Operands, Dim, Panel, Block] :
       {std::tuple(&C.RowOperands, C.RowDim, C.TileRows, C.BlockRows),
        std::tuple(&C.ColumnOperands, C.ColumnDim, C.tileColumns(),
                   C.BlockColumns)}) {
    Value *Padded = E.add(E.extent(Bounds.Box[Dim]), Panel - 1);
    Value *Elements = E.multiply(E.min(Padded, E.constant(Block)), Depth);
    for (const Expr *Operand : *Operands)
      Sizes.push_back(E.B.CreateAnd(
          E.add(E.multiply(Elements, PanelPacker::bytesOf(*Operand)),
                LineBytes - 1),
          -LineBytes));
  }
  return Sizes;
}

Value *weft::packingBytes(Emitter &E, const Contraction &C,
                          const ContractionBounds &Bounds) {
  Value *Total = E.constant(0);
  for (Value *Bytes : blockBytes(E, C, Bounds))
    Total = E.add(Total, Bytes);
  return Total;
}

PanelPacker::PanelPacker(Emitter &E, TaskletEmitter &Tasklets,
                         const Scope &Node, const ContractionBounds &Bounds,
                         const Values &Iterators, Value *Scratch)
    : E(E), B(E.B), Tasklets(Tasklets), T(*Node.Task), C(Node.Product),
      Bounds(Bounds), Outer(Iterators),
      Rows{C.RowDim, C.TileRows, C.RowOperands, Bounds.TermsOfRow, {}, {}},
      Columns{C.ColumnDim,
              C.tileColumns(),
              C.ColumnOperands,
              Bounds.TermsOfColumn,
              {},
              {}} {
  for (Value *Bytes : blockBytes(E, C, Bounds)) {
    (Rows.Buffers.size() < Rows.Operands.size() ? Rows : Columns)
        .Buffers.push_back(Scratch);
    Scratch = E.byteOffset(Scratch, Bytes);
  }
  // The kernel reads these one by one, so they need no transposing.
  if (isDenseAlong(Rows, C.SumDim) && !isDenseAlong(Rows, C.RowDim) &&
      !Rows.Terms && !Columns.Terms)
    Rows.Run = TermsInRun;
}

Site PanelPacker::site(ArrayRef<Setting> Settings) const {
  Site At{Outer, 1, SmallVector<int64_t>(Outer.size()), 0};
  for (auto [Dim, V] : Settings)
    At.Iterators[Dim] = V;
  return At;
}

Span PanelPacker::spanOf(const Interval &Range, ArrayRef<Setting> Settings) {
  Values Iterators = site(Settings).Iterators;
  return {E.evaluate(Range.Min, Iterators),
          E.add(E.evaluate(Range.Max, Iterators), 1)};
}

/// Bounds are monotonic, so the two ends of a panel have the extremes.
PanelPacker::Reach PanelPacker::reach(const std::optional<Interval> &Range,
                                      unsigned Dim, Span Panel, Span Within) {
  if (!Range)
    return {Within, Within};
  Span First = spanOf(*Range, {{Dim, Panel.Begin}});
  Span Last = spanOf(*Range, {{Dim, E.add(Panel.End, -1)}});
  return {
      intersect(intersect(First, Last), Within),
      intersect({E.min(First.Begin, Last.Begin), E.max(First.End, Last.End)},
                Within)};
}

/// \p Step counts the terms from the start of their block.
Value *PanelPacker::packed(const Side &S, unsigned Operand, Value *PanelBegin,
                           Value *Step, Value *Across) {
  Type *Ty = S.Operands[Operand]->Ty;
  Value *Before = E.subtract(PanelBegin, S.Block.Begin);
  Value *Depth = B.CreateAnd(E.add(length(Terms), S.Run - 1), -S.Run);
  Value *Panel = B.CreateGEP(Ty, S.Buffers[Operand], E.multiply(Before, Depth));
  Value *Line = B.CreateGEP(
      Ty, Panel, E.multiply(B.CreateAnd(Step, -S.Run), S.PanelWidth));
  return B.CreateGEP(
      Ty, Line, E.add(E.multiply(Across, S.Run), B.CreateAnd(Step, S.Run - 1)));
}

Value *PanelPacker::loadPacked(const Side &S, unsigned Operand,
                               Value *PanelBegin, Value *Step, Value *Across,
                               unsigned Width) {
  const Expr &X = *S.Operands[Operand];
  LoadInst *Load = B.CreateAlignedLoad(
      Width > 1 ? FixedVectorType::get(X.Ty, Width) : X.Ty,
      packed(S, Operand, PanelBegin, Step, Across), Align(bytesOf(X)));
  E.tagAccess(*Load, nullptr);
  return Load;
}

bool PanelPacker::isDenseAlong(const Side &S, unsigned Dim) const {
  Site At = site({});
  At.Width = S.PanelWidth;
  At.LaneSteps[Dim] = 1;
  bool IsDense = false;
  forEachNode(S.Operands.front(), [&](const Expr &X) {
    IsDense |= X.K == Expr::Read && Tasklets.laneStride(*X.Source, At) == 1;
  });
  return IsDense;
}

/// Takes \p Panel whole or, at the edge of wide tiles, one vector at a time.
void PanelPacker::forParts(const Side &S, Span Panel,
                           function_ref<void(Span, unsigned Width)> Each) {
  bool HasNarrowEdge = &S == &Columns && C.TileVectors > 2 && !Rows.Terms &&
                       !Columns.Terms && !Bounds.ColumnsOfRow;
  E.ifThen(
      HasNarrowEdge ? B.CreateICmpNE(length(Panel), E.constant(S.PanelWidth))
                    : B.getFalse(),
      [&] {
        E.forBlocks(Panel, E.constant(C.Lanes),
                    [&](Span Part) { Each(Part, C.Lanes); });
      },
      [&] { Each(Panel, S.PanelWidth); });
}

/// \p Panel is at most \p Width wide, and a part of the one from \p Start on.
void PanelPacker::packPanel(const Side &S, Value *Start, Span Panel,
                            unsigned Width, Span Some) {
  Value *Offset = E.subtract(Panel.Begin, Start);
  auto Pack = [&](const Site &At, Value *Term, Value *Across) {
    TaskletEmitter::Known Done;
    for (auto [N, Operand] : enumerate(S.Operands)) {
      Value *V =
          Tasklets.widen(Tasklets.evaluate(*Operand, At, Done), At.Width);
      E.tagAccess(*B.CreateAlignedStore(
                      V,
                      packed(S, N, Start, stepOf(Term), E.add(Offset, Across)),
                      Align(bytesOf(*Operand))),
                  nullptr);
    }
  };
  Reach Own = reach(S.Terms, S.Dim, Panel, Some);
  Value *IsWhole = B.CreateICmpEQ(length(Panel), E.constant(Width));
  Span Fast = {Own.All.Begin,
               B.CreateSelect(IsWhole, Own.All.End, Own.All.Begin)};
  bool HasRuns = S.Run > 1;
  Fast.End = E.forRange(
      Fast.Begin, E.add(Fast.End, 1 - S.Run), S.Run, [&](Value *Term) {
        for (unsigned Across : seq(HasRuns ? Width : 1)) {
          Site At =
              site({{S.Dim, E.add(Panel.Begin, Across)}, {C.SumDim, Term}});
          At.Width = HasRuns ? S.Run : Width;
          At.LaneSteps[HasRuns ? C.SumDim : S.Dim] = 1;
          Pack(At, Term, E.constant(Across));
        }
      });

  // Padding repeats the nearest real operand, so it reads nothing new.
  Value *Skipped = E.max(length(Fast), E.constant(0));
  E.forRange(
      Own.Any.Begin, E.subtract(Own.Any.End, Skipped), 1, [&](Value *Count) {
        Value *IsBefore = B.CreateICmpSLT(Count, Fast.Begin);
        Value *Term = B.CreateSelect(IsBefore, Count, E.add(Count, Skipped));
        E.forRange(E.constant(0), E.constant(Width), 1, [&](Value *Across) {
          Value *Wanted = E.add(Panel.Begin, Across);
          Value *Index = E.min(Wanted, E.add(Panel.End, -1)), *Nearest = Term;
          if (S.Terms) {
            Span Valid = spanOf(*S.Terms, {{S.Dim, Index}});
            Value *Raised = E.max(Term, Valid.Begin);
            Nearest = E.min(Raised, E.add(Valid.End, -1));
          }
          Pack(site({{S.Dim, Index}, {C.SumDim, Nearest}}), Term, Across);
        });
      });
}

void PanelPacker::pack(Side &S, Span Block) {
  S.Block = Block;
  E.forBlocks(
      Terms,
      E.constant(isDenseAlong(S, S.Dim) ? TermsPackedTogether : C.BlockDepth),
      [&](Span Some) {
        E.forBlocks(Block, E.constant(S.PanelWidth), [&](Span Panel) {
          forParts(S, Panel, [&](Span Part, unsigned Width) {
            packPanel(S, Panel.Begin, Part, Width, Some);
          });
        });
      });
}
