//===- ReductionMatcher.cpp - Recognises reductions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/ReductionMatcher.h"

#include "IterationEffect.h"
#include "weft/Analysis/Dependences.h"
#include "weft/Analysis/Operations.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"

#include <set>

using namespace llvm;
using namespace weft;

/// Each costs registers and shuffles in every thread.
static constexpr size_t MaxAccumulators = 16;

/// Formulas share their parts, so a walk of all paths must stop somewhere.
static constexpr unsigned MaxDepth = 10;

/// The elements that \p Body writes all through the loops \p Free.
static Reduction findAccumulators(const Region &R, const Group &Body,
                                  unsigned Free) {
  Reduction Found;
  auto Holding = [&](const Memlet &M) {
    return find_if(Found, [&](const Accumulator &A) {
      return A.element().hasSameAddress(M);
    });
  };
  for (const Tasklet *T : Body)
    if (Holding(T->write()) == Found.end() &&
        none_of(seq(T->depth()), [&](unsigned Dim) {
          return (Free >> Dim & 1) && R.dependsOn(T->write(), Dim);
        }))
      Found.emplace_back().Uses = {&T->write()};
  for (const Tasklet *T : Body)
    for (const Memlet *M : T->Memlets)
      if (auto It = Holding(*M); It != Found.end() && M != &It->element())
        It->Uses.push_back(M);
  return Found;
}

/// Whether the loops \p Free get to \p A whenever they run at all, if only
/// under a mask.
static bool isAlwaysReached(const Accumulator &A, const Group &Body,
                            unsigned Free) {
  auto OutputsOf = [&](const Tasklet &T) {
    isl::set Outputs = T.Domain;
    for (unsigned Dim : seq(T.depth()))
      if (Free >> Dim & 1)
        Outputs = Outputs.eliminate(isl::dim::set, Dim, 1);
    return Outputs;
  };
  isl::set Reached = OutputsOf(*A.element().Owner);
  for (const Memlet *M : drop_begin(A.Uses))
    Reached = Reached.unite(OutputsOf(*M->Owner));
  return all_of(Body, [&](const Tasklet *T) {
    return OutputsOf(*T).is_subset(Reached).is_true();
  });
}

static bool sharesOnly(const Reduction &Accumulators, const Group &Body,
                       unsigned Free) {
  SmallVector<const Memlet *> All;
  for (const Tasklet *T : Body)
    append_range(All, T->Memlets);
  auto Accumulates = [&](const Memlet *M) {
    return any_of(Accumulators, [&](const Accumulator &A) {
      return is_contained(A.Uses, M);
    });
  };
  unsigned Depth = Body.front()->depth();
  for (const Memlet *Write : All)
    for (const Memlet *Other : All) {
      if (!Write->IsWrite || !mayShareMemory(*Write, *Other) ||
          (Accumulates(Write) && Write->hasSameAddress(*Other)))
        continue;
      isl::map Pairs = conflicts(*Write, *Other);
      for (int Dim : seq(int(Depth)))
        if (!(Free >> Dim & 1))
          Pairs = Pairs.equate(isl::dim::in, Dim, isl::dim::out, Dim);
      if (Accumulates(Write) || Accumulates(Other)
              ? !isEmpty(Pairs)
              : !Pairs.is_subset(withEqualPrefix(Pairs, Depth)).is_true())
        return false;
    }
  return true;
}

namespace {
/// A term and the truth value that it must have.
using Literal = std::pair<const Term *, bool>;

/// new = (all of When) ? Value : old
struct Assignment {
  std::set<Literal> When;
  const Term *Value;
};

class Classifier {
public:
  Classifier(Region &R, const Group &Body, Reduction &Accumulators,
             bool Reassociate)
      : R(R), Accumulators(Accumulators), Effect(R, Body, Accumulators),
        Reassociate(Reassociate) {}

  bool run();

private:
  bool folds(const Term &T, unsigned Number);
  bool isFlag(unsigned Number);
  bool isBestNumber(unsigned Number);
  bool isChosen(unsigned Number);
  bool follows(unsigned Number);
  const Tasklet *soleWriter(unsigned Number) const;
  const Expr *takes(const Expr &E, unsigned Number, unsigned Depth = 0);
  bool notePosition(unsigned Number);

  Region &R;
  Reduction &Accumulators;
  IterationEffect Effect;
  bool Reassociate;
  /// The terms that the current chain has been through.
  SmallPtrSet<const Term *, 16> InChain;
};
} // namespace

