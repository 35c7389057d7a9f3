//===- WorkEstimate.cpp - What a run would cost on host and device --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "WorkEstimate.h"

#include "weft/Analysis/Sizes.h"
#include "weft/Runtime/OffloadAbi.h"

using namespace llvm;
using namespace weft;

/// The share of reads that reach memory, where iterations read the same.
static constexpr double CachedShare = 1.0 / 8, TiledShare = 1.0 / 64;

static unsigned dimensionsOf(const Tasklet &T, ArrayRef<const Scope *> Loops) {
  unsigned Dims = 0;
  for (const Scope *Loop : Loops)
    Dims |= 1U << Loop->Rows.at(T.Id).Dim;
  return Dims;
}

/// For one instance.
static double bytesMoved(const Region &R, const Tasklet &T, unsigned HostDims) {
  SmallMapVector<std::pair<const Container *, unsigned>, double, 8> Streams;
  for (const Memlet *M : T.Memlets) {
    bool IsReused = any_of(seq(T.depth()), [&](unsigned Dim) {
      return !(HostDims >> Dim & 1) && !R.dependsOn(*M, Dim);
    });
    if (!M->Data->isTemporary())
      Streams[{M->Data, M->IsWrite}] =
          M->Data->ElementBytes * (IsReused ? CachedShare : 1);
  }
  double Bytes = 0;
  for (double Own : make_second_range(Streams))
    Bytes += Own;
  return Bytes;
}

/// All instructions of the body are taken to run equally often.
void WorkEstimate::addOpaque(const Region &R, const Tasklet &T, double Cycles) {
  const OpaqueBody &Body = *T.Opaque;
  double Instructions = 0, Accesses = 0, Bytes = 0, Doubles = 0;
  for (const BasicBlock *BB : Body.Blocks)
    for (const Instruction &I : *BB) {
      ++Instructions;
      if (!isa<LoadInst, StoreInst>(I)) {
        Doubles += I.getType()->isDoubleTy() && !isa<PHINode>(I);
      } else if (!Body.Invariants.count(&I)) {
        ++Accesses;
        Bytes +=
            double(I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)));
      }
    }
  double Runs = Body.Instructions / Instructions;
  auto Add = [&](size_t Field, unsigned Dims, double Factor) {
    Shares.push_back({Field, T.Id, Dims, Factor});
  };
  Add(offsetof(WeftWork, HostCycles), 1, Cycles);
  Add(offsetof(WeftWork, SerialSteps), 0, Runs * Accesses);
  Add(offsetof(WeftWork, MemoryBytes), 1, Runs * Bytes);
  Add(offsetof(WeftWork, DoubleOperations), 1, Runs * Doubles);
  Add(offsetof(WeftWork, OtherOperations), 1, Body.Instructions);
  for (const Memlet *M : T.Memlets)
    if (!M->Relation.is_single_valued().is_true() &&
        !isEmpty(M->Relation.range()))
      Walks.emplace_back(
          StridedRange{M->Data->Strides, boxesAround(M->Relation.range())},
          R.dependsOn(*M, 0));
}

