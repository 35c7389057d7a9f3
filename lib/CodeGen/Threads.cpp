//===- Threads.cpp - Hands maps and contractions to the runtime -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/LoopEmitter.h"
#include "weft/CodeGen/Outline.h"
#include "weft/Runtime/Abi.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace llvm;
using namespace weft;

/// With fewer iterations for each worker, a map leaves the threads to the
/// contractions inside it.
static constexpr int64_t IterationsPerWorker = 4;

Value *LoopEmitter::costOf(const Scope &Node) {
  return E.constant(int64_t(std::ceil(Node.Cycles * CycleFraction)));
}

static Value *middleOf(Emitter &E, Span Range) {
  return E.B.CreateAShr(E.add(Range.Begin, E.add(Range.End, -1)), 1);
}

static Value *tripsOf(Emitter &E, Span Range, int64_t Step) {
  Value *Length = E.subtract(Range.End, Range.Begin);
  return E.divideUp(E.max(Length, E.constant(0)), E.constant(Step));
}

Value *LoopEmitter::estimate(const isl::ast_node &N, Values Iterators) {
  if (kindOf(N) == isl_ast_node_user) {
    AstCall Call(N);
    if (Call.Node->K == Scope::Loop)
      return estimate(Plan.Tiles.at(Call.Node), argumentsOf(Call, Iterators));
    return Call.Node->K == Scope::Library
               ? productCost(*Call.Node, argumentsOf(Call, Iterators))
               : costOf(*Call.Node);
  }
  if (kindOf(N) == isl_ast_node_for) {
    AstLoop L(N);
    Span Range = boundsOf(L, Iterators);
    Iterators.resize(L.Depth + 1);
    Iterators[L.Depth] = middleOf(E, Range);
    Value *Trips = tripsOf(E, Range, L.Step);
    return E.multiply(Trips, estimate(L.Body, Iterators));
  }
  Values Costs;
  for (const isl::ast_node &Child : childrenOf(N))
    Costs.push_back(estimate(Child, Iterators));
  if (kindOf(N) == isl_ast_node_if)
    return E.B.CreateSelect(E.test(conditionOf(N), Iterators), Costs.front(),
                            Costs.size() > 1 ? Costs.back() : E.constant(0));
  Value *Sum = E.constant(0);
  for (Value *Cost : Costs)
    Sum = E.add(Sum, Cost);
  return Sum;
}

Value *LoopEmitter::launchCycles(Value *Estimate) {
  return AlwaysLaunch ? E.constant(INT64_MAX)
                      : E.B.CreateUDiv(Estimate, E.constant(CycleFraction));
}

/// Whether the work in \p N depends on the iterator at \p Depth.
static bool isUneven(const isl::ast_node &N, unsigned Depth) {
  // The bounds of a tile move with its loop, but its size does not.
  if (kindOf(N) == isl_ast_node_for) {
    AstLoop L(N);
    if (involves(L.Lower, Depth) != involves(L.Upper, Depth))
      return true;
  }
  return any_of(childrenOf(N), [&](const isl::ast_node &Child) {
    return isUneven(Child, Depth);
  });
}

static int64_t flagsOf(const Scope &S, const AstLoop &L) {
  const Tasklet &First = *S.tasklets().front();
  if (First.Opaque && First.Opaque->HasInnerLoops)
    return WeftIrregular;
  return isUneven(L.Body, L.Depth) ? WeftUneven : 0;
}

/// The map directly inside \p L, if it is the same in every iteration.
static std::optional<AstLoop> rectangularInnerLoop(const AstLoop &L) {
  if (kindOf(L.Body) != isl_ast_node_mark)
    return std::nullopt;
  isl::ast_node Inner = childrenOf(L.Body).front();
  if (kindOf(Inner) != isl_ast_node_for)
    return std::nullopt;
  AstLoop Loop(Inner);
  if (Loop.Depth != L.Depth + 1 || Loop.boundsInvolve(L.Depth))
    return std::nullopt;
  return Loop;
}

void LoopEmitter::launchLoop(const AstLoop &L, Span Range, const Position &P) {
  const Scope &S = *P.Scopes[L.Depth];
  Value *Trips = tripsOf(E, Range, L.Step);
  Values Middle = P.Iterators;
  Middle[L.Depth] = middleOf(E, Range);
  Value *Cycles = launchCycles(E.multiply(estimate(L.Body, Middle), Trips));

  // A collapsed map is cut into units of one register tile of the inner map.
  std::optional<AstLoop> Inner =
      S.Place.Collapse ? rectangularInnerLoop(L) : std::nullopt;
  Span InnerRange = Inner ? boundsOf(*Inner, P.Iterators) : Span();
  int64_t UnitLength = Inner ? Inner->Step * S.body().Place.grain() : 0;
  Value *Units = Inner ? tripsOf(E, InnerRange, UnitLength) : E.constant(1);

  Value *ForMap = Workers, *ForInside = E.constant(1);
  bool HoldsProduct = false;
  S.forEach([&](const Scope &Node) {
    HoldsProduct |= Node.K == Scope::Library && Node.Place.Threads;
  });
  if (HoldsProduct) {
    Value *IsShort =
        E.B.CreateICmpSLT(Trips, E.multiply(Workers, IterationsPerWorker));
    ForMap = E.B.CreateSelect(IsShort, E.constant(1), Workers);
    ForInside = E.B.CreateSelect(IsShort, Workers, E.constant(1));
  }

  Task Body = emitTask(E, 3, [&](ArrayRef<Value *> Arguments) {
    Value *Begin = Arguments[0], *End = Arguments[1];
    SaveAndRestore Worker(Tasklets.Worker, Arguments[2]);
    SaveAndRestore Available(Workers, ForInside);
    auto IteratorAt = [&](Value *Count) {
      return E.add(Range.Begin, E.multiply(Count, L.Step));
    };
    if (!Inner)
      return emitRange(L, {IteratorAt(Begin), IteratorAt(End)}, P);
    Value *FirstRow = E.B.CreateUDiv(Begin, Units);
    E.forRange(FirstRow, E.divideUp(End, Units), 1, [&](Value *Row) {
      Value *Done = E.multiply(Row, Units);
      auto InnerAt = [&](Value *Unit) {
        return E.add(InnerRange.Begin,
                     E.multiply(E.subtract(Unit, Done), UnitLength));
      };
      Shares[Inner->Depth] = {E.max(InnerAt(Begin), InnerRange.Begin),
                              E.min(InnerAt(End), InnerRange.End)};
      emitIteration(L, IteratorAt(Row), P);
      Shares.erase(Inner->Depth);
    });
  });
  if (S.Place.InTurn) {
    E.call("weft_rt_run_in_turn", E.B.getVoidTy(),
           {Body.Entry, Body.Context, Trips, Workers});
    return;
  }
  E.call("weft_rt_parallel_for", E.B.getVoidTy(),
         {Body.Entry, Body.Context, E.multiply(Trips, Units),
          E.constant(S.Place.grain() * Opaque->grain()), Cycles, ForMap,
          E.constant(flagsOf(S, L))});
}
