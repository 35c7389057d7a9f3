//===- Refusal.h - Why a nest was left alone ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_REFUSAL_H
#define WEFT_ANALYSIS_REFUSAL_H

#include "llvm/IR/DebugLoc.h"
#include "llvm/Support/Error.h"

#include <string>

namespace llvm {
class Instruction;
} // namespace llvm

namespace weft {

class IslContext;

/// Refusal.cpp has a sentence and a fix for each.
enum class Reason : uint8_t {
  OptNone,
  OptimizedForSize,
  StrictFloatingPoint,
  Sanitizer,
  OptedOut,
  UnsupportedFunction,
  LoopPragma,
  EarlyExit,
  IrregularControl,
  UnknownCall,
  WaitsForLink,
  VolatileOrAtomic,
  UnsupportedOperation,
  UnrolledRounding,
  InlinedRounding,
  ConstantArgument,
  UnknownTripCount,
  NonAffineRead,
  NonAffineWrite,
  ConditionalRow,
  NeedsRuntime,
  TooLarge,
  OverBudget,
  NoOutput,
  FillOrCopy,
  TooLittleWork,
  Recurrence,
  OrderedSum,
  OrderedScatter,
  CostlyOverlapTest,
  NoGain,
  DeviceMath,
  NotOnDevice,
  UnboundedFootprint,
  NotOnRanks,
  ReorderedSum,
  CallsMpi,
  Bisected,
  InternalError,
};

class Refusal : public llvm::ErrorInfo<Refusal> {
public:
  static char ID;

  explicit Refusal(Reason Why, llvm::DebugLoc Where = {},
                   std::string Subject = "")
      : Why(Why), Where(std::move(Where)), Subject(std::move(Subject)) {}

  Reason Why;
  /// What stopped the nest, if that is a place.
  llvm::DebugLoc Where;
  /// The function, array or operation that the sentence names.
  std::string Subject;
  /// The loops inside were not looked at.
  bool IsAboutOuterLoop = false;

  llvm::StringRef name() const;
  /// Whether trying the loops inside the nest would be pointless.
  bool holdsForInnerLoops() const;
  /// Whether \p Inner, for a loop inside the nest, would tell the user no more.
  bool covers(const Refusal &Inner) const;
  std::string cause() const;
  /// What the user can change, if anything.
  llvm::StringRef fix() const;
  /// The cause and, where there is one, what the user can change.
  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
};

llvm::Error refuse(Reason Why, const llvm::Instruction *Culprit = nullptr,
                   std::string Subject = "");

/// For a context in which an operation has failed.
llvm::Error refuseAfterFailure(const IslContext &Isl);

/// \p Outcome, which means nothing if an operation of \p Isl has failed.
llvm::Error unlessSolverFailed(llvm::Error Outcome, const IslContext &Isl);
/// Any other error becomes Reason::InternalError.
Refusal takeRefusal(llvm::Error E);

} // namespace weft

#endif // WEFT_ANALYSIS_REFUSAL_H
