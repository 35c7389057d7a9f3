//===- Inputs.h - Files and folders to audit ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_INPUTS_H
#define WEFT_LIB_FP64_INPUTS_H

#include "weft/Fp64/Tally.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace weft::fp64 {

/// Reads each of \p Paths: a file of any known kind, a folder, or "-". GPU code
/// in a folder that has to be skipped is reported to \p Warnings. The error
/// lists every input that is wrong, or is the file \p Output.
llvm::Error readInputs(llvm::ArrayRef<std::string> Paths,
                       llvm::StringRef Output, Tally &Counted,
                       llvm::raw_ostream &Warnings);

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_INPUTS_H
