//===- ContractionEmitter.cpp - Emits a packed, blocked contraction -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for each block of rows
//     for each block of terms           (in order, so each sum keeps its order)
//       pack the row operands           (stays in L3)
//       for each block of columns
//         pack the column operands      (stays in L2)
//         for each panel of rows        (stays in L1)
//           for each panel of columns
//             load a tile of outputs, apply the terms, store it
//
// Unlike in a BLAS, the tile starts from the outputs and not from zero, which
// keeps the bits. A tile that crosses an edge goes through a buffer. Where
// tiles are wide, the last columns are taken one vector at a time.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/ContractionEmitter.h"

#include "PanelPacker.h"

using namespace llvm;
using namespace weft;

namespace {
class ContractionEmitter : PanelPacker {
public:
  using PanelPacker::PanelPacker;
  void run(Span AllRows, Span AllColumns, Pointwise Fused);

private:
  /// The outputs of a tile, in place or in the buffer.
  struct Outputs {
    Value *First, *RowBytes;
    /// If set, an array that holds the start of each row, instead.
    Value *Starts = nullptr;
  };
  bool hasDenseRows() const;
  Value *outputAt(Outputs Out, Value *Row, unsigned Column);
  void microKernel(const Contraction &Shape, Outputs Out, Value *Row,
                   Value *Panel, Value *Column, Span Some);
  void raggedTerms(Outputs Out, Span TileRows, Span TileColumns, Span Some);
  void copyTile(Outputs Buffer, Span TileRows, Span TileColumns, bool ToBuffer);
  Outputs outputsOf(const Site &Corner, Value *InPlace, Outputs Buffer);
  void prefetchNextRows(Span TileRows, Span TileColumns);
  void tile(const Contraction &Shape, Span TileRows, Value *Panel,
            Span TileColumns);
  void multiplyPanels(Span TileRows, Span Panel);
};
} // namespace

bool ContractionEmitter::hasDenseRows() const {
  Site Along = site({});
  Along.Width = C.Lanes;
  Along.LaneSteps[C.ColumnDim] = 1;
  return Tasklets.laneStride(T.write(), Along) == 1 &&
         none_of(T.write().Subscripts, std::mem_fn(&Polynomial::hasPiecewise));
}

Value *ContractionEmitter::outputAt(Outputs Out, Value *Row, unsigned Column) {
  Value *Start = Out.Starts
                     ? B.CreateLoad(B.getPtrTy(),
                                    B.CreateGEP(B.getPtrTy(), Out.Starts, Row))
                     : E.byteOffset(Out.First, E.multiply(Row, Out.RowBytes));
  return B.CreateConstGEP1_64(T.write().Ty, Start, Column);
}

ContractionEmitter::Outputs ContractionEmitter::outputsOf(const Site &Corner,
                                                          Value *InPlace,
                                                          Outputs Buffer) {
  auto StartOf = [&](unsigned Row) {
    Site At = Corner;
    At.Iterators[C.RowDim] = E.add(Corner.Iterators[C.RowDim], Row);
    return Tasklets.address(T.write(), At);
  };
  if (T.write().Data->Tables.empty()) {
    Value *First = StartOf(0);
    Value *Pitch = B.CreatePtrDiff(B.getInt8Ty(), StartOf(1), First);
    return {B.CreateSelect(InPlace, First, Buffer.First),
            B.CreateSelect(InPlace, Pitch, Buffer.RowBytes)};
  }
  // A table has no pitch, and no entries for the rows beyond an edge.
  Value *Starts = E.stackSlot(ArrayType::get(B.getPtrTy(), C.TileRows));
  auto Fill = [&](function_ref<Value *(unsigned)> Start) {
    for (unsigned Row : seq(C.TileRows))
      B.CreateStore(Start(Row),
                    B.CreateConstGEP1_64(B.getPtrTy(), Starts, Row));
  };
  E.ifThen(
      InPlace, [&] { Fill(StartOf); },
      [&] {
        Fill(
            [&](unsigned Row) { return outputAt(Buffer, E.constant(Row), 0); });
      });
  return {nullptr, nullptr, Starts};
}

