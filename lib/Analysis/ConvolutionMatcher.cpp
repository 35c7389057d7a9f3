//===- ConvolutionMatcher.cpp - Finds convolutions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/ConvolutionMatcher.h"

#include "weft/Analysis/ContractionMatcher.h"
#include "weft/Analysis/Dependences.h"
#include "weft/Analysis/Operations.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace weft;

/// A loop this short is a window rather than the channels.
static constexpr int64_t LongestWindow = 16;

static unsigned dimsOf(const Region &R, const Tasklet &T, const Expr *E) {
  unsigned Bits = 0;
  for (unsigned Dim : seq(T.depth()))
    Bits |= unsigned(E && R.dependsOn(*E, Dim)) << Dim;
  return Bits;
}

static bool isOperation(const Expr &E, ArrayRef<unsigned> Opcodes) {
  return E.K == Expr::Operation &&
         is_contained(Opcodes, cast<Instruction>(E.Origin)->getOpcode());
}

/// The two factors of the product that \p T adds to its output.
static SmallVector<const Expr *, 3> factorsOf(const Tasklet &T) {
  const Expr &Sum = *T.Value;
  auto IsOld = [&](const Expr *E) {
    return E->K == Expr::Read && E->Source->hasSameAddress(T.write());
  };
  if (Sum.K != Expr::Operation)
    return {};
  if (const auto *Call = dyn_cast<IntrinsicInst>(Sum.Origin))
    return is_contained({Intrinsic::fmuladd, Intrinsic::fma},
                        Call->getIntrinsicID()) &&
                   IsOld(Sum.Operands[2])
               ? SmallVector<const Expr *, 3>{Sum.Operands[0], Sum.Operands[1]}
               : SmallVector<const Expr *, 3>();
  bool Adds = isOperation(Sum, {Instruction::FAdd, Instruction::Add});
  if (!Adds && !isOperation(Sum, {Instruction::FSub, Instruction::Sub}))
    return {};
  const Expr *Term = IsOld(Sum.Operands[0])           ? Sum.Operands[1]
                     : Adds && IsOld(Sum.Operands[1]) ? Sum.Operands[0]
                                                      : nullptr;
  return Term && isOperation(*Term, {Instruction::FMul, Instruction::Mul})
             ? Term->Operands
             : SmallVector<const Expr *, 3>();
}

/// The one read in \p Factor, if nothing else in it varies.
static const Expr *findRead(const Expr &Factor) {
  SmallVector<const Expr *, 2> Reads;
  forEachNode(&Factor, [&](const Expr &E) {
    if (E.K == Expr::Read)
      Reads.push_back(&E);
  });
  if (Reads.size() != 1)
    return nullptr;
  SmallPtrSet<const Expr *, 8> Plain(from_range, Reads.front()->Operands);
  forEachNode(&Factor, [&](const Expr &E) {
    if (E.K != Expr::Index && hasVectorForm(E) && isSpeculatable(E) &&
        all_of(E.Operands,
               [&](const Expr *Operand) { return Plain.contains(Operand); }))
      Plain.insert(&E);
  });
  return Plain.contains(&Factor) ? Reads.front() : nullptr;
}

/// The emitter adds up a part of the offset for each kind of dimension.
static bool isSeparable(const Region &R, const Memlet &M, unsigned Summed) {
  const Polynomial &P = M.Offset;
  return M.Data->Tables.empty() && P.isLinearInIterators() &&
         is_contained({8U, 16U, 32U, 64U}, M.Ty->getScalarSizeInBits()) &&
         none_of(seq(M.Owner->depth()), [&](unsigned Dim) {
           Symbol Iterator{Symbol::Iterator, Dim};
           return (Summed >> Dim & 1) &&
                  R.dependsOn(P - P.coefficient(Iterator) * Iterator, Dim);
         });
}

static isl::set without(isl::set Points, unsigned Dims) {
  for (unsigned Dim : seq(rankOf(Points)))
    if (Dims >> Dim & 1)
      Points = Points.eliminate(isl::dim::set, Dim, 1);
  return Points.coalesce();
}

