//===- Callees.h - Which calls can be seen through ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PREPARE_CALLEES_H
#define WEFT_PREPARE_CALLEES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/PassManager.h"

namespace weft {

class FunctionFilter;

class Callees {
public:
  /// In order of how much stands in the way.
  enum Verdict : uint8_t {
    /// The body is small, visible and free of unknown effects.
    Inlinable,
    /// It would be, but for functions that are defined in other files.
    Elsewhere,
    Opaque,
  };

  Callees(llvm::FunctionAnalysisManager &FAM, const FunctionFilter &Filter)
      : FAM(FAM), Filter(Filter) {}

  Verdict judge(const llvm::CallBase &Call);

  struct Summary {
    /// Disregards allocations.
    Verdict V = Opaque;
    /// In instructions, with its own callees inlined.
    unsigned Size = 0;
    bool HasNest = false;
    /// It takes memory from the heap, or gives some back.
    bool Allocates = false;
    /// A loop stores numbers that it has computed.
    bool FillsArray = false;
  };
  Summary summarize(const llvm::CallBase &Call);

private:
  Summary summarizeBody(llvm::Function &Callee);

  llvm::FunctionAnalysisManager &FAM;
  const FunctionFilter &Filter;
  llvm::DenseMap<const llvm::Function *, Summary> Known;
};

} // namespace weft

#endif // WEFT_PREPARE_CALLEES_H
