//===- GraphDump.h - Writes a region's graph to files ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PLUGIN_GRAPHDUMP_H
#define WEFT_LIB_PLUGIN_GRAPHDUMP_H

#include "weft/Graph/Region.h"
#include "weft/Schedules/ScheduleFile.h"

#include "llvm/Support/Error.h"

namespace weft {

/// Writes SOURCE.FUNCTION.NUMBER.{txt,json,dot} into \p Directory, and any \p
/// Steps as .schedule.
llvm::Error dumpGraph(const Region &R, const RegionSchedule *Steps,
                      llvm::StringRef Directory, llvm::StringRef Source,
                      unsigned Number);

} // namespace weft

#endif // WEFT_LIB_PLUGIN_GRAPHDUMP_H
