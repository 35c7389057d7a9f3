//===- Subcommands.h - What the weft command can do -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_WEFT_SUBCOMMANDS_H
#define WEFT_TOOLS_WEFT_SUBCOMMANDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"

namespace weft::tool {

/// Prints an error about the command line, and returns the exit status for it.
/// \p Command is what the user should ask for help, as in "weft doctor".
int reportUsageError(llvm::StringRef Command, const llvm::Twine &Message);

// Each takes the arguments after its name, and returns the exit status.
int runDoctor(llvm::ArrayRef<llvm::StringRef> Arguments);
int runTune(llvm::ArrayRef<llvm::StringRef> Arguments);

/// Becomes the program weft-NAME, from this one's directory or ../libexec.
/// Returns only if that fails.
int runExternal(llvm::StringRef Name,
                llvm::ArrayRef<llvm::StringRef> Arguments);

} // namespace weft::tool

#endif // WEFT_TOOLS_WEFT_SUBCOMMANDS_H
