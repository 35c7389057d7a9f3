//===- Command.h - The compiler command that a driver runs ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_DRIVER_COMMAND_H
#define WEFT_TOOLS_DRIVER_COMMAND_H

#include "Invocation.h"

namespace weft::driver {

struct Toolchain {
  std::string Compiler;
  bool IsFlang = false;
  /// Holds the plugin and the runtime.
  std::string LibraryDir;
  /// The architecture that the runtime was built for, as in a target triple.
  std::string HostArch;
  /// Where the host's libmvec is, and its value of --weft-libmvec; or empty.
  std::string LibmvecPath = {}, LibmvecVersion = {};

  std::string getPlugin() const { return LibraryDir + "/libWeft.so"; }
};

/// The compiler and all its arguments.
Arguments buildCommand(const Invocation &Request, const Toolchain &Tools);

} // namespace weft::driver

#endif // WEFT_TOOLS_DRIVER_COMMAND_H