void WorkEstimate::addKernel(const Region &R, const Scope &Kernel) {
  std::vector<const Scope *> HostLoops = R.Root->loopsAround(Kernel);
  const Tasklet &First = *Kernel.tasklets().front();
  double Launches = 1;
  for (const Scope *Loop : HostLoops)
    Launches *= 1 + std::abs(Loop->Rows.at(First.Id).Skew);
  Shares.push_back({offsetof(WeftWork, Launches), First.Id,
                    dimensionsOf(First, HostLoops), Launches});

  bool Reduces = false;
  Kernel.forEach([&](const Scope &Node) {
    Reduces |= Node.K == Scope::Reduce;
    if (!Node.Task)
      return;
    const Tasklet &T = *Node.Task;
    if (T.Opaque)
      return addOpaque(R, T, Node.Cycles);
    unsigned All = maskTrailingOnes<unsigned>(T.depth());
    unsigned HostDims = dimensionsOf(T, HostLoops);
    double Density = densityOf(T);
    auto Add = [&](size_t Field, unsigned Dims, double Factor) {
      Shares.push_back({Field, T.Id, Dims, Factor});
    };
    std::vector<const Scope *> Serial = Kernel.loopsAround(Node);
    erase_if(Serial,
             [&](const Scope *Loop) { return Reduces || Loop->Place.Grid; });
    bool IsProduct = Node.K == Scope::Library;
    Add(offsetof(WeftWork, HostCycles), All, Density * Node.Cycles);
    Add(offsetof(WeftWork, SerialSteps),
        HostDims |
            (IsProduct ? 1U << Node.Product.SumDim : dimensionsOf(T, Serial)),
        1);
    Add(offsetof(WeftWork, MemoryBytes), All,
        Density * bytesMoved(R, T, HostDims) * (IsProduct ? TiledShare : 1));
    std::array<double, 2> Operations = {};
    forEachNode(T.Value, [&](const Expr &X) {
      Operations[X.Ty->isDoubleTy()] += !X.Operands.empty();
    });
    Add(offsetof(WeftWork, OtherOperations), All, Density * Operations[0]);
    Add(offsetof(WeftWork, DoubleOperations), All, Density * Operations[1]);
  });
}

WorkEstimate::WorkEstimate(const Region &R) {
  for (const Tasklet *T : R.allTasklets())
    Boxes.push_back(boundingBox(T->Domain));
  R.Root->forEach([&](const Scope &S) {
    if (S.K == Scope::Kernel)
      addKernel(R, S);
  });
}

Value *WorkEstimate::emitField(Emitter &E, size_t Field) const {
  Type *Double = E.B.getDoubleTy();
  Value *Sum = ConstantFP::get(Double, 0);
  for (const Share &S : Shares) {
    if (S.Field != Field || S.Factor == 0)
      continue;
    Value *Product = ConstantFP::get(Double, S.Factor);
    for (auto [Dim, Range] : enumerate(Boxes[S.Task]))
      if (S.Dims >> Dim & 1)
        Product =
            E.B.CreateFMul(E.B.CreateSIToFP(E.extent(Range), Double), Product);
    Sum = E.B.CreateFAdd(Product, Sum);
  }
  return Sum;
}

/// The most elements that an opaque row's regular loops go through. Their trips
/// are otherwise only guessed.
Value *WorkEstimate::emitLongestWalk(Emitter &E) const {
  auto Real = [&](Value *V) {
    return E.B.CreateSIToFP(E.max(V, E.constant(1)), E.B.getDoubleTy());
  };
  Value *Longest = Real(E.constant(1));
  for (const auto &[Range, IsDivided] : Walks) {
    Value *Elements = Real(E.constant(1));
    Extremes Box(E, Range);
    for (Value *Count : Box.Counts)
      Elements = E.B.CreateFMul(Elements, Real(Count));
    if (IsDivided)
      Elements = E.B.CreateFDiv(Elements, Real(E.extent(Boxes[0][0])));
    Longest = E.B.CreateMaxNum(Longest, Elements);
  }
  return Longest;
}

Value *WorkEstimate::emitHostCycles(Emitter &E) const {
  return emitField(E, offsetof(WeftWork, HostCycles));
}

Value *WorkEstimate::emit(Emitter &E, Value *Scale, Value *SerialSteps) const {
  Value *Work = E.stackSlot(
      ArrayType::get(E.B.getDoubleTy(), sizeof(WeftWork) / sizeof(double)));
  for (size_t Field = 0; Field < sizeof(WeftWork); Field += sizeof(double)) {
    Value *Estimate = emitField(E, Field);
    if (Field == offsetof(WeftWork, SerialSteps)) {
      Estimate = SerialSteps ? SerialSteps : Estimate;
      if (!Walks.empty())
        Estimate = E.B.CreateMaxNum(Estimate, emitLongestWalk(E));
    } else if (Scale && Field != offsetof(WeftWork, Launches)) {
      Estimate = E.B.CreateFMul(Estimate, Scale);
    }
    E.B.CreateStore(Estimate, E.byteOffset(Work, E.constant(int64_t(Field))));
  }
  return Work;
}
