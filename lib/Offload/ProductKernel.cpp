//===- ProductKernel.cpp - Kernels for contractions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A block of 16 x 16 threads computes a tile of outputs, each thread a
// rectangle of them in registers. The terms are taken in order, a slab at a
// time: while the block works on one slab in shared memory, it fetches the next
// into registers, and then puts that into a second buffer.
//
//===----------------------------------------------------------------------===//

#include "KernelBuilder.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Sizes.h"
#include "weft/CodeGen/BlasCalls.h"
#include "weft/Runtime/OffloadAbi.h"

using namespace llvm;
using namespace weft;

static constexpr int64_t ThreadsAcross = 16;
static_assert(ThreadsAcross * ThreadsAcross == WeftBlockThreads);
/// Outputs along a side of a thread's rectangle.
static constexpr int64_t ShortSide = 4, LongSide = 8;
/// Of one operand in one slab. Each thread fetches its share into registers.
static constexpr int64_t SlabElements = 4 * WeftBlockThreads;
/// Of all operands in one slab. Two slabs and their padding fit 48 KiB.
static constexpr int64_t SlabBytes = 16384;
/// The widest load from shared memory.
static constexpr int64_t VectorBytes = 16;

static int64_t bytesOf(const Expr *Operand) {
  return Operand->Ty->getScalarSizeInBits() / 8;
}

namespace {
/// The rows or the columns, with their operands.
struct Side {
  unsigned Dim;
  ArrayRef<const Expr *> Operands;
  isl::ast_expr IsUsed;
  /// The rows or columns of one thread.
  int64_t Count;
  /// The reads behind the operands, and whether they are dense along the terms.
  SetVector<const Expr *> Reads = {};
  bool IsDenseInTerms = false;
  /// For each operand: by buffer, then by term, then across the tile.
  Values Shared = {};
  /// The tile's first row or column, and the thread's place along this side.
  Value *First = nullptr, *Thread = nullptr;
  /// What the thread has fetched, by turn and read.
  std::map<std::pair<int64_t, const Expr *>, AllocaInst *> Fetched = {};

  int64_t tile() const { return Count * ThreadsAcross; }
};

class ProductKernel {
public:
  ProductKernel(KernelBuilder &K, const KernelPlan &Plan, const Sizes &Guess,
                int64_t Rows, int64_t Columns);
  void launch(const Values &Outer);

private:
  /// Calls \p Each with the place in the slab and the instance of each element
  /// that this thread moves.
  using Mover = function_ref<void(int64_t Turn, Value *Place, const Site &At)>;
  void forEachMove(const Side &S, Value *FirstTerm, Mover Each);
  using OutputBody = function_ref<void(int64_t Row, int64_t Column,
                                       const Site &At, AllocaInst *Sum)>;
  void forEachOutput(Value *Term, OutputBody Each);
  void runFused(bool IsAfter);
  Value *offsetOf(const Side &S, Value *Number);
  Value *placeOf(const Side &S, Value *Term, Value *Across);
  void locateThread(bool Afresh);
  Span termsOfTile();
  void fetch(Side &S, Value *FirstTerm);
  void publish(Side &S, Value *FirstTerm, Value *Buffer);
  void addTerm(Value *Term, Value *TestedTerm);
  void addSlab(Value *FirstTerm, Value *Buffer);
  void computeTile();

  KernelBuilder &K;
  Emitter &E;
  TaskletEmitter &Tasklets;
  const KernelPlan &Plan;
  const ProductTests &Tests;
  const Tasklet &T;
  const Contraction &C;
  std::array<Side, 2> Sides;
  int64_t Depth = 0;
  /// A thread's rows and columns come in runs of this length.
  int64_t Run = ShortSide;
  Values Iterators;
  SmallVector<AllocaInst *> Sums;
};
} // namespace

