//===- ContractionBounds.cpp - A contraction's index ranges ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/ContractionBounds.h"

#include "weft/Analysis/Sizes.h"

using namespace llvm;
using namespace weft;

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
