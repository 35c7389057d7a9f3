//===- OpaqueBody.h - A loop body that is kept as IR ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_OPAQUEBODY_H
#define WEFT_GRAPH_OPAQUEBODY_H

#include "weft/Graph/Polynomial.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Instructions.h"

#include <vector>

namespace llvm {
class Loop;
} // namespace llvm

namespace weft {

struct Container;
struct Memlet;

/// A load or store whose address is known only as it runs.
struct IrregularAccess {
  llvm::Instruction *Access;
  /// Accesses through the same base pointer are one family.
  unsigned Family = 0;
  /// Containers that it must be tested against.
  std::vector<const Container *> MayHit;
  /// If there are any, it must lie within one of these scratch arrays.
  std::vector<const Container *> Within;
  /// Set if it moves by one step in each iteration of this inner loop, so that
  /// its first and last addresses bound it.
  const llvm::Loop *LinearIn = nullptr;
  /// Set if it reads consecutive elements in this inner loop, from a start that
  /// moves on with the outer one.
  const llvm::Loop *StreamsIn = nullptr;
};

struct AccessFamily {
  bool IsWritten = false;
  /// All its accesses are in deferred steps.
  bool IsDeferred = false;
  /// The other families that a written one must not overlap.
  std::vector<unsigned> Avoids;
  /// Whether it is on either side of such a pair.
  bool IsTracked = false;

  /// Each iteration must touch it past all earlier ones.
  bool mustAscend() const { return IsWritten && !IsDeferred; }
  bool needsRange() const { return IsTracked || mustAscend(); }
};

/// Instructions that run after the loop, in order, on logged operands.
struct DeferredStep {
  std::vector<llvm::Instruction *> Instructions;
  std::vector<llvm::Value *> Operands;
  /// The operands are logged in front of this: a store or, for the step that
  /// advances the carried scalars, the loop's last branch.
  llvm::Instruction *Where;
  /// The most times that one iteration runs it.
  int64_t Repeats;
};

struct OpaqueBody {
  /// How the irregular accesses are tested.
  enum class Testing : uint8_t {
    None,
    /// Each as it happens. After a hit, the old outputs are put back.
    InLoop,
    /// By a run of the loop without its stores, beforehand.
    DryRun,
  };

  /// The header is first.
  std::vector<llvm::BasicBlock *> Blocks;
  /// What each induction of the header is, in terms of the iterator.
  std::vector<std::pair<const llvm::PHINode *, Polynomial>> Inductions;
  /// Instructions that an input of the region stands for.
  llvm::MapVector<const llvm::Instruction *, llvm::Value *> Invariants;
  std::vector<IrregularAccess> Irregulars;
  std::vector<AccessFamily> Families;
  Testing Test = Testing::None;

  /// A phi of the header that is no induction.
  struct Scalar {
    llvm::PHINode *Phi;
    llvm::Value *Start = nullptr, *Next = nullptr;
    llvm::AllocaInst *Slot = nullptr;
  };
  std::vector<Scalar> Carried;
  std::vector<DeferredStep> Deferred;

  /// Arrays whose life begins and ends within one iteration.
  std::vector<llvm::AllocaInst *> Locals;
  /// An array that each iteration writes before it reads. All iterations but
  /// the last work on a copy.
  struct Scratch {
    const Container *Data;
    /// The pointers into it that the body is given.
    std::vector<llvm::Value *> Pointers;
  };
  std::vector<Scratch> Scratches;

  bool HasInnerLoops = false;
  /// An estimate of those that one iteration runs.
  double Instructions = 0;

  bool isTested(const IrregularAccess &A) const {
    return !A.MayHit.empty() || !A.Within.empty() ||
           Families[A.Family].needsRange();
  }
};

} // namespace weft

#endif // WEFT_GRAPH_OPAQUEBODY_H
