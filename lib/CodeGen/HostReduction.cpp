//===- HostReduction.cpp - Reduce scopes on threads and vectors -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Threads share out the parts of ReductionOrder.h. A part's lanes are arrays on
// the stack, so the loop across them is a map, which LLVM vectorises.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/LoopEmitter.h"
#include "weft/CodeGen/Outline.h"
#include "weft/CodeGen/ReductionOrder.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace llvm;
using namespace weft;

/// Where the order does not matter, fewer parts mean less to join.
static constexpr int64_t PartsOfExactReduction = 128;

namespace {
class LaneArrays {
public:
  /// Each lane starts with the state that \p Part has now.
  LaneArrays(Emitter &E, PartialResult &Part)
      : E(E), Part(Part), Start(Part.state()) {
    for (const Value *V : Start) {
      Arrays.push_back(
          E.stackSlot(ArrayType::get(V->getType(), ReductionOrder::Lanes)));
      Arrays.back()->setAlignment(Align(64));
    }
  }

  void reset() {
    forLanes(E.constant(ReductionOrder::Lanes),
             [&](Value *Lane) { store(Start, Lane); });
  }
  /// Calls \p Each for the first \p Count lanes, with the lane's state in Part.
  void update(Value *Count, function_ref<void(Value *)> Each) {
    forLanes(Count, [&](Value *Lane) {
      Part.setState(load(Lane));
      Each(Lane);
      store(Part.state(), Lane);
    });
  }
  /// Leaves the join of all lanes in Part.
  void join() {
    E.forRange(E.constant(1), E.constant(Log2_64(ReductionOrder::Lanes) + 1), 1,
               [&](Value *Level) {
                 forLanes(
                     E.B.CreateLShr(E.constant(ReductionOrder::Lanes), Level),
                     [&](Value *Pair) {
                       Value *First = E.B.CreateNSWMul(Pair, E.constant(2));
                       Part.setState(load(First));
                       Part.join(load(E.B.CreateNSWAdd(First, E.constant(1))));
                       store(Part.state(), Pair);
                     });
               });
    Part.setState(load(E.constant(0)));
  }

private:
  void forLanes(Value *Count, function_ref<void(Value *)> Each) {
    E.forRange(E.constant(0), Count, E.constant(1), LoopHint::Independent,
               Each);
  }
  /// Frozen, or the back end would turn a choice between the old value and a
  /// new one into a masked store, which is several times slower.
  Values load(Value *Lane) {
    Values State;
    for (auto [V, Array] : zip_equal(Start, Arrays))
      State.push_back(E.B.CreateFreeze(E.B.CreateLoad(
          V->getType(), E.B.CreateInBoundsGEP(V->getType(), Array, Lane))));
    return State;
  }
  void store(ArrayRef<Value *> State, Value *Lane) {
    for (auto [V, Array] : zip_equal(State, Arrays))
      E.B.CreateStore(V, E.B.CreateInBoundsGEP(V->getType(), Array, Lane));
  }

  Emitter &E;
  PartialResult &Part;
  Values Start;
  SmallVector<AllocaInst *> Arrays;
};
} // namespace

/// LLVM would pick an order of its own for what a lane adds up.
static void fixOrder(Function &F) {
  for (BasicBlock &BB : F)
    for (Instruction &I : BB)
      if (isa<FPMathOperator>(I))
        I.setHasAllowReassoc(false);
}

void LoopEmitter::launchReduction(const AstCall &Call, const Position &P) {
  const Scope &Node = *Call.Node;
  const BoxPlan &Own = Plan.Reductions.at(&Node);
  const Reduction &All = Node.Accumulators;
  Values Outer = argumentsOf(Call, P.Iterators);
  bool IsExact = none_of(All, std::mem_fn(&Accumulator::dependsOnOrder));
  ReductionOrder Order(E, Own, Outer,
                       IsExact ? PartsOfExactReduction
                               : ReductionOrder::MaxParts);
  Values Element = Own.iteratorsOf(E, *All.front().element().Owner, Outer);
  Value *States = Memory.addressOf(PartStates, nullptr);
  auto Iterate = [&](const Values &Point) {
    runInside(Own.Loops, Point, Own.Ast, 1, /*Open=*/Own.HostDepth);
  };

  Task Body = emitTask(E, 3, [&](ArrayRef<Value *> Arguments) {
    SaveAndRestore Worker(Tasklets.Worker, Arguments[2]);
    PartialResult Part(E, Tasklets, All, Element, /*RerunIsCheap=*/true);
    LaneArrays Lanes(E, Part);
    auto RunPart = [&](Value *Number) {
      Order.forEachSegment(
          E, Number, Outer, [&](const ReductionOrder::Segment &S) {
            Value *End = E.min(E.add(S.Begin, ReductionOrder::SegmentLength),
                               Order.Row.size(E));
            E.forRange(S.Begin, End, ReductionOrder::Lanes, [&](Value *First) {
              Lanes.update(E.min(E.subtract(End, First),
                                 E.constant(ReductionOrder::Lanes)),
                           [&](Value *Lane) {
                             Value *Column = E.B.CreateNSWAdd(First, Lane);
                             Values Point = S.Iterators;
                             Order.Row.decode(E, Column, Point);
                             Part.run(E.add(S.RowPosition, Column),
                                      [&] { Iterate(Point); });
                           });
            });
          });
    };
    auto Finish = [&](Value *Number) {
      Lanes.join();
      storeState(E, Part.state(), States, Number);
    };
    if (IsExact) {
      // The first of a worker's parts stands for them all.
      Values Untouched = Part.state();
      Lanes.reset();
      E.forRange(Arguments[0], Arguments[1], 1, [&](Value *Number) {
        storeState(E, Untouched, States, Number);
        RunPart(Number);
      });
      Finish(Arguments[0]);
    } else {
      E.forRange(Arguments[0], Arguments[1], 1, [&](Value *Number) {
        Lanes.reset();
        RunPart(Number);
        Finish(Number);
      });
    }
    fixOrder(E.function());
  });
  Value *Zero = E.constant(0);
  if (Node.Place.Threads) {
    Value *Instances = E.multiply(Order.Rows.size(E), Order.Row.size(E));
    Value *Cycles = launchCycles(E.multiply(Instances, costOf(Node)));
    E.call("weft_rt_parallel_for", E.B.getVoidTy(),
           {Body.Entry, Body.Context, Order.Parts, E.constant(1), Cycles,
            Workers, Zero});
  } else {
    E.B.CreateCall(Body.Entry,
                   {Body.Context, Zero, Order.Parts, Tasklets.Worker});
  }

  PartialResult Total(E, Tasklets, All, Element, /*RerunIsCheap=*/true);
  auto JoinPart = [&](Value *Number) {
    Total.join(loadState(E, Total.state(), States, Number));
  };
  if (IsExact) {
    E.forRange(Zero, Order.Parts, 1, JoinPart);
  } else {
    LaneArrays Lanes(E, Total);
    Lanes.reset();
    E.forRange(Zero, Order.Parts, ReductionOrder::Lanes, [&](Value *First) {
      Lanes.update(E.min(E.subtract(Order.Parts, First),
                         E.constant(ReductionOrder::Lanes)),
                   [&](Value *Lane) { JoinPart(E.add(First, Lane)); });
    });
    Lanes.join();
  }
  Total.finish([&] { Order.forEachIteration(E, Outer, Iterate); });
}
