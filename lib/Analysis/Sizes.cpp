//===- Sizes.cpp - Guesses at sizes that are not yet known ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Sizes.h"

#include "weft/Analysis/Operations.h"

#include "llvm/ADT/STLExtras.h"

#include "isl/constraint.h"

#include <cmath>

using namespace llvm;
using namespace weft;

/// By the number of loops that walk arrays: the more there are, the shorter
/// they must be for the nest ever to end.
static constexpr std::array<double, 5> LargeSizes = {1, 1000000, 1500, 1500,
                                                     128};
static constexpr double TimeSteps = 100, Blocks = 12;
static constexpr double WindowSize = 4;
static constexpr double PaddedWindowSize = 3, WindowStep = 2;
static constexpr int64_t ShortLoop = 128, LongestWindow = 16;

void weft::forEachConstraint(const isl::set &Domain,
                             function_ref<void(ArrayRef<int64_t>)> Visit) {
  isl::basic_set_list Pieces =
      isl::manage(isl_set_compute_divs(Domain.copy())).get_basic_set_list();
  for (int P = 0; P < int(countOf(Pieces.size())); ++P) {
    isl_constraint_list *List =
        isl_basic_set_get_constraint_list(Pieces.at(P).get());
    for (int N = 0; N < isl_constraint_list_size(List); ++N) {
      isl_constraint *C = isl_constraint_list_get_at(List, N);
      SmallVector<int64_t> Row;
      for (int Dim = 0; Dim < int(rankOf(Domain)); ++Dim)
        Row.push_back(asInteger(isl::manage(isl_constraint_get_coefficient_val(
                                    C, isl_dim_set, Dim)))
                          .value_or(INT32_MAX));
      Visit(Row);
      if (isl_constraint_is_equality(C) == isl_bool_true)
        Visit(to_vector(map_range(Row, std::negate<>())));
      isl_constraint_free(C);
    }
    isl_constraint_list_free(List);
  }
}

double weft::densityOf(const Tasklet &T) {
  double Slopes = 0, Density = 1;
  forEachConstraint(T.Domain, [&](ArrayRef<int64_t> Row) {
    // A short window at an edge takes little away.
    auto IsLong = [&](unsigned Dim) {
      return Row[Dim] != 0 && !T.Loops[Dim]->runsAtMost(LongestWindow) &&
             !T.Loops[Dim]->CountsBlocks;
    };
    if (count_if(seq(T.depth()), IsLong) > 1 && ++Slopes < T.depth())
      Density /= Slopes + 1;
  });
  return Density;
}

namespace {
/// What tests of padding, such as x * stride + u - pad < w, give away.
struct PaddedWindows {
  explicit PaddedWindows(const Region &R);
  void notePosition(const Region &R, const Tasklet &T, const Expr &Position);

  /// The loops over u.
  SmallPtrSet<const SourceLoop *, 4> Taps;
  /// Strides and dilations.
  SmallVector<Symbol> Steps;
};
} // namespace

void PaddedWindows::notePosition(const Region &R, const Tasklet &T,
                                 const Expr &Position) {
  SmallVector<unsigned> Dims =
      to_vector(make_filter_range(seq(T.depth()), [&](unsigned Dim) {
        return R.dependsOn(Position, Dim);
      }));
  auto MovesOutput = [&](unsigned Dim) {
    return any_of(R.allTasklets(), [&](const Tasklet *Writer) {
      return Dim < commonDepth(T, *Writer) &&
             !Writer->write().Data->isTemporary() &&
             R.dependsOn(Writer->write(), Dim);
    });
  };
  if (Dims.size() != 2 || MovesOutput(Dims[0]) == MovesOutput(Dims[1]))
    return;
  Taps.insert(T.Loops[Dims[MovesOutput(Dims[0])]]);
  forEachNode(&Position, [&](const Expr &E) {
    if (E.K != Expr::Operation || !isa<MulOperator>(E.Origin))
      return;
    for (const Expr *Factor : E.Operands)
      if (const auto *It = find(R.Inputs, Factor->Origin); It != R.Inputs.end())
        Steps.push_back({Symbol::Parameter, unsigned(It - R.Inputs.begin())});
  });
}

