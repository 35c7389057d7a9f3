//===- LineTables.cpp - Source lines in device code -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LineTables.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace weft;

using Locations = std::vector<std::pair<Instruction *, DILocation *>>;

/// Strips the debug information of \p F, and returns its locations.
static Locations takeLocations(Function &F) {
  Locations Taken;
  for (Instruction &I : instructions(F))
    if (DILocation *At = I.getDebugLoc())
      Taken.emplace_back(&I, At);
  stripDebugInfo(F);
  return Taken;
}

void weft::keepOnlyLocations(Function &F) {
  for (auto [I, At] : takeLocations(F))
    I->setDebugLoc(At);
}

namespace {
class LineTableBuilder {
public:
  LineTableBuilder(Module &M, const DILocation &First,
                   DICompileUnit::DebugEmissionKind Kind)
      : Context(M.getContext()), Debug(M) {
    Debug.createCompileUnit(
        DISourceLanguageName(dwarf::DW_LANG_C), fileOf(*unitOf(First)), "Weft",
        /*isOptimized=*/true, "", 0, "", Kind, 0, /*SplitDebugInlining=*/false,
        /*DebugInfoForProfiling=*/false,
        DICompileUnit::DebugNameTableKind::None);
    M.setModuleFlag(Module::Warning, "Debug Info Version",
                    DEBUG_METADATA_VERSION);
  }
  ~LineTableBuilder() { Debug.finalize(); }

  static const DICompileUnit *unitOf(const DILocation &At) {
    return At.getScope()->getSubprogram()->getUnit();
  }

  void describe(Function &F, const Locations &Old) {
    const DILocation &First = *Old.front().second;
    F.setSubprogram(subprogram(F.getName(), *First.getInlinedAtScope()));
    Copies.clear();
    for (auto [I, At] : Old)
      I->setDebugLoc(copy(*At, *F.getSubprogram()));
  }

private:
  /// Without a checksum, which either all files must have or none.
  DIFile *fileOf(const DIScope &Scope) {
    return Debug.createFile(Scope.getFilename(), Scope.getDirectory());
  }

  DISubprogram *subprogram(StringRef Name, const DILocalScope &Old) {
    DIFile *File = fileOf(Old);
    unsigned Line = Old.getSubprogram()->getLine();
    return Debug.createFunction(
        File, Name, "", File, Line,
        Debug.createSubroutineType(Debug.getOrCreateTypeArray({})), Line,
        DINode::FlagZero,
        DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
  }

  DILocation *copy(const DILocation &Old, DISubprogram &Kernel) {
    if (DILocation *Known = Copies.lookup(&Old))
      return Known;
    const DILocation *Site = Old.getInlinedAt();
    // The user's function is the kernel itself, not inlined into it.
    if (Site && !Site->getInlinedAt() &&
        Site->getScope()->getSubprogram()->isArtificial())
      Site = nullptr;
    DILocalScope *Scope = &Kernel;
    if (Site) {
      const DISubprogram *Callee = Old.getScope()->getSubprogram();
      DISubprogram *&Own = Callees[Callee];
      if (!Own)
        Own = subprogram(Callee->getName(), *Callee);
      Scope = Own;
    }
    if (DIFile *File = fileOf(*Old.getScope()); File != Scope->getFile())
      Scope = Debug.createLexicalBlockFile(Scope, File);
    DILocation *New =
        DILocation::get(Context, Old.getLine(), Old.getColumn(), Scope,
                        Site ? copy(*Site, Kernel) : nullptr);
    return Copies[&Old] = New;
  }

  LLVMContext &Context;
  DIBuilder Debug;
  DenseMap<const DISubprogram *, DISubprogram *> Callees;
  DenseMap<const DILocation *, DILocation *> Copies;
};
} // namespace

void weft::rebuildLineTables(Module &M, DICompileUnit::DebugEmissionKind Kind) {
  std::vector<std::pair<Function *, Locations>> Located;
  for (Function &F : M) {
    Locations Old = takeLocations(F);
    erase_if(Old, [](const auto &Entry) {
      const DICompileUnit *Unit = LineTableBuilder::unitOf(*Entry.second);
      return !Unit || Unit->getEmissionKind() == DICompileUnit::NoDebug;
    });
    if (!Old.empty())
      Located.emplace_back(&F, std::move(Old));
  }
  StripDebugInfo(M);
  if (Located.empty())
    return;
  LineTableBuilder Builder(M, *Located.front().second.front().second, Kind);
  for (const auto &[F, Old] : Located)
    Builder.describe(*F, Old);
}
