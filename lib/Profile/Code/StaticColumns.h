//===- StaticColumns.h - What a loop's code says by itself ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_STATICCOLUMNS_H
#define WEFT_LIB_PROFILE_CODE_STATICCOLUMNS_H

#include "Loops.h"
#include "weft/Profile/Profile.h"

namespace weft::profile {

/// Sets the columns on vectors, the speed-ups that rest on them, and those on
/// streams. They cover the loop's own instructions, each taken to run once.
void addStaticColumns(const MachineLoop &L, const Processor &Cpu, Figures &Out);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_STATICCOLUMNS_H
