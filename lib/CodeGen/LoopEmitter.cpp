//===- LoopEmitter.cpp - Emits the loops of a region ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Inside a vectorised or jammed loop, everything is emitted for several
// iterations at once. Where control differs between them, as at the edge of a
// triangle, that part alone runs for one at a time.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/LoopEmitter.h"

#include "Promotion.h"
#include "weft/Analysis/Operations.h"
#include "weft/CodeGen/ReductionOrder.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace weft;

/// LLVM unrolls a loop of at most this many constant trips.
static constexpr int64_t FewTrips = 32;

LoopPlan::LoopPlan(const Region &R)
    : Ast(buildLoopAst(R)), Temporaries(layOutTemporaries(R)) {
  R.Root->forEach([&](const Scope &S) {
    if (S.Product.Windows)
      Convolutions.try_emplace(&S, *S.Task, *S.Product.Windows);
    else if (S.K == Scope::Library)
      Contractions.try_emplace(&S, *S.Task, S.Product);
    if (S.K == Scope::Reduce && !R.Isl.hasFailed())
      Reductions.try_emplace(&S, R, S);
    if (fillsTile(R, S))
      Tiles[&S] = buildLoopAst(R, S, universe(R.Isl.get(), 0).params());
  });
}

LoopEmitter::LoopEmitter(Emitter &E, const LoopPlan &Plan, Workspace &Memory,
                         ErrnoLog &Errors, OpaqueEmitter *Opaque,
                         bool AlwaysLaunch)
    : E(E), Plan(Plan), Memory(Memory), Opaque(Opaque), Tasklets(E, Errors),
      AlwaysLaunch(AlwaysLaunch) {
  for (const TemporaryLayout &Layout : Plan.Temporaries) {
    if (Layout.StackElements || Reserved.contains(Layout.Data))
      continue;
    // Twins among the temporaries take turns in one part.
    SmallVector<const Container *> Owners;
    Value *Largest = nullptr;
    for (const TemporaryLayout &Own : Plan.Temporaries) {
      if (&Own != &Layout && !is_contained(Layout.Data->Twins, Own.Data))
        continue;
      Value *Bytes = E.constant(int64_t(Own.Data->ElementBytes) * Own.Grain);
      for (const Interval &Range : Own.Box)
        Bytes = E.multiply(E.extent(Range), Bytes);
      Largest = Largest ? E.max(Largest, Bytes) : Bytes;
      Owners.push_back(Own.Data);
    }
    Workspace::Part Room = Memory.reserve(Largest, Layout.IsPerWorker);
    for (const Container *Owner : Owners)
      Reserved[Owner] = Room;
  }
  Value *Most = nullptr;
  E.R.Root->forEach([&](const Scope &Node) {
    if (!Plan.Contractions.count(&Node) && !Plan.Convolutions.count(&Node))
      return;
    const Contraction &C = Node.Product;
    Value *Bytes = C.Windows ? E.constant(WindowPacker::scratchBytes(C, false) +
                                          WindowPacker::scratchBytes(C, true))
                             : packingBytes(E, C, Plan.Contractions.at(&Node));
    Most = Most ? E.max(Most, Bytes) : Bytes;
  });
  if (Most)
    Packing = Memory.reserve(Most, /*IsPerWorker=*/true);
  int64_t StateBytes = 0;
  for (const auto &[Node, Own] : Plan.Reductions)
    StateBytes =
        std::max(StateBytes, ReductionOrder::partsBytes(Node->Accumulators));
  if (StateBytes > 0)
    PartStates = Memory.reserve(E.constant(StateBytes), /*IsPerWorker=*/false);
}

void LoopEmitter::run(Value *AvailableWorkers) {
  Workers = AvailableWorkers;
  withTemporaries(nullptr, {}, [&] { emit(Plan.Ast, {}); });
}

void LoopEmitter::runInside(ArrayRef<const Scope *> Around,
                            const Values &Iterators, const isl::ast_node &Ast,
                            int64_t LaneStep, unsigned Open) {
  Position P{Iterators, to_vector(Around), {}, {}};
  for (auto [Depth, Loop] : enumerate(Around))
    if (Loop->Place.isVector())
      P.Lanes = {unsigned(Depth), Loop->Place.Lanes, LaneStep};
  withTemporariesOf(Around.drop_front(Open), P, [&] { emit(Ast, P); });
}

