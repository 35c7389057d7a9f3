//===- PureTasklets.cpp - Cuts instructions into pure tasklets ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A tasklet pulls in the whole computation of the value that it writes, even
// from outer loops, so that hoisting by the user or by LLVM leaves no trace:
//
//   t = alpha * a[i][k];
//   for (j...)               =>   c[i][j] = c[i][j] + alpha * a[i][k] * b[k][j]
//     c[i][j] += t * b[k][j];
//
// A read that would move past a write to its container is kept in a temporary.
//
//===----------------------------------------------------------------------===//

#include "ScalarWebs.h"
#include "TaskletBuilder.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/Screen.h"
#include "weft/Analysis/SourceNames.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace weft;

static constexpr unsigned MaxTasklets = 48;
/// A value of fewer operations is recomputed by each tasklet that needs it.
static constexpr unsigned WorthSharing = 3;

namespace {
/// A place in the nest. Instructions are spaced out, to leave room for the
/// copies that replace phis.
struct Point {
  const BasicBlock *Block;
  uint64_t Order;
};

class PureTaskletBuilder {
public:
  PureTaskletBuilder(Region &R, const FunctionAnalyses &FA, ControlFlow &Flow,
                     MemoryAccesses &Memory)
      : R(R), FA(FA), Flow(Flow), Memory(Memory) {}
  Error run();

private:
  /// A tasklet that is being filled in.
  struct Draft {
    Draft(Tasklet &T, Point At) : T(T), At(At) {}
    Tasklet &T;
    Point At;
    DenseMap<const Value *, const Expr *> Built;
  };
  struct Copy {
    PHINode *Phi;
    Value *From;
    Point At;
  };

  Point pointOf(const Instruction &I) const {
    return {I.getParent(), Orders.lookup(&I)};
  }
  bool isData(Instruction &I) {
    return !Flow.Fixed.get(&I) && !Flow.Values.isInduction(&I);
  }
  bool setsErrno(const Instruction &I) const {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && classifyCall(*Call, FA.TLI) == CallKind::SetsErrno;
  }
  void fail(const Instruction &I, StringRef What) {
    if (!Unsupported)
      Unsupported.emplace(&I, What.str());
  }

  Container &createScalar(const Value &V, unsigned Depth);
  unsigned privateDepth(ArrayRef<Instruction *> Members) const;
  void holdWebs();
  void holdSharedValues();
  bool isOverwritten(const Container &C, Point Read, Point Use) const;

  Draft begin(Point At, const DebugLoc &Location);
  void finish(Draft &D, const Expr *Value, Container &Scalar);
  const Expr *read(Memlet &M);
  const Expr *constant(Value *V);
  const Expr *select(const Expr *If, const Expr *Then, const Expr *Else);
  const Expr *snapshot(Draft &D, Value &V, Point At,
                       function_ref<const Expr *(Draft &)> Compute);
  const Expr *use(Draft &D, Value *V, Point At);
  const Expr *position(Instruction &I, const BasicBlock *At);
  const Expr *compute(Draft &D, Instruction &I);
  const Expr *maskOf(Draft &D, const BasicBlock *BB);
  const Expr *reaches(Draft &D, const BasicBlock *From, const BasicBlock *To);
  void addResult(Instruction &I);

  Region &R;
  const FunctionAnalyses &FA;
  ControlFlow &Flow;
  MemoryAccesses &Memory;
  std::vector<Instruction *> Instructions;
  DenseMap<const Instruction *, uint64_t> Orders;
  /// Values that live in a temporary.
  MapVector<Instruction *, Container *> Held;
  std::vector<Copy> Copies;
  DenseMap<const Container *, std::vector<Point>> Writes;
  std::map<std::pair<const Value *, uint64_t>, Container *> Snapshots;
  std::vector<std::pair<uint64_t, std::unique_ptr<Tasklet>>> Made;
  std::optional<std::pair<const Instruction *, std::string>> Unsupported;
};
} // namespace

