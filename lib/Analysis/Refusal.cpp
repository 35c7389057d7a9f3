//===- Refusal.cpp - Why a nest was left alone ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/Refusal.h"

#include "weft/Graph/Isl.h"

#include "llvm/IR/Instruction.h"

using namespace llvm;
using namespace weft;

char Refusal::ID;

namespace {
struct Wording {
  StringLiteral Name;
  /// A % stands for the subject.
  StringLiteral Cause;
  StringLiteral Fix;
};
} // namespace

static Wording wordingOf(Reason Why) {
  switch (Why) {
  case Reason::OptNone:
    return {"OptNone", "the function is not being optimised",
            "compile with -O1 or higher, and without optnone"};
  case Reason::OptimizedForSize:
    return {"OptimizedForSize", "the function is optimised for size",
            "compile with -O2 or -O3"};
  case Reason::StrictFloatingPoint:
    return {"StrictFloatingPoint",
            "the function has strict floating-point semantics",
            "move the loop out of the reach of FENV_ACCESS, -frounding-math "
            "and -ffp-model=strict"};
  case Reason::Sanitizer:
    return {"Sanitizer", "a sanitizer must see the loop as written", ""};
  case Reason::OptedOut:
    return {"OptedOut", "% has opted out", ""};
  case Reason::UnsupportedFunction:
    return {"UnsupportedFunction", "the function %",
            "move the loop into a function of its own"};
  case Reason::LoopPragma:
    return {"LoopPragma", "a pragma (%) says how to compile the loop",
            "remove the pragma to let Weft choose"};
  case Reason::EarlyExit:
    return {"EarlyExit", "the loop can be left early",
            "move the break, return or check out of the loop"};
  case Reason::IrregularControl:
    return {"IrregularControl", "the control flow is not loops and conditions",
            "replace goto by structured loops"};
  case Reason::UnknownCall:
    return {"UnknownCall", "the effects of calling % are unknown",
            "move the call out of the loop, or make its body visible and "
            "inlinable (in this file, or with -flto)"};
  case Reason::WaitsForLink:
    return {"WaitsForLink", "% is defined in another file",
            "link with the Weft driver, which will try again"};
  case Reason::VolatileOrAtomic:
    return {"VolatileOrAtomic",
            "a volatile or atomic access must keep its order", ""};
  case Reason::UnsupportedOperation:
    return {"UnsupportedOperation", "Weft does not model %", ""};
  case Reason::UnrolledRounding:
    return {"UnrolledRounding",
            "clang may unroll a loop of constant length, and then round % of "
            "constants differently",
            "compile with -ffp-contract=fast or off for a multiply-add, or "
            "-fapprox-func for a call"};
  case Reason::InlinedRounding:
    return {"InlinedRounding",
            "the function may be inlined into '%', which unlike it is compiled "
            "for FMA",
            "give both the same target, or make the function noinline"};
  case Reason::ConstantArgument:
    return {"ConstantArgument",
            "clang may inline the function, and then round % differently for a "
            "caller's constant",
            "make the function noinline"};
  case Reason::UnknownTripCount:
    return {"UnknownTripCount",
            "a loop's trip count is not known when the nest starts",
            "count with a constant step up to a bound that the nest does not "
            "change"};
  case Reason::NonAffineRead:
    return {"NonAffineRead",
            "the address read from % is not an affine function of the counters",
            ""};
  case Reason::NonAffineWrite:
    return {"NonAffineWrite",
            "the address written in % is not an affine function of the "
            "counters, so iterations may collide",
            "index one flat array by the loop counters"};
  case Reason::ConditionalRow:
    return {"ConditionalRow",
            "a pointer into % is loaded only under a condition, so it cannot "
            "be checked in advance",
            "load the pointer in front of the condition"};
  case Reason::NeedsRuntime:
    return {"NeedsRuntime",
            "checking that the rows of % overlap nothing needs Weft's runtime",
            "use --weft-target=cpu, or one flat array"};
  case Reason::TooLarge:
    return {"TooLarge", "the nest is over the budget of %",
            "split it into smaller nests"};
  case Reason::OverBudget:
    return {"OverBudget", "analysing the nest would exceed the solver's budget",
            "split it, or raise --weft-budget"};
  case Reason::NoOutput:
    return {"NoOutput", "it writes no array, and scalars are left to LLVM", ""};
  case Reason::FillOrCopy:
    return {"FillOrCopy", "it only fills or copies, as LLVM does best", ""};
  case Reason::TooLittleWork:
    return {"TooLittleWork", "it does too little work to pay for a guard", ""};
  case Reason::Recurrence:
    return {"Recurrence", "each iteration needs an earlier one's value of %",
            ""};
  case Reason::OrderedSum:
    return {"OrderedSum",
            "the floating-point sum in % must add its terms in order",
            "--weft-reassociate or -ffast-math lets it run on vectors"};
  case Reason::OrderedScatter:
    return {"OrderedScatter",
            "the floating-point sums scattered into % must add their terms in "
            "order",
            "--weft-reassociate or -ffast-math lets them run on threads"};
  case Reason::CostlyOverlapTest:
    return {"CostlyOverlapTest",
            "testing that its indirect reads miss its output would cost too "
            "much",
            "declare the output restrict"};
  case Reason::NoGain:
    return {"NoGain", "no schedule is expected to beat LLVM's own code%", ""};
  case Reason::DeviceMath:
    return {"DeviceMath", "a device's % may round differently from the host's",
            "--weft-device-math allows that"};
  case Reason::NotOnDevice:
    return {"NotOnDevice", "%", ""};
  case Reason::UnboundedFootprint:
    return {"UnboundedFootprint",
            "the bytes that a device would need cannot be bounded, as %",
            "keep all rows in one array, and their indices in another"};
  case Reason::NotOnRanks:
    return {"NotOnRanks", "%", ""};
  case Reason::ReorderedSum:
    return {"ReorderedSum",
            "the order of the floating-point sum in % would depend on the "
            "number of ranks",
            "without --weft-reassociate and -ffast-math, it keeps its order "
            "on any number"};
  case Reason::CallsMpi:
    return {"CallsMpi",
            "the program calls % itself, and is left to its own distribution",
            "use --weft-target=cpu"};
  case Reason::Bisected:
    return {"Bisected", "the debug counter weft-region excludes it", ""};
  case Reason::InternalError:
    return {"InternalError", "a self-check failed (%)",
            "please report this; the original loops are used"};
  }
  llvm_unreachable("covered switch");
}