static bool isMinOrMaxNumber(const Term &T) {
  return T.calls(Intrinsic::minnum) || T.calls(Intrinsic::maxnum);
}

static bool isExtreme(const Term &T) {
  return (isMinOrMaxNumber(T) && T.Flags.noSignedZeros()) ||
         (T.Opcode == Instruction::Call &&
          is_contained({Intrinsic::smin, Intrinsic::smax, Intrinsic::umin,
                        Intrinsic::umax, Intrinsic::minimum,
                        Intrinsic::maximum},
                       T.Detail));
}

/// The operator that joins the parts of a chain of \p T, or zero.
static unsigned joinerOf(const Term &T) {
  if (T.Opcode == Instruction::Sub)
    return Instruction::Add;
  if (T.Opcode == Instruction::FSub || T.calls(Intrinsic::fmuladd))
    return Instruction::FAdd;
  return Instruction::isCommutative(T.Opcode) ? T.Opcode : 0;
}

/// Whether \p T is the old value joined with new ones, all by one operation.
bool Classifier::folds(const Term &T, unsigned Number) {
  Accumulator &A = Accumulators[Number];
  if (T.isOld(Number) || !InChain.insert(&T).second)
    return true;
  if (T.isSelect())
    return T.Operands[0]->Depends == 0 && folds(*T.Operands[1], Number) &&
           folds(*T.Operands[2], Number);
  auto Depends = [](const Term *Operand) { return Operand->Depends != 0; };
  if (count_if(T.Operands, Depends) != 1)
    return false;
  size_t Chain = find_if(T.Operands, Depends) - T.Operands.begin();
  unsigned Bits = A.element().Ty->getScalarSizeInBits();
  // In modular arithmetic, low bits depend on low bits alone.
  if (is_contained({Instruction::Trunc, Instruction::SExt, Instruction::ZExt},
                   T.Opcode))
    return T.Ty->getScalarSizeInBits() >= Bits &&
           folds(*T.Operands[0], Number) && A.K == Accumulator::Fold;

  auto [K, Operation] = isExtreme(T)
                            ? std::pair(Accumulator::Extreme, T.Detail)
                            : std::pair(Accumulator::Fold, joinerOf(T));
  bool IsInPlace = T.calls(Intrinsic::fmuladd)
                       ? Chain == 2
                       : Chain == 0 || Operation == T.Opcode || isExtreme(T);
  bool IsExact = isExtreme(T) || !T.Ty->isFloatingPointTy();
  if (Operation == 0 || !IsInPlace ||
      !(IsExact || Reassociate || T.Flags.allowReassoc()) ||
      (A.Operation != 0 && (A.K != K || A.Operation != Operation)))
    return false;
  A.K = K;
  A.Operation = Operation;
  return folds(*T.Operands[Chain], Number);
}

/// What is known of \p T if the accumulator is true, or false; nothing if its
/// value matters beyond that. The arms of a select on top may keep it.
static std::optional<KnownBits> knownBits(const Term &T, unsigned Number,
                                          bool IsTrue, bool MayKeep,
                                          unsigned Depth = 0) {
  unsigned Width = T.Ty->getIntegerBitWidth();
  auto Known = [&](bool Bit) {
    return KnownBits::makeConstant(APInt(Width, Bit));
  };
  if (T.isOld(Number))
    return MayKeep || Width == 1 ? std::optional(Known(IsTrue)) : std::nullopt;
  if (const ConstantInt *Constant = T.asInteger())
    return KnownBits::makeConstant(Constant->getValue());
  bool TestsZero = T.Opcode == Instruction::ICmp &&
                   ICmpInst::isEquality(CmpInst::Predicate(T.Detail)) &&
                   T.Operands[0]->Ty->isIntegerTy() &&
                   T.Operands[1]->asInteger() &&
                   T.Operands[1]->asInteger()->isZero();
  bool IsTest = TestsZero || (T.Opcode == Instruction::Trunc && Width == 1);
  if (Depth == MaxDepth ||
      (!IsTest &&
       !is_contained<unsigned>({Instruction::Select, Instruction::ZExt,
                                Instruction::And, Instruction::Or},
                               T.Opcode)))
    return T.Depends == 0 ? std::optional(KnownBits(Width)) : std::nullopt;

  SmallVector<KnownBits, 3> Of;
  for (auto [N, Operand] : enumerate(T.Operands)) {
    std::optional<KnownBits> Bits = knownBits(
        *Operand, Number, IsTrue,
        IsTest ? Operand->isOld(Number) : MayKeep && T.isSelect() && N > 0,
        Depth + 1);
    if (!Bits)
      return std::nullopt;
    Of.push_back(*Bits);
  }
  if (T.isSelect())
    return Of[0].isConstant() ? Of[Of[0].isZero() ? 2 : 1]
                              : Of[1].intersectWith(Of[2]);
  if (TestsZero)
    return Of[0].isZero() || Of[0].isNonZero()
               ? Known(Of[0].isZero() == (T.Detail == CmpInst::ICMP_EQ))
               : KnownBits(1);
  if (Of.size() == 1)
    return Of[0].zextOrTrunc(Width);
  return T.Opcode == Instruction::And ? Of[0] & Of[1] : Of[0] | Of[1];
}

