//===- LineDirectives.h - .file and .loc in assembly ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// PTX and AMDGPU assembly give source lines in nearly the same way:
//
//   .file 1 "a.cu", 1339013327, 64118                             PTX
//   .file 1 "/src" "a.cu" md5 0x3b66...                           AMDGPU
//   .loc 2 4 3, function_name $L__info_string0, inlined_at 1 7 3  nvcc
//   .loc 2 4 3 is_stmt 0  // h.cuh:4:3 @[ a.cu:7:3 ]              clang
//
// nvcc names only the nearest call, whose own .loc has come before. LLVM gives
// the whole chain, but only in a comment.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_LINEDIRECTIVES_H
#define WEFT_LIB_FP64_LINEDIRECTIVES_H

#include "Lines.h"

#include <map>
#include <optional>

namespace weft::fp64 {

class LineDirectives {
public:
  LineDirectives(const Lines &Text, Tally &Counted)
      : Text(Text), Counted(Counted) {}

  // Each consumes the directive's operands from the rest of its line.
  llvm::Error readFile(llvm::StringRef &Rest);
  llvm::Error readLoc(llvm::StringRef &Rest);

  /// Takes the comment that follows the .loc just read.
  void readComment(llvm::StringRef Comment);

  /// A function does not inherit the last line of the one before it.
  void beginFunction();

  /// Counts an instruction at the current line.
  llvm::Error count(Id Operation);

  /// At a module's end: names its files, and forgets them.
  llvm::Error finish();

private:
  struct File {
    Id Slot = NoId;
    /// The line of the first .loc that refers to it.
    uint64_t FirstUse = 0;
    std::optional<std::string> Path;
    /// What comments call it.
    llvm::StringRef Alias;
  };
  /// File number, line and column.
  using Position = std::tuple<uint32_t, uint32_t, uint32_t>;

  File &file(uint32_t Number);
  llvm::Expected<Id> callerAt(const Frame &Site);
  llvm::Error readInlinedAt(llvm::StringRef &Rest);
  llvm::Error readChain();

  const Lines &Text;
  Tally &Counted;
  std::map<uint32_t, File> Files;
  llvm::StringMap<Id> AliasSlots;
  /// The compiler's working directory: that of file 0, or what a file's path
  /// has in front of its alias.
  std::string Base;

  Frame Current;
  File *CurrentFile = nullptr;
  /// That of this function's first .loc.
  Id OwnFile = NoId;
  /// The calls in the comment on the current .loc, if not yet read.
  llvm::StringRef Chain;
  /// Where this function's latest .loc of each position was inlined.
  llvm::DenseMap<Position, Id> Inlined;
};

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_LINEDIRECTIVES_H
