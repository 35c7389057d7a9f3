//===- Accumulators.h - Partial results of a reduce scope -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_ACCUMULATORS_H
#define WEFT_CODEGEN_ACCUMULATORS_H

#include "weft/CodeGen/TaskletEmitter.h"

namespace weft {

/// Whether the host's minnum or maxnum \p Id returns \p Second. Between zeros
/// of different sign, that depends on the processor.
llvm::Value *returnsSecond(llvm::IRBuilderBase &B, llvm::Intrinsic::ID Id,
                           llvm::Value *First, llvm::Value *Second);

/// Whether \p A, which chooses among values and holds \p Old, takes \p New.
llvm::Value *prevails(llvm::IRBuilderBase &B, const Accumulator &A,
                      llvm::Value *Old, llvm::Value *New);

/// What some of the iterations of a reduce scope have made of its accumulators.
/// Parts may be joined in any order: those that choose among values note the
/// position of their last change.
class PartialResult {
public:
  /// Reads the accumulators at \p Iterators, those of the scope's tasklets, and
  /// starts with no iteration done. With \p RerunIsCheap, an accumulator that
  /// can do without a position notes only whether the order has mattered.
  PartialResult(Emitter &E, TaskletEmitter &Tasklets, const Reduction &All,
                const Values &Iterators, bool RerunIsCheap);

  /// The number of values in a state.
  static unsigned sizeOf(const Reduction &All);
  Values state();
  void setState(llvm::ArrayRef<llvm::Value *> State);

  /// Emits one iteration. \p Position counts iterations in the source's order,
  /// and must rise from call to call.
  void run(llvm::Value *Position, llvm::function_ref<void()> Iteration);
  void join(llvm::ArrayRef<llvm::Value *> Other);
  /// Writes the accumulators, once all iterations are joined. If NaNs or zeros
  /// have spoilt the parts, \p RunAll must emit all iterations in order.
  void finish(llvm::function_ref<void()> RunAll);

private:
  bool hasMarks(const Accumulator &A) const {
    return RerunIsCheap && A.CanDoWithoutPosition;
  }
  void withSlots(llvm::function_ref<void()> Body);

  void notePosition(unsigned Number, const Site &Now, llvm::Value *Position);

  Emitter &E;
  TaskletEmitter &Tasklets;
  const Reduction &All;
  Site At;
  bool RerunIsCheap;
  Values Initial;
  /// One for each accumulator, and then the positions or marks.
  llvm::SmallVector<llvm::AllocaInst *> Slots;
  /// From the number of an accumulator to that of its position's slot.
  llvm::SmallDenseMap<unsigned, unsigned> Positions;
};

} // namespace weft

#endif // WEFT_CODEGEN_ACCUMULATORS_H
