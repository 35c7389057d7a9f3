//===- Remarks.h - Tells the user what became of each nest ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PLUGIN_REMARKS_H
#define WEFT_LIB_PLUGIN_REMARKS_H

#include "weft/Analysis/Refusal.h"
#include "weft/Graph/Region.h"

namespace weft {

/// \p F is the user's function.
void remarkTaken(const llvm::Function &F, const Region &R);
/// For a nest of the sequence \p Whole other than its first.
void remarkJoined(const llvm::Function &F, const llvm::DebugLoc &Nest,
                  const Region &Whole);
void remarkOffloaded(const llvm::Function &F, const Region &R);
void remarkNotOffloaded(const llvm::Function &F, const llvm::DebugLoc &Nest,
                        const Refusal &Why);
void remarkDistributed(const llvm::Function &F, const Region &Share,
                       bool HasDevice);
void remarkNotDistributed(const llvm::Function &F, const llvm::DebugLoc &Nest,
                          const Refusal &Why);
void remarkRefused(const llvm::Function &F, const llvm::DebugLoc &Nest,
                   const Refusal &Why);

/// The remarks' own words.
std::string describeTaken(const Region &R);
std::string describeOffloaded(const Region &R);
std::string describeDistributed(const Region &Share, bool HasDevice);
std::string describeGuard(const Region &R);
/// The sums in a region that still run on one thread.
std::vector<Refusal> orderedSumsOf(const Region &R);

/// Whether anyone is listening.
bool wantsRemarks(const llvm::LLVMContext &Ctx);

} // namespace weft

#endif // WEFT_LIB_PLUGIN_REMARKS_H
