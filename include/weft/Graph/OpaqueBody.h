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

#include <optional>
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
  /// It touches the same addresses in every iteration, so the trace of one
  /// iteration tests it.
  bool IsTraced = false;
};

/// Updates of the form a[k] = a[k] op x, which can be gathered apart and joined
/// to the array later.
struct Fold {
  enum Kind : uint8_t {
    /// Operation is a binary operator.
    Binary,
    /// Operation is an intrinsic, a minimum or maximum.
    Extreme,
    /// Takes each x for which the predicate `x Operation a[k]` holds.
    Best,
  };
  Kind K = Binary;
  unsigned Operation = 0;
  llvm::Constant *Identity = nullptr;
  /// A pointer into the array that the nest does not change.
  llvm::Value *Base = nullptr;
  /// The accesses of each update. The first runs whenever any does.
  std::vector<llvm::SmallVector<llvm::Instruction *, 2>> Updates;
  /// What computes with the old values.
  std::vector<llvm::Instruction *> Arithmetic;

  bool dependsOnOrder() const {
    return K == Binary && Identity->getType()->isFloatingPointTy();
  }
};

struct AccessFamily {
  bool IsWritten = false;
  /// All its accesses are in deferred steps.
  bool IsDeferred = false;
  /// The other families that a written one must not overlap.
  std::vector<unsigned> Avoids;
  /// Whether it is on either side of such a pair.
  bool IsTracked = false;
  /// Set if each part of the loop updates a copy of its own.
  std::optional<Fold> Folds;

  /// Each iteration must touch it past all earlier ones.
  bool mustAscend() const { return IsWritten && !IsDeferred && !Folds; }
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
    /// As InLoop, but the loop runs in parts that write no family themselves.
    /// The families' ranges are compared afterwards.
    InParts,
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
  /// The cold exits that the guard cannot rule out. Taking one is a hit.
  std::vector<llvm::BranchInst *> Exits;

  /// A phi of the header that is no induction.
  struct Scalar {
    llvm::PHINode *Phi;
    llvm::Value *Start = nullptr, *Next = nullptr;
    llvm::AllocaInst *Slot = nullptr;
  };
  std::vector<Scalar> Carried;
  /// A scalar that is folded instead: its slot is a family of one element.
  struct Total : Scalar {
    unsigned Family = 0;
  };
  std::vector<Total> Totals;
  std::vector<DeferredStep> Deferred;

  /// Arrays whose life begins and ends within one iteration.
  std::vector<llvm::AllocaInst *> Locals;
  /// An array that each iteration writes before it reads. All iterations but
  /// the last work on a copy.
  struct Scratch {
    const Container *Data;
    /// The pointers into it that the body is given.
    std::vector<llvm::Value *> Pointers;
    /// It has no memlets, and the trace finds its extent.
    bool IsTraced = false;
    /// If so, the containers that it must not overlap.
    std::vector<const Container *> Avoids = {};
  };
  /// The nest or a loop in it, whose first iteration is the one to trace.
  const llvm::Loop *TracedLoop = nullptr;
  /// The instructions that a trace does without.
  std::vector<llvm::Instruction *> Untraced;
  std::vector<Scratch> Scratches;

  bool HasInnerLoops = false;
  /// An estimate of those that one iteration runs.
  double Instructions = 0;
  /// The same for each update of a folded family.
  double InstructionsPerUpdate = 0;

  bool isTested(const IrregularAccess &A) const {
    return !A.IsTraced && (!A.MayHit.empty() || !A.Within.empty() ||
                           Families[A.Family].needsRange());
  }
  /// Whether the results differ from the original's, even on one thread.
  bool reordersSums() const {
    return llvm::any_of(Families, [](const AccessFamily &F) {
      return F.Folds && F.Folds->dependsOnOrder();
    });
  }
};

} // namespace weft

#endif // WEFT_GRAPH_OPAQUEBODY_H
