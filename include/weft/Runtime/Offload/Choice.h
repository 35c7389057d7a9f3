//===- Choice.h - Where a region runs -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OFFLOAD_CHOICE_H
#define WEFT_RUNTIME_OFFLOAD_CHOICE_H

#include "weft/Runtime/Device.h"
#include "weft/Runtime/Offload/Access.h"
#include "weft/Runtime/Ranks/Ranks.h"

namespace weft::rt {

/// Follows WEFT_DEVICE=\p Name, or ends the process with a message.
RankUse selectDevice(const char *Name);

/// Whether \p Site can run anywhere but on the host, however big it is.
bool mayOffload(const WeftSite &Site);

/// An open device that has the site's module loaded, or null for the host.
Device *chooseDevice(WeftSite &Site, const WeftWork &Work,
                     const AccessList &Accesses);

/// The same for a run whose arrays only a scan of \p ScanCycles can bound.
Device *chooseDeviceBeforeScan(WeftSite &Site, const WeftWork &Guess,
                               double ScanCycles);

/// Whether that choice stands, now that the scan has shown the run as it is.
bool confirmDevice(WeftSite &Site, const WeftWork &Work,
                   const AccessList &Accesses, const Device &Where);

/// The arrays of \p Site do not fit on the device that was chosen.
void reportNoMemory(WeftSite &Site, Device &Where, const Status &Reason);

/// In a forked child, where the vendors' drivers do not work.
void stopUsingGpus();

} // namespace weft::rt

#endif // WEFT_RUNTIME_OFFLOAD_CHOICE_H
