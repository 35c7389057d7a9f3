//===- Causes.cpp - Why an instruction is in double precision -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A cause is named only where its fix would help: 0.5 is not to blame in
// `0.5 * d` if d is a double anyway.
//
//===----------------------------------------------------------------------===//

#include "Causes.h"
#include "Text.h"
#include "weft/Fp64/IrCounter.h"
#include "weft/Fp64/Paths.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

#include <array>
#include <charconv>
#include <cmath>

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

/// The functions of libm and CUDA that have a twin whose name ends in f.
static constexpr StringLiteral MathFunctions =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi"
    " erf erfc erfcinv erfcx erfinv exp exp10 exp2 expm1 fabs fdim floor fma"
    " fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log"
    " log10 log1p log2 logb lrint lround modf nearbyint nextafter norm3d norm4d"
    " normcdf normcdfinv pow rcbrt remainder remquo rhypot rint round rsqrt"
    " scalbn sin sincos sincospi sinh sinpi sqrt tan tanh tgamma trunc y0 y1"
    " yn ";

/// "sqrt" for std::sqrt, __nv_sqrt, __ocml_sqrt_f64, llvm.sqrt.f64 and the
/// like; empty for what is not one of MathFunctions.
static std::string mathName(StringRef Symbol) {
  std::string Plain = plainName(Symbol);
  StringRef Name = Plain;
  for (StringRef Prefix : {"std::", "__nv_", "__ocml_", "llvm.", "nvvm."})
    Name.consume_front(Prefix);
  Name = Name.take_front(Name.find_first_of(".<"));
  Name.consume_back("_f64");
  Name = Name == "minnum" ? "fmin" : Name == "maxnum" ? "fmax" : Name;
  return MathFunctions.contains((" " + Name + " ").str()) ? Name.str() : "";
}

static const Function *calleeOf(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call ? Call->getCalledFunction() : nullptr;
}

/// What an operator of the source becomes.
static bool isOperator(const Value &V) {
  const Function *Callee = calleeOf(V);
  return isa<BinaryOperator, UnaryOperator, FCmpInst, SelectInst>(V) ||
         (Callee && Callee->getName().starts_with("llvm.fmuladd."));
}

static bool isDouble(const Value *V) {
  return V->getType()->getScalarType()->isDoubleTy();
}

namespace {
/// Ordered so that an expression's is the greatest of its operands'.
enum class Origin : uint8_t { Constant, Widened, Unknown, Double };
} // namespace

static Origin originOf(const Value &V, unsigned Depth);

static Origin originOfOperands(const Instruction &I, unsigned Depth = 0) {
  Origin Result = Origin::Constant;
  for (const Value *Operand : I.operands())
    if (isDouble(Operand))
      Result = std::max(Result, originOf(*Operand, Depth + 1));
  return Result;
}

static Origin originOf(const Value &V, unsigned Depth) {
  constexpr unsigned MaxDepth = 6;
  if (isa<Constant>(V))
    return Origin::Constant;
  if (isa<FPExtInst, SIToFPInst, UIToFPInst>(V))
    return Origin::Widened;
  if (isa<LoadInst, Argument, PHINode>(V))
    return Origin::Double;
  const Function *Callee = calleeOf(V);
  if (Depth < MaxDepth &&
      (isOperator(V) || (Callee && !mathName(Callee->getName()).empty())))
    return originOfOperands(cast<Instruction>(V), Depth);
  return Origin::Unknown;
}

static Cause doubleFunction(const std::string &Name) {
  return {"double-function", Name + " computes in double precision",
          "call " + Name + "f"};
}

static Cause doubleLiteral(const Instruction &I) {
  std::vector<std::string> Literals;
  for (const Value *Operand : I.operands()) {
    const auto *C = dyn_cast<Constant>(Operand);
    if (!C || !isDouble(C))
      continue;
    const auto *Literal = dyn_cast_or_null<ConstantFP>(
        C->getType()->isVectorTy() ? C->getSplatValue() : C);
    if (!Literal || !Literal->getValueAPF().isFinite())
      continue;
    // The optimiser moves signs about.
    double Magnitude = std::fabs(Literal->getValueAPF().convertToDouble());
    std::array<char, 32> Buffer = {};
    std::string Text(
        Buffer.data(),
        std::to_chars(Buffer.data(), Buffer.data() + Buffer.size(), Magnitude)
            .ptr);
    if (Text.find_first_of(".e") == std::string::npos)
      Text += ".0";
    if (!is_contained(Literals, Text))
      Literals.push_back(Text);
  }
  if (Literals.empty())
    return {};
  return {"double-literal",
          join(Literals, " and ") + (Literals.size() == 1
                                         ? " is a double literal"
                                         : " are double literals"),
          "write " + join(Literals, "f and ") + "f"};
}