PaddedWindows::PaddedWindows(const Region &R) {
  for (const Tasklet *T : R.allTasklets())
    for (const Expr *Root : {T->Value, T->Mask})
      forEachNode(Root, [&](const Expr &E) {
        if (E.K == Expr::Operation && isa<ICmpInst>(E.Origin) &&
            T->depth() > 3 && dependsOnCountersAlone(&E))
          for (const Expr *Side : E.Operands)
            notePosition(R, *T, *Side);
      });
}

/// Goes by the leading term: in n - k + 1, k is likely to be much the smaller.
static double valueAt(const Polynomial &P, double Parameter,
                      ArrayRef<Symbol> Steps) {
  if (P.isZero())
    return 0;
  const auto &[M, C] = *P.terms().rbegin();
  auto Value = double(C);
  for (Symbol S : M)
    Value *= is_contained(Steps, S) ? WindowStep : Parameter;
  return Value;
}

bool weft::isTimeLoop(const Region &R, const Tasklet &T, unsigned Dim) {
  if (T.Loops[Dim]->CountsBlocks)
    return true;
  return none_of(T.Memlets,
                 [&](const Memlet *M) {
                   return !M->Data->isTemporary() && R.dependsOn(*M, Dim);
                 }) &&
         any_of(T.Memlets,
                [](const Memlet *M) { return !M->Data->isTemporary(); });
}

/// Whether \p Dim only ever slides along another, as u does in in[x + u].
static bool isWindow(const Region &R, const Tasklet &T, unsigned Dim) {
  return any_of(T.Memlets,
                [&](const Memlet *M) {
                  return any_of(M->Subscripts, [&](const Polynomial &P) {
                    return R.dependsOn(P, Dim) &&
                           any_of(seq(T.depth()), [&](unsigned Other) {
                             return Other != Dim && R.dependsOn(P, Other) &&
                                    R.dependsOn(T.write(), Other);
                           });
                  });
                }) &&
         !R.dependsOn(T.write(), Dim);
}

/// Whether the parameters leave \p Dim one value, as for a last iteration.
static bool isPinned(const isl::set &Domain, unsigned Dim) {
  isl::set Own = withRank(Domain, Dim + 1).project_out(isl::dim::set, 0, Dim);
  return Own.is_singleton().is_true();
}

static double guessTrips(const Region &R, const Tasklet &T, unsigned Dim,
                         double Large, const PaddedWindows &Windows) {
  if (T.Loops[Dim]->CountsBlocks)
    return Blocks;
  double Guess = Large;
  if (Windows.Taps.contains(T.Loops[Dim]))
    Guess = PaddedWindowSize;
  else if (isTimeLoop(R, T, Dim))
    Guess = TimeSteps;
  else if (!T.Opaque && T.depth() > 3 && isWindow(R, T, Dim))
    Guess = WindowSize;
  // A subscript stays inside a row of constant length.
  for (const Memlet *M : T.Memlets)
    for (size_t N = 1; N < M->Data->Strides.size(); ++N) {
      std::optional<int64_t> Outer = M->Data->Strides[N - 1].asConstant();
      std::optional<int64_t> Inner = M->Data->Strides[N].asConstant();
      if (Outer && Inner && R.dependsOn(M->Subscripts[N], Dim))
        Guess = std::min(Guess, double(*Outer) / double(*Inner));
    }
  // A bound such as that of a 32-bit counter says nothing.
  std::optional<int64_t> Max = T.Loops[Dim]->MaxTrips;
  if (Max && *Max < INT32_MAX - 1)
    return double(std::max<int64_t>(*Max, 1));
  return std::max(Guess / double(T.Loops[Dim]->Step), 2.0);
}

