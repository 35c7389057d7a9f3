//===- Text.h - Text files, names and errors about them -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_TEXT_H
#define WEFT_LIB_FP64_TEXT_H

#include "weft/Support/TextFile.h"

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

/// readTextFile, with an error that names the file.
llvm::Expected<std::string> readOwnFile(llvm::StringRef Path, size_t MaxBytes);

/// Refuses brackets that nest deeper than \p Limit.
llvm::Error checkNesting(llvm::StringRef File, llvm::StringRef Text,
                         unsigned Limit, Syntax Kind);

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
