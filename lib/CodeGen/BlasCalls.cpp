//===- BlasCalls.cpp - Describes a product for a vendor's library ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The library only ever adds to C. Whether C is first scaled, overwritten or
// left alone is up to the user's own statements, so its NaNs fare as they did.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/BlasCalls.h"

#include "weft/Analysis/BlasMatcher.h"
#include "weft/Runtime/BlasAbi.h"

using namespace llvm;
using namespace weft;

static Span spanOf(Emitter &E, const Interval &Range, const Values &Iterators) {
  Value *Begin = E.evaluate(Range.Min, Iterators);
  return {Begin, E.add(E.evaluate(Range.Max, Iterators), 1)};
}

Value *weft::describeGemm(Emitter &E, TaskletEmitter &Tasklets,
                          const Scope &Node, const ContractionBounds &Bounds,
                          const Values &Iterators, Span Rows, Span Columns) {
  const Contraction &C = Node.Product;
  const Memlet &Output = Node.Task->write();
  Span Terms = spanOf(E, Bounds.Terms, Iterators);
  Site First{Iterators, 1, {}, 0};
  First.Iterators[C.RowDim] = Rows.Begin;
  First.Iterators[C.ColumnDim] = Columns.Begin;
  First.Iterators[C.SumDim] = Terms.Begin;

  Value *Gemm = E.stackSlot(
      ArrayType::get(E.B.getInt64Ty(), sizeof(WeftGemm) / sizeof(int64_t)));
  auto Set = [&](size_t Offset, Value *V) {
    E.B.CreateStore(V, E.byteOffset(Gemm, E.constant(int64_t(Offset))));
  };
  Set(offsetof(WeftGemm, ElementBytes), E.constant(Output.Data->ElementBytes));
  Set(offsetof(WeftGemm, Rows), E.subtract(Rows.End, Rows.Begin));
  Set(offsetof(WeftGemm, Columns), E.subtract(Columns.End, Columns.Begin));
  Set(offsetof(WeftGemm, Terms), E.subtract(Terms.End, Terms.Begin));

  Value *Alpha = ConstantFP::get(Output.Ty, C.Blas->IsNegated ? -1 : 1);
  TaskletEmitter::Known Done;
  for (const Expr *Factor : C.Blas->Factors)
    Alpha = E.B.CreateFMul(Alpha, Tasklets.evaluate(*Factor, First, Done));
  Set(offsetof(WeftGemm, Alpha), E.B.CreateFPExt(Alpha, E.B.getDoubleTy()));

  auto SetMatrix = [&](size_t Offset, const Memlet &M, unsigned Down,
                       unsigned Across) {
    Value *Origin = toBits(E.B, Tasklets.address(M, First));
    auto StepAlong = [&](unsigned Dim) {
      Site Next = First;
      Next.Iterators[Dim] = E.add(Next.Iterators[Dim], 1);
      return E.subtract(toBits(E.B, Tasklets.address(M, Next)), Origin);
    };
    Set(Offset + offsetof(WeftMatrix, Address), Origin);
    Set(Offset + offsetof(WeftMatrix, RowStep), StepAlong(Down));
    Set(Offset + offsetof(WeftMatrix, ColumnStep), StepAlong(Across));
  };
  SetMatrix(offsetof(WeftGemm, A), *C.Blas->A, C.RowDim, C.SumDim);
  SetMatrix(offsetof(WeftGemm, B), *C.Blas->B, C.SumDim, C.ColumnDim);
  SetMatrix(offsetof(WeftGemm, C), Output, C.RowDim, C.ColumnDim);
  return Gemm;
}

Value *weft::describeGemm(Emitter &E, TaskletEmitter &Tasklets,
                          const Scope &Node, const ContractionBounds &Bounds,
                          const Values &Iterators) {
  Span Rows = spanOf(E, Bounds.Rows, Iterators);
  return describeGemm(E, Tasklets, Node, Bounds, Iterators, Rows,
                      spanOf(E, Bounds.Columns, Iterators));
}

void weft::emitGemm(Emitter &E, TaskletEmitter &Tasklets, const Scope &Node,
                    const ContractionBounds &Bounds, const Values &Iterators,
                    Span Rows, Span Columns, Pointwise Fused) {
  auto RunFused = [&](bool IsAfter) {
    if (!Fused)
      return;
    E.forRange(Rows.Begin, Rows.End, 1, [&](Value *Row) {
      Values First = Iterators;
      First[Node.Product.RowDim] = Row;
      First[Node.Product.ColumnDim] = Columns.Begin;
      Fused(IsAfter, First, E.subtract(Columns.End, Columns.Begin));
    });
  };
  RunFused(/*IsAfter=*/false);
  E.call("weft_rt_gemm", E.B.getVoidTy(),
         describeGemm(E, Tasklets, Node, Bounds, Iterators, Rows, Columns));
  RunFused(/*IsAfter=*/true);
}
