//===- Tables.h - The rows of a profile -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_REPORT_TABLES_H
#define WEFT_LIB_PROFILE_REPORT_TABLES_H

#include "Operations.h"

namespace weft::profile {

/// Absent if no process ran Weft's runtime.
using GuardsByPlace = std::optional<std::map<Location, GuardCounts>>;

/// Fills the loops, the nests and the time outside loops.
void addTables(const Attribution &Time, const Operations &Counts,
               const GuardsByPlace &Guards, CodeIndex &Code, Profile &Out);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_REPORT_TABLES_H
