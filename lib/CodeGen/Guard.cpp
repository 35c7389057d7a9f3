//===- Guard.cpp - Chooses between Weft's code and the original -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Guard.h"

#include "weft/Analysis/Folding.h"
#include "weft/Analysis/Sizes.h"
#include "weft/CodeGen/Errno.h"
#include "weft/Graph/Convolution.h"
#include "weft/Runtime/Abi.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace llvm;
using namespace weft;

/// Below this, the guard and the set-up would eat the gain.
static constexpr int64_t FewestCycles = 6000;
static constexpr int64_t ShortestSum = 4, ShortLoop = 16;
/// In a smaller triangle, most iterations are left over from the register
/// tiles.
static constexpr int64_t TilesInTriangle = 5;
/// Cautious shares of a run's estimated time by which the original is slower.
static constexpr double SavedByThreads = 0.33, LeastSaved = 0.2, MostSaved = 1;

static bool isShort(const SourceLoop &L) { return L.runsAtMost(ShortLoop); }

/// For a table, that is what all its rows together cover of a row.
static StridedRange rangeOf(const Assumptions::Footprint &F) {
  if (F.Data->HoistedLoad)
    return {};
  unsigned Levels = F.Data->Tables.size();
  return {
      ArrayRef(F.Data->Strides).drop_front(Levels).vec(),
      boxesAround(
          Levels == 0
              ? F.Elements
              : F.Elements.project_out(isl::dim::set, 0, Levels).coalesce())};
}

Guard::Guard(Region &R) : R(R), Rows(R) {
  // With threads as the only gain, work elsewhere does not count.
  auto Counts = [&](const Scope &Node) {
    return !R.Estimate.NeedsThreads || R.Root->threadsOf(Node);
  };
  unsigned Deepest = 0;
  R.Root->forEach([&](const Scope &Node) {
    if (Node.Task && Counts(Node))
      Deepest = std::max(Deepest, Node.Task->depth());
  });
  R.Root->forEach([&](const Scope &Node) {
    if (Node.Task && Counts(Node) && Node.Task->depth() == Deepest)
      Heaviest.push_back(
          {&Node, boundingBox(Node.Task->Domain), densityOf(*Node.Task)});
  });
  for (const Assumptions::Footprint &F : R.Assumed.Footprints) {
    Ranges.push_back(rangeOf(F));
    Tested.emplace_back(R, *F.Data);
  }
}

static Value *isSmall(Emitter &E, const Monomial &Parameter) {
  constexpr int64_t Limit = int64_t(1) << Region::ParameterBits;
  Value *V = E.evaluate(Polynomial(Parameter, 1));
  return E.B.CreateICmpULT(E.B.CreateAdd(V, E.constant(Limit)),
                           E.constant(2 * Limit));
}

static Value *areApart(Emitter &E, ByteRange X, ByteRange Y) {
  Value *IsBelow = E.B.CreateICmpSLE(X.End, Y.Begin);
  return E.B.CreateOr(IsBelow, E.B.CreateICmpSLE(Y.End, X.Begin));
}

static Value *missesCells(Emitter &E, const Hoisted::Hazard &Store) {
  SaveAndRestore<Value *> Checked(E.Overflow, E.B.getFalse());
  ByteRange Written = Extremes(E, Store.Elements).bytes(E, *Store.Data);
  Value *Misses = E.B.CreateNot(std::exchange(E.Overflow, nullptr));
  for (const Container *Cell : Store.Cells)
    Misses = E.B.CreateAnd(
        Misses, areApart(E, Written, Extremes(E, {}).bytes(E, *Cell)));
  return Misses;
}

