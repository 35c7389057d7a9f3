//===- OpaqueTasklet.h - The stages of lifting an opaque body -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_OPAQUETASKLET_H
#define WEFT_LIB_ANALYSIS_OPAQUETASKLET_H

#include "MemoryAccesses.h"

namespace weft {

/// The one tasklet of a region, and what is known of it while it is built.
struct OpaqueDraft {
  Region &R;
  const FunctionAnalyses &FA;
  ControlFlow &Flow;
  Tasklet &T;
  OpaqueBody &Body;
  bool MayReassociate;
  /// For each affine access, in order, a tasklet with that one memlet and with
  /// the iterators of the inner loops around it.
  std::deque<Tasklet> Accesses = {};

  /// The objects that \p Pointer may point into, each in one spelling.
  llvm::SmallVector<llvm::Value *, 2>
  objectsOf(const llvm::Value *Pointer) const;
  bool isLocal(const llvm::Value *Pointer) const;
  bool isScratch(const Container &Data) const;
  /// How often \p BB may run in one iteration, at a guess.
  double frequencyOf(const llvm::BasicBlock &BB) const;
  bool allows(const Fold &F) const;
  /// What \p I adds to an iteration, in simple instructions.
  double costOf(const llvm::Instruction &I) const;
  /// The accesses that may be to \p Object, in order.
  llvm::SmallVector<llvm::Instruction *>
  accessesTo(const llvm::Value *Object) const;
  /// Whether all pointers into \p Objects can be moved to copies of them.
  bool canMove(llvm::ArrayRef<llvm::Value *> Objects) const;
};

/// Fills in the body's scratch arrays.
void findScratchArrays(OpaqueDraft &Draft);

/// The scratch that every iteration touches in the same, irregular way. None of
/// its accesses may become a memlet.
std::vector<llvm::Value *> findTracedObjects(OpaqueDraft &D);
/// Makes scratch arrays of those, once all other containers are complete.
void addTracedArrays(OpaqueDraft &D, llvm::ArrayRef<llvm::Value *> Objects);

/// Has the trace test all that it can. The families' risks must be known.
void planTrace(OpaqueDraft &D);

/// The fold that \p Accesses, in order, make up, whether or not it is allowed.
std::optional<Fold> matchFold(const OpaqueDraft &D,
                              llvm::ArrayRef<llvm::Instruction *> Accesses);

/// The same for a carried scalar. The fold's base is left unset.
std::optional<Fold> matchFold(const OpaqueDraft &D,
                              const OpaqueBody::Scalar &S);

/// Makes a deferred step of all that depends on the body's carried scalars or,
/// failing that, makes totals of them.
llvm::Error splitOffCarriedScalars(OpaqueDraft &D);
/// Defers the written families for which that is possible and cheap.
void deferScatters(OpaqueDraft &D);

/// Works out which irregular accesses must be tested, against what, and how.
/// The region's entry conditions must be complete.
llvm::Error planTests(OpaqueDraft &Draft);

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_OPAQUETASKLET_H