/// As in any = any || test(i).
bool Classifier::isFlag(unsigned Number) {
  const Term &New = Effect.newValue(Number);
  if (!New.Ty->isIntegerTy() || New.Depends != 1U << Number)
    return false;
  for (bool Final : {false, true}) {
    std::optional<KnownBits> From = knownBits(New, Number, !Final, true);
    std::optional<KnownBits> Stays = knownBits(New, Number, Final, true);
    if (From && Stays && From->countMaxActiveBits() <= 1 &&
        Stays->isConstant() && Stays->getConstant() == uint64_t(Final)) {
      Accumulators[Number].K = Accumulator::Flag;
      Accumulators[Number].Operation = Final;
      return true;
    }
  }
  return false;
}

static bool isBoolean(const Term &T, bool Value) {
  return T.asInteger() && T.asInteger()->isOne() == Value;
}

/// Adds that \p T is \p Value, as simple literals.
static void require(const Term &T, bool Value, std::set<Literal> &When,
                    unsigned Depth = 0) {
  if (isBoolean(T, Value))
    return;
  if (Depth++ == MaxDepth) {
    When.emplace(&T, Value);
    return;
  }
  if (T.Opcode == Instruction::Xor && isBoolean(*T.Operands[1], true))
    return require(*T.Operands[0], !Value, When, Depth);
  if (T.Opcode == (Value ? Instruction::And : Instruction::Or)) {
    for (const Term *Operand : T.Operands)
      require(*Operand, Value, When, Depth);
    return;
  }
  for (bool Arm : {true, false})
    if (T.isSelect() && isBoolean(*T.Operands[Arm ? 2 : 1], !Value)) {
      require(*T.Operands[0], Arm, When, Depth);
      return require(*T.Operands[Arm ? 1 : 2], Value, When, Depth);
    }
  When.emplace(&T, Value);
}

static Assignment asAssignment(const Term &New, unsigned Number) {
  Assignment Found{{}, &New};
  while (Found.Value->isSelect()) {
    ArrayRef<const Term *> Parts = Found.Value->Operands;
    bool Arm = Parts[2]->isOld(Number);
    if (!Arm && !Parts[1]->isOld(Number))
      break;
    require(*Parts[0], Arm, Found.When);
    Found.Value = Parts[Arm ? 1 : 2];
  }
  return Found;
}

const Tasklet *Classifier::soleWriter(unsigned Number) const {
  const Accumulator &A = Accumulators[Number];
  return count_if(A.Uses, std::mem_fn(&Memlet::IsWrite)) == 1
             ? A.element().Owner
             : nullptr;
}

static const Expr *withoutCasts(const Expr *E) {
  while (E->K == Expr::Operation && isa<CastInst>(E->Origin))
    E = E->Operands[0];
  return E;
}

/// Whether \p E comes out as a new value; null if that is hidden in a
/// temporary.
const Expr *Classifier::takes(const Expr &E, unsigned Number, unsigned Depth) {
  Type *Bool = Type::getInt1Ty(E.Ty->getContext());
  const Expr &Plain = *withoutCasts(&E);
  const Term &Value = Effect.termOf(Plain);
  if (Value.Depends == 0 || Value.isOld(Number)) {
    Expr &Known = R.createExpr(Expr::Input, Bool);
    Known.Origin = ConstantInt::getBool(Bool, Value.Depends == 0);
    return &Known;
  }
  if (!Value.isSelect() || Plain.K == Expr::Read || Depth == MaxDepth)
    return nullptr;
  Expr &Either = R.createExpr(Expr::Select, Bool);
  Either.Operands = {Plain.Operands[0],
                     takes(*Plain.Operands[1], Number, Depth + 1),
                     takes(*Plain.Operands[2], Number, Depth + 1)};
  return is_contained(Either.Operands, nullptr) ? nullptr : &Either;
}

