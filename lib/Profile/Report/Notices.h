//===- Notices.h - What limits a report, and what would help --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_REPORT_NOTICES_H
#define WEFT_LIB_PROFILE_REPORT_NOTICES_H

#include "Attribution.h"

namespace weft::profile {

void addNotices(const Recording &Run, const Attribution &Time, CodeIndex &Code,
                Profile &P);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_REPORT_NOTICES_H
