//===- Device.cpp - The choice of device ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Device.h"

#include <cstdio>
#include <string_view>

bool weft::rt::checkDevice(const char *Name) {
  std::string_view Device = Name;
  if (Device == "auto" || Device == "host")
    return true;
  bool IsKnown = Device == "cuda" || Device == "rocm" || Device == "emulator" ||
                 Device == "mpi";
  std::fprintf(stderr, "weft: error: WEFT_DEVICE=%s: %s; use auto or host\n",
               Name,
               IsKnown ? "this device is not available in this version"
                       : "unknown device");
  return false;
}
