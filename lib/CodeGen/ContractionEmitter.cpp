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

#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Sizes.h"

using namespace llvm;
using namespace weft;

/// Few enough rows of the source for the prefetcher to follow.
static constexpr int64_t TermsPackedTogether = 8;
/// What the micro-kernel takes in one iteration.
static constexpr int64_t TermsInRun = 4;
static constexpr int64_t LineBytes = 64;

/// The range of \p Dim in \p Domain, whatever the dimensions \p Ignored are.
static Interval rangeOf(isl::set Domain, unsigned Dim,
                        ArrayRef<unsigned> Ignored) {
  for (unsigned Other : Ignored)
    Domain = Domain.eliminate(isl::dim::set, Other, 1);
  isl::map Own = isl::map::from_aff(dimensionOf(Domain.get_space(), Dim))
                     .intersect_domain(Domain);
  Own = Own.project_out(isl::dim::in, Dim, 1);
  Own = isl::manage(isl_map_insert_dims(Own.release(), isl_dim_in, Dim, 1));
  return {Own.dim_min(0).coalesce(), Own.dim_max(0).coalesce()};
}

ContractionBounds::ContractionBounds(const Tasklet &T, const Contraction &C)
    : Box(boundingBox(T.Domain)),
      Rows(rangeOf(T.Domain, C.RowDim, {C.ColumnDim, C.SumDim})),
      Columns(rangeOf(T.Domain, C.ColumnDim, {C.RowDim, C.SumDim})),
      Terms(rangeOf(T.Domain, C.SumDim, {C.RowDim, C.ColumnDim})) {
  auto IfCoupled = [&](unsigned Dim, unsigned Given,
                       unsigned Third) -> std::optional<Interval> {
    bool IsCoupled = false;
    forEachConstraint(T.Domain.eliminate(isl::dim::set, Third, 1),
                      [&](ArrayRef<int64_t> Row) {
                        IsCoupled |= Row[Dim] != 0 && Row[Given] != 0;
                      });
    return IsCoupled ? std::optional(rangeOf(T.Domain, Dim, Third))
                     : std::nullopt;
  };
  ColumnsOfRow = IfCoupled(C.ColumnDim, C.RowDim, C.SumDim);
  TermsOfRow = IfCoupled(C.SumDim, C.RowDim, C.ColumnDim);
  TermsOfColumn = IfCoupled(C.SumDim, C.ColumnDim, C.RowDim);
  ColumnsOfTerm = IfCoupled(C.ColumnDim, C.SumDim, C.RowDim);
}

static int64_t bytesOf(const Expr &Operand) {
  return Operand.Ty->getScalarSizeInBits() / 8;
}

