//===- VectorMath.cpp - Vector forms of libm ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/VectorMath.h"

#include "weft/Analysis/Operations.h"
#include "weft/Graph/Region.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace weft;

VectorMath::VectorMath(const Function &F, const TargetLibraryInfo &TLI,
                       Libmvec Glibc, unsigned VectorBytes)
    : TLI(TLI), Glibc(Glibc), VectorBytes(VectorBytes) {
  const Triple &Target = F.getParent()->getTargetTriple();
  if (Target.getArch() != Triple::x86_64 || !Target.isOSLinux() ||
      !Target.isGNUEnvironment())
    this->Glibc = Libmvec::None;
  // The functions on 32 bytes need AVX2, and not only AVX.
  if (Target.isX86() &&
      !F.getFnAttribute("target-features").getValueAsString().contains("+avx2"))
    this->VectorBytes = std::min(VectorBytes, 16U);
}

VectorMath VectorMath::forLlvm() const {
  VectorMath Own = *this;
  Own.Glibc = Libmvec::None;
  return Own;
}

/// LLVM's table of libmvec lacks most of it, such as tanh and erf.
std::optional<VectorFunction>
VectorMath::findInGlibc(const CallInst &Call) const {
  bool IsFloat = Call.getType()->isFloatTy();
  StringRef Name = Call.getCalledFunction()->getName();
  Name = Name.consume_front("llvm.") ? Name.split('.').first
                                     : Name.drop_back(IsFloat);
  Libmvec Needed = Libmvec::Glibc222;
  if (is_contained({"acos",  "acosh", "asin",  "asinh", "atan",  "atan2",
                    "atanh", "cbrt",  "cosh",  "erf",   "erfc",  "exp10",
                    "exp2",  "expm1", "hypot", "log10", "log1p", "log2",
                    "sinh",  "tan",   "tanh"},
                   Name))
    Needed = Libmvec::Glibc235;
  else if (!is_contained({"cos", "exp", "log", "pow", "sin"}, Name))
    return std::nullopt;
  if (Glibc < Needed || VectorBytes < 16)
    return std::nullopt;
  // As the x86-64 vector function ABI spells it.
  char Isa = VectorBytes == 16 ? 'b' : VectorBytes == 32 ? 'd' : 'e';
  unsigned Lanes = VectorBytes / (IsFloat ? 4 : 8);
  return VectorFunction{formatv("_ZGV{0}N{1}{2}_{3}{4}", Isa, Lanes,
                                std::string(Call.arg_size(), 'v'), Name,
                                IsFloat ? "f" : ""),
                        Lanes};
}

std::optional<VectorFunction> VectorMath::find(const Expr &E) const {
  const auto *Call =
      E.K == Expr::Operation ? dyn_cast<CallInst>(E.Origin) : nullptr;
  if (!Call || !(E.Ty->isFloatTy() || E.Ty->isDoubleTy()) ||
      !Call->hasApproxFunc() || !Call->doesNotAccessMemory() ||
      hasVectorForm(E))
    return std::nullopt;
  // LLVM does better with the likes of pow(x, 3).
  if (any_of(
          Call->args(),
          [&](const Value *Operand) { return Operand->getType() != E.Ty; }) ||
      isa<Constant>(Call->getArgOperand(Call->arg_size() - 1)))
    return std::nullopt;
  for (unsigned Lanes = 8 * VectorBytes / E.Ty->getScalarSizeInBits();
       Lanes > 1; Lanes /= 2)
    if (const VecDesc *Known = TLI.getVectorMappingInfo(
            Call->getCalledFunction()->getName(), ElementCount::getFixed(Lanes),
            /*Masked=*/false))
      return VectorFunction{Known->getVectorFnName().str(), Lanes,
                            Known->getCallingConv().value_or(CallingConv::C)};
  return findInGlibc(*Call);
}

bool VectorMath::isUsedIn(const Region &R) const {
  bool IsUsed = false;
  for (const Tasklet *T : R.allTasklets())
    for (const Expr *Root : {T->Value, T->Mask})
      forEachNode(Root, [&](const Expr &E) { IsUsed |= find(E).has_value(); });
  return IsUsed;
}
