//===- ConvolutionEmitter.cpp - Runs a convolution as a product -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for each batch
//     for each block of columns
//       for each block of terms         (in order, so each sum keeps its order)
//         pack the columns' operands    (stays in L2)
//         for each panel of rows        (read in place, or packed; stays in L1)
//           for each panel of columns
//             load a tile of outputs, apply the terms, store it
//
// A skipped term is packed as zero. Adding 0 * x can only turn a sum into NaN
// or change the sign of a zero, so any other result is exact. A tile with such
// a result next to padding is computed again, with its terms masked.
//
//===----------------------------------------------------------------------===//

#include "ConvolutionEmitter.h"

using namespace llvm;
using namespace weft;

static constexpr int64_t LineBytes = 64;

namespace {

class ConvolutionEmitter {
public:
  ConvolutionEmitter(WindowPacker::Context &Shared,
                     WindowPacker::Allocator Allocate, Pointwise Fused)
      : Shared(Shared), E(Shared.E), B(E.B), T(*Shared.Node.Task),
        C(Shared.Node.Product), Windows(*C.Windows),
        Rows(Shared, /*IsColumns=*/false, Allocate),
        Columns(Shared, /*IsColumns=*/true, Allocate), Fused(Fused) {}

  /// For the batch at the origin.
  void run(Span AllRows, Span AllColumns);

private:
  /// Where a row of a tile is, given its place in the panel.
  using RowAddress = function_ref<Value *(Value *Across)>;

  Value *outputsOf(Value *Row);
  Value *operandsOf(Value *Row);
  Value *loadOperand(Value *Operands, Value *Term);
  Value *mayBeInexact(RegisterSums &Sums, Value *Row, Value *Column);
  void maskedTile(Value *Row, Value *Column, RowAddress Out);
  void copyTile(Value *Row, Value *Column, RowAddress Buffer, bool ToBuffer);
  void tile(Value *Row, Value *Column);
  void runFused(bool IsAfter, Value *Row, Span Numbers);

  WindowPacker::Context &Shared;
  Emitter &E;
  IRBuilder<> &B;
  const Tasklet &T;
  const Contraction &C;
  const Convolution &Windows;
  WindowPacker Rows, Columns;
  Pointwise Fused;
  Span Terms = {};
  Value *InPlace = nullptr;
};

} // namespace

Value *ConvolutionEmitter::outputsOf(Value *Row) {
  return E.byteOffset(
      Shared.Tasklets.address(T.write(), {Shared.Origin, 1, {}, 0}),
      Rows.Outputs.load(E, Row));
}

Value *ConvolutionEmitter::operandsOf(Value *Row) {
  return B.CreateSelect(B.CreateIsNull(InPlace),
                        Rows.Packed.address(E, Rows.indexOf(Row, Terms.Begin)),
                        E.byteOffset(InPlace, Rows.Inputs.load(E, Row)));
}

Value *ConvolutionEmitter::loadOperand(Value *Operands, Value *Term) {
  Type *Ty = Rows.Packed.Ty;
  return B.CreateAlignedLoad(Ty, B.CreateGEP(Ty, Operands, Term), Align(1));
}

Value *ConvolutionEmitter::mayBeInexact(RegisterSums &Sums, Value *Row,
                                        Value *Column) {
  IRBuilderBase::FastMathFlagGuard Restore(B);
  B.clearFastMathFlags();
  Value *Any = nullptr;
  Sums.forEach([&](unsigned Down, unsigned Across, Value *Sum) {
    Value *IsPadded =
        Windows.Rows.SkipsTerms
            ? B.CreateVectorSplat(C.Lanes,
                                  Rows.IsPadded.load(E, E.add(Row, Down)))
            : Columns.IsPadded.load(E, E.add(Column, Across), C.Lanes);
    Value *Own = B.CreateAnd(
        B.CreateFCmpUEQ(Sum, Constant::getNullValue(Sum->getType())), IsPadded);
    Any = Any ? B.CreateOr(Any, Own) : Own;
  });
  return B.CreateOrReduce(Any);
}

