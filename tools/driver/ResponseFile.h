//===- ResponseFile.h - Arguments kept in files ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TOOLS_DRIVER_RESPONSEFILE_H
#define WEFT_TOOLS_DRIVER_RESPONSEFILE_H

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::driver {

using Arguments = std::vector<std::string>;

/// Splits at white space, honouring quotes and backslashes as clang does.
Arguments splitResponseText(std::string_view Text);

/// The inverse of splitResponseText; also valid as a shell command.
std::string joinQuoted(const Arguments &Args);

/// Without a byte-order mark. It stops soon after \p Limit bytes.
std::optional<std::string> readFile(const std::string &Path, size_t Limit);

/// Replaces each @FILE by its contents. One that cannot be read stays, for the
/// compiler to report. Returns a message if files include each other, or are
/// too large.
std::optional<std::string> expandResponseFiles(Arguments &Args);

} // namespace weft::driver

#endif // WEFT_TOOLS_DRIVER_RESPONSEFILE_H
