//===- AllowList.h - Double precision that is meant -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FP64_ALLOWLIST_H
#define WEFT_FP64_ALLOWLIST_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/GlobPattern.h"

#include <memory>
#include <string>
#include <vector>

namespace weft::fp64 {

/// The entries are PATH, PATH:LINE, PATH:FIRST-LAST and function:NAME, one a
/// line; see docs/fp64.md.
class AllowList {
public:
  /// Adds the entries of the file at \p Path.
  llvm::Error read(llvm::StringRef Path);

  bool allowsFile(llvm::StringRef File) const;
  bool allowsLine(llvm::StringRef File, unsigned Line) const;
  bool allowsFunction(llvm::StringRef Symbol) const;

private:
  struct Entry {
    /// The pattern points into it.
    std::unique_ptr<std::string> Text;
    llvm::GlobPattern Pattern;
    /// Both 0 for all of a file.
    unsigned First = 0, Last = 0;
  };

  llvm::Error add(llvm::StringRef Line);
  static bool matchesPath(const Entry &E, llvm::StringRef File);

  std::vector<Entry> Files, Lines, Functions;
};

} // namespace weft::fp64

#endif // WEFT_FP64_ALLOWLIST_H