void LoopEmitter::withTemporariesOf(ArrayRef<const Scope *> Homes,
                                    const Position &P,
                                    function_ref<void()> Body) {
  if (Homes.empty())
    return Body();
  withTemporaries(Homes.front(), P,
                  [&] { withTemporariesOf(Homes.drop_front(), P, Body); });
}

void LoopEmitter::withTemporaries(const Scope *Home, const Position &P,
                                  function_ref<void()> Body) {
  SaveAndRestore Outer(Tasklets.Temporaries);
  for (const TemporaryLayout &Layout : Plan.Temporaries) {
    if (Layout.Home != Home)
      continue;
    Value *Base;
    if (Layout.StackElements) {
      AllocaInst *Slot = E.stackSlot(ArrayType::get(
          E.B.getInt8Ty(), *Layout.StackElements * Layout.Data->ElementBytes *
                               P.Copies.Count * P.Lanes.Count));
      Slot->setAlignment(Align(16));
      Base = Slot;
    } else {
      Base = Memory.addressOf(Reserved[Layout.Data], Tasklets.Worker);
    }
    Tasklets.Temporaries[Layout.Data] = {&Layout, Base, P.Copies.Count,
                                         P.Lanes.Count};
  }
  Body();
}

SmallVector<LoopEmitter::Part, 2>
LoopEmitter::partsWhere(const Position &P,
                        function_ref<bool(unsigned)> Varies) {
  SmallVector<Part, 2> Parts;
  for (Part Which : {&Position::Copies, &Position::Lanes})
    if ((P.*Which).Count > 1 && Varies((P.*Which).Depth))
      Parts.push_back(Which);
  return Parts;
}

void LoopEmitter::oneByOne(Part Which, const Position &P, Continuation Each) {
  const Spread &All = P.*Which;
  E.forRange(E.constant(0), E.constant(All.Count), 1, [&](Value *Index) {
    Position One = P;
    One.Iterators[All.Depth] =
        E.add(P.Iterators[All.Depth], E.multiply(Index, All.Step));
    (One.*Which).Count = 1;
    One.IsLeftover = true;
    SaveAndRestore First(Which == &Position::Copies ? Tasklets.FirstCopy
                                                    : Tasklets.FirstLane,
                         Index);
    Each(One);
  });
}

std::vector<Values> LoopEmitter::corners(const Position &P,
                                         ArrayRef<Part> Parts) {
  std::vector<Values> Corners = {P.Iterators};
  for (Part Which : Parts) {
    const Spread &All = P.*Which;
    Value *Last = E.add(P.Iterators[All.Depth], All.Step * (All.Count - 1));
    for (size_t N : seq(Corners.size())) {
      Values Far = Corners[N];
      Far[All.Depth] = Last;
      Corners.push_back(std::move(Far));
    }
  }
  return Corners;
}

/// Whether \p X joins, by the operation \p Join, only terms that are linear in
/// the iterator at \p Depth. Its extreme is then at an end of any range.
static bool isJoinOfLinear(const isl::ast_expr &X, isl_ast_expr_op_type Join,
                           unsigned Depth) {
  auto IsLinear = [&](const isl::ast_expr &Y) {
    return slopeOf(Y, Depth).has_value();
  };
  if (isOperation(X, Join))
    return all_of(operandsOf(X), [&](const isl::ast_expr &Y) {
      return isJoinOfLinear(Y, Join, Depth);
    });
  if (isOperation(X, isl_ast_expr_op_le) || isOperation(X, isl_ast_expr_op_ge))
    return all_of(operandsOf(X), IsLinear);
  return IsLinear(X);
}

void LoopEmitter::emit(const isl::ast_node &N, const Position &P) {
  switch (kindOf(N)) {
  case isl_ast_node_mark:
    return emitMark(N, P);
  case isl_ast_node_if:
    return emitIf(N, P);
  case isl_ast_node_for:
    return emitFor(AstLoop(N), P);
  case isl_ast_node_user:
    return emitCall(AstCall(N), P);
  default:
    for (const isl::ast_node &Child : childrenOf(N))
      emit(Child, P);
  }
}

void LoopEmitter::emitMark(const isl::ast_node &N, Position P) {
  const Scope &S = markedScope(N);
  size_t Depth = E.R.Root->loopsAround(S).size();
  P.Scopes.resize(Depth + 1);
  P.Iterators.resize(Depth + 1);
  P.Scopes[Depth] = &S;
  // isl leaves out a loop that has one iteration.
  withTemporaries(&S, P, [&] { emit(childrenOf(N).front(), P); });
}

