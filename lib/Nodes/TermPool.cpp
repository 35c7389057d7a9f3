//===- TermPool.cpp - Makes terms in normal form --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TermPool.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace weft;
using namespace weft::nodes;

const Term *TermPool::get(Term T) {
  T.ReadsData =
      is_contained({Term::Element, Term::Carried, Term::Unknown}, T.K);
  for (const auto &[M, Coefficient] : T.Offset.terms())
    if (!M.empty() && M.back().K == Symbol::Iterator)
      T.Free.insert(M.back().Index);
  for (const Term *Operand : T.Operands) {
    set_union(T.Free, Operand->Free);
    T.ReadsData |= Operand->ReadsData;
    T.IsCarried |= Operand->IsCarried;
  }
  set_subtract(T.Free, T.Folded);
  T.IsCarried |= T.K == Term::Carried;
  const void *Identity = T.Data;
  if (T.K == Term::Invariant)
    Identity = T.Origin;
  if (T.K == Term::Fold)
    Identity = T.By;
  Key K = {T.K,
           T.Name,
           T.Operands,
           Identity,
           bit_cast<uint64_t>(T.Number),
           T.Offset.terms()};
  return &All.try_emplace(std::move(K), std::move(T)).first->second;
}

const Term *TermPool::leaf(Term::Kind K) {
  Term T;
  T.K = K;
  return get(std::move(T));
}

const Term *TermPool::select(Term T) {
  const Term *If = T.Operands[0], *Then = T.Operands[1], *Else = T.Operands[2];
  auto With = [&](const Term *Test, const Term *Yes, const Term *No) {
    T.Operands = {Test, Yes, No};
    return select(T);
  };
  if (If->is("not"))
    return With(If->Operands[0], Else, Then);
  if (Then->is("select") && Then->Operands[0] == If)
    return With(If, Then->Operands[1], Else);
  if (Else->is("select") && Else->Operands[0] == If)
    return With(If, Then, Else->Operands[2]);
  if (Then == Else || Else->K == Term::Unset)
    return Then;
  // The second case is how a division by zero is avoided.
  if (Then->K == Term::Unset || (If->is("equal") && Else->is("div") &&
                                 is_contained(If->Operands, Else->Operands[1])))
    return Else;
  if (T.Ty->isIntegerTy(1) && Then->K == Term::Constant &&
      Else->K == Term::Constant) {
    T.Name = "not";
    T.Operands = {If};
    return Then->isNumber(0) ? apply(std::move(T)) : If;
  }
  if (If->is("less") && is_contained(If->Operands, Then) &&
      is_contained(If->Operands, Else)) {
    T.Name = Then == If->Operands[0] ? "min" : "max";
    T.Operands = If->Operands;
  }
  return get(std::move(T));
}

const Term *TermPool::apply(Term T) {
  T.K = Term::Apply;
  auto Make = [&](StringRef Name, ArrayRef<const Term *> Operands) {
    Term Part = T;
    Part.Name = Name;
    Part.Operands.assign(Operands);
    return apply(std::move(Part));
  };
  ArrayRef<const Term *> X = T.Operands;
  if (T.is("select"))
    return select(std::move(T));
  if (T.is("resize"))
    return X[0];
  if (T.is("not") && X[0]->is("not"))
    return X[0]->Operands[0];
  if (T.is("xor") && T.Ty->isIntegerTy(1) && X[1]->K == Term::Constant)
    return Make("not", X[0]);
  if (T.is("greater"))
    return Make("less", {X[1], X[0]});
  if (T.is("unequal"))
    return Make("not", Make("equal", X));
  if (T.is("fma"))
    return Make("add", {Make("mul", X.take_front(2)), X[2]});
  // As clang writes the subtraction of a product.
  for (unsigned N = 0; N < X.size() && (T.is("mul") || T.is("add")); ++N)
    if (X[N]->is("neg"))
      return T.is("add")
                 ? Make("sub", {X[1 - N], X[N]->Operands[0]})
                 : Make("neg", Make("mul", {X[1 - N], X[N]->Operands[0]}));
  return get(std::move(T));
}

static std::string functionOf(const CallInst &Call) {
  Intrinsic::ID Id = Call.getIntrinsicID();
  StringRef Name =
      Id ? Intrinsic::getBaseName(Id) : Call.getCalledFunction()->getName();
  Name.consume_front("llvm.");
  if (!Id && !Call.getType()->isDoubleTy())
    Name = Name.drop_back();
  return StringSwitch<StringRef>(Name)
      .Cases({"fmax", "maxnum", "maximum", "smax", "umax"}, "max")
      .Cases({"fmin", "minnum", "minimum", "smin", "umin"}, "min")
      .Case("fabs", "abs")
      .Case("powi", "pow")
      .Case("fmuladd", "fma")
      .Default(Name)
      .str();
}

std::string nodes::operationOf(const Expr &E) {
  if (E.K == Expr::Select)
    return "select";
  if (const auto *Call = dyn_cast<CallInst>(E.Origin))
    return functionOf(*Call);
  if (const auto *Compare = dyn_cast<CmpInst>(E.Origin))
    return StringSwitch<const char *>(
               CmpInst::getPredicateName(Compare->getPredicate()).take_back(2))
        .Cases({"lt", "le"}, "less")
        .Cases({"gt", "ge"}, "greater")
        .Case("eq", "equal")
        .Case("ne", "unequal")
        .Default("compare");
  if (isa<FPExtInst, FPTruncInst, SExtInst, ZExtInst, TruncInst, FreezeInst>(
          E.Origin))
    return "resize";
  if (isa<CastInst>(E.Origin))
    return "cast";
  const auto *I = cast<Instruction>(E.Origin);
  StringRef Name = I->getOpcodeName();
  bool HasPrefix = I->isIntDivRem() || Name.starts_with("f");
  return Name.drop_front(HasPrefix).str();
}