static bool isScalarType(const Type *Ty) {
  return Ty->isIntOrPtrTy() || Ty->isFloatingPointTy();
}

static bool isUsedOutside(const Instruction &I, const Loop &L) {
  return any_of(I.users(), [&](const User *U) {
    const BasicBlock *At = cast<Instruction>(U)->getParent();
    return !L.contains(At) && !isColdExitOf(*At, L);
  });
}

Container &PureTaskletBuilder::createScalar(const Value &V, unsigned Depth) {
  std::string Name = sourceNameOf(V);
  const DataLayout &DL = R.Nest.getHeader()->getDataLayout();
  return R.createTemporary(Name.empty() ? "tmp" : Name,
                           DL.getTypeAllocSize(V.getType()), Depth);
}

/// The number of loops whose iterations each start the variable afresh.
unsigned
PureTaskletBuilder::privateDepth(ArrayRef<Instruction *> Members) const {
  const Loop *Around = FA.LI.getLoopFor(Members.front()->getParent());
  auto Include = [&](const BasicBlock *BB) {
    while (Around && !Around->contains(BB))
      Around = Around->getParentLoop();
  };
  for (const Instruction *I : Members) {
    Include(I->getParent());
    if (const auto *Phi = dyn_cast<PHINode>(I))
      for_each(Phi->blocks(), Include);
    for (const User *U : I->users())
      if (const BasicBlock *At = cast<Instruction>(U)->getParent();
          Flow.runs(At))
        Include(At);
  }
  return Around ? Flow.Values.depthOf(Around->getHeader()) : 0;
}

void PureTaskletBuilder::holdWebs() {
  auto IsData = [&](Instruction &I) {
    return Flow.runs(I.getParent()) && isData(I);
  };
  for (const ScalarWeb &Web : findScalarWebs(R.Nest, Flow.blocks(), IsData)) {
    // A phi that only chooses between subscripts or bounds needs no variable.
    if (all_of(Web, [&](Instruction *I) {
          return Flow.Values.isPiecewise(I) || !isa<PHINode>(I);
        }))
      continue;
    Container &Scalar = createScalar(*Web.front(), privateDepth(Web));
    for (Instruction *Member : Web)
      Held[Member] = &Scalar;
  }
  for (auto [I, Scalar] : Held) {
    auto *Phi = dyn_cast<PHINode>(I);
    for (unsigned N = 0; Phi && N < Phi->getNumIncomingValues(); ++N) {
      Value *From = Phi->getIncomingValue(N);
      if (Held.lookup(dyn_cast<Instruction>(From)) != Scalar &&
          !isa<UndefValue>(From) && Flow.runs(Phi->getIncomingBlock(N)))
        Copies.push_back(
            {Phi, From, pointOf(*Phi->getIncomingBlock(N)->getTerminator())});
    }
  }
  // In a shift such as b = a, a = new, a is read before it is overwritten.
  auto ChainLength = [](const Copy &C) {
    unsigned Length = 0;
    for (auto *Phi = dyn_cast<PHINode>(C.From);
         Phi && Phi->getParent() == C.Phi->getParent() && Length < MaxTasklets;
         Phi = dyn_cast<PHINode>(Phi->getIncomingValueForBlock(C.At.Block)))
      ++Length;
    return Length;
  };
  stable_sort(Copies, [&](const Copy &A, const Copy &B) {
    return ChainLength(A) > ChainLength(B);
  });
  for (auto [N, C] : enumerate(Copies)) {
    C.At.Order += N + 1;
    Writes[Held[C.Phi]].push_back(C.At);
  }
}

