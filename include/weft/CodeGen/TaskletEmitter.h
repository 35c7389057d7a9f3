//===- TaskletEmitter.h - Emits a pure tasklet, scalar or widened ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_TASKLETEMITTER_H
#define WEFT_CODEGEN_TASKLETEMITTER_H

#include "weft/CodeGen/Errno.h"
#include "weft/CodeGen/Storage.h"

namespace weft {

/// One instance of a tasklet, or several in the lanes of a vector.
struct Site {
  /// Of the first lane.
  Values Iterators;
  unsigned Width = 1;
  /// What each iterator moves by from lane to lane.
  llvm::SmallVector<int64_t> LaneSteps;
  /// Which of the jammed copies this is.
  unsigned Copy = 0;
};

/// A temporary's memory for the current iteration of its home loop.
struct TemporarySlot {
  const TemporaryLayout *Layout = nullptr;
  llvm::Value *Base = nullptr;
  /// The register tile around the home loop. Its lanes are the innermost
  /// dimension. Its copies are the outermost, so that each has whole rows.
  unsigned Copies = 1, Width = 1;
};

class TaskletEmitter {
public:
  TaskletEmitter(Emitter &E, ErrnoLog &Errors)
      : Worker(E.constant(0)), FirstCopy(Worker), FirstLane(Worker), E(E),
        Errors(Errors) {}

  // The surroundings, which the loops keep up to date.
  llvm::Value *Worker;
  llvm::DenseMap<const Container *, TemporarySlot> Temporaries;
  /// Where the part of a register tile that runs now begins in the whole.
  llvm::Value *FirstCopy, *FirstLane;
  /// The stack slots that stand for memory during a loop, by memlet and copy.
  llvm::DenseMap<std::pair<const Memlet *, unsigned>, llvm::AllocaInst *>
      Promoted;
  /// Each copy reads what the one before has just stored. LLVM must not pack
  /// their registers into a vector, which would wait for all those stores.
  bool IsInWave = false;
  /// Where the user's arrays are, if not in their own memory.
  llvm::DenseMap<const Container *, llvm::Value *> Bases;
  /// Containers that do not change while the current function runs.
  llvm::SmallPtrSet<const Container *, 8> Unchanging;
  /// Reads that have been done already.
  llvm::DenseMap<const Memlet *, llvm::Value *> Loaded;
  /// If set, nothing but the stack changes unless this holds.
  llvm::Value *MayStore = nullptr;
  /// Called where an instance is about to run, under its mask.
  llvm::function_ref<void(const Tasklet &, const Site &)> Observer;

  bool canWiden(const Tasklet &T) const;
  void emit(const Tasklet &T, const Site &At);

  /// Results are scalars where all lanes agree.
  using Known = llvm::DenseMap<const Expr *, llvm::Value *>;
  llvm::Value *evaluate(const Expr &X, const Site &At, Known &Done,
                        llvm::Value *Mask = nullptr);
  llvm::Value *load(const Memlet &M, const Site &At,
                    llvm::Value *Mask = nullptr);
  void store(const Memlet &M, const Site &At, llvm::Value *V,
             llvm::Value *Mask = nullptr);
  llvm::Value *address(const Memlet &M, const Site &At, unsigned Lane = 0);
  /// In elements from lane to lane, if that is a constant.
  std::optional<int64_t> laneStride(const Memlet &M, const Site &At) const;
  llvm::Value *widen(llvm::Value *V, unsigned Width);

private:
  Values iteratorsOf(const Site &At, unsigned Lane);
  std::optional<Polynomial> laneStep(const Polynomial &P, const Site &At) const;
  llvm::Value *byLane(unsigned Width,
                      llvm::function_ref<llvm::Value *(unsigned)> Each);
  llvm::Value *loadApart(const Memlet &M, const Site &At, llvm::Value *Mask);
  llvm::Value *index(const Expr &X, const Site &At);
  llvm::Value *apply(const Expr &X, Values Operands, unsigned Width);
  llvm::Value *compute(const Tasklet &T, const Site &At, llvm::Value *Mask);
  llvm::Type *memoryType(const Memlet &M);

  Emitter &E;
  ErrnoLog &Errors;
};

} // namespace weft

#endif // WEFT_CODEGEN_TASKLETEMITTER_H
