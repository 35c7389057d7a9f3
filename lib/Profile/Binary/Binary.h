//===- Binary.h - A program or library that a process ran -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_BINARY_BINARY_H
#define WEFT_LIB_PROFILE_BINARY_BINARY_H

#include "../Descriptor.h"
#include "CallFrames.h"
#include "DebugInfo.h"

#include "llvm/Support/FileSystem/UniqueID.h"

namespace weft::profile {

/// Opening one is cheap. Each part is read when it is first needed.
class Binary {
public:
  /// \p Path is as in /proc/PID/maps.
  explicit Binary(std::string Path);

  const std::string &path() const { return Path; }
  llvm::sys::fs::UniqueID id() const { return Id; }
  int64_t modificationTime() const { return Modified; }

  /// Null if the code cannot be read, for the reason that problem() gives. The
  /// functions below need a file.
  const ElfFile *file() const { return Problem.empty() ? File.get() : nullptr; }
  const std::string &problem() const { return Problem; }
  /// Gives up a file that has been overwritten in place.
  void checkForChange();

  CallFrames &callFrames();
  DebugInfo &debugInfo();
  llvm::StringRef section(llvm::StringRef Name);
  /// The function around \p Address; in a stripped file it has no name.
  std::optional<Symbol> functionAt(uint64_t Address);
  /// The function that a call of \p Address, or through that slot, reaches.
  llvm::StringRef calleeAt(uint64_t Address);

private:
  const ElfFile &debugFile();
  llvm::ArrayRef<Symbol> symbols();

  std::string Path, Problem;
  /// Follows the file when it is renamed or removed.
  Descriptor Handle;
  llvm::sys::fs::UniqueID Id = {0, 0};
  /// In nanoseconds.
  int64_t Modified = 0;
  std::unique_ptr<ElfFile> File;
  std::optional<std::unique_ptr<ElfFile>> Separate;
  std::optional<CallFrames> Frames;
  std::optional<DebugInfo> Lines;
  std::optional<std::vector<Symbol>> Symbols;
  std::optional<std::map<uint64_t, llvm::StringRef>> Imports;
};

/// All the files of a run, each opened once.
class Binaries {
public:
  Binary &open(llvm::StringRef Path);
  Binary *find(llvm::sys::fs::UniqueID Id) const;
  void checkForChanges();

private:
  /// A path may be built again during the run.
  std::multimap<std::string, std::unique_ptr<Binary>, std::less<>> Opened;
};

/// The time at which \p Path was last written, in nanoseconds.
std::optional<int64_t> modificationTimeOf(const std::string &Path);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_BINARY_BINARY_H
