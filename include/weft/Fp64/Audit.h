//===- Audit.h - What weft fp64 does --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FP64_AUDIT_H
#define WEFT_FP64_AUDIT_H

#include "weft/Fp64/Paths.h"

#include "llvm/Support/Error.h"

namespace weft::fp64 {

enum class Format : uint8_t { Text, Json, GitHub, Sarif };

struct AuditOptions {
  std::vector<std::string> Inputs, AllowLists;
  PathMap Paths;
  bool CountMoves = true;
  /// Each may be empty.
  std::string Baseline, NewBaseline;
  Format As = Format::Text;
  std::string Output = "-";
};

/// Writes the report, and returns the number of findings in it. If any input is
/// wrong, nothing is written.
llvm::Expected<size_t> audit(const AuditOptions &Opts,
                             llvm::raw_ostream &Warnings);

} // namespace weft::fp64

#endif // WEFT_FP64_AUDIT_H