void ContractionEmitter::microKernel(const Contraction &Shape, Outputs Out,
                                     Value *Row, Value *Panel, Value *Column,
                                     Span Some) {
  Value *Offset = Column == Panel ? E.constant(0) : E.subtract(Column, Panel);
  auto Output = [&](unsigned Down, unsigned Across) {
    return outputAt(Out, E.constant(Down), Across);
  };
  RegisterSums Sums(E, Tasklets, T, Shape, Output);
  Sums.apply(
      {Rows.Run > 1 ? E.constant(0) : stepOf(Some.Begin), stepOf(Some.End)},
      [&](unsigned N, Value *Step, unsigned Down) {
        return loadPacked(Rows, N, Row, Step, E.constant(Down), 1);
      },
      [&](unsigned N, Value *Step, unsigned Across) {
        return loadPacked(Columns, N, Panel, Step, E.add(Offset, Across),
                          C.Lanes);
      });
  Sums.store(Output);
}

/// Applies the terms that only some of a tile's outputs have.
void ContractionEmitter::raggedTerms(Outputs Out, Span TileRows,
                                     Span TileColumns, Span Some) {
  unsigned Width = C.tileColumns();
  Type *Vector = FixedVectorType::get(T.write().Ty, Width);
  E.forRange(TileRows.Begin, TileRows.End, 1, [&](Value *Row) {
    Value *Across = E.subtract(Row, TileRows.Begin),
          *Address = outputAt(Out, Across, 0);
    Span Own = Rows.Terms
                   ? intersect(Some, spanOf(*Rows.Terms, {{C.RowDim, Row}}))
                   : Some;
    E.forRange(Own.Begin, Own.End, 1, [&](Value *Term) {
      TaskletEmitter::Known Operands;
      for (auto [N, X] : enumerate(Rows.Operands))
        Operands[X] =
            loadPacked(Rows, N, TileRows.Begin, stepOf(Term), Across, 1);
      for (auto [N, X] : enumerate(Columns.Operands))
        Operands[X] = loadPacked(Columns, N, TileColumns.Begin, stepOf(Term),
                                 E.constant(0), Width);
      Value *Old = B.CreateAlignedLoad(Vector, Address, Align(1));
      Value *New = applyTerm(Tasklets, T, Old, Operands, Width);
      if (Bounds.ColumnsOfTerm) {
        Span Valid = spanOf(*Bounds.ColumnsOfTerm, {{C.SumDim, Term}});
        Value *First = Tasklets.widen(TileColumns.Begin, Width);
        Value *Index = B.CreateAdd(First, B.CreateStepVector(First->getType()));
        Value *IsPast =
            B.CreateICmpSGE(Index, Tasklets.widen(Valid.Begin, Width));
        Value *IsBefore =
            B.CreateICmpSLT(Index, Tasklets.widen(Valid.End, Width));
        New = B.CreateSelect(B.CreateAnd(IsPast, IsBefore), New, Old);
      }
      B.CreateAlignedStore(New, Address, Align(1));
    });
  });
}