static Cause promotedFor(const std::string &Callee) {
  return {"promoted-argument",
          "a float argument of " + Callee + " is promoted to double",
          "give " + Callee + " a float parameter or overload"};
}

static Cause promotedVariadic(const std::string &Callee) {
  return {"promoted-argument",
          "a float argument of " + Callee + " is promoted to double",
          "variadic calls always do that, so remove the call or allow the "
          "line"};
}

/// NVIDIA's printf takes its arguments in a buffer, and AMD's as integers.
static bool feedsPrintf(const User &Use) {
  const auto *Store = dyn_cast<StoreInst>(&Use);
  if (!Store && !isa<BitCastInst>(Use))
    return false;
  const Value *Carrier =
      Store ? Store->getPointerOperand()->stripInBoundsOffsets() : &Use;
  return any_of(Carrier->users(), [](const User *U) {
    const Function *Callee = calleeOf(*U);
    return Callee && (Callee->getName() == "vprintf" ||
                      Callee->getName().starts_with("__ockl_printf") ||
                      Callee->getName().starts_with("__ockl_hostcall"));
  });
}

/// The function that \p Use is in, if it was inlined at the line of \p Value.
static StringRef inlinedCalleeOf(const Instruction &Use,
                                 const Instruction &Value) {
  const DILocation *Own = Value.getDebugLoc();
  for (const DILocation *L = Use.getDebugLoc(); Own && L; L = L->getInlinedAt())
    if (const DILocation *Site = L->getInlinedAt();
        Site && Site->getScope() == Own->getScope() &&
        Site->getLine() == Own->getLine() &&
        Site->getInlinedAt() == Own->getInlinedAt())
      return L->getScope()->getSubprogram()->getName();
  return "";
}

static Cause promotedArgument(const FPExtInst &Widened) {
  for (const Use &U : Widened.uses()) {
    const auto &By = *cast<Instruction>(U.getUser());
    if (feedsPrintf(By))
      return promotedVariadic("printf");
    const Function *Callee = calleeOf(By);
    StringRef Name = inlinedCalleeOf(By, Widened);
    if (Name.empty() && Callee && !Callee->isIntrinsic()) {
      Name = Callee->getName();
      if (U.getOperandNo() >= Callee->arg_size())
        return promotedVariadic(plainName(Name));
    }
    if (!Name.empty() && mathName(Name).empty())
      return promotedFor(plainName(Name));
  }
  return {};
}

/// The function of a library that the user's code called, if \p I was inlined
/// from one.
static const DISubprogram *libraryCalleeOf(const Instruction &I) {
  const DISubprogram *Called = nullptr;
  for (const DILocation *L = I.getDebugLoc(); L; L = L->getInlinedAt()) {
    if (!isLibraryPath(pathOf(*L)))
      return Called;
    Called = L->getScope()->getSubprogram();
  }
  return nullptr;
}

Cause fp64::causeOf(const Instruction &I) {
  if (const DISubprogram *Library = libraryCalleeOf(I)) {
    std::string Name = mathName(Library->getName());
    // An overload for float may use double precision on a slow path.
    bool IsForFloat = false;
    for (const DILocation *L = I.getDebugLoc(); L; L = L->getInlinedAt())
      IsForFloat |= L->getScope()->getSubprogram()->getName() == Name + "f";
    return Name.empty() || IsForFloat ? Cause() : doubleFunction(Name);
  }
  if (const auto *Widened = dyn_cast<FPExtInst>(&I))
    return promotedArgument(*Widened);

  if (isOperator(I)) {
    Origin From = originOfOperands(I);
    if (From == Origin::Widened)
      return doubleLiteral(I);
    if (From == Origin::Double && any_of(I.operands(), IsaPred<FPExtInst>))
      return {"double-operand", "a float is combined with a double variable",
              "make the variable a float, or cast it to one"};
    return {};
  }

  const Function *Callee = calleeOf(I);
  std::string Name = Callee ? mathName(Callee->getName()) : "";
  // An intrinsic may be a small part of some other function that was inlined.
  if (Name.empty() ||
      (Callee->isIntrinsic() && originOfOperands(I) == Origin::Unknown))
    return {};
  return doubleFunction(Name);
}
