//===- Buffers.h - Arrays that matter only within a region ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_BUFFERS_H
#define WEFT_ANALYSIS_BUFFERS_H

#include "weft/Graph/Region.h"

namespace weft {

/// Whether each iteration of the outer \p Depth loops writes all that it reads.
bool writesAllThatItReads(llvm::ArrayRef<Memlet *> Uses, unsigned Depth);

/// The user's arrays whose contents come from the region and stay in it.
std::vector<Container *> findBuffers(Region &R);

/// The loops of the schedule, from the outermost on, in which all \p Uses run
/// together along one of their first \p Depth dimensions.
std::vector<const Scope *>
loopsSharedBy(const Region &R, llvm::ArrayRef<Memlet *> Uses, unsigned Depth);

/// The arrays that the loops write and the graph does without.
std::vector<const Container *> replacedBuffers(const Region &R);

} // namespace weft

#endif // WEFT_ANALYSIS_BUFFERS_H