bool Classifier::notePosition(unsigned Number) {
  Accumulator &A = Accumulators[Number];
  if (const Tasklet *Writer = soleWriter(Number); Writer && !A.Takes)
    A.Takes = takes(*Writer->Value, Number);
  return A.Takes;
}

/// As in m = fmin(m, x), whose operands' order decides between +0 and -0.
bool Classifier::isBestNumber(unsigned Number) {
  Accumulator &A = Accumulators[Number];
  auto [When, Value] = asAssignment(Effect.newValue(Number), Number);
  const Tasklet *Writer = soleWriter(Number);
  if (!Writer || !isMinOrMaxNumber(*Value) ||
      any_of(When, [](Literal L) { return L.first->Depends != 0; }))
    return false;
  A.K = Accumulator::BestNumber;
  A.Operation = Value->Detail;
  A.IsSwapped = Value->Operands[1]->isOld(Number);
  A.Takes = withoutCasts(Writer->Value);
  return Value->Operands[A.IsSwapped]->isOld(Number) &&
         Value->Operands[!A.IsSwapped]->Depends == 0 &&
         A.Takes->K == Expr::Operation && isa<CallInst>(A.Takes->Origin);
}

/// Whether \p Test holds just if \p X is a NaN or, without \p IsNaN, if it is
/// none.
static bool testsForNaN(const Term &Test, const Term &X, bool IsNaN) {
  if (Test.Opcode != Instruction::FCmp || Test.Operands[0] != &X)
    return false;
  auto Predicate = CmpInst::Predicate(Test.Detail);
  if (!IsNaN)
    Predicate = CmpInst::getInversePredicate(Predicate);
  const auto *Other =
      dyn_cast_if_present<ConstantFP>(Test.Operands[1]->Subject);
  return Test.Operands[1] == &X
             ? is_contained({CmpInst::FCMP_UNE, CmpInst::FCMP_UNO}, Predicate)
             : Predicate == CmpInst::FCMP_UNO && Other && !Other->isNaN();
}

/// Fortran's maxval also takes any number in place of a NaN, as joins do.
static const Term *withoutNaNTest(const Term *Test, const Term &Old,
                                  const Term &New) {
  if (Test->Opcode != Instruction::Or)
    return Test;
  for (bool Side : {false, true}) {
    const Term *Order = Test->Operands[Side], *Both = Test->Operands[!Side];
    if (Order->Opcode == Instruction::FCmp &&
        CmpInst::isOrdered(CmpInst::Predicate(Order->Detail)) &&
        Both->Opcode == Instruction::And &&
        any_of(Both->Operands,
               [&](const Term *T) { return testsForNaN(*T, Old, true); }) &&
        any_of(Both->Operands,
               [&](const Term *T) { return testsForNaN(*T, New, false); }))
      return Order;
  }
  return Test;
}

/// As in if (x < m) m = x, or if (test(i)) last = i.
bool Classifier::isChosen(unsigned Number) {
  Accumulator &A = Accumulators[Number];
  auto [When, Value] = asAssignment(Effect.newValue(Number), Number);
  SmallVector<Literal> Tests;
  copy_if(When, std::back_inserter(Tests),
          [](Literal L) { return L.first->Depends != 0; });
  if (Value->Depends != 0 || Tests.size() > 1)
    return false;
  A.K = Tests.empty() ? Accumulator::Last : Accumulator::Best;
  if (Tests.empty())
    return notePosition(Number);

  auto [Test, Holds] = Tests.front();
  if (Holds)
    Test = withoutNaNTest(Test, Effect.oldValue(Number), *Value);
  if (!Test->isCompare())
    return false;
  auto Predicate = CmpInst::Predicate(Test->Detail);
  bool IsSwapped = Test->Operands[0]->isOld(Number);
  if (IsSwapped)
    Predicate = CmpInst::getSwappedPredicate(Predicate);
  if (!Holds)
    Predicate = CmpInst::getInversePredicate(Predicate);
  A.Operation = Predicate;
  bool IsFloat = CmpInst::isFPPredicate(Predicate);
  A.RestartsAtNaN =
      IsFloat && CmpInst::isUnordered(Predicate) && !Test->Flags.noNaNs();
  bool IsOrder = CmpInst::isStrictPredicate(Predicate) ||
                 CmpInst::isNonStrictPredicate(Predicate);
  bool HasTies = IsFloat && (A.RestartsAtNaN || !Test->Flags.noSignedZeros());
  // After a NaN, all iterations run again in order.
  return IsOrder && Test->Operands[IsSwapped] == Value &&
         Test->Operands[!IsSwapped]->isOld(Number) &&
         !(A.RestartsAtNaN && Effect.writesElsewhere()) &&
         (!HasTies || notePosition(Number));
}

