//===- Promotion.h - Finds outputs that can stay in registers -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_PROMOTION_H
#define WEFT_LIB_CODEGEN_PROMOTION_H

#include "weft/Graph/Region.h"

namespace weft {

/// The memlets in \p Loop that touch just what \p Write does, provided that no
/// other memlet touches that element during one run of the loop. Else nothing.
std::vector<const Memlet *> promotableWith(const Region &R, const Scope &Loop,
                                           const Memlet &Write);

} // namespace weft

#endif // WEFT_LIB_CODEGEN_PROMOTION_H
