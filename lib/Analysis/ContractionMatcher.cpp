//===- ContractionMatcher.cpp - Finds matrix products ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/ContractionMatcher.h"

#include "weft/Analysis/Dependences.h"
#include "weft/Analysis/Operations.h"

using namespace llvm;
using namespace weft;

/// Sorts the subexpressions of \p E into operands, and fails if anything else
/// than the accumulator depends on both the row and the column.
static bool findOperands(const Tasklet &T, const Expr &E, Contraction &C,
                         const Sizes &Guess) {
  if (E.K == Expr::Input || is_contained(C.RowOperands, &E) ||
      is_contained(C.ColumnOperands, &E))
    return true;
  unsigned Dims = Guess.dimensionsOf(E);
  bool ByRow = Dims >> C.RowDim & 1, ByColumn = Dims >> C.ColumnDim & 1;
  if (!ByRow || !ByColumn) {
    (ByColumn ? C.ColumnOperands : C.RowOperands).push_back(&E);
    return is_contained({8U, 16U, 32U, 64U}, E.Ty->getScalarSizeInBits());
  }
  if (E.K == Expr::Read)
    return E.Source->hasSameAddress(T.write());
  // Tiles at an edge compute on padding.
  return E.K != Expr::Index && hasVectorForm(E) && isSpeculatable(E) &&
         all_of(E.Operands, [&](const Expr *Operand) {
           return findOperands(T, *Operand, C, Guess);
         });
}

/// Whether a bound of the one piece of \p Domain has a quotient of an iterator.
static bool dividesIterators(const isl::set &Domain) {
  isl::basic_set Piece = isl::manage(isl_set_compute_divs(Domain.copy()))
                             .get_basic_set_list()
                             .at(0);
  return any_of(seq(int(countOf(Piece.dim(isl::dim::div)))), [&](int N) {
    isl::aff Quotient = isl::manage(isl_basic_set_get_div(Piece.get(), N));
    return isl_aff_involves_dims(Quotient.get(), isl_dim_in, 0,
                                 rankOf(Domain)) != isl_bool_false;
  });
}

/// Boxes, triangles and bands: each bound ties at most two of the dimensions
/// together, with slope one, and on each side of a pair there is one at most.
static bool isSimplePolygon(const isl::set &Domain, const Contraction &C) {
  if (countOf(Domain.n_basic_set()) != 1 || dividesIterators(Domain))
    return false;
  bool IsSimple = true;
  std::map<std::array<int64_t, 3>, unsigned> Sides;
  forEachConstraint(Domain, [&](ArrayRef<int64_t> Row) {
    std::array<int64_t, 3> Own = {Row[C.RowDim], Row[C.ColumnDim],
                                  Row[C.SumDim]};
    auto Involved = count_if(Own, [](int64_t X) { return X != 0; });
    if (Involved < 2)
      return;
    IsSimple &= Involved == 2 &&
                all_of(Own, [](int64_t X) { return std::abs(X) <= 1; });
    // Whether the inner of the two is bounded from above or from below.
    int64_t &Outer = Own[0] != 0 ? Own[0] : Own[1];
    Outer = 1;
    IsSimple &= ++Sides[Own] == 1;
  });
  return IsSimple;
}

static bool hasSimpleShape(const Tasklet &T, const Contraction &C) {
  return isSimplePolygon(T.Domain, C) &&
         all_of(std::array{C.RowDim, C.ColumnDim, C.SumDim}, [&](unsigned Dim) {
           return isSimplePolygon(T.Domain.eliminate(isl::dim::set, Dim, 1), C);
         });
}

static bool contains(ArrayRef<const Expr *> Operands, const Memlet &M) {
  bool Found = false;
  for (const Expr *Operand : Operands)
    forEachNode(Operand, [&](const Expr &E) { Found |= E.Source == &M; });
  return Found;
}

/// The only order that blocking keeps is that of the sum, and of packing a
/// column operand before the rows and terms that come after it.
static bool canBeBlocked(const Tasklet &T, unsigned Free, Contraction &C) {
  auto Equal = [](const isl::map &Pairs, unsigned Dim) {
    return Pairs.equate(isl::dim::in, int(Dim), isl::dim::out, int(Dim));
  };
  auto Rising = [](const isl::map &Pairs, unsigned Dim) {
    return Pairs.order_lt(isl::dim::in, int(Dim), isl::dim::out, int(Dim));
  };
  for (const Memlet *M : T.Memlets) {
    if (!mayShareMemory(*M, T.write()))
      continue;
    isl::map Pairs = conflicts(*M, T.write());
    for (unsigned Dim : seq(T.depth()))
      if (!(Free >> Dim & 1))
        Pairs = Equal(Pairs, Dim);
    isl::map Harmless = Equal(Pairs, C.ColumnDim);
    if (M->hasSameAddress(T.write())) {
      Harmless = Equal(Harmless, C.RowDim);
    } else if (!isEmpty(Pairs)) {
      if (contains(C.RowOperands, *M) || T.Loops[C.RowDim]->Direction < 0)
        return false;
      Harmless = Rising(Harmless, C.RowDim);
      Harmless = Rising(Harmless, C.SumDim).unite(Equal(Harmless, C.SumDim));
      C.RowsInOrder = true;
    }
    if (!Pairs.is_subset(Harmless).is_true())
      return false;
  }
  return T.Loops[C.SumDim]->Direction > 0;
}

