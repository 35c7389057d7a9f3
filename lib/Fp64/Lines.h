//===- Lines.h - The lines of a large text --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_LINES_H
#define WEFT_LIB_FP64_LINES_H

#include "Readers.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace weft::fp64 {

/// Goes through an input once, and keeps little of it in memory.
class Lines {
public:
  explicit Lines(const Input &In) : In(In) {}

  /// Lines come without a byte-order mark or their ending, and stay valid.
  llvm::Error forEach(llvm::function_ref<llvm::Error(llvm::StringRef)> Visit);

  /// Of the line being visited, or afterwards of the last.
  uint64_t number() const { return Number; }

  bool isLastLineWhole() const { return In.Bytes.rtrim('\0').ends_with("\n"); }

  llvm::Error error(const llvm::Twine &Message) const {
    return errorAt(Number, Message);
  }
  llvm::Error errorAt(uint64_t Line, const llvm::Twine &Message) const;

private:
  const Input &In;
  uint64_t Number = 0;
};

/// Faster than StringRef::ltrim, which builds a set of characters each time.
inline void skipBlanks(llvm::StringRef &Text) {
  while (!Text.empty() && (Text.front() == ' ' || Text.front() == '\t'))
    Text = Text.drop_front();
}

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_LINES_H
