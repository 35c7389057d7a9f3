//===- Emitter.h - Builds IR for a region's integers and control ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_EMITTER_H
#define WEFT_CODEGEN_EMITTER_H

#include "weft/Graph/Region.h"

#include "llvm/IR/IRBuilder.h"

namespace weft {

struct MachineModel;

using Values = llvm::SmallVector<llvm::Value *, 6>;

/// The half-open range [Begin, End).
struct Span {
  llvm::Value *Begin, *End;
};

/// Generated code counts estimated work in this many parts of a cycle.
inline constexpr int64_t CycleFraction = 32;

enum class LoopHint : uint8_t {
  /// LLVM may vectorise and unroll the loop.
  None,
  /// The loop is already as it should be, or runs only a few times.
  Final,
  /// LLVM should vectorise the loop, and need not unroll it further.
  Independent,
  /// The loop has a small, constant number of trips.
  Unrolled,
};

/// A scalar of up to 64 bits as an i64, and back.
llvm::Value *toBits(llvm::IRBuilderBase &B, llvm::Value *V);
llvm::Value *fromBits(llvm::IRBuilderBase &B, llvm::Value *Bits,
                      llvm::Type *Ty);

/// All integers here are 64 bits wide.
class Emitter {
public:
  explicit Emitter(Region &R);

  Region &R;
  llvm::IRBuilder<> B;
  /// What stands for each of the region's inputs in front of the nest.
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Inputs;
  /// False at run time if the prologue stopped loading, since the nest might
  /// overwrite what it had loaded.
  llvm::Value *InputsAreCurrent = nullptr;
  /// While set, add() and multiply() report overflow by or-ing into this.
  llvm::Value *Overflow = nullptr;
  /// Whether the guard has bounded the parameters, so that isl's expressions
  /// cannot overflow.
  bool ParametersAreBounded = false;
  /// Null in code for a device.
  const MachineModel *Host = nullptr;

  llvm::Function &function() const { return *B.GetInsertBlock()->getParent(); }
  llvm::Module &module() const { return *function().getParent(); }
  llvm::Value *input(llvm::Value *V) const;
  llvm::Value *constant(int64_t V) { return B.getInt64(V); }

  llvm::Value *add(llvm::Value *X, llvm::Value *Y);
  llvm::Value *add(llvm::Value *X, int64_t Y) { return add(X, constant(Y)); }
  llvm::Value *subtract(llvm::Value *X, llvm::Value *Y) {
    return B.CreateSub(X, Y);
  }
  llvm::Value *multiply(llvm::Value *X, llvm::Value *Y);
  llvm::Value *multiply(llvm::Value *X, int64_t Y) {
    return multiply(X, constant(Y));
  }
  llvm::Value *min(llvm::Value *X, llvm::Value *Y);
  llvm::Value *max(llvm::Value *X, llvm::Value *Y);
  /// For X >= 0 and Y > 0.
  llvm::Value *divideUp(llvm::Value *X, llvm::Value *Y);
  llvm::Value *byteOffset(llvm::Value *Pointer, llvm::Value *Bytes) {
    return B.CreatePtrAdd(Pointer, Bytes);
  }

  /// \p Iterators are those of a tasklet.
  llvm::Value *evaluate(const Polynomial &P,
                        llvm::ArrayRef<llvm::Value *> Iterators = {});
  llvm::Value *evaluate(const isl::pw_aff &A,
                        llvm::ArrayRef<llvm::Value *> Iterators = {});
  /// \p Iterators are those of the generated loops, by depth.
  llvm::Value *evaluate(const isl::ast_expr &X,
                        llvm::ArrayRef<llvm::Value *> Iterators);
  llvm::Value *test(const isl::ast_expr &X,
                    llvm::ArrayRef<llvm::Value *> Iterators);
  /// Whether the parameters lie in \p Parameters.
  llvm::Value *test(const isl::set &Parameters);
  /// The number of integers in \p Range.
  llvm::Value *extent(const Interval &Range,
                      llvm::ArrayRef<llvm::Value *> Iterators = {});

  using Body = llvm::function_ref<void()>;
  void ifThen(llvm::Value *Condition, Body Then, Body Else = nullptr);
  void ifRarely(llvm::Value *Condition, Body Then);
  /// Runs \p Each for Begin, Begin + Step and so on below \p End. Returns the
  /// first value that is not.
  llvm::Value *forRange(llvm::Value *Begin, llvm::Value *End, llvm::Value *Step,
                        LoopHint Hint,
                        llvm::function_ref<void(llvm::Value *)> Each);
  llvm::Value *forRange(llvm::Value *Begin, llvm::Value *End, int64_t Step,
                        llvm::function_ref<void(llvm::Value *)> Each) {
    return forRange(Begin, End, constant(Step), LoopHint::Final, Each);
  }
  /// Cuts \p Whole into blocks of \p Size, of which the last may be shorter.
  void forBlocks(Span Whole, llvm::Value *Size,
                 llvm::function_ref<void(Span)> Each);

  llvm::BasicBlock *createBlock(const llvm::Twine &Name);
  llvm::AllocaInst *stackSlot(llvm::Type *Ty);

  /// Calls a C function that takes the types of \p Arguments.
  llvm::CallInst *call(llvm::StringRef Name, llvm::Type *Result,
                       llvm::ArrayRef<llvm::Value *> Arguments = {});

  /// \p Source as the current function may use it: inlined, if that is a
  /// generated function.
  llvm::DebugLoc located(const llvm::DebugLoc &Source) const;
  void setLocation(const llvm::DebugLoc &Source) {
    B.SetCurrentDebugLocation(located(Source));
  }

  /// Tells LLVM which container an access is to; null stands for scratch
  /// memory.
  void tagAccess(llvm::Instruction &Access, const Container *Data);
  /// Tells LLVM that a load sees nothing which the region writes.
  void tagUnwritten(llvm::Instruction &Load);

private:
  llvm::Value *evaluate(Symbol S, llvm::ArrayRef<llvm::Value *> Iterators);
  llvm::Value *operation(const isl::ast_expr &X,
                         llvm::ArrayRef<llvm::Value *> Iterators);
  llvm::Value *checked(llvm::Intrinsic::ID Operation, llvm::Value *X,
                       llvm::Value *Y);

  /// The key's reference keeps its address from being reused.
  std::map<const isl_pw_aff *, std::pair<isl::pw_aff, isl::ast_expr>>
      Expressions;
  llvm::MapVector<const Container *, llvm::MDNode *> AliasScopes;
  struct Inlining {
    llvm::DILocation *Site = nullptr;
    llvm::DenseMap<const llvm::MDNode *, llvm::MDNode *> Chains;
  };
  mutable std::map<const llvm::DISubprogram *, Inlining> InlinedAt;
};

} // namespace weft

#endif // WEFT_CODEGEN_EMITTER_H