ProductKernel::ProductKernel(KernelBuilder &K, const KernelPlan &Plan,
                             const Sizes &Guess, int64_t Rows, int64_t Columns)
    : K(K), E(K.E), Tasklets(K.Loops.tasklets()), Plan(Plan),
      Tests(*Plan.Product), T(*Plan.Content->Task), C(Plan.Content->Product),
      Sides{Side{C.RowDim, C.RowOperands, Tests.HasRowOperand, Rows},
            Side{C.ColumnDim, C.ColumnOperands, Tests.HasColumnOperand,
                 Columns}} {
  int64_t Bytes = 0;
  for (Side &S : Sides)
    for (const Expr *Operand : S.Operands) {
      Bytes += bytesOf(Operand) * S.tile();
      Run = std::min(Run, VectorBytes / bytesOf(Operand));
      forEachNode(Operand, [&](const Expr &X) {
        if (X.K != Expr::Read)
          return;
        S.Reads.insert(&X);
        S.IsDenseInTerms |= Guess.stride(*X.Source, C.SumDim) == 1 &&
                            Guess.stride(*X.Source, S.Dim) > 1;
      });
    }
  Depth = int64_t(bit_floor(
      uint64_t(std::min(SlabBytes / Bytes, SlabElements / Sides[0].tile()))));
}

/// What is worked out from a fresh thread index cannot be kept from earlier.
/// The addresses and tests of all outputs would not fit the registers.
void ProductKernel::locateThread(bool Afresh) {
  Value *Thread = emitKernelOp(E.B, KernelOp::ThreadId, E.B.getInt32(0));
  if (Afresh)
    Thread = E.B.CreateAnd(K.shuffleDown(Thread, E.constant(0)),
                           WeftBlockThreads - 1);
  Thread = E.B.CreateZExt(Thread, E.B.getInt64Ty());
  Sides[0].Thread = E.B.CreateUDiv(Thread, E.constant(ThreadsAcross));
  Sides[1].Thread = E.B.CreateURem(Thread, E.constant(ThreadsAcross));
}

/// \p Term counts on through both buffers. Terms are padded, so that stores
/// along them go to different banks.
Value *ProductKernel::placeOf(const Side &S, Value *Term, Value *Across) {
  return E.add(E.multiply(Term, S.tile() + Run), Across);
}

/// Of the thread's row or column \p Number, in the tile.
Value *ProductKernel::offsetOf(const Side &S, Value *Number) {
  Value *InRun = E.B.CreateURem(Number, E.constant(Run));
  Value *Own =
      E.add(E.multiply(E.subtract(Number, InRun), ThreadsAcross), InRun);
  return E.add(E.multiply(S.Thread, Run), Own);
}

void ProductKernel::forEachMove(const Side &S, Value *FirstTerm, Mover Each) {
  int64_t Dense = S.IsDenseInTerms ? Depth : S.tile();
  Value *Thread = K.query(KernelOp::ThreadId, 0);
  Value *Near = E.B.CreateURem(Thread, E.constant(Dense));
  Value *FirstFar = E.B.CreateUDiv(Thread, E.constant(Dense));
  for (int64_t Turn : seq(S.tile() * Depth / WeftBlockThreads)) {
    Value *Far = E.add(FirstFar, Turn * WeftBlockThreads / Dense);
    auto [Term, Across] =
        S.IsDenseInTerms ? std::pair(Near, Far) : std::pair(Far, Near);
    Site At{Iterators, 1, {}, 0};
    At.Iterators[S.Dim] = E.add(S.First, Across);
    At.Iterators[C.SumDim] = E.add(FirstTerm, Term);
    Each(Turn, placeOf(S, Term, Across), At);
  }
}

void ProductKernel::forEachOutput(Value *Term, OutputBody Each) {
  std::array<Values, 2> Own;
  for (auto [S, List] : zip(Sides, Own))
    for (int64_t Number : seq(S.Count))
      List.push_back(E.add(S.First, offsetOf(S, E.constant(Number))));
  Site At{Iterators, 1, {}, 0};
  At.Iterators[C.SumDim] = Term;
  for (int64_t Row : seq(Sides[0].Count))
    for (int64_t Column : seq(Sides[1].Count)) {
      At.Iterators[C.RowDim] = Own[0][Row];
      At.Iterators[C.ColumnDim] = Own[1][Column];
      Each(Row, Column, At, Sums[Row * Sides[1].Count + Column]);
    }
}

