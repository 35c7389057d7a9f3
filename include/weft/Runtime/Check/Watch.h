//===- Watch.h - WEFT_CHECK and WEFT_BISECT -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_CHECK_WATCH_H
#define WEFT_RUNTIME_CHECK_WATCH_H

namespace weft::rt {

/// Reads the two variables. A bad value ends the program.
void startWatching();
/// Prints what has been checked. Returns false if any run differed.
bool finishWatching();

} // namespace weft::rt

#endif // WEFT_RUNTIME_CHECK_WATCH_H