void ContractionEmitter::copyTile(Outputs Buffer, Span TileRows,
                                  Span TileColumns, bool ToBuffer) {
  const Memlet &Output = T.write();
  E.forRange(TileRows.Begin, TileRows.End, 1, [&](Value *Row) {
    Span Own = Bounds.ColumnsOfRow
                   ? intersect(TileColumns,
                               spanOf(*Bounds.ColumnsOfRow, {{C.RowDim, Row}}))
                   : TileColumns;
    Value *Line = outputAt(Buffer, E.subtract(Row, TileRows.Begin), 0);
    auto CellOf = [&](Value *Column) {
      return B.CreateGEP(Output.Ty, Line,
                         E.subtract(Column, TileColumns.Begin));
    };
    if (hasDenseRows())
      return E.ifThen(isNonEmpty(Own), [&] {
        Value *From = CellOf(Own.Begin),
              *To = Tasklets.address(
                  Output, site({{C.RowDim, Row}, {C.ColumnDim, Own.Begin}}));
        if (ToBuffer)
          std::swap(From, To);
        B.CreateMemCpy(To, Align(1), From, Align(1),
                       E.multiply(length(Own), Output.Data->ElementBytes));
      });
    E.forRange(Own.Begin, Own.End, 1, [&](Value *Column) {
      Site At = site({{C.RowDim, Row}, {C.ColumnDim, Column}});
      if (ToBuffer)
        B.CreateStore(Tasklets.load(Output, At), CellOf(Column));
      else
        Tasklets.store(Output, At, B.CreateLoad(Output.Ty, CellOf(Column)));
    });
  });
}

/// Each tile asks for its part of the next panel of rows, and the first also
/// for the outputs below it.
void ContractionEmitter::prefetchNextRows(Span TileRows, Span TileColumns) {
  constexpr int64_t MostLines = 16;
  auto Prefetch = [&](Value *Address) {
    B.CreateIntrinsic(Intrinsic::prefetch, B.getPtrTy(),
                      {Address, B.getInt32(0), B.getInt32(2), B.getInt32(1)});
  };
  Value *Zero = E.constant(0);
  Value *Number =
      B.CreateUDiv(E.subtract(TileColumns.Begin, Columns.Block.Begin),
                   E.constant(C.tileColumns()));
  int64_t Lines = std::min<int64_t>(
      MostLines, divideCeil(bytesOf(*Rows.Operands.front()) * C.TileRows *
                                C.BlockDepth * C.tileColumns(),
                            LineBytes * C.BlockColumns));
  Value *Part = E.byteOffset(packed(Rows, 0, TileRows.End, Zero, Zero),
                             E.multiply(Number, Lines * LineBytes));
  for (int64_t Line : seq(Lines))
    Prefetch(E.byteOffset(Part, E.constant(Line * LineBytes)));
  if (!T.write().Data->Tables.empty())
    return;
  E.ifThen(B.CreateIsNull(Number), [&] {
    for (unsigned Row : seq(C.TileRows))
      for (unsigned Column : {0U, C.tileColumns() - 1})
        Prefetch(Tasklets.address(
            T.write(),
            site({{C.RowDim, E.add(TileRows.End, Row)},
                  {C.ColumnDim, E.add(TileColumns.Begin, Column)}})));
  });
}

void ContractionEmitter::tile(const Contraction &Shape, Span TileRows,
                              Value *Panel, Span TileColumns) {
  Reach ByRow = reach(Rows.Terms, C.RowDim, TileRows, Terms);
  Reach ByColumn = reach(Columns.Terms, C.ColumnDim, TileColumns, Terms);
  Reach Covered = reach(Bounds.ColumnsOfRow, C.RowDim, TileRows, TileColumns);
  Span All = intersect(ByRow.All, ByColumn.All),
       Any = intersect(ByRow.Any, ByColumn.Any);
  Value *HasTerms = isNonEmpty(Any);
  E.ifThen(B.CreateAnd(HasTerms, isNonEmpty(Covered.Any)), [&] {
    const Memlet &Output = T.write();
    Site Corner =
        site({{C.RowDim, TileRows.Begin}, {C.ColumnDim, TileColumns.Begin}});
    Value *HasAllRows =
        B.CreateICmpEQ(length(TileRows), E.constant(C.TileRows));
    Value *HasAllColumns =
        B.CreateICmpEQ(length(Covered.All), E.constant(Shape.tileColumns()));
    Value *InPlace =
        hasDenseRows() ? B.CreateAnd(HasAllRows, HasAllColumns) : B.getFalse();

    int64_t RowBytes = int64_t(Shape.tileColumns()) * Output.Data->ElementBytes;
    AllocaInst *Spare =
        E.stackSlot(ArrayType::get(B.getInt8Ty(), RowBytes * C.TileRows));
    Spare->setAlignment(Align(LineBytes));
    Outputs Buffer{Spare, E.constant(RowBytes)};
    Outputs Out = outputsOf(Corner, InPlace, Buffer);

    E.ifThen(B.CreateNot(InPlace), [&] {
      B.CreateMemSet(Spare, B.getInt8(0), RowBytes * C.TileRows,
                     Align(LineBytes));
      copyTile(Buffer, TileRows, TileColumns, /*ToBuffer=*/true);
    });
    bool IsRagged = Rows.Terms || Columns.Terms;
    if (IsRagged)
      raggedTerms(Out, TileRows, TileColumns,
                  {Any.Begin, E.min(All.Begin, Any.End)});
    microKernel(Shape, Out, TileRows.Begin, Panel, TileColumns.Begin, All);
    if (IsRagged)
      raggedTerms(Out, TileRows, TileColumns,
                  {E.max(All.Begin, All.End), Any.End});
    E.ifThen(B.CreateNot(InPlace),
             [&] { copyTile(Buffer, TileRows, TileColumns, false); });
  });
}

