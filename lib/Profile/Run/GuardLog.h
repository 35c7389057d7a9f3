//===- GuardLog.h - Collects what Weft's runtime counts -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_GUARDLOG_H
#define WEFT_LIB_PROFILE_RUN_GUARDLOG_H

#include "AddressMaps.h"
#include "weft/Profile/Profile.h"

namespace weft::profile {

/// A temporary directory for the tables of weft/Runtime/RegionCounts.h.
class GuardLog {
public:
  GuardLog();
  GuardLog(const GuardLog &) = delete;
  ~GuardLog();

  /// Empty if none could be made.
  const std::string &directory() const { return Directory; }
  /// By a place in the region's code, over all processes. Nothing, if no
  /// process has left a table.
  std::optional<std::map<Location, GuardCounts>>
  read(const Binaries &Files) const;

private:
  std::string Directory;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_GUARDLOG_H
