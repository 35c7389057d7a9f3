//===- Emitter.cpp - Builds IR for a region's integers and control --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Emitter.h"

#include "weft/CodeGen/LoopAst.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace weft;

Value *weft::toBits(IRBuilderBase &B, Value *V) {
  if (V->getType()->isPointerTy())
    return B.CreatePtrToInt(V, B.getInt64Ty());
  return B.CreateZExt(
      B.CreateBitCast(V, B.getIntNTy(V->getType()->getScalarSizeInBits())),
      B.getInt64Ty());
}

Value *weft::fromBits(IRBuilderBase &B, Value *Bits, Type *Ty) {
  if (Ty->isPointerTy())
    return B.CreateIntToPtr(Bits, Ty);
  return B.CreateBitCast(
      B.CreateTrunc(Bits, B.getIntNTy(Ty->getScalarSizeInBits())), Ty);
}

Emitter::Emitter(Region &R) : R(R), B(R.Nest.getHeader()->getContext()) {
  MDBuilder MD(B.getContext());
  MDNode *Domain = MD.createAnonymousAliasScopeDomain("weft");
  AliasScopes[nullptr] = MD.createAnonymousAliasScope(Domain);
  for (const Container &C : R.Containers)
    if (!R.memletsOf(C).empty())
      AliasScopes[&C] = MD.createAnonymousAliasScope(Domain);
}

Value *Emitter::input(Value *V) const {
  return isa<Constant>(V) ? V : Inputs.at(V);
}

Value *Emitter::checked(Intrinsic::ID Operation, Value *X, Value *Y) {
  Value *Pair = B.CreateIntrinsic(Operation, B.getInt64Ty(), {X, Y});
  Overflow = B.CreateOr(B.CreateExtractValue(Pair, 1), Overflow);
  return B.CreateExtractValue(Pair, 0);
}

Value *Emitter::add(Value *X, Value *Y) {
  if (match(X, m_Zero()) || match(Y, m_Zero()))
    return match(X, m_Zero()) ? Y : X;
  return Overflow ? checked(Intrinsic::sadd_with_overflow, X, Y)
                  : B.CreateAdd(X, Y);
}

Value *Emitter::multiply(Value *X, Value *Y) {
  if (match(X, m_One()) || match(Y, m_Zero()))
    return Y;
  if (match(Y, m_One()) || match(X, m_Zero()))
    return X;
  return Overflow ? checked(Intrinsic::smul_with_overflow, X, Y)
                  : B.CreateMul(X, Y);
}

Value *Emitter::min(Value *X, Value *Y) {
  return X == Y ? X : B.CreateBinaryIntrinsic(Intrinsic::smin, X, Y);
}

Value *Emitter::max(Value *X, Value *Y) {
  return X == Y ? X : B.CreateBinaryIntrinsic(Intrinsic::smax, X, Y);
}

Value *Emitter::divideUp(Value *X, Value *Y) {
  return match(Y, m_One()) ? X : B.CreateUDiv(add(X, add(Y, -1)), Y);
}

Value *Emitter::evaluate(Symbol S, ArrayRef<Value *> Iterators) {
  if (S.K == Symbol::Iterator)
    return Iterators[S.Index];
  if (S.K == Symbol::Piecewise)
    return evaluate(R.Piecewise[S.Index], Iterators);
  Value *V = input(R.Inputs[S.Index]);
  return B.CreateIntCast(V, B.getInt64Ty(), !V->getType()->isIntegerTy(1));
}

Value *Emitter::evaluate(const Polynomial &P, ArrayRef<Value *> Iterators) {
  // Outer iterators come first, so that LLVM can hoist the partial sums.
  std::map<std::optional<Symbol>, Value *> Parts;
  for (const auto &[M, Coefficient] : P.terms()) {
    Value *Term = constant(Coefficient);
    for (Symbol S : M)
      Term = multiply(evaluate(S, Iterators), Term);
    Value *&Part =
        Parts[!M.empty() && M.back().varies() ? std::optional(M.back())
                                              : std::nullopt];
    Part = Part ? add(Part, Term) : Term;
  }
  Value *Sum = constant(0);
  for (const auto &[Unused, Part] : Parts)
    Sum = add(Sum, Part);
  return Sum;
}

Value *Emitter::evaluate(const isl::pw_aff &A, ArrayRef<Value *> Iterators) {
  auto [It, IsNew] = Expressions.try_emplace(A.get());
  if (IsNew)
    It->second = {A, toAstExpr(A)};
  return evaluate(It->second.second, Iterators);
}

Value *Emitter::extent(const Interval &Range, ArrayRef<Value *> Iterators) {
  Value *Max = evaluate(Range.Max, Iterators);
  return add(subtract(Max, evaluate(Range.Min, Iterators)), 1);
}

Value *Emitter::test(const isl::set &Parameters) {
  return test(toAstExpr(Parameters), {});
}