/// A thread does this for its own outputs, so no barrier is needed. As a loop,
/// it costs neither registers nor much code.
void ProductKernel::runFused(bool IsAfter) {
  Group All = Plan.Content->tasklets();
  if ((IsAfter ? All.back() : All.front()) == &T)
    return;
  Values At = Iterators;
  auto ForEach = [&](const Side &S, function_ref<void()> Body) {
    E.forRange(E.constant(0), E.constant(S.Count), 1, [&](Value *Number) {
      At[S.Dim] = E.add(S.First, offsetOf(S, Number));
      Body();
    });
  };
  ForEach(Sides[0], [&] {
    ForEach(Sides[1], [&] {
      E.ifThen(E.test(Tests.HasOutput, At), [&] {
        K.Loops.emitFused(*Plan.Content, IsAfter, At, E.constant(1));
      });
    });
  });
}

void ProductKernel::fetch(Side &S, Value *FirstTerm) {
  forEachMove(S, FirstTerm, [&](int64_t Turn, Value *, const Site &At) {
    for (const Expr *Read : S.Reads)
      E.B.CreateStore(Constant::getNullValue(Read->Ty),
                      S.Fetched[{Turn, Read}] = E.stackSlot(Read->Ty));
    E.ifThen(E.test(S.IsUsed, At.Iterators), [&] {
      for (const Expr *Read : S.Reads)
        E.B.CreateStore(Tasklets.load(*Read->Source, At),
                        S.Fetched[{Turn, Read}]);
    });
  });
}

/// The operands are computed only now, so that nothing waits for the fetch.
void ProductKernel::publish(Side &S, Value *FirstTerm, Value *Buffer) {
  forEachMove(S, FirstTerm, [&](int64_t Turn, Value *Place, const Site &At) {
    TaskletEmitter::Known Done;
    for (const Expr *Read : S.Reads)
      Done[Read] = E.B.CreateLoad(Read->Ty, S.Fetched[{Turn, Read}]);
    for (auto [Operand, Shared] : zip_equal(S.Operands, S.Shared)) {
      Value *V = Tasklets.evaluate(*Operand, At, Done);
      E.B.CreateStore(
          V, E.B.CreateGEP(Operand->Ty, Shared, placeOf(S, Buffer, Place)));
    }
  });
}

/// With \p TestedTerm, only for the outputs that have that term.
void ProductKernel::addTerm(Value *Term, Value *TestedTerm) {
  std::array<SmallVector<TaskletEmitter::Known, LongSide>, 2> Operands;
  for (auto [S, Known] : zip(Sides, Operands)) {
    Known.resize(S.Count);
    for (auto [Operand, Shared] : zip_equal(S.Operands, S.Shared))
      for (int64_t First = 0; First < S.Count; First += Run) {
        Value *Vector = E.B.CreateAlignedLoad(
            FixedVectorType::get(Operand->Ty, Run),
            E.B.CreateGEP(Operand->Ty, Shared,
                          placeOf(S, Term, offsetOf(S, E.constant(First)))),
            Align(Run * bytesOf(Operand)));
        for (int64_t Lane : seq(Run))
          Known[First + Lane][Operand] = E.B.CreateExtractElement(Vector, Lane);
      }
  }
  forEachOutput(TestedTerm, [&](int64_t Row, int64_t Column, const Site &At,
                                AllocaInst *Sum) {
    TaskletEmitter::Known Done = Operands[0][Row];
    Done.insert_range(Operands[1][Column]);
    Value *Old = E.B.CreateLoad(T.Value->Ty, Sum);
    forEachNode(T.Value, [&](const Expr &X) {
      if (X.K == Expr::Read && X.Source->hasSameAddress(T.write()))
        Done[&X] = Old;
    });
    Value *New = Tasklets.evaluate(*T.Value, At, Done);
    if (TestedTerm)
      New = E.B.CreateSelect(E.test(Tests.HasTerm, At.Iterators), New, Old);
    E.B.CreateStore(New, Sum);
  });
}

