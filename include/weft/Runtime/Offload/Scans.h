//===- Scans.h - What scans of resident data have found -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OFFLOAD_SCANS_H
#define WEFT_RUNTIME_OFFLOAD_SCANS_H

#include "weft/Runtime/Offload/Access.h"

namespace weft::rt {

/// The owner must report every change to a byte that a kept scan has read.
class Scans {
public:
  /// Fills in the findings, if a scan with the same key was kept.
  bool recall(const WeftSite &Site, WeftScan &Scan) const;
  void keep(const WeftSite &Site, const WeftScan &Scan,
            const AccessList &Accesses);
  /// \p Host has changed, or may from now on without notice.
  void forget(Range Host);
  void clear() { Kept.clear(); }

private:
  struct Entry {
    const WeftSite *Site;
    /// The key, and then the findings.
    Vector<int64_t> Words = {};
    RangeSet Steering = {};
  };

  /// Oldest first.
  Vector<Entry> Kept;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_OFFLOAD_SCANS_H