void PureTaskletBuilder::holdSharedValues() {
  DenseMap<const Value *, unsigned> Weights;
  for (Instruction *I : Instructions) {
    if (!isData(*I) || Held.count(I) || isa<LoadInst, PHINode>(I))
      continue;
    bool IsSlow = I->isIntDivRem() || I->getOpcode() == Instruction::FDiv;
    unsigned Weight = IsSlow ? WorthSharing : 1;
    for (const Value *Operand : I->operands())
      Weight += Weights.lookup(Operand);
    Weights[I] = std::min(Weight, WorthSharing);
  }

  // In a single loop, the slow terms of a sum that keeps its order get a
  // tasklet of their own, which can run ahead of it.
  SmallPtrSet<const Value *, 8> Slow, SlowTerms;
  for (Instruction *I : Instructions) {
    if (Held.count(I) && isSumStep(*I) && !I->hasAllowReassoc() &&
        R.Nest.isInnermost())
      SlowTerms.insert_range(make_filter_range(
          I->operand_values(), [&](Value *V) { return Slow.contains(V); }));
    if (isData(*I) && !Held.count(I) && !setsErrno(*I) &&
        (isSlowOperation(*I) ||
         any_of(I->operands(), [&](Value *V) { return Slow.contains(V); })))
      Slow.insert(I);
  }

  // The tasklets that each value is part of, by their last instruction.
  DenseMap<const Value *, SmallPtrSet<const Value *, 2>> Consumers;
  for (const Copy &C : Copies)
    Consumers[C.From].insert(C.Phi);
  for (Instruction *I : reverse(Instructions)) {
    if (!isData(*I) || isa<PHINode>(I))
      continue;
    const Loop &Own = *FA.LI.getLoopFor(I->getParent());
    SmallPtrSet<const Value *, 2> Users = Consumers.lookup(I);
    if (isUsedOutside(*I, R.Nest))
      Users.insert(nullptr);
    bool Escapes = !Users.empty() && isUsedOutside(*I, Own) &&
                   !(isa<GetElementPtrInst>(I)
                         ? Flow.Values.address(I, exitOf(Own)).has_value()
                         : Flow.Values.bits(I, exitOf(Own)).has_value());
    if (!Held.count(I) &&
        (setsErrno(*I) || Escapes || SlowTerms.contains(I) ||
         (Users.size() > 1 && Weights.lookup(I) >= WorthSharing)))
      Held[I] = &createScalar(*I, privateDepth(I));

    auto *Branch = dyn_cast<BranchInst>(I);
    if (Held.count(I) || isa<StoreInst>(I) ||
        (Branch && Branch->isConditional() &&
         any_of(Branch->successors(), [&](const BasicBlock *To) {
           return Flow.runs(To) && Flow.facts(To).IsMasked;
         })))
      Users = {I};
    for (const Value *Operand : I->operands())
      if (Operand != getLoadStorePointerOperand(I))
        Consumers[Operand].insert_range(Users);
  }
}

bool PureTaskletBuilder::isOverwritten(const Container &C, Point Read,
                                       Point Use) const {
  // A loop around the use, but not the read, runs all its writes in between.
  const Loop *Repeats = nullptr;
  for (const Loop *L = FA.LI.getLoopFor(Use.Block);
       L && !L->contains(Read.Block); L = L->getParentLoop())
    Repeats = L;
  auto Intervenes = [&](const Container *Target) {
    return any_of(Writes.lookup(Target), [&](Point Write) {
      return (Read.Order <= Write.Order && Write.Order < Use.Order) ||
             (Repeats && Repeats->contains(Write.Block));
    });
  };
  return Intervenes(&C) || any_of(C.Twins, Intervenes);
}

PureTaskletBuilder::Draft PureTaskletBuilder::begin(Point At,
                                                    const DebugLoc &Location) {
  Tasklet &T = *Made.emplace_back(At.Order, std::make_unique<Tasklet>()).second;
  T.Loops = Flow.loopsAround(At.Block);
  T.Domain = Flow.facts(At.Block).Domain;
  T.Location = Location ? Location : R.Location;
  Draft D{T, At};
  T.Mask = maskOf(D, At.Block);
  // What is read for the value may be read only under the mask.
  D.Built.clear();
  return D;
}

