//===- Ranks.h - What the rest of the runtime calls -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_RANKS_H
#define WEFT_RUNTIME_RANKS_RANKS_H

#include "weft/Runtime/Offload/RangeSet.h"

namespace weft::rt {

enum class RankUse : uint8_t { Never, ByCost, Always };

/// Joins the MPI job, if the program asks for one and a launcher has started
/// it. Only rank 0 returns.
void startRanks(RankUse Use);
/// Lets the workers end.
void stopRanks();
/// In a forked child, which is no part of the job.
void leaveRanks();

// As the functions of OffloadAbi.h. They do nothing unless the ranks hold data
// for the calling thread, or from within a share.
void writeBackRanks();
void readFromRanks(Range Bytes);
void overwriteOnRanks(Range Bytes);

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_RANKS_H
