//===- Names.h - Symbols as the source spells them ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_BINARY_NAMES_H
#define WEFT_LIB_PROFILE_BINARY_NAMES_H

#include "llvm/ADT/StringRef.h"

namespace weft::profile {

/// The function of C, C++ or Fortran that \p Symbol is, or is a part of;
/// without its parameters.
std::string sourceNameOf(llvm::StringRef Symbol);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_BINARY_NAMES_H