void PureTaskletBuilder::finish(Draft &D, const Expr *Value,
                                Container &Scalar) {
  D.T.Value = Value;
  R.connectScalar(D.T, Scalar, /*IsWrite=*/true, Value->Ty);
}

const Expr *PureTaskletBuilder::read(Memlet &M) {
  Expr &E = R.createExpr(Expr::Read, M.Ty);
  E.Source = &M;
  return &E;
}

const Expr *PureTaskletBuilder::constant(Value *V) {
  Expr &E = R.createExpr(Expr::Input, V->getType());
  E.Origin = V;
  if (!isa<Constant>(V))
    R.Inputs.insert(V);
  return &E;
}

const Expr *PureTaskletBuilder::select(const Expr *If, const Expr *Then,
                                       const Expr *Else) {
  Expr &E = R.createExpr(Expr::Select, Then->Ty);
  E.Operands = {If, Then, Else};
  return &E;
}

/// Reads the value that \p V has at \p At, from a temporary written there.
const Expr *
PureTaskletBuilder::snapshot(Draft &D, Value &V, Point At,
                             function_ref<const Expr *(Draft &)> Compute) {
  Container *&Scalar = Snapshots[{&V, At.Order}];
  if (!Scalar) {
    Scalar = &createScalar(V, Flow.Values.depthOf(At.Block));
    auto *I = dyn_cast<Instruction>(&V);
    Draft Early = begin(At, I ? I->getDebugLoc() : DebugLoc());
    finish(Early, Compute(Early), *Scalar);
  }
  return read(R.connectScalar(D.T, *Scalar, /*IsWrite=*/false, V.getType()));
}

/// The value that an instruction at \p At gets for its operand \p V.
const Expr *PureTaskletBuilder::use(Draft &D, Value *V, Point At) {
  auto *I = dyn_cast<Instruction>(V);
  if (!isScalarType(V->getType()))
    fail(I ? *I : *At.Block->getTerminator(), "a vector or struct value");
  if (Value *Invariant = Flow.Fixed.get(V))
    return constant(Invariant);
  if (const Expr *Known = D.Built.lookup(V))
    return Known;

  const Expr *Result;
  if (Container *Scalar = Held.lookup(I)) {
    auto ReadScalar = [&](Draft &In) {
      return read(R.connectScalar(In.T, *Scalar, false, V->getType()));
    };
    Result = isOverwritten(*Scalar, At, D.At)
                 ? snapshot(D, *V, {At.Block, At.Order - 1}, ReadScalar)
                 : ReadScalar(D);
  } else if (isa<PHINode>(I) ||
             !FA.LI.getLoopFor(I->getParent())->contains(At.Block)) {
    Result = position(*I, At.Block);
  } else if (isa<LoadInst>(I) &&
             isOverwritten(*Memory.containerOf(*I), pointOf(*I), D.At)) {
    Result = snapshot(D, *V, pointOf(*I),
                      [&](Draft &In) { return compute(In, *I); });
  } else {
    Result = compute(D, *I);
  }
  return D.Built[V] = Result;
}