void LoopEmitter::emitIf(const isl::ast_node &N, const Position &P) {
  isl::ast_expr Condition = conditionOf(N);
  SmallVector<isl::ast_node> Arms = childrenOf(N);
  auto Then = [&] { emit(Arms.front(), P); };
  SmallVector<Part, 2> Parts =
      partsWhere(P, [&](unsigned Depth) { return involves(Condition, Depth); });
  if (Parts.empty()) {
    auto Else = [&] { emit(Arms.back(), P); };
    return E.ifThen(E.test(Condition, P.Iterators), Then,
                    Arms.size() > 1 ? Emitter::Body(Else) : nullptr);
  }
  bool IsConvex = !P.IsLeftover && all_of(Parts, [&](Part Which) {
    return isJoinOfLinear(Condition, isl_ast_expr_op_and, (P.*Which).Depth);
  });
  Value *ForAll = E.B.getInt1(IsConvex);
  if (IsConvex)
    for (const Values &Corner : corners(P, Parts))
      ForAll = E.B.CreateAnd(E.test(Condition, Corner), ForAll);
  E.ifThen(ForAll, Then, [&] {
    oneByOne(Parts.front(), P, [&](const Position &One) { emitIf(N, One); });
  });
}

Values LoopEmitter::argumentsOf(const AstCall &Call,
                                ArrayRef<Value *> Iterators) {
  Values Arguments;
  for (const isl::ast_expr &Argument : Call.Arguments)
    Arguments.push_back(E.evaluate(Argument, Iterators));
  return Arguments;
}

Site LoopEmitter::siteOf(const AstCall &Call, const Position &P,
                         unsigned Copy) {
  Values Iterators = P.Iterators;
  if (Copy > 0)
    Iterators[P.Copies.Depth] =
        E.add(Iterators[P.Copies.Depth], P.Copies.Step * Copy);
  Site At{argumentsOf(Call, Iterators), P.Lanes.Count, {}, Copy};
  for (const isl::ast_expr &Argument : Call.Arguments)
    At.LaneSteps.push_back(At.Width > 1
                               ? slopeOf(Argument, P.Lanes.Depth).value_or(0) *
                                     P.Lanes.Step
                               : 0);
  return At;
}

bool LoopEmitter::runsLaneByLane(const AstCall &Call, const Position &P) const {
  auto IsLinear = [&](const isl::ast_expr &X) {
    return slopeOf(X, P.Lanes.Depth).has_value();
  };
  return P.Lanes.Count > 1 && !(Tasklets.canWiden(*Call.Node->Task) &&
                                all_of(Call.Arguments, IsLinear));
}

void LoopEmitter::emitCall(const AstCall &Call, const Position &P) {
  if (Call.Node->K == Scope::Reduce)
    return launchReduction(Call, P);
  if (Call.Node->K == Scope::Loop) {
    Position InTile = P;
    InTile.Iterators = argumentsOf(Call, P.Iterators);
    return emit(Plan.Tiles.at(Call.Node), InTile);
  }
  const Tasklet &T = *Call.Node->Task;
  if (Call.Node->K == Scope::Library)
    return launchProduct(Call, P);
  if (T.Opaque)
    return Opaque->emit(argumentsOf(Call, P.Iterators).front(),
                        Tasklets.Worker);
  if (runsLaneByLane(Call, P))
    return oneByOne(&Position::Lanes, P,
                    [&](const Position &One) { emitCall(Call, One); });
  for (unsigned Copy : seq(P.Copies.Count))
    Tasklets.emit(T, siteOf(Call, P, Copy));
}

Span LoopEmitter::boundsOf(const AstLoop &L, ArrayRef<Value *> Iterators) {
  Value *Begin = E.evaluate(L.Lower, Iterators),
        *Upper = E.evaluate(L.Upper, Iterators);
  return {Begin, L.IsStrict ? Upper : E.B.CreateNSWAdd(Upper, E.constant(1))};
}

void LoopEmitter::emitFor(const AstLoop &L, const Position &P) {
  if (!partsWhere(P, [&](unsigned Depth) {
         return L.boundsInvolve(Depth);
       }).empty())
    return emitRagged(L, P);
  if (auto Share = Shares.find(L.Depth); Share != Shares.end())
    return emitRange(L, Share->second, P);
  Span Range = boundsOf(L, P.Iterators);
  if (P.Scopes[L.Depth]->Place.Threads)
    launchLoop(L, Range, P);
  else
    emitRange(L, Range, P);
}

