//===- RegisterSums.cpp - The micro-kernel of a contraction ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/RegisterSums.h"

#include "weft/Analysis/Operations.h"

using namespace llvm;
using namespace weft;

static constexpr unsigned TermsPerIteration = 4;

Value *weft::applyTerm(TaskletEmitter &Tasklets, const Tasklet &T, Value *Old,
                       TaskletEmitter::Known Operands, unsigned Width) {
  forEachNode(T.Value, [&](const Expr &X) {
    if (X.K == Expr::Read && X.Source->hasSameAddress(T.write()))
      Operands[&X] = Old;
  });
  return Tasklets.evaluate(*T.Value, Site{{}, Width, {}, 0}, Operands);
}

RegisterSums::RegisterSums(Emitter &E, TaskletEmitter &Tasklets,
                           const Tasklet &T, const Contraction &C,
                           Address Outputs)
    : E(E), Tasklets(Tasklets), T(T), C(C),
      Vector(FixedVectorType::get(T.write().Ty, C.Lanes)) {
  IRBuilder<> &B = E.B;
  for (unsigned Row : seq(C.TileRows))
    for (unsigned V : seq(C.TileVectors)) {
      Sums.push_back(E.stackSlot(Vector));
      B.CreateStore(
          B.CreateAlignedLoad(Vector, Outputs(Row, V * C.Lanes), Align(1)),
          Sums.back());
    }
  // The next tile's first instructions will wait for its outputs.
  for (unsigned Row : seq(C.TileRows))
    for (unsigned V = C.TileVectors; V > 0; V -= std::min(V, 2U))
      B.CreateIntrinsic(Intrinsic::prefetch, B.getPtrTy(),
                        {Outputs(Row, C.tileColumns() + V * C.Lanes - 1),
                         B.getInt32(1), B.getInt32(3), B.getInt32(1)});
}

void RegisterSums::apply(Span Terms, Operand OfRow, Operand OfColumn) {
  auto Apply = [&](Value *Term) {
    std::vector<TaskletEmitter::Known> Operands(C.TileVectors);
    for (auto [V, Known] : enumerate(Operands))
      for (auto [N, X] : enumerate(C.ColumnOperands))
        Known[X] = OfColumn(N, Term, V * C.Lanes);
    for (unsigned Row : seq(C.TileRows)) {
      for (auto [N, X] : enumerate(C.RowOperands)) {
        Value *Splat = Tasklets.widen(OfRow(N, Term, Row), C.Lanes);
        for (TaskletEmitter::Known &Known : Operands)
          Known[X] = Splat;
      }
      for (auto [V, Known] : enumerate(Operands)) {
        Value *Sum = Sums[size_t(Row) * C.TileVectors + V];
        E.B.CreateStore(
            applyTerm(Tasklets, T, E.B.CreateLoad(Vector, Sum), Known, C.Lanes),
            Sum);
      }
    }
  };
  // Unrolled, LLVM would reassociate a free sum across terms and spill.
  unsigned Unroll = isReorderableReduction(T) ? 1 : TermsPerIteration;
  Value *Rest = E.forRange(Terms.Begin, E.add(Terms.End, 1 - int64_t(Unroll)),
                           Unroll, [&](Value *Term) {
                             for (unsigned Next : seq(Unroll))
                               Apply(E.add(Term, Next));
                           });
  if (Unroll > 1)
    E.forRange(Rest, Terms.End, 1, Apply);
}

void RegisterSums::forEach(
    function_ref<void(unsigned, unsigned, Value *)> Visit) {
  for (auto [N, Sum] : enumerate(Sums))
    Visit(N / C.TileVectors, N % C.TileVectors * C.Lanes,
          E.B.CreateLoad(Vector, Sum));
}

void RegisterSums::store(Address Outputs) {
  forEach([&](unsigned Row, unsigned Column, Value *Sum) {
    E.B.CreateAlignedStore(Sum, Outputs(Row, Column), Align(1));
  });
}