/// A counter or a moving pointer, as the block \p At sees it.
const Expr *PureTaskletBuilder::position(Instruction &I, const BasicBlock *At) {
  Expr &Index = R.createExpr(Expr::Index, I.getType());
  if (std::optional<Polynomial> Position = Flow.Values.bits(&I, At)) {
    Index.Position = *Position;
    return &Index;
  }
  // A local array is not where the pointer would say.
  std::optional<Address> Where =
      I.getType()->isPointerTy() ? Flow.Values.address(&I, At) : std::nullopt;
  SmallVector<const Value *> Objects;
  if (Where)
    getUnderlyingObjects(Where->Base, Objects, nullptr, /*MaxLookup=*/0);
  if (!Where || !Flow.Fixed.get(Where->Base) ||
      any_of(Objects, IsaPred<AllocaInst>)) {
    fail(I, "a moving pointer or counter that is used as data");
    return &Index;
  }
  // As an integer, the address stays the host's on a device too.
  Index.Ty = Type::getInt64Ty(I.getContext());
  Index.Position = Where->Bytes;
  BasicBlock::iterator Before =
      R.Nest.isLoopInvariant(Where->Base)
          ? R.Nest.getLoopPreheader()->getTerminator()->getIterator()
          : std::next(cast<Instruction>(Where->Base)->getIterator());
  auto *Start = new PtrToIntInst(Where->Base, Index.Ty, "", Before);
  Expr &Sum = R.createExpr(Expr::Operation, Index.Ty);
  Sum.Origin = BinaryOperator::CreateAdd(Start, Start, "", Before);
  Sum.Operands = {constant(Flow.Fixed.get(Start)), &Index};
  Expr &Pointer = R.createExpr(Expr::Operation, I.getType());
  Pointer.Origin = new IntToPtrInst(Sum.Origin, I.getType(), "", Before);
  Pointer.Operands = {&Sum};
  return &Pointer;
}

const Expr *PureTaskletBuilder::compute(Draft &D, Instruction &I) {
  if (isa<LoadInst>(I))
    return read(Memory.connect(D.T, I));
  Expr &E = R.createExpr(Expr::Operation, I.getType());
  E.Origin = &I;
  if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
           FreezeInst, CallInst>(I)) {
    fail(I, I.getOpcodeName());
    return &E;
  }
  auto *Call = dyn_cast<CallInst>(&I);
  if (Call && classifyCall(*Call, FA.TLI) == CallKind::Unknown)
    fail(I, "an allocation whose address is used as data");
  for (Value *Operand : Call ? Call->args() : I.operands())
    E.Operands.push_back(use(D, Operand, pointOf(I)));
  return &E;
}

/// Whether control gets to \p To, given that it is at its dominator \p From.
/// Null stands for true.
const Expr *PureTaskletBuilder::reaches(Draft &D, const BasicBlock *From,
                                        const BasicBlock *To) {
  if (From == To)
    return nullptr;
  if (const BasicBlock *Leader = Flow.facts(To).Leader)
    return reaches(D, From, Leader);
  if (const Expr *Known = D.Built.lookup(To))
    return Known;
  const Expr *True = constant(ConstantInt::getTrue(To->getContext()));
  const Expr *False = constant(ConstantInt::getFalse(To->getContext()));
  const Expr *Any = nullptr;
  for (const BasicBlock *Before : predecessors(To)) {
    if (!Flow.runs(Before))
      continue;
    const Expr *Taken = reaches(D, From, Before);
    const auto *Branch = cast<BranchInst>(Before->getTerminator());
    if (Branch->isConditional()) {
      // A condition is tested where it stands: its reads may be unsafe here.
      Value *Condition = Branch->getCondition();
      Point At = pointOf(*Branch);
      const Expr *Test = snapshot(
          D, *Condition, At, [&](Draft &In) { return use(In, Condition, At); });
      if (Branch->getSuccessor(0) != To)
        Test = select(Test, False, True);
      Taken = Taken ? select(Taken, Test, False) : Test;
    }
    Taken = Taken ? Taken : True;
    Any = Any ? select(Any, True, Taken) : Taken;
  }
  return D.Built[To] = Any;
}

const Expr *PureTaskletBuilder::maskOf(Draft &D, const BasicBlock *BB) {
  const ControlFlow::BlockFacts &Facts = Flow.facts(BB);
  if (!Facts.IsMasked)
    return nullptr;
  if (Facts.Leader)
    return maskOf(D, Facts.Leader);
  const BasicBlock *Above = FA.DT.getNode(BB)->getIDom()->getBlock();
  const Expr *Outer = maskOf(D, Above);
  D.Built.clear();
  const Expr *Inner = reaches(D, Above, BB);
  return Outer ? select(Outer, Inner,
                        constant(ConstantInt::getFalse(BB->getContext())))
               : Inner;
}

