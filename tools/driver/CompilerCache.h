//===- CompilerCache.h - What ccache must know of a compile ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// ccache hashes the driver, its arguments, the preprocessor's output and the
// files which that names. So when it runs the preprocessor, the output also
// names the plugin and the other files that decide the object.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_DRIVER_COMPILERCACHE_H
#define WEFT_TOOLS_DRIVER_COMPILERCACHE_H

#include "Command.h"

namespace weft::driver {

/// Whether the driver is preprocessing for ccache's hash.
bool isHashedByCache(const Invocation &Request);

/// False if the compile writes files that a cache would not restore.
bool isCacheable(const Invocation &Request);

/// Appends to what the preprocessor has written. False if that fails.
bool appendHiddenInputs(const Invocation &Request, const Toolchain &Tools);

} // namespace weft::driver

#endif // WEFT_TOOLS_DRIVER_COMPILERCACHE_H
