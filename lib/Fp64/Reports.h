//===- Reports.h - Findings in each format --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_REPORTS_H
#define WEFT_LIB_FP64_REPORTS_H

#include "weft/Fp64/Findings.h"

#include "llvm/Support/raw_ostream.h"

namespace weft::fp64 {

struct Report {
  /// Without what is allowed or in the baseline.
  const Findings &Found;
  size_t Units = 0;
  /// Findings that the baseline has, and its entries that nothing matched.
  size_t Known = 0, Gone = 0;
};

void printText(const Report &R, llvm::raw_ostream &OS);
void printGitHub(const Report &R, llvm::raw_ostream &OS);
void printJson(const Report &R, llvm::raw_ostream &OS);
void printSarif(const Report &R, llvm::raw_ostream &OS);

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_REPORTS_H
