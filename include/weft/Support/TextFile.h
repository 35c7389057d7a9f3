//===- TextFile.h - Reading text within limits ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_SUPPORT_TEXTFILE_H
#define WEFT_SUPPORT_TEXTFILE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace weft {

/// A file in UTF-8, or in UTF-16 with a byte-order mark, as UTF-8 without one.
/// A pipe is read only up to the limit. An error does not name the file.
llvm::Expected<std::string> readTextFile(llvm::StringRef Path, size_t MaxBytes);

enum class Syntax : uint8_t { Json, Ir };

/// The line on which brackets nest deeper than \p Limit, if they do. LLVM's
/// parsers recurse, and would run out of stack.
std::optional<size_t> findDeepNesting(llvm::StringRef Text, unsigned Limit,
                                      Syntax Kind);

} // namespace weft

#endif // WEFT_SUPPORT_TEXTFILE_H
