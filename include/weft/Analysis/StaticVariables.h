//===- StaticVariables.h - What only one file can reach -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM knows much about a static variable for as long as its address stays
// unused, and about the block that a static pointer holds for as long as that
// pointer goes nowhere. A guard or a kernel that ended this would slow down
// every other loop of the file.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_STATICVARIABLES_H
#define WEFT_ANALYSIS_STATICVARIABLES_H

namespace llvm {
class Module;
class Value;
} // namespace llvm

namespace weft {

/// Whether \p Object is a variable that no pointer in memory or in a register
/// can lead to: all its accesses name it.
bool isReachedOnlyByName(const llvm::Value &Object);

/// Records in alias scopes that static pointers which only ever get fresh
/// allocations point to different blocks. Returns whether there were any.
bool separateStaticBlocks(llvm::Module &M);

} // namespace weft

#endif // WEFT_ANALYSIS_STATICVARIABLES_H
