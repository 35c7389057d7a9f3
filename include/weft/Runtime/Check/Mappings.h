//===- Mappings.h - What other processes can write ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_CHECK_MAPPINGS_H
#define WEFT_RUNTIME_CHECK_MAPPINGS_H

namespace weft::rt {

/// False if \p Address lies in shared memory, or if that cannot be told.
bool isInPrivateMapping(const void *Address);

} // namespace weft::rt

#endif // WEFT_RUNTIME_CHECK_MAPPINGS_H
