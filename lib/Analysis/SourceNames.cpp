//===- SourceNames.cpp - What the user calls things -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/SourceNames.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;
using namespace weft;

bool weft::hasLineTable(const Function &F) {
  const DISubprogram *Own = F.getSubprogram();
  return Own && Own->getUnit()->getEmissionKind() != DICompileUnit::NoDebug;
}

std::string weft::sourceNameOf(const Value &V) {
  // flang calls the variable x of the module m _QMmEx.
  if (isa<GlobalVariable>(V) && V.getName().starts_with("_Q") &&
      V.getName().contains('E'))
    return V.getName().rsplit('E').second.str();
  if (isa<GlobalValue>(V))
    return demangle(V.getName());
  if (isa<Constant>(V))
    return "";
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(const_cast<Value *>(&V), Records);
  if (!Records.empty()) {
    // The user's own name comes before an inlined callee's parameter.
    const auto *Own = find_if(Records, [](const DbgVariableRecord *Record) {
      return !Record->getDebugLoc().getInlinedAt();
    });
    return (Own != Records.end() ? *Own : Records.front())
        ->getVariable()
        ->getName()
        .str();
  }
  // A pointer that is loaded from an object goes by the object's name.
  if (const auto *Load = dyn_cast<LoadInst>(&V);
      Load && V.getType()->isPointerTy()) {
    const Value *Field = Load->getPointerOperand();
    std::string Object = sourceNameOf(*getUnderlyingObject(Field));
    StringRef Member = Field->getName().split('.').first.rtrim("0123456789");
    const auto *GEP = dyn_cast<GetElementPtrInst>(Field);
    bool IsUsers = GEP && GEP->getSourceElementType()->isStructTy() &&
                   GEP->getNumIndices() > 1 && !Member.empty() &&
                   !Member.starts_with("_");
    return IsUsers && !Object.empty() ? Object + "." + Member.str() : Object;
  }
  return V.getName().split('.').first.str();
}

std::string weft::arrayNameOf(const Value *Pointer) {
  const Value *Object = getUnderlyingObject(Pointer);
  std::string Name = sourceNameOf(*Object);
  if (const auto *Arg = dyn_cast<Argument>(Object); Arg && Name.empty())
    return "arg" + std::to_string(Arg->getArgNo() + 1);
  return Name;
}

std::string weft::describeArrayOf(const Instruction &Access) {
  std::string Name = arrayNameOf(getLoadStorePointerOperand(&Access));
  return Name.empty() ? "an array" : "'" + Name + "'";
}