void PureTaskletBuilder::addResult(Instruction &I) {
  BasicBlock &Entry = I.getFunction()->getEntryBlock();
  auto *Slot = new AllocaInst(I.getType(), 0, "weft.result", Entry.begin());
  R.Results.push_back({&I, Slot});
  R.Inputs.insert(Slot);
  Container &Out = createScalar(I, 0);
  Out.Base = Slot;
  Point End = {Flow.blocks().back(), UINT64_MAX};
  Draft D = begin(End, I.getDebugLoc());
  finish(D, use(D, &I, End), Out);
}

Error PureTaskletBuilder::run() {
  constexpr uint64_t Spacing = uint64_t(1) << 20;
  for (BasicBlock *BB : Flow.blocks().drop_back())
    for (Instruction &I : *BB) {
      if (!R.Nest.contains(BB) && !I.isTerminator())
        continue;
      uint64_t Order = (Orders.size() + 1) * Spacing;
      Orders[&I] = Order;
      if (R.Nest.contains(BB))
        Instructions.push_back(&I);
    }
  for (Instruction *I : Instructions) {
    if (!isa<LoadInst, StoreInst>(I) || Flow.Fixed.get(I))
      continue;
    if (Type *Ty = getLoadStoreType(I);
        Ty->isIntegerTy() && Ty->getIntegerBitWidth() !=
                                 I->getDataLayout().getTypeAllocSizeInBits(Ty))
      return refuse(Reason::UnsupportedOperation, I,
                    "an integer of an odd width");
    if (!Memory.add(*I))
      return refuse(isa<LoadInst>(I) ? Reason::NonAffineRead
                                     : Reason::NonAffineWrite,
                    I, describeArrayOf(*I));
    if (isa<StoreInst>(I))
      Writes[Memory.containerOf(*I)].push_back(pointOf(*I));
  }
  if (Error E = Memory.finish())
    return E;

  holdWebs();
  holdSharedValues();
  for (auto [I, Scalar] : Held)
    if (!isa<PHINode>(I))
      Writes[Scalar].push_back(pointOf(*I));

  for (Instruction *I : Instructions) {
    if (auto *Store = dyn_cast<StoreInst>(I)) {
      Draft D = begin(pointOf(*I), I->getDebugLoc());
      D.T.Value = use(D, Store->getValueOperand(), D.At);
      Memory.connect(D.T, *I);
    } else if (Held.count(I) && !isa<PHINode>(I)) {
      Draft D = begin(pointOf(*I), I->getDebugLoc());
      D.T.SetsErrno = setsErrno(*I);
      finish(D, compute(D, *I), *Held[I]);
    }
    if (isUsedOutside(*I, R.Nest))
      addResult(*I);
  }
  for (const Copy &C : Copies) {
    Draft D = begin(C.At, C.Phi->getDebugLoc());
    finish(D, use(D, C.From, pointOf(*C.At.Block->getTerminator())),
           *Held[C.Phi]);
  }

  if (Unsupported)
    return refuse(Reason::UnsupportedOperation, Unsupported->first,
                  Unsupported->second);
  if (Made.size() > MaxTasklets)
    return refuse(Reason::TooLarge, nullptr,
                  std::to_string(MaxTasklets) + " statements");
  stable_sort(Made, less_first());
  for (auto &[Order, T] : Made)
    R.Tasklets.push_back(std::move(T));
  return Error::success();
}

Error weft::buildPureTasklets(Region &R, const FunctionAnalyses &FA,
                              ControlFlow &Flow, MemoryAccesses &Memory) {
  return PureTaskletBuilder(R, FA, Flow, Memory).run();
}