/// Loads from a spare slot when the loops would not have loaded at all, or
/// unless the values that lead there are \p Current.
static void makeSafe(Emitter &E, Instruction &Copy, const Hoisted &H,
                     Value *Current) {
  IRBuilder<> &B = E.B;
  if (Copy.isIntDivRem()) {
    Value *Divisor = Copy.getOperand(1), *Traps = B.CreateIsNull(Divisor);
    auto *Ty = cast<IntegerType>(Copy.getType());
    if (is_contained({Instruction::SDiv, Instruction::SRem},
                     Copy.getOpcode())) {
      Value *IsLeast = B.CreateICmpEQ(
          Copy.getOperand(0), ConstantInt::get(Ty, Ty->getMask().lshr(1) + 1));
      Traps = B.CreateOr(
          Traps,
          B.CreateAnd(IsLeast, B.CreateICmpEQ(
                                   Divisor, ConstantInt::getAllOnesValue(Ty))));
    }
    Copy.setOperand(1, B.CreateSelect(Traps, ConstantInt::get(Ty, 1), Divisor));
  }
  auto *Load = dyn_cast<LoadInst>(&Copy);
  if (!Load ||
      (isa<Constant>(Load->getPointerOperand()) &&
       isDereferenceableAndAlignedPointer(Load->getPointerOperand(),
                                          Load->getType(), Load->getAlign(),
                                          E.module().getDataLayout())) ||
      (isl_set_plain_is_universe(H.When.get()) == isl_bool_true &&
       Current == B.getTrue()))
    return;
  Value *Runs = B.CreateAnd(E.test(H.When), Current);
  for (unsigned N : seq(countOf(H.When.dim(isl::dim::param))))
    Runs = B.CreateAnd(
        Runs,
        isSmall(E, E.R.monomialOf(H.When.get_dim_id(isl::dim::param, N))));
  AllocaInst *Spare = E.stackSlot(Load->getType());
  Spare->setAlignment(std::max(Spare->getAlign(), Load->getAlign()));
  B.CreateStore(Constant::getNullValue(Load->getType()), Spare);
  Load->setOperand(0, B.CreateSelect(Runs, Load->getPointerOperand(), Spare));
  Load->setAAMetadata(AAMDNodes());
}

void Guard::emitPrologue(Emitter &E) {
  // The loops may never have looked at a value that is undefined.
  auto Define = [&](Value *Original, Value *V) {
    bool IsTested = V->getType()->isIntOrPtrTy();
    E.Inputs[Original] = IsTested && !isGuaranteedNotToBeUndefOrPoison(V)
                             ? E.B.CreateFreeze(V)
                             : V;
  };
  auto DefineIfOutside = [&](Value *V) {
    if (!isa<Constant>(V) && E.R.Nest.isLoopInvariant(V) && !E.Inputs.count(V))
      Define(V, V);
  };
  for_each(E.R.Inputs, DefineIfOutside);
  Value *Current = E.B.getTrue();
  for (const Hoisted &H : E.R.Prologue) {
    for_each(H.Operands, DefineIfOutside);
    for (const Hoisted::Hazard &Store : H.Hazards)
      Current = E.B.CreateAnd(missesCells(E, Store), Current);
    Instruction *Copy = H.Original->clone();
    for (auto [N, Operand] : enumerate(H.Operands))
      Copy->setOperand(N, E.input(Operand));
    Copy->dropUBImplyingAttrsAndUnknownMetadata(LLVMContext::MD_tbaa);
    Copy->dropPoisonGeneratingAnnotations();
    makeSafe(E, *Copy, H, Current);
    Define(H.Original, E.B.Insert(Copy));
  }
  E.InputsAreCurrent = Current;
}

/// The loop around \p Node that has been tiled through time, if any.
static const Scope *timeLoopOf(const Region &R, const Scope &Node) {
  const Scope *Time = nullptr;
  for (const Scope *Loop : R.Root->loopsAround(Node))
    if (Loop->isSlanted())
      Time = &Loop->body();
  return Time;
}

