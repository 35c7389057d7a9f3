//===- Sizes.h - Guesses at sizes that are not yet known ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_SIZES_H
#define WEFT_ANALYSIS_SIZES_H

#include "weft/Graph/Region.h"

namespace weft {

/// The trip counts and strides that the cost model assumes. A size that is
/// known only at run time is taken to be large; the guard checks the ones that
/// a plan relies on.
class Sizes {
public:
  explicit Sizes(const Region &R);

  double trips(const Tasklet &T, unsigned Dim) const {
    return Trips[T.Id][Dim];
  }
  /// In elements, for a step of one in \p Dim.
  double stride(const Memlet &M, unsigned Dim) const {
    return Strides.at(&M)[Dim];
  }
  /// The dimensions that \p E depends on, as bits.
  unsigned dimensionsOf(const Expr &E) const { return Dimensions.lookup(&E); }
  /// The other dimensions that share a bound with \p Dim, as in a triangle.
  unsigned coupledWith(const Tasklet &T, unsigned Dim) const {
    return Coupled[T.Id][Dim];
  }

private:
  std::vector<std::vector<double>> Trips;
  std::vector<std::vector<unsigned>> Coupled;
  llvm::DenseMap<const Memlet *, llvm::SmallVector<double>> Strides;
  llvm::DenseMap<const Expr *, unsigned> Dimensions;
};

/// Whether the loop at \p Dim takes \p T over the same elements again.
bool isTimeLoop(const Region &R, const Tasklet &T, unsigned Dim);

/// The share of its bounding box that a domain fills: a half for a triangle, a
/// sixth for a tetrahedron.
double densityOf(const Tasklet &T);

/// Calls \p Visit with each constraint's coefficients for the dimensions of
/// \p Domain. An equality is given as its two inequalities.
void forEachConstraint(const isl::set &Domain,
                       llvm::function_ref<void(llvm::ArrayRef<int64_t>)> Visit);

} // namespace weft

#endif // WEFT_ANALYSIS_SIZES_H
