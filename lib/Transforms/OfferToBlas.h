//===- OfferToBlas.h - Lets a vendor's library compute products -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_OFFERTOBLAS_H
#define WEFT_LIB_TRANSFORMS_OFFERTOBLAS_H

#include "weft/Graph/Region.h"

namespace weft {

/// Marks each contraction in \p S that is a gemm.
void offerToBlas(Region &R, Scope &S);

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_OFFERTOBLAS_H