StringRef Refusal::name() const { return wordingOf(Why).Name; }

bool Refusal::holdsForInnerLoops() const {
  return !IsAboutOuterLoop &&
         is_contained({Reason::OptNone, Reason::OptimizedForSize,
                       Reason::StrictFloatingPoint, Reason::Sanitizer,
                       Reason::OptedOut, Reason::UnsupportedFunction,
                       Reason::NoOutput, Reason::TooLittleWork,
                       Reason::Recurrence, Reason::OrderedSum, Reason::NoGain,
                       Reason::Bisected},
                      Why);
}

bool Refusal::covers(const Refusal &Inner) const {
  return (Why == Inner.Why && Subject == Inner.Subject) ||
         (Where && Where == Inner.Where) ||
         is_contained(
             {Reason::NoOutput, Reason::FillOrCopy, Reason::TooLittleWork},
             Inner.Why);
}

std::string Refusal::cause() const {
  StringRef Cause = wordingOf(Why).Cause;
  auto [Before, After] = Cause.split('%');
  std::string Text =
      (Before + (Cause.contains('%') ? Subject : "") + After).str();
  if (Where && Where.getLine())
    Text += " (line " + std::to_string(Where.getLine()) + ")";
  return Text;
}

StringRef Refusal::fix() const { return wordingOf(Why).Fix; }

void Refusal::log(raw_ostream &OS) const {
  OS << cause();
  if (!fix().empty())
    OS << "; " << fix();
}

Error weft::refuse(Reason Why, const Instruction *Culprit,
                   std::string Subject) {
  return make_error<Refusal>(Why, Culprit ? Culprit->getDebugLoc() : DebugLoc(),
                             std::move(Subject));
}

Error weft::refuseAfterFailure(const IslContext &Isl) {
  std::string Cause = "isl: " + Isl.lastError();
  return Isl.isExhausted() ? refuse(Reason::OverBudget)
                           : refuse(Reason::InternalError, nullptr, Cause);
}

Error weft::unlessSolverFailed(Error Outcome, const IslContext &Isl) {
  if (!Isl.hasFailed())
    return Outcome;
  consumeError(std::move(Outcome));
  return refuseAfterFailure(Isl);
}

Refusal weft::takeRefusal(Error E) {
  Refusal Taken(Reason::InternalError);
  handleAllErrors(
      std::move(E), [&](const Refusal &R) { Taken = R; },
      [&](const ErrorInfoBase &Other) { Taken.Subject = Other.message(); });
  return Taken;
}