void ConvolutionEmitter::maskedTile(Value *Row, Value *Column, RowAddress Out) {
  (Windows.Rows.SkipsTerms ? Rows : Columns).packPresence();
  unsigned Width = C.tileColumns();
  Type *Vector = FixedVectorType::get(T.write().Ty, Width);
  Value *Sum = E.stackSlot(Vector);
  E.forRange(
      E.constant(0), E.min(E.subtract(Rows.Count, Row), E.constant(C.TileRows)),
      1, [&](Value *Down) {
        Value *Own = E.add(Row, Down), *Operands = operandsOf(Own);
        B.CreateStore(B.CreateAlignedLoad(Vector, Out(Down), Align(1)), Sum);
        E.forRange(Terms.Begin, Terms.End, 1, [&](Value *Term) {
          TaskletEmitter::Known Known;
          Known[Windows.Rows.Operand] = loadOperand(Operands, Term);
          Known[Windows.Columns.Operand] =
              Columns.Packed.load(E, Columns.indexOf(Column, Term), Width);
          Value *Has = Windows.Rows.SkipsTerms
                           ? Rows.Present.load(E, Rows.indexOf(Own, Term))
                           : Columns.Present.load(
                                 E, Columns.indexOf(Column, Term), Width);
          Value *Old = B.CreateLoad(Vector, Sum);
          B.CreateStore(
              B.CreateSelect(
                  Has, applyTerm(Shared.Tasklets, T, Old, Known, Width), Old),
              Sum);
        });
        B.CreateAlignedStore(B.CreateLoad(Vector, Sum), Out(Down), Align(1));
      });
}

void ConvolutionEmitter::copyTile(Value *Row, Value *Column, RowAddress Buffer,
                                  bool ToBuffer) {
  Type *Ty = T.write().Ty;
  Value *Height = E.constant(C.TileRows), *Width = E.constant(C.tileColumns());
  if (!ToBuffer) {
    Height = E.min(Height, E.subtract(Rows.Count, Row));
    Width = E.min(Width, E.subtract(Columns.Count, Column));
  }
  E.forRange(E.constant(0), Height, 1, [&](Value *Down) {
    Value *Line = outputsOf(E.add(Row, Down));
    E.forRange(E.constant(0), Width, 1, [&](Value *Across) {
      Value *Output =
          E.byteOffset(Line, Columns.Outputs.load(E, E.add(Column, Across)));
      Value *Cell = B.CreateGEP(Ty, Buffer(Down), Across);
      Value *Exists = Windows.Rows.SkipsTerms
                          ? Rows.HasOutputs.load(E, E.add(Row, Down))
                      : Windows.Columns.SkipsTerms
                          ? Columns.HasOutputs.load(E, E.add(Column, Across))
                          : B.getTrue();
      if (ToBuffer)
        B.CreateStore(Constant::getNullValue(Ty), Cell);
      E.ifThen(Exists, [&] {
        B.CreateAlignedStore(
            B.CreateAlignedLoad(Ty, ToBuffer ? Output : Cell, Align(1)),
            ToBuffer ? Cell : Output, Align(1));
      });
    });
  });
}