void ProductKernel::addSlab(Value *FirstTerm, Value *Buffer) {
  Value *IsWhole = E.B.getTrue();
  for (unsigned Corner : seq(8U)) {
    Values At = Iterators;
    At[C.RowDim] = E.add(Sides[0].First, Corner & 1 ? Sides[0].tile() - 1 : 0);
    At[C.ColumnDim] =
        E.add(Sides[1].First, Corner & 2 ? Sides[1].tile() - 1 : 0);
    At[C.SumDim] = E.add(FirstTerm, Corner & 4 ? Depth - 1 : 0);
    IsWhole = E.B.CreateAnd(E.test(Tests.HasTerm, At), IsWhole);
  }
  auto Add = [&](bool IsTested) {
    locateThread(/*Afresh=*/IsTested);
    E.forRange(E.constant(0), E.constant(Depth), E.constant(1),
               IsTested ? LoopHint::Final : LoopHint::Unrolled,
               [&](Value *Term) {
                 Value *Place = E.add(Buffer, Term);
                 addTerm(Place, IsTested ? E.add(FirstTerm, Term) : nullptr);
               });
  };
  E.ifThen(IsWhole, [&] { Add(false); }, [&] { Add(true); });
}

/// Bounds move one way along a side, so the tile's first and last decide.
Span ProductKernel::termsOfTile() {
  const ContractionBounds &Bounds = Tests.Bounds;
  auto SpanOf = [&](const Interval &Range, const Values &At) {
    Value *Begin = E.evaluate(Range.Min, At);
    return Span{Begin, E.add(E.evaluate(Range.Max, At), 1)};
  };
  auto Narrow = [&](Span &Range, Span By) {
    Range = {E.max(Range.Begin, By.Begin), E.min(Range.End, By.End)};
  };
  std::array<Span, 2> Own = {SpanOf(Bounds.Rows, Iterators),
                             SpanOf(Bounds.Columns, Iterators)};
  for (auto [S, Range] : zip(Sides, Own))
    Narrow(Range, {S.First, E.add(S.First, S.tile())});
  auto NarrowByEnds = [&](Span &Range, const std::optional<Interval> &By,
                          unsigned Which) {
    if (!By)
      return;
    Values At = Iterators;
    At[Sides[Which].Dim] = Own[Which].Begin;
    Span First = SpanOf(*By, At);
    At[Sides[Which].Dim] = E.add(Own[Which].End, -1);
    Span Last = SpanOf(*By, At);
    Narrow(Range, {E.min(First.Begin, Last.Begin), E.max(First.End, Last.End)});
  };
  Span Terms = SpanOf(Bounds.Terms, Iterators);
  NarrowByEnds(Own[1], Bounds.ColumnsOfRow, 0);
  NarrowByEnds(Terms, Bounds.TermsOfRow, 0);
  NarrowByEnds(Terms, Bounds.TermsOfColumn, 1);
  for (const Span &Range : Own)
    Terms.End = E.B.CreateSelect(E.B.CreateICmpSLT(Range.Begin, Range.End),
                                 Terms.End, Terms.Begin);
  return Terms;
}

void ProductKernel::computeTile() {
  Span Terms = termsOfTile();
  E.ifThen(E.B.CreateICmpSLT(Terms.Begin, Terms.End), [&] {
    locateThread(/*Afresh=*/true);
    runFused(/*IsAfter=*/false);
    forEachOutput(
        Terms.Begin, [&](int64_t, int64_t, const Site &At, AllocaInst *Sum) {
          E.B.CreateStore(Constant::getNullValue(T.Value->Ty), Sum);
          E.ifThen(E.test(Tests.HasOutput, At.Iterators),
                   [&] { E.B.CreateStore(Tasklets.load(T.write(), At), Sum); });
        });
    // One turn more than there are slabs: the last fetches only padding.
    Value *Slabs =
        E.divideUp(E.subtract(Terms.End, Terms.Begin), E.constant(Depth));
    E.forRange(E.constant(0), E.add(Slabs, 1), 1, [&](Value *Slab) {
      Value *FirstTerm = E.add(Terms.Begin, E.multiply(Slab, Depth));
      Value *Buffer = E.multiply(E.B.CreateAnd(Slab, 1), Depth);
      for (Side &S : Sides)
        fetch(S, FirstTerm);
      E.ifThen(E.B.CreateIsNotNull(Slab), [&] {
        Value *Previous = E.add(FirstTerm, -Depth);
        addSlab(Previous, E.subtract(E.constant(Depth), Buffer));
      });
      for (Side &S : Sides)
        publish(S, FirstTerm, Buffer);
      K.barrier();
    });
    locateThread(/*Afresh=*/true);
    forEachOutput(
        Terms.Begin, [&](int64_t, int64_t, const Site &At, AllocaInst *Sum) {
          E.ifThen(E.test(Tests.HasOutput, At.Iterators), [&] {
            Tasklets.store(T.write(), At, E.B.CreateLoad(T.Value->Ty, Sum));
          });
        });
    runFused(/*IsAfter=*/true);
  });
}