/// Runs the iterations that all copies and lanes have together, and those
/// before and after for one at a time.
void LoopEmitter::emitRagged(const AstLoop &L, const Position &P) {
  auto Varies = [&](unsigned Depth) { return L.boundsInvolve(Depth); };
  SmallVector<Part, 2> Parts = partsWhere(P, Varies);
  if (P.IsLeftover || L.Step != 1 || L.Lower.get() == L.Upper.get() ||
      !all_of(Parts, [&](Part Which) {
        return isJoinOfLinear(L.Lower, isl_ast_expr_op_max, (P.*Which).Depth) &&
               isJoinOfLinear(L.Upper, isl_ast_expr_op_min, (P.*Which).Depth);
      }))
    return oneByOne(Parts.front(), P,
                    [&](const Position &One) { emitFor(L, One); });

  std::vector<Values> Corners = corners(P, Parts);
  Span Common = boundsOf(L, Corners.front());
  for (const Values &Corner : drop_begin(Corners)) {
    Span Own = boundsOf(L, Corner);
    Common = {E.max(Common.Begin, Own.Begin), E.min(Common.End, Own.End)};
  }
  std::function<void(const Position &, bool)> Edge = [&](const Position &At,
                                                         bool IsHead) {
    if (SmallVector<Part, 2> Left = partsWhere(At, Varies); !Left.empty())
      return oneByOne(Left.front(), At,
                      [&](const Position &One) { Edge(One, IsHead); });
    Span Own = boundsOf(L, At.Iterators);
    emitRange(L,
              IsHead ? Span{Own.Begin, E.min(Own.End, Common.Begin)}
                     : Span{E.max(Common.Begin, Common.End), Own.End},
              At);
  };
  auto IsRagged = [&](const isl::ast_expr &Bound) {
    return !partsWhere(P, [&](unsigned Depth) {
              return involves(Bound, Depth);
            }).empty();
  };
  if (IsRagged(L.Lower))
    Edge(P, /*IsHead=*/true);
  emitRange(L, Common, P);
  if (IsRagged(L.Upper))
    Edge(P, /*IsHead=*/false);
}

void LoopEmitter::emitIteration(const AstLoop &L, Value *Iterator, Position P) {
  P.Iterators[L.Depth] = Iterator;
  withTemporaries(P.Scopes[L.Depth], P, [&] { emit(L.Body, P); });
}

void LoopEmitter::emitRange(const AstLoop &L, Span Range, const Position &P) {
  const Scope &S = *P.Scopes[L.Depth];
  const Placement &Place = S.Place;
  // Whole register tiles first, then single vectors, then single iterations.
  SmallVector<unsigned, 2> Counts;
  if (Place.grain() > Place.Lanes && !P.IsLeftover)
    Counts.push_back(Place.grain());
  if (Place.isVector())
    Counts.push_back(Place.Lanes);
  for (unsigned Count : Counts) {
    Position Wide = P;
    (Place.isVector() ? Wide.Lanes : Wide.Copies) = {L.Depth, Count, L.Step};
    Wide.IsLeftover |= Count != Place.grain();
    Value *End = E.B.CreateNSWSub(Range.End, E.constant(L.Step * (Count - 1)));
    Range.Begin =
        E.forRange(Range.Begin, End, L.Step * Count,
                   [&](Value *Iterator) { emitIteration(L, Iterator, Wide); });
  }

  Position Single = P;
  Single.IsLeftover |= Place.grain() > 1;
  bool IsShort = all_of(S.tasklets(), [&](const Tasklet *T) {
    return T->Loops[S.Rows.at(T->Id).Dim]->runsAtMost(FewTrips);
  });
  bool IsTiled = P.Copies.Count > 1 || P.Lanes.Count > 1;
  // Once vectorised, LLVM 22 gets stores such as a[i & 3] wrong, and on Zen 4
  // and 5 the masks of 128-bit integers.
  bool IsMiscompiled = any_of(S.tasklets(), [](const Tasklet *T) {
    return !T->Opaque &&
           (T->write().Offset.hasPiecewise() || widestElement(*T) > 8);
  });
  LoopHint Hint = Single.IsLeftover || IsMiscompiled || (IsTiled && !IsShort)
                      ? LoopHint::Final
                      : LoopHint::None;
  withPromotion(L, Range, Single, [&] {
    auto Iterate = [&](Value *Iterator) { emitIteration(L, Iterator, Single); };
    if (StagedLoop && !S.Staged.empty())
      StagedLoop(S, L, Range, P.Iterators, Iterate);
    else
      E.forRange(Range.Begin, Range.End, E.constant(L.Step), Hint, Iterate);
  });
}

