//===- GraphDump.h - Writes a region's graph to files ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PLUGIN_GRAPHDUMP_H
#define WEFT_LIB_PLUGIN_GRAPHDUMP_H

#include "weft/Graph/Region.h"

#include "llvm/Support/Error.h"

namespace weft {

/// Writes SOURCE.FUNCTION.NUMBER.{txt,json,dot} into \p Directory.
llvm::Error dumpGraph(const Region &R, llvm::StringRef Directory,
                      llvm::StringRef Source, unsigned Number);

} // namespace weft

#endif // WEFT_LIB_PLUGIN_GRAPHDUMP_H