/// The size of each operand's packed block, rows first. Small products get
/// small blocks, since fresh pages would cost them more than their arithmetic.
static Values blockBytes(Emitter &E, const Contraction &C,
                         const ContractionBounds &Bounds) {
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
          E.add(E.multiply(Elements, bytesOf(*Operand)), LineBytes - 1),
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

namespace {
/// The rows or the columns, with their operands.
struct Side {
  unsigned Dim, PanelWidth;
  ArrayRef<const Expr *> Operands;
  const std::optional<Interval> &Terms;
  /// For each operand: by panel, then by term, then across the panel.
  Values Buffers;
  /// The block that is packed now.
  Span Block;
  /// So many terms of a row or column lie together in a panel.
  int64_t Run = 1;
};

/// What all, and what any, of a panel's rows or columns reach.
struct Reach {
  Span All, Any;
};

class ContractionEmitter {
public:
  ContractionEmitter(Emitter &E, TaskletEmitter &Tasklets, const Scope &Node,
                     const ContractionBounds &Bounds, const Values &Iterators,
                     Value *Scratch)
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
  void run(Span AllRows, Span AllColumns, Pointwise Fused);

private:
  /// The outputs of a tile, in place or in the buffer.
  struct Outputs {
    Value *First, *RowBytes;
    /// If set, an array that holds the start of each row, instead.
    Value *Starts = nullptr;
  };
  using Setting = std::pair<unsigned, Value *>;

  Site site(ArrayRef<Setting> Settings) const;
  Span spanOf(const Interval &Range, ArrayRef<Setting> Settings = {});
  Span intersect(Span X, Span Y) {
    return {E.max(X.Begin, Y.Begin), E.min(X.End, Y.End)};
  }
  Value *length(Span X) { return E.subtract(X.End, X.Begin); }
  Value *stepOf(Value *Term) { return E.subtract(Term, Terms.Begin); }
  Value *isNonEmpty(Span X) { return B.CreateICmpSLT(X.Begin, X.End); }
  Reach reach(const std::optional<Interval> &Range, unsigned Dim, Span Panel,
              Span Within);
  Value *packed(const Side &S, unsigned Operand, Value *PanelBegin, Value *Step,
                Value *Across);
  Value *loadPacked(const Side &S, unsigned Operand, Value *PanelBegin,
                    Value *Step, Value *Across, unsigned Width);
  bool isDenseAlong(const Side &S, unsigned Dim) const;
  bool hasDenseRows() const;
  void pack(Side &S, Span Block);
  void forParts(const Side &S, Span Panel,
                function_ref<void(Span, unsigned Width)> Each);
  void packPanel(const Side &S, Value *Start, Span Panel, unsigned Width,
                 Span Some);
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

  Emitter &E;
  IRBuilder<> &B;
  TaskletEmitter &Tasklets;
  const Tasklet &T;
  const Contraction &C;
  const ContractionBounds &Bounds;
  const Values &Outer;
  Side Rows, Columns;
  /// The block of terms that is packed now.
  Span Terms = {};
};
} // namespace

Site ContractionEmitter::site(ArrayRef<Setting> Settings) const {
  Site At{Outer, 1, SmallVector<int64_t>(Outer.size()), 0};
  for (auto [Dim, V] : Settings)
    At.Iterators[Dim] = V;
  return At;
}

Span ContractionEmitter::spanOf(const Interval &Range,
                                ArrayRef<Setting> Settings) {
  Values Iterators = site(Settings).Iterators;
  return {E.evaluate(Range.Min, Iterators),
          E.add(E.evaluate(Range.Max, Iterators), 1)};
}

/// Bounds are monotonic, so the two ends of a panel have the extremes.
Reach ContractionEmitter::reach(const std::optional<Interval> &Range,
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
Value *ContractionEmitter::packed(const Side &S, unsigned Operand,
                                  Value *PanelBegin, Value *Step,
                                  Value *Across) {
  Type *Ty = S.Operands[Operand]->Ty;
  Value *Before = E.subtract(PanelBegin, S.Block.Begin);
  Value *Depth = B.CreateAnd(E.add(length(Terms), S.Run - 1), -S.Run);
  Value *Panel = B.CreateGEP(Ty, S.Buffers[Operand], E.multiply(Before, Depth));
  Value *Line = B.CreateGEP(
      Ty, Panel, E.multiply(B.CreateAnd(Step, -S.Run), S.PanelWidth));
  return B.CreateGEP(
      Ty, Line, E.add(E.multiply(Across, S.Run), B.CreateAnd(Step, S.Run - 1)));
}

Value *ContractionEmitter::loadPacked(const Side &S, unsigned Operand,
                                      Value *PanelBegin, Value *Step,
                                      Value *Across, unsigned Width) {
  const Expr &X = *S.Operands[Operand];
  LoadInst *Load = B.CreateAlignedLoad(
      Width > 1 ? FixedVectorType::get(X.Ty, Width) : X.Ty,
      packed(S, Operand, PanelBegin, Step, Across), Align(bytesOf(X)));
  E.tagAccess(*Load, nullptr);
  return Load;
}

bool ContractionEmitter::isDenseAlong(const Side &S, unsigned Dim) const {
  Site At = site({});
  At.Width = S.PanelWidth;
  At.LaneSteps[Dim] = 1;
  bool IsDense = false;
  forEachNode(S.Operands.front(), [&](const Expr &X) {
    IsDense |= X.K == Expr::Read && Tasklets.laneStride(*X.Source, At) == 1;
  });
  return IsDense;
}

bool ContractionEmitter::hasDenseRows() const {
  Site Along = site({});
  Along.Width = C.Lanes;
  Along.LaneSteps[C.ColumnDim] = 1;
  return Tasklets.laneStride(T.write(), Along) == 1 &&
         none_of(T.write().Subscripts, std::mem_fn(&Polynomial::hasPiecewise));
}

/// Takes \p Panel whole or, at the edge of wide tiles, one vector at a time.
void ContractionEmitter::forParts(
    const Side &S, Span Panel, function_ref<void(Span, unsigned Width)> Each) {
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
void ContractionEmitter::packPanel(const Side &S, Value *Start, Span Panel,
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

void ContractionEmitter::pack(Side &S, Span Block) {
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