void ProductKernel::launch(const Values &Outer) {
  IterationBox Batch(E, ArrayRef(Plan.Box).drop_back(2), Outer);
  IterationBox Outputs(E, ArrayRef(Plan.Box).take_back(2), Outer);
  Values Grid;
  for (unsigned N : {1, 0})
    Grid.push_back(E.divideUp(Outputs.Extents[N], E.constant(Sides[N].tile())));
  if (!Batch.Extents.empty())
    Grid.push_back(Batch.size(E));
  K.launch(
      "product" + Twine(Sides[0].tile()), {WeftBlockThreads, 1, 1}, Grid, [&] {
        for (Side &S : Sides)
          for (const Expr *Operand : S.Operands)
            S.Shared.push_back(
                K.sharedArray(Operand->Ty, 2 * Depth * (S.tile() + Run)));
        while (int64_t(Sums.size()) < Sides[0].Count * Sides[1].Count)
          Sums.push_back(E.stackSlot(T.Value->Ty));
        K.forEachPoint(Grid, /*ByBlock=*/true, [&](ArrayRef<Value *> Point) {
          Values Iterations = Outer;
          Batch.decode(E, Point.back(), Iterations);
          Iterators = Plan.iteratorsOf(E, T, Iterations);
          for (auto [N, S] : enumerate(Sides))
            S.First =
                E.add(Outputs.Firsts[N], E.multiply(Point[1 - N], S.tile()));
          E.ifThen(E.test(Plan.HasWork, Iterations), [&] { computeTile(); });
        });
      });
}

static void launchOwnKernel(KernelBuilder &K, const KernelPlan &Plan,
                            const Values &Outer) {
  Emitter &E = K.E;
  Sizes Guess(E.R);
  const Tasklet &T = *Plan.Content->Task;
  const Contraction &C = Plan.Content->Product;
  auto LaunchSmall = [&] {
    ProductKernel(K, Plan, Guess, ShortSide, ShortSide).launch(Outer);
  };
  // A large rectangle leaves registers for no more than two operands.
  if (T.Memlets.size() > 4 ||
      C.RowOperands.size() + C.ColumnOperands.size() > 2)
    return LaunchSmall();
  int64_t Columns = widestElement(T) > sizeof(float) ? ShortSide : LongSide;
  // Large tiles pay once there is a whole one for each processor.
  IterationBox All(E, Plan.Box, Outer);
  for (auto [Extent, Count] :
       zip(reverse(All.Extents), std::array{Columns, LongSide}))
    Extent = E.B.CreateUDiv(Extent, E.constant(Count * ThreadsAcross));
  Value *Tiles = All.size(E);
  if (isa<Constant>(Tiles) && cast<Constant>(Tiles)->isNullValue())
    return LaunchSmall();
  Value *Processors =
      E.call("weft_rt_device_processors", E.B.getInt64Ty(), K.Run);
  E.ifThen(
      E.B.CreateICmpSGE(Tiles, Processors),
      [&] { ProductKernel(K, Plan, Guess, LongSide, Columns).launch(Outer); },
      LaunchSmall);
}

void weft::launchProduct(KernelBuilder &K, const KernelPlan &Plan,
                         const Values &Outer) {
  Emitter &E = K.E;
  const Scope &Node = *Plan.Content;
  if (!Node.Product.Blas)
    return launchOwnKernel(K, Plan, Outer);
  E.ifThen(E.test(Plan.HasWork, Outer), [&] {
    Value *Gemm =
        describeGemm(E, K.Loops.tasklets(), Node, Plan.Product->Bounds,
                     Plan.iteratorsOf(E, *Node.Task, Outer));
    Value *IsTaken =
        E.call("weft_rt_launch_gemm", E.B.getInt64Ty(), {K.Run, Gemm});
    E.ifThen(E.B.CreateIsNull(IsTaken),
             [&] { launchOwnKernel(K, Plan, Outer); });
  });
}