Value *Emitter::test(const isl::ast_expr &X, ArrayRef<Value *> Iterators) {
  Value *V = evaluate(X, Iterators);
  return V->getType()->isIntegerTy(1) ? V : B.CreateIsNotNull(V);
}

Value *Emitter::evaluate(const isl::ast_expr &X, ArrayRef<Value *> Iterators) {
  if (isl_ast_expr_get_type(X.get()) == isl_ast_expr_op)
    return operation(X, Iterators);
  if (isl_ast_expr_get_type(X.get()) == isl_ast_expr_int)
    return constant(saturatedValueOf(X));
  if (std::optional<unsigned> Depth = iteratorDepthOf(X))
    return Iterators[*Depth];
  return evaluate(Polynomial(R.monomialOf(X.get_id()), 1));
}

Value *Emitter::operation(const isl::ast_expr &X, ArrayRef<Value *> Iterators) {
  isl_ast_expr_op_type Kind = isl_ast_expr_op_get_type(X.get());
  SmallVector<isl::ast_expr> Operands = operandsOf(X);
  auto Test = [&](unsigned N) { return test(Operands[N], Iterators); };
  if (is_contained({isl_ast_expr_op_and, isl_ast_expr_op_and_then,
                    isl_ast_expr_op_or, isl_ast_expr_op_or_else},
                   Kind)) {
    Value *First = Test(0), *Second = Test(1);
    return Kind == isl_ast_expr_op_and || Kind == isl_ast_expr_op_and_then
               ? B.CreateAnd(First, Second)
               : B.CreateOr(First, Second);
  }
  Values V;
  for (const isl::ast_expr &Operand : Operands)
    V.push_back(evaluate(Operand, Iterators));
  bool NoWrap = ParametersAreBounded;
  switch (Kind) {
  case isl_ast_expr_op_max:
  case isl_ast_expr_op_min:
    for (Value *Next : drop_begin(V))
      V[0] = Kind == isl_ast_expr_op_max ? max(V[0], Next) : min(V[0], Next);
    return V[0];
  case isl_ast_expr_op_minus:
    return B.CreateNeg(V[0], "", NoWrap);
  case isl_ast_expr_op_add:
    return B.CreateAdd(V[0], V[1], "", false, NoWrap);
  case isl_ast_expr_op_sub:
    return B.CreateSub(V[0], V[1], "", false, NoWrap);
  case isl_ast_expr_op_mul:
    return B.CreateMul(V[0], V[1], "", false, NoWrap);
  case isl_ast_expr_op_div:
  case isl_ast_expr_op_pdiv_q:
    return B.CreateSDiv(V[0], V[1]);
  case isl_ast_expr_op_fdiv_q: {
    Value *IsNegative = B.CreateIsNeg(V[0]);
    Value *Lowered = B.CreateSub(V[0], B.CreateSub(V[1], constant(1)));
    return B.CreateSDiv(B.CreateSelect(IsNegative, Lowered, V[0]), V[1]);
  }
  case isl_ast_expr_op_pdiv_r:
  case isl_ast_expr_op_zdiv_r:
    return B.CreateSRem(V[0], V[1]);
  case isl_ast_expr_op_cond:
  case isl_ast_expr_op_select:
    return B.CreateSelect(
        V[0]->getType()->isIntegerTy(1) ? V[0] : B.CreateIsNotNull(V[0]), V[1],
        V[2]);
  case isl_ast_expr_op_eq:
    return B.CreateICmpEQ(V[0], V[1]);
  case isl_ast_expr_op_le:
    return B.CreateICmpSLE(V[0], V[1]);
  case isl_ast_expr_op_lt:
    return B.CreateICmpSLT(V[0], V[1]);
  case isl_ast_expr_op_ge:
    return B.CreateICmpSGE(V[0], V[1]);
  case isl_ast_expr_op_gt:
    return B.CreateICmpSGT(V[0], V[1]);
  default:
    llvm_unreachable("isl makes no calls or accesses inside integers");
  }
}

BasicBlock *Emitter::createBlock(const Twine &Name) {
  return BasicBlock::Create(B.getContext(), Name, &function());
}

AllocaInst *Emitter::stackSlot(Type *Ty) {
  BasicBlock &Entry = function().getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Ty);
}

void Emitter::ifThen(Value *Condition, Body Then, Body Else) {
  if (auto *Known = dyn_cast<ConstantInt>(Condition)) {
    if (Body Taken = Known->isOne() ? Then : Else)
      Taken();
    return;
  }
  BasicBlock *Yes = createBlock("then"), *After = createBlock("endif");
  BasicBlock *No = Else ? createBlock("else") : After;
  B.CreateCondBr(Condition, Yes, No);
  for (auto [Block, Fill] : {std::pair(Yes, Then), std::pair(No, Else)}) {
    if (!Fill)
      continue;
    B.SetInsertPoint(Block);
    Fill();
    B.CreateBr(After);
  }
  B.SetInsertPoint(After);
}

