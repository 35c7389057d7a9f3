//===- AddressMaps.h - Which file's code is where in a process ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_ADDRESSMAPS_H
#define WEFT_LIB_PROFILE_RUN_ADDRESSMAPS_H

#include "Binary/Binary.h"

#include <sys/types.h>

namespace weft::profile {

struct Mapping {
  AddressRange Range;
  uint64_t FileOffset = 0;
  Binary *File = nullptr;
};

/// A place in a file, wherever that was loaded.
struct Location {
  /// Null if the process has no code there.
  Binary *File = nullptr;
  /// Meaningless if the file cannot be read.
  uint64_t Address = 0;

  bool isReadable() const { return File && File->file(); }
  bool operator<(const Location &Other) const {
    return std::tie(File, Address) < std::tie(Other.File, Other.Address);
  }
};

class AddressMap {
public:
  /// Replaces whatever it overlaps.
  void add(const Mapping &New);
  Location locate(uint64_t Address) const;

private:
  /// By their ends.
  std::map<uint64_t, Mapping> Mappings;
};

/// From /proc, in order of address. Only code has a file.
std::vector<Mapping> readMappings(pid_t Thread, Binaries &Files);

/// The whole of /proc/THREAD/NAME; empty if the thread is gone.
std::string readProcFile(pid_t Thread, const llvm::Twine &Name);

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_ADDRESSMAPS_H
