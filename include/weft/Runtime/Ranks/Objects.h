//===- Objects.h - The program's files, on every rank ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each process loads the program and its libraries at addresses of its own, but
// in the same order. A site goes by its file's place in that order.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_OBJECTS_H
#define WEFT_RUNTIME_RANKS_OBJECTS_H

#include "weft/Runtime/RanksAbi.h"

#include <optional>

namespace weft::rt {

struct SiteId {
  int64_t Object, Offset;
};

/// What the notes of the files say.
struct Requests {
  bool AsksForRanks = false, CallsMpi = false;
};

/// Lists the files that are loaded now. Call this once, at start-up.
Requests readObjects();

/// Nothing if \p Site was loaded later, and so only on rank 0.
std::optional<SiteId> identifySite(const WeftRankSite &Site);
const WeftRankSite &findSite(SiteId Id);

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_OBJECTS_H
