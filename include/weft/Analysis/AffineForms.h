//===- AffineForms.h - From isl's functions back to polynomials -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_AFFINEFORMS_H
#define WEFT_ANALYSIS_AFFINEFORMS_H

#include "weft/Graph/Region.h"

namespace weft {

/// Nothing if \p Form, a function of iterators and parameters, divides.
std::optional<Polynomial> toPolynomial(const Region &R, const isl::aff &Form);

/// The polynomials that \p Value, a function of the parameters, is made of.
/// None if a piece divides.
std::vector<Polynomial> piecesOf(const Region &R, const isl::pw_aff &Value);

/// Whether \p Phi, in the header of \p L, is a narrow counter whose steps
/// cannot overflow.
bool isSignedCounter(const llvm::PHINode &Phi, const llvm::Loop &L);

} // namespace weft

#endif // WEFT_ANALYSIS_AFFINEFORMS_H
