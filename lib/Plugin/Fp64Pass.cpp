//===- Fp64Pass.cpp - The FP64 audit inside a compile ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fp64Pass.h"
#include "weft/Fp64/AllowList.h"
#include "weft/Fp64/IrCounter.h"
#include "weft/Fp64/Message.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

namespace {
/// Where the compiler is to show a finding.
struct Anchor {
  const Function *Within;
  DebugLoc At;
};
} // namespace

void weft::auditFp64(ArrayRef<const Function *> Functions,
                     const PassOptions &Opts) {
  if (Opts.Level == PassOptions::Severity::Off || Functions.empty())
    return;
  const Module &M = *Functions.front()->getParent();
  AllowList Allowed;
  if (Error E = Opts.AllowList.empty() ? Error::success()
                                       : Allowed.read(Opts.AllowList)) {
    M.getContext().emitError("weft: " + toString(std::move(E)));
    return;
  }

  Tally Counted;
  Counted.beginUnit({M.getSourceFileName(), ""});
  std::map<std::pair<std::string, unsigned>, Anchor> Anchors;
  for (const Function *F : Functions)
    countFunction(*F, Counted, [&](const Instruction &I) {
      for (const DILocation *L = I.getDebugLoc(); L; L = L->getInlinedAt())
        Anchors.try_emplace({pathOf(*L), L->getLine()}, Anchor{F, L});
    });

  Findings Found(Counted, PathMap(), Allowed, Opts.CountMoves);
  for (size_t Number = 0; Number < Found.size(); ++Number) {
    Finding F = Found[Number];
    Anchor Where = F.hasLine() ? Anchors.at({F.RecordedPath.str(), F.At.Line})
                               : Anchor{M.getFunction(F.Symbols.front()), {}};
    std::vector<std::string> Lines = explanation(F);
    Lines.insert(Lines.begin(), "weft: " + headline(F));
    M.getContext().diagnose(DiagnosticInfoUnsupported(
        *Where.Within, join(Lines, "\n  "), Where.At,
        Opts.Level == PassOptions::Severity::Error ? DS_Error : DS_Warning));
  }
}

PreservedAnalyses Fp64Pass::run(Module &M, ModuleAnalysisManager &) {
  SmallVector<const Function *> Emitted;
  if (M.getTargetTriple().isGPU())
    for (const Function &F : M)
      if (!F.isDeclarationForLinker() && !F.isDefTriviallyDead())
        Emitted.push_back(&F);
  auditFp64(Emitted, Opts);
  return PreservedAnalyses::all();
}