/// Rows and columns past an edge repeat the last one, and get its results.
void ConvolutionEmitter::tile(Value *Row, Value *Column) {
  Type *Ty = T.write().Ty;
  AllocaInst *Spare =
      E.stackSlot(ArrayType::get(Ty, uint64_t(C.TileRows) * C.tileColumns()));
  Spare->setAlignment(Align(LineBytes));
  Value *IsDense = Columns.HasDenseOutputs.load(E, Column),
        *Offset = Columns.Outputs.load(E, Column);
  if (Windows.skipsTerms())
    IsDense = B.CreateAnd(
        IsDense,
        B.CreateAndReduce(
            Windows.Rows.SkipsTerms
                ? Rows.HasOutputs.load(E, Row, C.TileRows)
                : Columns.HasOutputs.load(E, Column, C.tileColumns())));
  auto InSpare = [&](Value *Down) {
    return B.CreateGEP(Ty, Spare, E.multiply(Down, C.tileColumns()));
  };
  auto Out = [&](Value *Down) {
    return B.CreateSelect(IsDense,
                          E.byteOffset(outputsOf(E.add(Row, Down)), Offset),
                          InSpare(Down));
  };
  E.ifThen(B.CreateNot(IsDense),
           [&] { copyTile(Row, Column, InSpare, /*ToBuffer=*/true); });

  Values Starts, Operands;
  for (unsigned Down : seq(C.TileRows)) {
    Starts.push_back(Out(E.constant(Down)));
    Operands.push_back(operandsOf(E.add(Row, Down)));
  }
  auto Output = [&](unsigned Down, unsigned Across) {
    return B.CreateConstGEP1_64(Ty, Starts[Down], Across);
  };
  RegisterSums Sums(E, Shared.Tasklets, *Shared.Node.Task, Shared.Node.Product,
                    Output);
  Sums.apply(
      Terms,
      [&](unsigned, Value *Term, unsigned Down) {
        return loadOperand(Operands[Down], Term);
      },
      [&](unsigned, Value *Term, unsigned Across) {
        return Columns.Packed.load(
            E, E.add(Columns.indexOf(Column, Term), Across), C.Lanes);
      });
  E.ifThen(
      Windows.skipsTerms() && !Windows.MayAddZeros
          ? mayBeInexact(Sums, Row, Column)
          : B.getFalse(),
      [&] { maskedTile(Row, Column, Out); }, [&] { Sums.store(Output); });
  E.ifThen(B.CreateNot(IsDense),
           [&] { copyTile(Row, Column, InSpare, /*ToBuffer=*/false); });
}

/// For the panel from \p Row on, and the columns \p Numbers, line by line.
void ConvolutionEmitter::runFused(bool IsAfter, Value *Row, Span Numbers) {
  Value *IsDue = IsAfter ? B.CreateICmpEQ(Shared.Block.End, Shared.Terms.Size)
                         : B.CreateIsNull(Shared.Block.Begin);
  E.ifThen(IsDue, [&] {
    Value *Length = Shared.Columns.Box.Extents.back();
    Value *FirstLine = E.multiply(B.CreateUDiv(Numbers.Begin, Length), Length);
    E.forRange(
        Row, E.min(E.add(Row, C.TileRows), Rows.Count), 1, [&](Value *Own) {
          E.forRange(
              FirstLine, Numbers.End, Length, LoopHint::Final,
              [&](Value *Line) {
                Value *Begin = E.max(Line, Numbers.Begin),
                      *End = E.min(E.add(Line, Length), Numbers.End);
                Fused(IsAfter,
                      Columns.iteratorsOf(E.subtract(Begin, Numbers.Begin),
                                          Rows.iteratorsOf(Own, Shared.Origin)),
                      E.subtract(End, Begin));
              });
        });
  });
}

void ConvolutionEmitter::run(Span AllRows, Span AllColumns) {
  // Equal blocks leave no short one, whose tiles would be mostly overhead.
  auto EqualPart = [&](Value *Whole, Value *Most) {
    return E.divideUp(Whole, E.divideUp(Whole, Most));
  };
  Value *Depth = EqualPart(Shared.Terms.Size, E.constant(C.BlockDepth));
  Value *Panel = E.constant(C.tileColumns());
  Value *Fitting = E.min(
      B.CreateUDiv(E.constant(int64_t(C.BlockColumns) * C.BlockDepth), Depth),
      E.constant(WindowPacker::capacity(C, /*IsColumns=*/true)));
  Value *Panels =
      EqualPart(E.divideUp(E.subtract(AllColumns.End, AllColumns.Begin), Panel),
                B.CreateUDiv(Fitting, Panel));

  E.forBlocks(AllColumns, E.multiply(Panels, Panel), [&](Span ColumnBlock) {
    Columns.select(ColumnBlock);
    E.forBlocks({E.constant(0), Shared.Terms.Size}, Depth, [&](Span TermBlock) {
      Shared.Block = TermBlock;
      Terms = {E.constant(0), E.subtract(TermBlock.End, TermBlock.Begin)};
      Columns.pack();
      InPlace = Rows.findInPlace();
      E.forBlocks(
          AllRows, E.constant(WindowPacker::capacity(C, /*IsColumns=*/false)),
          [&](Span RowBlock) {
            Rows.select(RowBlock);
            E.ifThen(B.CreateIsNull(InPlace), [&] { Rows.pack(); });
            E.forRange(E.constant(0), Rows.Count, C.TileRows, [&](Value *Row) {
              if (Fused)
                runFused(/*IsAfter=*/false, Row, ColumnBlock);
              E.forRange(E.constant(0), Columns.Count, C.tileColumns(),
                         [&](Value *Column) { tile(Row, Column); });
              if (Fused)
                runFused(/*IsAfter=*/true, Row, ColumnBlock);
            });
          });
    });
  });
}