/// Splits the domain into a box and a condition. The outputs must fill the box,
/// but for any gaps between the taps of a window.
static bool findInside(const Tasklet &T, unsigned Free, unsigned Summed,
                       Convolution &C) {
  unsigned All = maskTrailingOnes<unsigned>(T.depth());
  isl::set Box = without(T.Domain, Free);
  for (unsigned Dim : seq(T.depth()))
    if (Free >> Dim & 1)
      Box = Box.intersect(
          without(T.Domain, All & ~(1U << Dim)).remove_divs().simple_hull());
  C.Inside = T.Domain.gist(Box).coalesce();
  return without(Box, Summed)
      .is_subset(without(T.Domain, Summed).remove_divs())
      .is_true();
}

/// Each output is touched by its own sum alone.
static bool hasOwnOutputs(const Tasklet &T, unsigned Free, unsigned Summed) {
  isl::map Pairs = conflicts(T.write(), T.write());
  auto Equal = [&](isl::map Some, unsigned Dims) {
    for (int Dim : seq(int(T.depth())))
      if (Dims >> Dim & 1)
        Some = Some.equate(isl::dim::in, Dim, isl::dim::out, Dim);
    return Some;
  };
  Pairs = Equal(Pairs, ~Free);
  return none_of(T.write().Subscripts,
                 std::mem_fn(&Polynomial::hasPiecewise)) &&
         T.write().Data->Tables.empty() &&
         Pairs.is_subset(Equal(Pairs, ~Summed)).is_true();
}

/// A temporary that holds partial sums would need a copy for each of them.
static bool holdsWholeSums(const Region &R, const Tasklet &T) {
  const Container &Data = *T.write().Data;
  if (!Data.isTemporary())
    return true;
  return none_of(R.memletsOf(Data), [&](const Memlet *M) {
    return M->Owner != &T && !M->IsWrite && accumulatorOf(*M->Owner) &&
           M->Owner->write().Data != &Data &&
           any_of(seq(M->Owner->depth()), [&](unsigned Dim) {
             return R.dependsOn(*M, Dim) &&
                    !R.dependsOn(M->Owner->write(), Dim);
           });
  });
}

/// Orders \p Dims by the output's layout.
static void sortByStride(const Region &R, const Memlet &Output,
                         Convolution::Dimensions &Dims) {
  auto Key = [&](unsigned Dim) {
    auto Last = find_if(reverse(Output.Subscripts), [&](const Polynomial &P) {
      return R.dependsOn(P, Dim);
    });
    return std::pair(Last.base(),
                     -Last->coefficient({Symbol::Iterator, Dim}).content());
  };
  stable_sort(Dims, [&](unsigned A, unsigned B) { return Key(A) < Key(B); });
}

/// The channels: the first of the terms in a planar layout, and else the last.
static void chooseRunDim(const Tasklet &T, unsigned Conditional,
                         Convolution &C) {
  Convolution::Dimensions Order = C.Terms;
  if (C.Columns.Dims.size() == 1)
    std::reverse(Order.begin(), Order.end());
  erase_if(Order, [&](unsigned Dim) { return Conditional >> Dim & 1; });
  std::stable_partition(Order.begin(), Order.end(), [&](unsigned Dim) {
    return !T.Loops[Dim]->runsAtMost(LongestWindow);
  });
  if (!Order.empty())
    C.RunDim = Order.front();
}

static bool findConditions(const Region &R, const Tasklet &T, Convolution &C) {
  unsigned Skipping = dimsOf(R, T, T.Mask);
  for (unsigned Dim : seq(T.depth()))
    Skipping |=
        unsigned(!C.Inside.involves_dims(isl::dim::set, Dim, 1).is_false())
        << Dim;
  auto Decides = [&](unsigned Dim) { return Skipping >> Dim & 1; };
  C.Rows.SkipsTerms = any_of(C.Rows.Dims, Decides);
  C.Columns.SkipsTerms = any_of(C.Columns.Dims, Decides) ||
                         (!C.Rows.SkipsTerms && (Skipping || T.Mask));
  chooseRunDim(T,
               Skipping | dimsOf(R, T, C.Rows.guard()) |
                   dimsOf(R, T, C.Columns.guard()),
               C);

  const auto *Step = dyn_cast<FPMathOperator>(T.Value->Origin);
  C.MayAddZeros = !Step || (Step->hasNoNaNs() && Step->hasNoInfs() &&
                            Step->hasNoSignedZeros());
  // A triangle is no window: half of its box would be wasted.
  return !(C.Rows.SkipsTerms && C.Columns.SkipsTerms) &&
         (Skipping == 0 || C.Terms.size() > 1);
}