void Emitter::ifRarely(Value *Condition, Body Then) {
  BasicBlock *From = B.GetInsertBlock();
  ifThen(Condition, Then);
  if (!isa<ConstantInt>(Condition))
    From->getTerminator()->setMetadata(
        LLVMContext::MD_prof,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights());
}

static MDNode *loopId(LLVMContext &Ctx, LoopHint Hint, bool MayUnroll) {
  SmallVector<Metadata *> Parts = {nullptr};
  if (Hint == LoopHint::Final)
    Parts.push_back(MDNode::get(
        Ctx,
        {MDString::get(Ctx, "llvm.loop.isvectorized"),
         ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(Ctx), 1))}));
  if (Hint == LoopHint::Final || Hint == LoopHint::Independent || !MayUnroll)
    Parts.push_back(
        MDNode::get(Ctx, MDString::get(Ctx, "llvm.loop.unroll.disable")));
  else if (Hint == LoopHint::Unrolled)
    Parts.push_back(
        MDNode::get(Ctx, MDString::get(Ctx, "llvm.loop.unroll.full")));
  MDNode *Id = MDNode::getDistinct(Ctx, Parts);
  Id->replaceOperandWith(0, Id);
  return Id;
}

Value *Emitter::forRange(Value *Begin, Value *End, Value *Step, LoopHint Hint,
                         function_ref<void(Value *)> Each) {
  BasicBlock *Before = B.GetInsertBlock(), *Head = createBlock("for");
  BasicBlock *Inside = createBlock("for.body"), *After = createBlock("for.end");
  B.CreateBr(Head);
  B.SetInsertPoint(Head);
  PHINode *Iterator = B.CreatePHI(B.getInt64Ty(), 2);
  Iterator->addIncoming(Begin, Before);
  B.CreateCondBr(B.CreateICmpSLT(Iterator, End), Inside, After);
  B.SetInsertPoint(Inside);
  Each(Iterator);
  Iterator->addIncoming(B.CreateNSWAdd(Iterator, Step), B.GetInsertBlock());
  B.CreateBr(Head)->setMetadata(LLVMContext::MD_loop,
                                loopId(B.getContext(), Hint, R.MayUnroll));
  B.SetInsertPoint(After);
  return Iterator;
}

void Emitter::forBlocks(Span Whole, Value *Size,
                        function_ref<void(Span)> Each) {
  forRange(Whole.Begin, Whole.End, Size, LoopHint::Final, [&](Value *Begin) {
    Each({Begin, min(add(Begin, Size), Whole.End)});
  });
}

CallInst *Emitter::call(StringRef Name, Type *Result,
                        ArrayRef<Value *> Arguments) {
  auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
  CallInst *Call =
      B.CreateCall(module().getOrInsertFunction(
                       Name, FunctionType::get(Result, Types, false)),
                   Arguments);
  Call->setDoesNotThrow();
  return Call;
}

DebugLoc Emitter::located(const DebugLoc &Source) const {
  DISubprogram *Own = function().getSubprogram();
  if (!Own)
    return {};
  LLVMContext &Ctx = Own->getContext();
  if (!Source)
    return DILocation::get(Ctx, 0, 0, Own);
  if (Source->getInlinedAtScope()->getSubprogram() == Own)
    return Source;
  // One call site for each function keeps the inlined scopes shared.
  auto [It, IsNew] = InlinedAt.try_emplace(Own);
  if (IsNew)
    It->second.Site = DILocation::getDistinct(Ctx, Own->getLine(), 0, Own);
  return DILocation::get(Ctx, Source.getLine(), Source.getCol(),
                         Source.getScope(),
                         DebugLoc::appendInlinedAt(Source, It->second.Site, Ctx,
                                                   It->second.Chains));
}

void Emitter::tagAccess(Instruction &Access, const Container *Data) {
  SmallVector<Metadata *> Others;
  for (auto [Other, Scope] : AliasScopes)
    if (Other != Data && !(Data && is_contained(Data->Twins, Other)))
      Others.push_back(Scope);
  LLVMContext &Ctx = B.getContext();
  Access.setMetadata(LLVMContext::MD_alias_scope,
                     MDNode::get(Ctx, AliasScopes[Data]));
  Access.setMetadata(LLVMContext::MD_noalias, MDNode::get(Ctx, Others));
}

void Emitter::tagUnwritten(Instruction &Load) {
  SmallVector<Metadata *> Written;
  for (auto [Data, Scope] : AliasScopes)
    if (!Data || R.isWritten(*Data))
      Written.push_back(Scope);
  Load.setMetadata(LLVMContext::MD_noalias,
                   MDNode::get(B.getContext(), Written));
}
