//===- ReduceKernel.cpp - Kernels that reduce -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each part of ReductionOrder.h is a block, and each lane a thread. Neighbours
// are joined by shuffles within a wavefront and then through shared memory,
// which is the same tree for wavefronts of 32 and 64. A second kernel joins the
// parts.
//
//===----------------------------------------------------------------------===//

#include "KernelBuilder.h"
#include "weft/CodeGen/ReductionOrder.h"
#include "weft/Runtime/OffloadAbi.h"

using namespace llvm;
using namespace weft;

static_assert(ReductionOrder::Lanes == WeftBlockThreads);
static constexpr int64_t MaxWavefronts = WeftBlockThreads / 32;
static constexpr DeviceModule::BlockShape Block = {WeftBlockThreads, 1, 1};

namespace {
class ReduceKernels {
public:
  ReduceKernels(KernelBuilder &K, const KernelPlan &Plan, const Values &Outer,
                Value *Partials)
      : K(K), E(K.E), Plan(Plan), Outer(Outer), Partials(Partials),
        Order(E, Plan, Outer) {}
  void launch();

private:
  using OutputBody =
      function_ref<void(PartialResult &, const Values &Iterators)>;
  void withOutput(Value *Output, OutputBody Body);
  void runSegment(PartialResult &Part, const ReductionOrder::Segment &S);
  void joinLanes(PartialResult &Part, Value *Lanes);
  void joinBlock(PartialResult &Part);
  void finish(PartialResult &Part, const Values &Iterators);
  Value *thread() { return K.query(KernelOp::ThreadId, 0); }
  void reduceParts(ArrayRef<Value *> Point);
  void joinParts(Value *Output);

  KernelBuilder &K;
  Emitter &E;
  const KernelPlan &Plan;
  const Values &Outer;
  Value *Partials;
  ReductionOrder Order;
};
} // namespace

void ReduceKernels::withOutput(Value *Output, OutputBody Body) {
  const Reduction &All = Plan.Content->Accumulators;
  Values Iterators = Outer;
  Order.Outputs.decode(E, Output, Iterators);
  E.ifThen(E.test(Plan.HasWork, Iterators), [&] {
    PartialResult Part(
        E, K.Loops.tasklets(), All,
        Plan.iteratorsOf(E, *All.front().element().Owner, Iterators),
        /*RerunIsCheap=*/false);
    Body(Part, Iterators);
  });
}

void ReduceKernels::runSegment(PartialResult &Part,
                               const ReductionOrder::Segment &S) {
  constexpr int64_t SegmentLength = ReductionOrder::SegmentLength;
  Value *Length = Order.Row.size(E), *First = E.add(S.Begin, thread());
  auto Run = [&](Value *Column) {
    Values Point = S.Iterators;
    Order.Row.decode(E, Column, Point);
    Part.run(E.add(S.RowPosition, Column),
             [&] { K.Loops.runInside(Plan.Loops, Point, Plan.Ast); });
  };
  // In a whole segment, a thread's loads overlap.
  E.ifThen(
      E.B.CreateICmpSLE(E.add(S.Begin, SegmentLength), Length),
      [&] {
        E.forRange(E.constant(0), E.constant(SegmentLength),
                   E.constant(WeftBlockThreads), LoopHint::Unrolled,
                   [&](Value *Offset) { Run(E.add(First, Offset)); });
      },
      [&] { E.forRange(First, Length, WeftBlockThreads, Run); });
}

/// Leaves in lane 0 the join of the first \p Lanes, a power of two.
void ReduceKernels::joinLanes(PartialResult &Part, Value *Lanes) {
  Value *Levels =
      E.B.CreateBinaryIntrinsic(Intrinsic::cttz, Lanes, E.B.getTrue());
  E.forRange(E.constant(0), Levels, E.constant(1), LoopHint::None,
             [&](Value *Level) {
               Value *Distance = E.B.CreateShl(E.constant(1), Level);
               Values Other = Part.state();
               for (Value *&V : Other)
                 V = K.shuffleDown(V, Distance);
               Part.join(Other);
             });
}

/// Leaves the join of all threads in thread 0.
void ReduceKernels::joinBlock(PartialResult &Part) {
  IRBuilder<> &B = E.B;
  Value *Width =
      B.CreateZExt(emitKernelOp(B, KernelOp::WavefrontSize), B.getInt64Ty());
  Value *Wavefronts = B.CreateUDiv(E.constant(WeftBlockThreads), Width);
  joinLanes(Part, Width);
  Values State = Part.state();
  Value *Shared = K.sharedArray(B.getInt64Ty(), MaxWavefronts * State.size());
  E.ifThen(B.CreateIsNull(B.CreateURem(thread(), Width)), [&] {
    storeState(E, State, Shared, B.CreateUDiv(thread(), Width));
  });
  K.barrier();
  Part.setState(
      loadState(E, State, Shared, B.CreateURem(thread(), Wavefronts)));
  K.barrier();
  joinLanes(Part, Wavefronts);
}

void ReduceKernels::finish(PartialResult &Part, const Values &Iterators) {
  Part.finish([&] {
    Order.forEachIteration(E, Iterators, [&](const Values &Point) {
      K.Loops.runInside(Plan.Loops, Point, Plan.Ast);
    });
  });
}

void ReduceKernels::reduceParts(ArrayRef<Value *> Point) {
  Value *Number = Point[0], *Output = Point[1];
  withOutput(Output, [&](PartialResult &Part, const Values &Iterators) {
    Order.forEachSegment(
        E, Number, Iterators,
        [&](const ReductionOrder::Segment &S) { runSegment(Part, S); });
    joinBlock(Part);
    E.ifThen(E.B.CreateIsNull(thread()), [&] {
      E.ifThen(
          E.B.CreateICmpEQ(Order.Parts, E.constant(1)),
          [&] { finish(Part, Iterators); },
          [&] {
            Value *Index = E.add(E.multiply(Output, Order.Parts), Number);
            storeState(E, Part.state(), Partials, Index);
          });
    });
  });
}

void ReduceKernels::joinParts(Value *Output) {
  withOutput(Output, [&](PartialResult &Part, const Values &Iterators) {
    E.forRange(thread(), Order.Parts, WeftBlockThreads, [&](Value *Number) {
      Value *Index = E.add(E.multiply(Output, Order.Parts), Number);
      Part.join(loadState(E, Part.state(), Partials, Index));
    });
    joinBlock(Part);
    E.ifThen(E.B.CreateIsNull(thread()), [&] { finish(Part, Iterators); });
  });
}

void ReduceKernels::launch() {
  Values Grid = {Order.Parts, Order.Outputs.size(E)};
  K.launch("reduce", Block, Grid, [&] {
    K.forEachPoint(Grid, /*ByBlock=*/true,
                   [&](ArrayRef<Value *> Point) { reduceParts(Point); });
  });
  E.ifThen(E.B.CreateICmpSGT(Order.Parts, E.constant(1)), [&] {
    K.launch("join", Block, Grid[1], [&] {
      K.forEachPoint(Grid[1], /*ByBlock=*/true, [&](ArrayRef<Value *> Point) {
        joinParts(Point.front());
      });
    });
  });
}

void weft::launchReduction(KernelBuilder &K, const KernelPlan &Plan,
                           const Values &Outer, Value *Partials) {
  ReduceKernels(K, Plan, Outer, Partials).launch();
}
