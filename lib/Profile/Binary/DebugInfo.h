//===- DebugInfo.h - From addresses to source lines -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_BINARY_DEBUGINFO_H
#define WEFT_LIB_PROFILE_BINARY_DEBUGINFO_H

#include "ElfFile.h"

#include <set>
#include <unordered_map>

namespace llvm {
class DWARFContext;
} // namespace llvm

namespace weft::profile {

/// A place in one function of the source.
struct SourceFrame {
  /// The linkage name, if the debug information has one.
  llvm::StringRef Function;
  llvm::StringRef File;
  unsigned Line, FunctionLine;
};

class DebugInfo {
public:
  explicit DebugInfo(const ElfFile &File);
  ~DebugInfo();

  /// The function that holds \p Address, and then each that is inlined into
  /// the one before. Empty without debug information.
  llvm::ArrayRef<SourceFrame> framesAt(uint64_t Address);

private:
  std::unique_ptr<llvm::DWARFContext> Dwarf;
  std::set<std::string> Strings;
  std::unordered_map<uint64_t, std::vector<SourceFrame>> Frames;
};

/// One that keeps quiet about faults in the file.
std::unique_ptr<llvm::DWARFContext> openDwarf(const ElfFile &File);

/// One spelling for a path from any compiler.
std::string normalPath(llvm::StringRef Path);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_BINARY_DEBUGINFO_H