/// As k does in if (x < m) m = x, k = i.
bool Classifier::follows(unsigned Number) {
  Assignment Own = asAssignment(Effect.newValue(Number), Number);
  for (auto [Leader, Other] : enumerate(Accumulators))
    if (Other.K == Accumulator::Best && Own.Value->Depends == 0 &&
        asAssignment(Effect.newValue(Leader), Leader).When == Own.When) {
      Accumulators[Number].Leader = Leader;
      Other.CanDoWithoutPosition = false;
      return notePosition(Leader);
    }
  return false;
}

bool Classifier::run() {
  if (Effect.leaks())
    return false;
  for (auto [Number, A] : enumerate(Accumulators)) {
    const Accumulator Blank = A;
    InChain.clear();
    auto Reset = [&, &A = A](bool Matches) {
      A = Matches ? A : Blank;
      return Matches;
    };
    if (!Reset(folds(Effect.newValue(Number), Number) && A.Operation != 0) &&
        !Reset(isBestNumber(Number)) && !Reset(isChosen(Number)) &&
        !Reset(isFlag(Number)))
      A.K = Accumulator::Follower;
    A.CanDoWithoutPosition = A.Takes && A.K != Accumulator::Last &&
                             A.element().Ty->isIEEELikeFPTy() &&
                             !Effect.writesElsewhere();
  }
  return all_of(seq(Accumulators.size()), [&](unsigned Number) {
    return Accumulators[Number].K != Accumulator::Follower || follows(Number);
  });
}

static bool controlsNothing(const Accumulator &A) {
  return is_contained({Accumulator::Fold, Accumulator::Extreme,
                       Accumulator::BestNumber, Accumulator::Last},
                      A.K);
}

bool weft::readsMoreInParts(const Group &Body, const Reduction &Accumulators) {
  auto IsSure = [&](const Memlet *M) {
    return M->Data->isTemporary() || any_of(Body, [&](const Tasklet *T) {
             return !T->Mask &&
                    M->Owner->Domain.is_subset(T->Domain).is_true() &&
                    any_of(T->Memlets, [&](const Memlet *Other) {
                      return Other->hasSameAddress(*M);
                    });
           });
  };
  if (any_of(Accumulators,
             [&](const Accumulator &A) { return !IsSure(&A.element()); }))
    return true;
  return !all_of(Accumulators, controlsNothing) &&
         any_of(Body, [&](const Tasklet *T) {
           return T->Mask && !all_of(T->Memlets, IsSure);
         });
}

/// Likewise, a part may compute more.
static bool isSafeToRunMore(const Group &Body, const Reduction &Accumulators) {
  if (all_of(Accumulators, controlsNothing))
    return true;
  bool IsSafe = true;
  for (const Tasklet *T : Body)
    if (T->Mask)
      forEachNode(T->Value,
                  [&](const Expr &E) { IsSafe &= isSpeculatable(E); });
  return IsSafe;
}

std::optional<Reduction> weft::matchReduction(Region &R, const Group &Body,
                                              unsigned Free, bool Reassociate) {
  if (Free == 0 || any_of(Body, [&](const Tasklet *T) {
        return T->Opaque || T->Loops != Body.front()->Loops;
      }))
    return std::nullopt;
  Reduction Found = findAccumulators(R, Body, Free);
  if (Found.empty() || Found.size() > MaxAccumulators ||
      any_of(Found,
             [](const Accumulator &A) {
               return A.element().Data->ElementBytes > 8;
             }) ||
      !Classifier(R, Body, Found, Reassociate).run() ||
      !isSafeToRunMore(Body, Found) || !sharesOnly(Found, Body, Free) ||
      !all_of(Found, [&](const Accumulator &A) {
        return isAlwaysReached(A, Body, Free);
      }))
    return std::nullopt;
  return Found;
}
