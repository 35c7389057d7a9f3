//===- Excerpts.h - The source lines around the loops ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_REPORT_EXCERPTS_H
#define WEFT_LIB_PROFILE_REPORT_EXCERPTS_H

#include "weft/Profile/Profile.h"

namespace weft::profile {

/// Fills the sources of \p P from its loops.
void addExcerpts(Profile &P);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_REPORT_EXCERPTS_H