/// Keeps in registers the outputs that stay in place while \p L, and the loops
/// perfectly nested in it, run.
void LoopEmitter::withPromotion(const AstLoop &L, Span Range, const Position &P,
                                function_ref<void()> Loop) {
  const Scope &S = *P.Scopes[L.Depth];
  SmallVector<AstLoop> Chain = {L};
  SmallVector<isl::ast_node> Inner = {L.Body};
  for (; Inner.size() == 1 && kindOf(Inner.front()) != isl_ast_node_user;
       Inner = childrenOf(Inner.front())) {
    const isl::ast_node &N = Inner.front();
    if (kindOf(N) == isl_ast_node_if ||
        (kindOf(N) == isl_ast_node_mark &&
         !(markedScope(N).Place == Placement())))
      return Loop();
    if (kindOf(N) != isl_ast_node_for)
      continue;
    AstLoop Next(N);
    auto Varies = [&](unsigned Depth) { return Next.boundsInvolve(Depth); };
    if (Shares.count(Next.Depth) || !partsWhere(P, Varies).empty() ||
        any_of(Chain,
               [&](const AstLoop &Outer) { return Varies(Outer.Depth); }))
      return Loop();
    Chain.push_back(Next);
  }

  SmallVector<AstCall> Calls;
  for (const isl::ast_node &N : Inner) {
    if (kindOf(N) != isl_ast_node_user)
      return Loop();
    const AstCall &Call = Calls.emplace_back(N);
    if (Call.Node->K != Scope::Leaf || Call.Node->Task->Opaque ||
        runsLaneByLane(Call, P))
      return Loop();
  }
  SmallVector<std::pair<const AstCall *, ArrayRef<const Memlet *>>> Outputs;
  for (const AstCall &Call : Calls) {
    const Memlet &Write = Call.Node->Task->write();
    auto Moves = [&](auto Argument) {
      return E.R.dependsOn(Write, Argument.index()) &&
             any_of(Chain, [&](const AstLoop &Own) {
               return involves(Argument.value(), Own.Depth);
             });
    };
    if (any_of(enumerate(Call.Arguments), Moves) ||
        Tasklets.Promoted.count({&Write, 0}) ||
        !(Write.Data->Base || Tasklets.Temporaries.count(Write.Data)) ||
        count_if(Calls,
                 [&](const AstCall &Other) {
                   return Other.Node == Call.Node;
                 }) > 1 ||
        any_of(Outputs, [&](const auto &Out) {
          return is_contained(Out.second, &Write);
        }))
      continue;
    auto [It, IsNew] = Promotable.try_emplace({&S, &Write});
    if (IsNew)
      It->second = promotableWith(E.R, S, Write);
    if (!It->second.empty())
      Outputs.emplace_back(&Call, It->second);
  }
  if (Outputs.empty())
    return Loop();

  Position First = P;
  First.Iterators.resize(
      std::max<size_t>(Chain.back().Depth + 1, P.Iterators.size()));
  Value *Runs = E.B.getTrue();
  for (const AstLoop &Own : Chain) {
    Span Bounds =
        &Own == &Chain.front() ? Range : boundsOf(Own, First.Iterators);
    First.Iterators[Own.Depth] = Bounds.Begin;
    Runs = E.B.CreateAnd(E.B.CreateICmpSLT(Bounds.Begin, Bounds.End), Runs);
  }
  E.ifThen(Runs, [&] {
    auto Before = Tasklets.Promoted;
    SmallVector<std::tuple<const Memlet *, Site, AllocaInst *>> Slots;
    for (auto [Call, Members] : Outputs)
      for (unsigned Copy : seq(P.Copies.Count)) {
        const Memlet &Write = Call->Node->Task->write();
        Site At = siteOf(*Call, First, Copy);
        Value *Initial = Tasklets.widen(Tasklets.load(Write, At), At.Width);
        AllocaInst *Slot = E.stackSlot(Initial->getType());
        E.B.CreateStore(Initial, Slot);
        for (const Memlet *M : Members)
          Tasklets.Promoted[{M, Copy}] = Slot;
        Slots.emplace_back(&Write, At, Slot);
      }
    SaveAndRestore InWave(Tasklets.IsInWave,
                          P.Copies.Count > 1 &&
                              S.Rows.begin()->second.Skew != 0);
    Loop();
    Tasklets.Promoted = std::move(Before);
    for (const auto &[Write, At, Slot] : Slots)
      Tasklets.store(*Write, At,
                     E.B.CreateLoad(Slot->getAllocatedType(), Slot));
  });
}