std::optional<Convolution>
weft::findConvolution(const Region &R, const Tasklet &T, unsigned Free) {
  if (T.Opaque || T.SetsErrno || popcount(Free) < 4 ||
      !dependsOnCountersAlone(T.Mask))
    return std::nullopt;
  SmallVector<const Expr *, 3> Factors = factorsOf(T);
  if (Factors.empty())
    return std::nullopt;
  unsigned Outputs = dimsOf(R, T, accumulatorOf(T)) & Free,
           Summed = Free & ~Outputs;

  Convolution C;
  for (auto [Side, Factor] :
       zip_equal(std::array{&C.Rows, &C.Columns}, Factors)) {
    Side->Operand = Factor;
    Side->Read = findRead(*Factor);
    if (!Side->Read)
      return std::nullopt;
    const Memlet &M = *Side->Read->Source;
    if (M.Data->isTemporary() || mayShareMemory(M, T.write()) ||
        !isSeparable(R, M, Summed) || (Summed & ~dimsOf(R, T, Factor)) != 0)
      return std::nullopt;
  }
  unsigned OfRows = dimsOf(R, T, Factors[0]),
           OfColumns = dimsOf(R, T, Factors[1]);
  for (unsigned Dim : seq(T.depth())) {
    bool InRows = OfRows >> Dim & 1, InColumns = OfColumns >> Dim & 1;
    if (Free >> Dim & 1)
      (Summed >> Dim & 1     ? C.Terms
       : InRows == InColumns ? C.Batch
       : InRows              ? C.Rows.Dims
                             : C.Columns.Dims)
          .push_back(Dim);
  }
  if (C.Terms.empty() || C.Rows.Dims.empty() || C.Columns.Dims.empty())
    return std::nullopt;

  Convolution::Dimensions Both = C.Rows.Dims;
  append_range(Both, C.Columns.Dims);
  for (Convolution::Dimensions *Dims : {&Both, &C.Rows.Dims, &C.Columns.Dims})
    sortByStride(R, T.write(), *Dims);
  if (Both.back() == C.Rows.Dims.back())
    std::swap(C.Rows, C.Columns);
  // The others are a plain contraction in some loops.
  if (C.Terms.size() == 1 && C.Columns.Dims.size() == 1)
    return std::nullopt;

  if (!holdsWholeSums(R, T) || !hasOwnOutputs(T, Free, Summed) ||
      !findInside(T, Free, Summed, C) || !findConditions(R, T, C))
    return std::nullopt;
  return C;
}

bool weft::slidesWindow(const Region &R, const Tasklet &T) {
  return any_of(seq(T.depth()), [&](unsigned Outer) {
    std::optional<Convolution> C = findConvolution(
        R, T, maskTrailingOnes<unsigned>(T.depth()) >> Outer << Outer);
    return C && C->hasWindow();
  });
}

std::optional<Contraction> weft::matchConvolution(const Region &R,
                                                  const Tasklet &T,
                                                  unsigned Free,
                                                  const MachineModel &Machine) {
  std::optional<Convolution> Found = findConvolution(R, T, Free);
  if (!Found)
    return std::nullopt;
  Found->HasMaskedLoads = Machine.HasMaskedMemory;
  Contraction C;
  C.RowDim = Found->Rows.Dims.back();
  C.ColumnDim = Found->Columns.Dims.back();
  C.SumDim = Found->Terms.back();
  C.RowOperands = {Found->Rows.Operand};
  C.ColumnOperands = {Found->Columns.Operand};
  C.Windows = std::make_shared<Convolution>(std::move(*Found));
  return chooseBlockSizes(T, C, Machine) ? std::optional(C) : std::nullopt;
}
