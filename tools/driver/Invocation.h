//===- Invocation.h - What a command line asks for ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_DRIVER_INVOCATION_H
#define WEFT_TOOLS_DRIVER_INVOCATION_H

#include "ResponseFile.h"

#include "weft/Plugin/Options.h"

#include <cstdint>

namespace weft::driver {

/// How far the compiler is asked to go.
enum class Phase : uint8_t { Parse, Compile, Link };

struct Invocation {
  /// The user's arguments, without Weft's own.
  Arguments CompilerArgs;
  /// The "X=Y" of each --weft-X=Y, and what they add up to.
  Arguments PluginOptions;
  Options Opts;
  bool HasTargetOption = false;

  bool ShowHelp = false;
  bool ShowVersion = false;
  bool DryRun = false;

  Phase LastPhase = Phase::Link;
  /// Some input may become LLVM IR.
  bool HasSource = false;
  /// Some input, unlike a header, would reach the linker.
  bool HasLinkerInput = false;

  bool IsStatic = false;
  bool IsRelocatable = false;
  bool IsFreestanding = false;
  bool UsesLto = false;
  /// Some flag may allow approximate functions.
  bool MayApproximate = false;
  /// The C library may be another than the host's, or the user has chosen a
  /// vector library other than its own.
  bool HasOwnLibraries = false;
  /// Some -Rpass flag names Weft.
  bool WantsNames = false;
  /// Unlike the other sanitizers, this one does not mark its functions.
  bool TracksDataFlow = false;
  /// -MD or -MMD.
  bool WritesDependencies = false;
  /// -m32 or -mx32.
  bool HasNarrowPointers = false;
  /// The values of --target, -fuse-ld and --ld-path, or empty.
  std::string Triple;
  std::string LinkerName;
  std::string LinkerPath;

  /// The files that the plugin will read.
  Arguments listSettingsFiles() const;
};

/// Fills \p Result, or returns a message about a bad --weft- option.
std::optional<std::string> parseInvocation(const Arguments &Args,
                                           Invocation &Result);

} // namespace weft::driver

#endif // WEFT_TOOLS_DRIVER_INVOCATION_H