/// Rows and planes may have unrelated strides, as in a Fortran descriptor. Of
/// two that look alike, the one that the outer loop walks is taken for a
/// plane's.
static double strideOf(const Region &R, const Memlet &M, size_t N, double Large,
                       ArrayRef<Symbol> Steps) {
  auto DeepestLoop = [&](size_t Subscript) {
    unsigned Depth = M.Owner->depth();
    while (Depth > 0 && !R.dependsOn(M.Subscripts[Subscript], Depth - 1))
      --Depth;
    return Depth;
  };
  ArrayRef<Polynomial> Strides = M.Data->Strides;
  double Own = valueAt(Strides[N], Large, Steps), Guess = Own;
  if (DeepestLoop(Strides.size() - 1) > 0 && DeepestLoop(N) > 0)
    for (size_t Other : seq(Strides.size()))
      if (valueAt(Strides[Other], Large, Steps) == Own &&
          DeepestLoop(Other) > DeepestLoop(N))
        Guess *= Large;
  return Guess;
}

static double guessStride(const Region &R, const Memlet &M, unsigned Dim,
                          double Large, ArrayRef<Symbol> Steps) {
  double Stride = 0, RowMajor = 1;
  for (size_t N = M.Subscripts.size(); N-- > 0; RowMajor *= Large) {
    const Polynomial &P = M.Subscripts[N];
    Polynomial Factor = P.coefficient({Symbol::Iterator, Dim});
    // A quotient or remainder of the iterator is not walked in order.
    double Step = Factor.isZero() && R.dependsOn(P, Dim)
                      ? 2
                      : valueAt(Factor, Large, Steps);
    Stride += Step * (M.Data->isTemporary() ? RowMajor
                                            : strideOf(R, M, N, Large, Steps));
  }
  return std::abs(Stride);
}

Sizes::Sizes(const Region &R) {
  PaddedWindows Windows(R);
  size_t Walking = 1;
  for (const std::unique_ptr<Tasklet> &T : R.Tasklets)
    Walking =
        std::max<size_t>(Walking, count_if(seq(T->depth()), [&](unsigned Dim) {
                           return !isTimeLoop(R, *T, Dim) &&
                                  !T->Loops[Dim]->runsAtMost(ShortLoop);
                         }));
  double Large = LargeSizes[std::min(Walking, LargeSizes.size() - 1)];
  for (const std::unique_ptr<Tasklet> &T : R.Tasklets) {
    std::vector<double> &OwnTrips = Trips.emplace_back();
    // A copy out runs once, but is costed in each iteration of its loops.
    for (unsigned Dim : seq(T->depth()))
      OwnTrips.push_back(T->Loops[Dim]->CopiesOut || isPinned(T->Domain, Dim)
                             ? 1
                             : guessTrips(R, *T, Dim, Large, Windows));

    std::vector<unsigned> &Bits = Coupled.emplace_back(T->depth());
    forEachConstraint(T->Domain, [&](ArrayRef<int64_t> Row) {
      for (unsigned A : seq(T->depth()))
        for (unsigned B : seq(T->depth()))
          if (A != B && Row[A] != 0 && Row[B] != 0)
            Bits[A] |= 1U << B;
    });

    for (const Memlet *M : T->Memlets)
      for (unsigned Dim : seq(T->depth()))
        Strides[M].push_back(guessStride(R, *M, Dim, Large, Windows.Steps));
    for (const Expr *Root : {T->Value, T->Mask})
      forEachNode(Root, [&](const Expr &E) {
        unsigned Own = 0;
        for (const Expr *Operand : E.Operands)
          Own |= Dimensions.lookup(Operand);
        for (unsigned Dim = 0;
             (E.K == Expr::Read || E.K == Expr::Index) && Dim < T->depth();
             ++Dim)
          Own |= unsigned(R.dependsOn(E, Dim)) << Dim;
        Dimensions[&E] = Own;
      });
  }
}
