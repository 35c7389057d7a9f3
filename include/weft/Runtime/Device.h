//===- Device.h - The choice of device ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_DEVICE_H
#define WEFT_RUNTIME_DEVICE_H

namespace weft::rt {

/// Returns whether WEFT_DEVICE=\p Name can be honoured, and says why if not.
bool checkDevice(const char *Name);

} // namespace weft::rt

#endif // WEFT_RUNTIME_DEVICE_H