static Value *paddedRows(Emitter &E, const Contraction &C, const Axis &Rows) {
  return E.multiply(E.divideUp(Rows.Size, E.constant(C.TileRows)), C.TileRows);
}

std::pair<Value *, Value *>
weft::convolutionExtents(Emitter &E, const Scope &Node,
                         const ConvolutionPlan &Plan) {
  const Convolution &Windows = *Node.Product.Windows;
  auto AxisOf = [&](ArrayRef<unsigned> Dims) {
    return Axis(E, *Node.Task, Plan, Dims, /*IsOrdered=*/false);
  };
  Value *Batches = AxisOf(Windows.Batch).Size;
  Value *Rows = E.multiply(
      Batches, paddedRows(E, Node.Product, AxisOf(Windows.Rows.Dims)));
  return {Rows, AxisOf(Windows.Columns.Dims).Size};
}

void weft::emitConvolution(Emitter &E, TaskletEmitter &Tasklets,
                           const Scope &Node, const ConvolutionPlan &Plan,
                           const Values &Iterators, Span Rows, Span Columns,
                           Value *Scratch, Pointwise Fused) {
  const Tasklet &T = *Node.Task;
  const Convolution &Windows = *Node.Product.Windows;
  E.setLocation(T.Location);
  Axis Batch(E, T, Plan, Windows.Batch, /*IsOrdered=*/false);
  Convolution::Dimensions Taps = Windows.Terms;
  erase(Taps, Windows.RunDim);
  WindowPacker::Context Shared{
      E,
      Tasklets,
      Node,
      Plan,
      Axis(E, T, Plan, Windows.Rows.Dims, /*IsOrdered=*/false),
      Axis(E, T, Plan, Windows.Columns.Dims, /*IsOrdered=*/false),
      Axis(E, T, Plan, Windows.Terms, /*IsOrdered=*/true),
      Axis(E, T, Plan, Taps, /*IsOrdered=*/false)};
  auto Allocate = [&](Type *Ty, int64_t Count) {
    int64_t Bytes =
        Count * int64_t(E.module().getDataLayout().getTypeAllocSize(Ty));
    return Table{
        Ty,
        std::exchange(Scratch, E.byteOffset(Scratch, E.constant(int64_t(alignTo(
                                                         Bytes, LineBytes)))))};
  };
  ConvolutionEmitter Product(Shared, Allocate, Fused);

  Values First = Iterators;
  for (const Axis *Own : {&Shared.Rows, &Shared.Columns, &Shared.Terms})
    for (auto [Dim, Least] : zip_equal(Own->Dims, Own->Box.Firsts))
      First[Dim] = Least;
  Value *Pitch = paddedRows(E, Node.Product, Shared.Rows);
  E.forRange(E.B.CreateUDiv(Rows.Begin, Pitch), E.divideUp(Rows.End, Pitch), 1,
             [&](Value *Number) {
               Shared.Origin = Batch.at(E, Number, First);
               Value *Above = E.multiply(Number, Pitch);
               Product.run(
                   {E.max(E.subtract(Rows.Begin, Above), E.constant(0)),
                    E.min(E.subtract(Rows.End, Above), Shared.Rows.Size)},
                   Columns);
             });
}
