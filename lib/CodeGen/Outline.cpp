//===- Outline.cpp - Emits code into a function of its own ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Outline.h"

#include "weft/CodeGen/Lowering.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace weft;

static Function *createFunction(Function &Parent, FunctionType *Ty,
                                const Twine &Name) {
  Function *F = Function::Create(Ty, GlobalValue::InternalLinkage, Name,
                                 Parent.getParent());
  // String attributes name the target and its floating-point modes.
  for (Attribute A : Parent.getAttributes().getFnAttrs())
    if (A.isStringAttribute()
            ? !A.getKindAsString().starts_with("instrument-function")
            : is_contained({Attribute::UWTable, Attribute::VScaleRange,
                            Attribute::NullPointerIsValid},
                           A.getKindAsEnum()))
      F->addFnAttr(A);
  F->addFnAttr(GeneratedAttribute);
  F->addFnAttr(Attribute::NoInline);
  F->addFnAttr(Attribute::NoUnwind);
  return F;
}

/// Debuggers and profilers show the user's function as inlined into \p F.
static void describe(Function &F, const Function &Parent,
                     const DebugLoc &Start) {
  DISubprogram *Outer = Parent.getSubprogram();
  if (!Outer)
    return;
  DIBuilder Debug(*F.getParent(), /*AllowUnresolved=*/false, Outer->getUnit());
  DIFile *File = Start ? Start->getFile() : Outer->getFile();
  unsigned Line = Start ? Start.getLine() : Outer->getLine();
  F.setSubprogram(Debug.createFunction(
      File, F.getName(), "", File, Line,
      Debug.createSubroutineType(Debug.getOrCreateTypeArray({})), Line,
      DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized |
          DISubprogram::SPFlagLocalToUnit));
  Debug.finalizeSubprogram(F.getSubprogram());
}

static void fill(Emitter &E, Function &F, function_ref<void()> Body) {
  describe(F, E.function(), E.R.Location);
  IRBuilderBase::InsertPointGuard Restore(E.B);
  E.B.SetInsertPoint(BasicBlock::Create(F.getContext(), "entry", &F));
  E.setLocation(E.R.Location);
  Body();
}

bool weft::isForeign(const Value &V, const Function &F) {
  const auto *Def = dyn_cast<Instruction>(&V);
  const auto *Arg = dyn_cast<Argument>(&V);
  return (Def && Def->getFunction() != &F) || (Arg && Arg->getParent() != &F);
}

/// The uses in \p F of values from other functions.
static MapVector<Value *, SmallVector<Use *>> capturesOf(Function &F) {
  MapVector<Value *, SmallVector<Use *>> Captures;
  for (Instruction &I : instructions(F))
    for (Use &U : I.operands())
      if (isForeign(*U, F))
        Captures[U].push_back(&U);
  return Captures;
}

Function &weft::emitDraft(Emitter &E, const Twine &Name, Type *Result,
                          function_ref<void()> Body) {
  Function *Draft =
      createFunction(E.function(), FunctionType::get(Result, false), Name);
  fill(E, *Draft, Body);
  return *Draft;
}

Function &weft::bindCaptures(Function &Draft, Values &Arguments) {
  auto Captures = capturesOf(Draft);
  Arguments = Values(make_first_range(Captures));
  auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
  Function *F = createFunction(
      Draft, FunctionType::get(Draft.getReturnType(), Types, false), "");
  // Callers come before their tasks, as SpecializeKernelsPass expects.
  F->removeFromParent();
  Draft.getParent()->getFunctionList().insert(Draft.getIterator(), F);
  F->takeName(&Draft);
  F->setSubprogram(Draft.getSubprogram());
  F->splice(F->end(), &Draft);
  Draft.eraseFromParent();
  for (auto [Arg, Capture] : zip_equal(F->args(), Captures))
    for (Use *U : Capture.second)
      U->set(&Arg);
  return *F;
}

CallInst *weft::emitOutlinedCall(Emitter &E, const Twine &Name, Type *Result,
                                 function_ref<void()> Body) {
  Values Arguments;
  Function &F = bindCaptures(emitDraft(E, Name, Result, Body), Arguments);
  return E.B.CreateCall(&F, Arguments);
}

Task weft::emitTask(Emitter &E, unsigned Integers,
                    function_ref<void(ArrayRef<Value *>)> Body) {
  SmallVector<Type *> Parameters(Integers + 1, E.B.getInt64Ty());
  Parameters.front() = E.B.getPtrTy();
  Function *F = createFunction(
      E.function(), FunctionType::get(E.B.getVoidTy(), Parameters, false),
      E.function().getName() + ".task");
  fill(E, *F, [&] {
    Body(Values(make_pointer_range(drop_begin(F->args()))));
    E.B.CreateRetVoid();
  });

  auto Captures = capturesOf(*F);
  auto Types = to_vector(
      map_range(make_first_range(Captures), std::mem_fn(&Value::getType)));
  StructType *Layout = StructType::get(F->getContext(), Types);
  Value *Context = E.stackSlot(Layout);
  IRBuilder<> Inside(&F->getEntryBlock(),
                     F->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  for (auto [Field, Capture] : enumerate(Captures)) {
    E.B.CreateStore(Capture.first, E.B.CreateStructGEP(Layout, Context, Field));
    Value *Copy = Inside.CreateLoad(
        Types[Field], Inside.CreateStructGEP(Layout, F->getArg(0), Field));
    for (Use *U : Capture.second)
      U->set(Copy);
  }
  return {F, Context};
}
