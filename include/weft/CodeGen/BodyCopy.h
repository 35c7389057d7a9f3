//===- BodyCopy.h - One iteration of an opaque body -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_BODYCOPY_H
#define WEFT_CODEGEN_BODYCOPY_H

#include "weft/CodeGen/Extremes.h"

#include "llvm/Transforms/Utils/ValueMapper.h"

namespace weft {

class BodyCopy {
public:
  /// Copies the body of \p T to where \p E stands, and leaves \p E after it.
  /// \p Place gives the new value of each pointer into a scratch array.
  using Placer =
      llvm::function_ref<llvm::Value *(const Container &, llvm::Value *)>;
  BodyCopy(Emitter &E, const Tasklet &T, llvm::Value *Iterator,
           Placer Place = nullptr);

  /// What stands for \p Original in the copy.
  llvm::Value *operator[](llvm::Value *Original) const;
  llvm::Instruction &of(const llvm::Instruction &Original) const {
    return *llvm::cast<llvm::Instruction>(Copies.lookup(&Original));
  }

  /// Removes the copies of \p Originals, which nothing else may use.
  void erase(llvm::ArrayRef<llvm::Instruction *> Originals);
  /// The same for instructions that only each other, or cold exits which the
  /// guard rules out, may use. It comes after all other changes.
  void drop(llvm::ArrayRef<llvm::Instruction *> Originals);
  /// Removes all that could be seen outside the iteration.
  void dropEffects();
  /// For an iterator that is known to lie in the domain.
  void skipExitTest();
  void endAfterFirstIteration(const llvm::Loop &L);

  /// Runs \p Emit in front of \p Where, in the copy. It may add blocks.
  void before(llvm::Instruction &Where, llvm::function_ref<void()> Emit);
  /// Runs \p Emit with the bytes that \p A touches: in front of it or, if it is
  /// linear, after its loop.
  void withRangeOf(const IrregularAccess &A,
                   llvm::function_ref<void(ByteRange)> Emit);
  /// The same, after \p L, in which \p A is linear.
  void afterLoop(const IrregularAccess &A, const llvm::Loop &L,
                 llvm::function_ref<void(ByteRange)> Emit);
  /// Prefetches what later rows will read through the stream \p A, if \p Rows
  /// like this one would not fit the caches.
  void prefetchAhead(const IrregularAccess &A, llvm::Value *Rows);
  /// For use in those: if \p Condition holds, sets the byte at \p Flag and
  /// ends the iteration.
  void failIf(llvm::Value *Condition, llvm::Value *Flag);
  /// Does that in place of each of the body's exits.
  void failAtExits(llvm::Value *Flag);

private:
  llvm::BasicBlock *failure(llvm::Value *Flag);
  llvm::Value *recomputeAtStart(llvm::Value *V, const llvm::Loop &L);

  Emitter &E;
  const OpaqueBody &Body;
  llvm::ValueToValueMapTy Copies;
  /// The first instruction of each block's copy, past its phis, and the last.
  llvm::DenseMap<const llvm::BasicBlock *,
                 std::pair<llvm::Instruction *, llvm::Instruction *>>
      Ends;
  llvm::BasicBlock *Done, *Failure = nullptr;
};

/// Leaves only what the copy \p I of an instruction can still vouch for, which
/// may be nothing.
void adaptCopy(Emitter &E, llvm::Instruction &I);

/// A flag is a byte that any thread may set.
llvm::Value *isSet(Emitter &E, llvm::Value *Flag);
void setIf(Emitter &E, llvm::Value *Condition, llvm::Value *Flag);

llvm::Value *overlap(Emitter &E, ByteRange Access, ByteRange Other);

} // namespace weft

#endif // WEFT_CODEGEN_BODYCOPY_H