/// A plan assumes that the dimensions of its register tile are long.
Value *Guard::emitShapeTest(Emitter &E, const Work &W) const {
  Value *Fits = E.B.getTrue();
  auto Require = [&](unsigned Dim, int64_t Least) {
    Fits = E.B.CreateAnd(
        E.B.CreateICmpSGE(E.extent(W.Box[Dim]), E.constant(Least)), Fits);
  };
  const Contraction &C = W.Node->Product;
  if (C.Windows) {
    auto SizeOf = [&](ArrayRef<unsigned> Dims) {
      Value *Size = E.constant(1);
      for (unsigned Dim : Dims)
        Size = E.multiply(Size, E.extent(W.Box[Dim]));
      return Size;
    };
    // Even a fraction of a tile beats a sum that waits for each of its terms.
    bool SumsInnermost = C.SumDim + 1 == W.Node->Task->depth();
    Value *Rows = SizeOf(C.Windows->Rows.Dims);
    Fits = E.B.CreateAnd(
        E.B.CreateICmpSGE(Rows,
                          E.constant(SumsInnermost || C.Windows->skipsTerms()
                                         ? 1
                                         : C.TileRows / 2)),
        E.B.CreateICmpSGE(E.multiply(Rows, SizeOf(C.Windows->Columns.Dims)),
                          E.constant(C.tileColumns())));
  } else if (W.Node->K == Scope::Library) {
    Require(C.RowDim, C.TileRows);
    Require(C.ColumnDim, C.Lanes);
    Require(C.SumDim, ShortestSum);
  }
  if (const Scope *Time = timeLoopOf(R, *W.Node);
      Time && (R.Estimate.NeedsManySweeps || R.Estimate.NeedsThreads)) {
    std::vector<const Scope *> Tiles = R.Root->loopsAround(*Time);
    const Row &Wave = (*find_if(Tiles, std::mem_fn(&Scope::isSlanted)))
                          ->Rows.at(W.Node->Task->Id);
    Require(Wave.Dim, int64_t(2) * Wave.TileSize);
    Require(Time->Rows.at(W.Node->Task->Id).Dim, FewestTiledSteps);
  }
  const Tasklet &T = *W.Node->Task;
  std::vector<const Scope *> Around = R.Root->loopsAround(*W.Node);
  // Repeats that have been moved inside may turn out to be a single one.
  if (W.Node->K != Scope::Library && !Around.empty())
    if (unsigned Dim = Around.back()->Rows.at(T.Id).Dim;
        Dim + 1 < T.depth() && !isShort(*T.Loops[Dim]) &&
        !T.Loops[Dim]->CountsBlocks && isTimeLoop(R, T, Dim))
      Require(Dim, ShortestSum);
  for (const Scope *Loop : Around)
    if (unsigned Dim = Loop->Rows.at(T.Id).Dim;
        Loop->Place.grain() > 1 && !isShort(*T.Loops[Dim]))
      Require(Dim, W.Density < 1
                       ? TilesInTriangle * Loop->Place.grain()
                       : int64_t(Loop->Place.Lanes) * Loop->Place.Copies);
  return Fits;
}

Value *Guard::emitSizeTest(Emitter &E) const {
  Value *Total = E.constant(0);
  for (const Work &W : Heaviest) {
    const Tasklet &T = *W.Node->Task;
    // Threads must pay within each iteration of the loops around them.
    unsigned Outside = 0;
    if (R.Estimate.NeedsThreads)
      for (const Scope *Loop : R.Root->loopsAround(*R.Root->threadsOf(*W.Node)))
        Outside |= unsigned(!Loop->Rows.at(T.Id).isTile())
                   << Loop->Rows.at(T.Id).Dim;
    for (unsigned Dim : seq(T.depth()))
      Outside |= unsigned(T.Loops[Dim]->CountsBlocks) << Dim;
    if (const Scope *Time = timeLoopOf(R, *W.Node);
        Time && R.Estimate.NeedsManySweeps)
      Outside |= 1U << Time->Rows.at(T.Id).Dim;
    Value *Cycles = E.constant(
        int64_t(std::ceil(W.Node->Cycles * CycleFraction * W.Density)));
    for (unsigned Dim : seq(T.depth()))
      if (!(Outside >> Dim & 1))
        Cycles = E.multiply(E.extent(W.Box[Dim]), Cycles);
    Total = E.add(Total,
                  E.B.CreateSelect(emitShapeTest(E, W), Cycles, E.constant(0)));
  }
  int64_t Least = R.Estimate.NeedsThreads || R.Estimate.NeedsManySweeps
                      ? 2 * WeftCyclesPerWorker
                      : FewestCycles;
  Value *Needed = E.constant(Least * CycleFraction);
  if (!Rows.isEmpty()) {
    // The share of the new code's time that is saved pays for the walk.
    double Saved =
        R.Estimate.NeedsThreads
            ? SavedByThreads
            : std::clamp(R.Estimate.SerialSpeedup - 1, LeastSaved, MostSaved);
    Needed = E.add(
        Needed, E.multiply(Rows.emitCycles(E), int64_t(CycleFraction / Saved)));
  }
  return E.B.CreateICmpSGE(Total, Needed);
}

