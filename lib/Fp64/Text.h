//===- Text.h - Text files, names and errors about them -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_TEXT_H
#define WEFT_LIB_FP64_TEXT_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace weft::fp64 {

/// "FILE:LINE: MESSAGE". With \p Line 0, as for a binary file, it is left out.
llvm::Error errorAt(llvm::StringRef File, uint64_t Line,
                    const llvm::Twine &Message);

inline llvm::StringRef withoutByteOrderMark(llvm::StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return Text;
}

/// A byte that text does not contain.
inline bool isControl(char C) {
  return static_cast<unsigned char>(C) < ' ' && !llvm::isSpace(C);
}

/// A file in UTF-8, or in UTF-16 with a byte-order mark, as UTF-8 without one.
llvm::Expected<std::string> readTextFile(llvm::StringRef Path, size_t MaxBytes);

/// Refuses brackets that nest deeper than \p Limit outside strings and
/// comments, before a recursive parser can run out of stack on them.
llvm::Error checkNesting(llvm::StringRef File, llvm::StringRef Text,
                         unsigned Limit, bool IsIr);

/// \p Text as valid UTF-8, with its control characters spelt out.
std::string printable(llvm::StringRef Text);

/// The start of \p Text, fit to be quoted in an error.
std::string excerpt(llvm::StringRef Text);

/// As in "void ns::scale<float>(float*)".
std::string readableName(llvm::StringRef Symbol);

/// As in "ns::scale".
std::string plainName(llvm::StringRef Symbol);

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_TEXT_H