void ContractionEmitter::multiplyPanels(Span TileRows, Span Panel) {
  Value *Packed = E.multiply(length(Rows.Block), length(Terms));
  E.ifThen(B.CreateICmpSGT(
               Packed, E.constant(int64_t(4) * C.BlockColumns * C.BlockDepth)),
           [&] { prefetchNextRows(TileRows, Panel); });
  forParts(Columns, Panel, [&](Span Part, unsigned Width) {
    Contraction Shape = C;
    Shape.TileVectors = Width / C.Lanes;
    tile(Shape, TileRows, Panel.Begin, Part);
  });
}

void ContractionEmitter::run(Span AllRows, Span AllColumns, Pointwise Fused) {
  E.setLocation(T.Location);
  // Equal blocks leave no short one, whose tiles would be mostly overhead.
  Span AllTerms = spanOf(Bounds.Terms);
  Value *Count = length(AllTerms);
  Value *Depth = E.divideUp(Count, E.divideUp(Count, E.constant(C.BlockDepth)));
  E.forBlocks(AllRows, E.constant(C.BlockRows), [&](Span RowBlock) {
    E.forBlocks(AllTerms, Depth, [&](Span TermBlock) {
      Terms = TermBlock;
      pack(Rows, RowBlock);
      E.forBlocks(
          AllColumns, E.constant(C.BlockColumns), [&](Span ColumnBlock) {
            pack(Columns, ColumnBlock);
            E.forBlocks(RowBlock, E.constant(C.TileRows), [&](Span TileRows) {
              auto RunFused = [&](bool IsAfter) {
                Value *IsDue =
                    IsAfter ? B.CreateICmpEQ(Terms.End, AllTerms.End)
                            : B.CreateICmpEQ(Terms.Begin, AllTerms.Begin);
                E.ifThen(Fused ? IsDue : B.getFalse(), [&] {
                  E.forRange(TileRows.Begin, TileRows.End, 1, [&](Value *Row) {
                    Fused(IsAfter,
                          site({{C.RowDim, Row},
                                {C.ColumnDim, ColumnBlock.Begin}})
                              .Iterators,
                          length(ColumnBlock));
                  });
                });
              };
              RunFused(/*IsAfter=*/false);
              E.forBlocks(ColumnBlock, E.constant(C.tileColumns()),
                          [&](Span Panel) { multiplyPanels(TileRows, Panel); });
              RunFused(/*IsAfter=*/true);
            });
          });
    });
  });
}

void weft::emitContraction(Emitter &E, TaskletEmitter &Tasklets,
                           const Scope &Node, const ContractionBounds &Bounds,
                           const Values &Iterators, Span Rows, Span Columns,
                           Value *Scratch, Pointwise Fused) {
  ContractionEmitter(E, Tasklets, Node, Bounds, Iterators, Scratch)
      .run(Rows, Columns, Fused);
}