/// Once inlining makes them constants, LLVM rounds the product in a * b + x on
/// its own, and rewrites pow(x, y). The kernel might not see those constants.
Value *Guard::emitFoldingTest(Emitter &E) {
  Value *Differs = E.B.getFalse();
  auto NoteIfConstant = [&](ArrayRef<Value *> Operands,
                            ArrayRef<double> OnlyIfAmong = {}) {
    if (is_contained(Operands, nullptr) || all_of(Operands, IsaPred<Constant>))
      return;
    Value *All = E.B.getInt1(OnlyIfAmong.empty()),
          *First = E.input(Operands[0]);
    for (double Own : OnlyIfAmong)
      All = E.B.CreateOr(
          E.B.CreateFCmpOEQ(First, ConstantFP::get(First->getType(), Own)),
          All);
    for (Value *V : Operands)
      All = E.B.CreateAnd(
          E.B.CreateIntrinsic(Intrinsic::is_constant, V->getType(), E.input(V)),
          All);
    Differs = E.B.CreateOr(All, Differs);
  };
  // An operand that is no input of the region is null.
  auto Check = [&](const CallInst &Call, ArrayRef<Value *> Operands) {
    if (Call.getIntrinsicID() == Intrinsic::fmuladd) {
      NoteIfConstant(Operands.take_front(countFoldedOperands(Call)));
    } else if (Call.getCalledFunction()->getName().contains("pow") &&
               Operands.size() >= 2) {
      NoteIfConstant(Operands[0]);
      if (Call.getArgOperand(1)->getType()->isFloatingPointTy())
        NoteIfConstant(Operands[1], RewrittenExponents);
      else
        NoteIfConstant(Operands[1]);
    }
  };
  for (const Tasklet *T : E.R.allTasklets()) {
    forEachNode(T->Value, [&](const Expr &X) {
      if (X.K == Expr::Operation && isa<CallInst>(X.Origin))
        Check(*cast<CallInst>(X.Origin),
              map_to_vector(X.Operands, [](const Expr *Y) {
                return Y->K == Expr::Input ? Y->Origin : nullptr;
              }));
    });
    if (!T->Opaque)
      continue;
    auto AsInput = [&](Value *V) {
      return E.R.Nest.isLoopInvariant(V)
                 ? V
                 : T->Opaque->Invariants.lookup(cast<Instruction>(V));
    };
    for (const BasicBlock *BB : T->Opaque->Blocks)
      for (const Instruction &I : *BB)
        if (const auto *Call = dyn_cast<CallInst>(&I);
            Call && !T->Opaque->Invariants.count(Call))
          Check(*Call, map_to_vector(Call->args(), AsInput));
  }
  return E.B.CreateNot(Differs);
}

Value *Guard::emitAssumptions(Emitter &E, FootprintMap &Footprints) const {
  IRBuilder<> &B = E.B;
  Value *Holds =
      B.CreateAnd(B.CreateNot(E.test(R.Assumed.Violated)), E.InputsAreCurrent);
  auto Require = [&](Value *Condition) {
    Holds = B.CreateAnd(Condition, Holds);
  };
  for (const auto &[Name, Parameter] : R.islParameters())
    Require(isSmall(E, Parameter));
  for (const Assumptions::NoWrap &Index : R.Assumed.Indices) {
    Extremes S(E, Index.Values);
    for (const MaskedFootprint &Tests : Tested)
      if (std::optional<Span> Used = Tests.valuesOf(E, Index))
        std::tie(S.Least, S.Most) = std::tie(Used->Begin, Used->End);
    Value *AboveMin = B.CreateICmpSGE(S.Least, E.constant(Index.Min));
    Value *BelowMax = B.CreateICmpSLE(S.Most, E.constant(Index.Max));
    Require(B.CreateOr(B.CreateAnd(AboveMin, BelowMax), S.IsEmpty));
  }

  // Calls set the errno of their worker, so the loops must not point at it.
  Value *Errno = R.setsErrno()
                     ? B.CreatePtrToInt(errnoAddress(E), B.getInt64Ty())
                     : nullptr;
  for (auto [F, Range, Tests] :
       zip_equal(R.Assumed.Footprints, Ranges, Tested)) {
    Extremes S(E, Range);
    if (F.NeedsDistinctRows)
      Require(S.hasDistinctRows(E));
    ByteRange Bytes = Tests.narrow(E, S.bytes(E, *F.Data));
    if (!F.Data->Tables.empty())
      continue;
    Footprints[F.Data] = Bytes;
    if (Errno)
      Require(B.CreateICmpUGE(E.subtract(Errno, Bytes.Begin),
                              E.subtract(Bytes.End, Bytes.Begin)));
  }
  for (auto [First, Second] : R.Assumed.Disjoint) {
    Value *Apart = areApart(E, Footprints.at(First), Footprints.at(Second));
    if (is_contained(First->Twins, Second))
      Apart = B.CreateOr(
          Apart, B.CreateICmpEQ(E.input(First->Base), E.input(Second->Base)));
    Require(Apart);
  }
  return Rows.emitTest(E, Holds, Footprints, Errno);
}
