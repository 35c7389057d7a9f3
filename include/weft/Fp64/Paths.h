//===- Paths.h - Source paths as reports show them ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FP64_PATHS_H
#define WEFT_FP64_PATHS_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace weft::fp64 {

/// \p Path without "." and "..", and with slashes if it is from Windows.
std::string normalizePath(llvm::StringRef Path);

/// On this system or on Windows.
bool isAbsolutePath(llvm::StringRef Path);

/// \p Path as seen from the root, normalised.
std::string makeAbsolute(llvm::StringRef Path);

/// \p Name, in \p Directory unless it is absolute.
std::string joinPath(llvm::StringRef Directory, llvm::StringRef Name);

/// Whether \p Path is a header of the system, a compiler or a GPU toolkit,
/// which the user cannot change.
bool isLibraryPath(llvm::StringRef Path);

class PathMap {
public:
  /// Of prefixes of equal length, the last one added wins.
  void add(llvm::StringRef From, llvm::StringRef To);

  /// Normalises \p Path and replaces its longest known prefix, which must end
  /// at a slash. A result inside the working directory becomes relative.
  std::string apply(llvm::StringRef Path) const;

private:
  std::vector<std::pair<std::string, std::string>> Prefixes;
};

} // namespace weft::fp64

#endif // WEFT_FP64_PATHS_H