/// The register tile is as large as the registers allow. A panel of rows then
/// stays in L1 while a block of columns streams from L2.
bool weft::chooseBlockSizes(const Tasklet &T, Contraction &C,
                            const MachineModel &Machine) {
  unsigned Widest = T.write().Data->ElementBytes;
  auto BytesOf = [&](ArrayRef<const Expr *> Operands) {
    unsigned Sum = 0;
    for (const Expr *E : Operands) {
      Sum += E->Ty->getScalarSizeInBits() / 8;
      Widest = std::max(Widest, E->Ty->getScalarSizeInBits() / 8);
    }
    return Sum;
  };
  unsigned RowBytes = BytesOf(C.RowOperands),
           ColumnBytes = BytesOf(C.ColumnOperands);
  C.Lanes = Machine.WidestVectorBytes / Widest;
  // A vector of truth values would lie in memory as bits.
  if (C.Lanes < 2 || Widest > 8 ||
      T.write().Ty->getScalarSizeInBits() != 8 * T.write().Data->ElementBytes)
    return false;

  constexpr unsigned MaxRows = 8;
  C.TileVectors = Machine.VectorRegisters >= 32 ? 3 : 2;
  bool OneInstruction = Machine.HasFma && T.Value->Ty->isFloatingPointTy() &&
                        C.RowOperands.size() == 1;
  unsigned Reserved = C.ColumnOperands.size() * C.TileVectors +
                      C.RowOperands.size() + (OneInstruction ? 0 : 1);
  if (Reserved + 2 * C.TileVectors > Machine.VectorRegisters)
    return false;
  C.TileRows =
      std::min((Machine.VectorRegisters - Reserved) / C.TileVectors, MaxRows);

  auto Fitting = [](uint64_t Bytes, uint64_t Each, unsigned Multiple,
                    unsigned Most) {
    return unsigned(std::clamp<uint64_t>(Bytes / Each, Multiple, Most)) /
           Multiple * Multiple;
  };
  C.BlockDepth = Fitting(Machine.CacheBytes[0] * 3 / 8,
                         uint64_t(C.TileRows) * RowBytes, 32, 384);
  C.BlockColumns =
      Fitting(Machine.CacheBytes[1] / 2, uint64_t(C.BlockDepth) * ColumnBytes,
              C.tileColumns(), 1024);
  C.BlockRows = Fitting(Machine.CacheBytes[2] / 4,
                        uint64_t(C.BlockDepth) * RowBytes, C.TileRows, 2048);
  return true;
}

std::optional<Contraction> weft::matchContraction(const Tasklet &T,
                                                  unsigned Free,
                                                  const CostModel &Costs) {
  if (T.Opaque || T.Mask || T.SetsErrno || popcount(Free) != 3 ||
      !accumulatorOf(T))
    return std::nullopt;
  SmallVector<unsigned> Outputs, Summed;
  unsigned Moving = Costs.Guess.dimensionsOf(*accumulatorOf(T));
  for (unsigned Dim : seq(T.depth()))
    if (Free >> Dim & 1)
      (Moving >> Dim & 1 ? Outputs : Summed).push_back(Dim);
  if (Summed.size() != 1)
    return std::nullopt;
  // Vectors run along the dimension in which the output is densest.
  if (Costs.Guess.stride(T.write(), Outputs[0]) <
      Costs.Guess.stride(T.write(), Outputs[1]))
    std::swap(Outputs[0], Outputs[1]);

  for (unsigned Attempt = 0; Attempt < 2;
       ++Attempt, std::swap(Outputs[0], Outputs[1])) {
    Contraction C;
    C.RowDim = Outputs[0];
    C.ColumnDim = Outputs[1];
    C.SumDim = Summed.front();
    if (!findOperands(T, *T.Value, C, Costs.Guess) || C.RowOperands.empty() ||
        C.ColumnOperands.empty())
      return std::nullopt;
    if (chooseBlockSizes(T, C, Costs.Machine) && hasSimpleShape(T, C) &&
        canBeBlocked(T, Free, C))
      return C;
  }
  return std::nullopt;
}
