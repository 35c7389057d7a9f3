//===- SourceText.h - The text of the lines that findings are on ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_SOURCETEXT_H
#define WEFT_LIB_FP64_SOURCETEXT_H

#include "weft/Fp64/Findings.h"

namespace weft::fp64 {

/// Holds one file at a time, which suits findings in their order.
class SourceText {
public:
  /// Trimmed, and valid until the next call. Empty if the source is not here.
  llvm::StringRef lineOf(const Finding &F);

private:
  std::string Path, Text;
  std::vector<llvm::StringRef> Lines;
};

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_SOURCETEXT_H
