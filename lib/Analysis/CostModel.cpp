//===- CostModel.cpp - Estimated cycles -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/CostModel.h"

#include "weft/Analysis/Operations.h"
#include "weft/Analysis/VectorMath.h"

#include "llvm/IR/IntrinsicInst.h"

#include <cmath>

using namespace llvm;
using namespace weft;

// Throughputs and latencies that recent x86 and Arm server cores share.
static constexpr double LoadsPerCycle = 2, StoresPerCycle = 1;
static constexpr double ArithmeticPerCycle = 2, IssuedPerCycle = 4;
static constexpr double DivisionCycles = 5, CallCycles = 30;
static constexpr double FloatLatency = 4, DivisionLatency = 15;
static constexpr double ForwardingLatency = 7;
static constexpr double AddressRegisters = 12;
/// Into L1, L2 and L3.
static constexpr std::array<double, 3> BytesPerCycle = {48, 20, 8};
static constexpr double UsableCacheShare = 0.6;
/// The prefetcher follows this many streams; past that, each new run stalls for
/// as long as so many bytes would take.
static constexpr double PrefetchedStreams = 20, BytesLostPerRun = 256;

struct CostModel::Demand {
  double Loads = 0, Stores = 0, Arithmetic = 0, Serial = 0;
  /// Values that stay in registers for the whole innermost loop.
  double Accumulators = 0, Constants = 0, Pointers = 0;
  /// Accesses that each land on a new cache line.
  double Scattered = 0;
};

static bool varies(unsigned Dimensions, const Band *Rows, const Tasklet &T) {
  return Rows && (Dimensions >> Rows->at(T.Id).Dim & 1);
}

/// Jammed copies are then at different points of the loop, and share nothing.
static bool isSkewed(const Band *Rows) {
  return Rows && Rows->begin()->second.Skew != 0;
}

static bool isDivision(const Expr &E) {
  if (E.K != Expr::Operation)
    return false;
  return isSquareRoot(E) ||
         cast<Instruction>(E.Origin)->getOpcode() == Instruction::FDiv;
}

static bool isUnfusedMultiplyAdd(const Expr &E, const MachineModel &Machine) {
  const auto *Call = dyn_cast_or_null<IntrinsicInst>(E.Origin);
  return Call && Call->getIntrinsicID() == Intrinsic::fmuladd &&
         !Machine.HasFma;
}

/// A multiplication that the back end will fuse with the addition after it.
static bool isFusedAway(const Expr &E, const MachineModel &Machine) {
  const auto *I = dyn_cast_or_null<Instruction>(E.Origin);
  return E.K == Expr::Operation && Machine.HasFma &&
         I->getOpcode() == Instruction::FMul && I->hasAllowContract() &&
         I->hasOneUse() &&
         is_contained({Instruction::FAdd, Instruction::FSub},
                      I->user_back()->getOpcode());
}

static bool runsLaneByLane(const Expr &E) {
  return !hasVectorForm(E) || (!isSpeculatable(E) && !isSquareRoot(E));
}

static bool isLibraryCall(const Expr &E) {
  const auto *Call = dyn_cast<CallInst>(E.Origin);
  return Call && Call->getType()->isFloatingPointTy() &&
         !is_contained({Intrinsic::minnum, Intrinsic::maxnum},
                       Call->getIntrinsicID());
}

unsigned CostModel::lanesFor(const Group &Tasklets) const {
  unsigned Widest = 1;
  for (const Tasklet *T : Tasklets) {
    if (T->Opaque)
      return 1;
    Widest = std::max(Widest, widestElement(*T));
  }
  return Widest > 8 ? 1 : std::max(Machine.VectorBytes / Widest, 1U);
}

bool CostModel::staysInside(const Container &C, const Group &Tasklets) const {
  return C.isTemporary() && all_of(R.memletsOf(C), [&](const Memlet *M) {
           return is_contained(Tasklets, M->Owner);
         });
}

void CostModel::addAccess(Demand &D, const Memlet &M, const Group &Tasklets,
                          const RegisterTile &Tile,
                          const Band *Innermost) const {
  const Tasklet &T = *M.Owner;
  auto StrideAlong = [&](const Band *Rows) {
    return Rows ? Guess.stride(M, Rows->at(T.Id).Dim) : 0;
  };
  bool IsScalar = M.Subscripts.size() == M.Data->PrivateDepth;
  if (IsScalar && staysInside(*M.Data, Tasklets))
    return;
  double Across = StrideAlong(Tile.Vector);
  // A temporary that is private to the lanes is laid out by lane.
  if (Tile.Vector && Tile.Vector->at(T.Id).Dim < M.Data->PrivateDepth)
    Across = 1;
  double Copies = StrideAlong(Tile.Jam) != 0 ||
                          (isSkewed(Innermost) && StrideAlong(Innermost) != 0)
                      ? Tile.Copies
                      : 1;
  double Registers = Copies * (Across != 0 ? Tile.Registers : 1);
  // LLVM hoists no read from an array that the loop writes elsewhere.
  bool IsHoisted =
      M.hasSameAddress(T.write()) || none_of(Tasklets, [&](const Tasklet *W) {
        return W->write().Data == M.Data && !W->write().hasSameAddress(M);
      });
  // A temporary under a test of padding is chosen in its register.
  bool NeedsMemory =
      T.Mask && !(M.Data->isTemporary() && dependsOnCountersAlone(T.Mask));
  if (Innermost && StrideAlong(Innermost) == 0 && !NeedsMemory && IsHoisted) {
    if (M.IsWrite)
      D.Accumulators += Registers;
    else if (!M.hasSameAddress(T.write()))
      D.Constants += Registers;
    return;
  }

  bool IsMasked = T.Mask &&
                  varies(Guess.dimensionsOf(*T.Mask), Tile.Vector, T) &&
                  !M.Data->isTemporary();
  // Two masked loads hold every second element.
  bool ByPairs = IsMasked && !M.IsWrite && Across == 2;
  bool ByLane = (Across != 0 && Across != 1 && !ByPairs) ||
                (IsMasked && !Machine.HasMaskedMemory);
  double Moves = ByLane ? Copies * Tile.width() : Registers;
  (M.IsWrite ? D.Stores : D.Loads) += IsMasked ? 4 * Moves : Moves;
  if (ByLane)
    D.Arithmetic += Moves;
  if (!M.IsWrite && M.hasSameAddress(T.write()))
    return;
  if (any_of(M.Data->Strides,
             [](const Polynomial &P) { return !P.asConstant(); }))
    D.Pointers +=
        (StrideAlong(Tile.Jam) > 1 ? Copies : 1) * (ByLane ? Tile.width() : 1);
  if (StrideAlong(Innermost) * M.Data->ElementBytes >= Machine.LineBytes)
    D.Scattered += 1;
}

void CostModel::addOperation(Demand &D, const Expr &E, double Scalars,
                             double Registers) const {
  if (isDivision(E))
    D.Serial += DivisionCycles * Registers;
  else if (auto Function = Machine.Math ? Machine.Math->find(E) : std::nullopt)
    D.Serial += CallCycles * std::max(Registers, Scalars / Function->Lanes);
  else if (runsLaneByLane(E))
    D.Serial += (isLibraryCall(E) ? CallCycles : DivisionCycles) * Scalars;
  else if (!isFusedAway(E, Machine))
    D.Arithmetic += Registers * (isUnfusedMultiplyAdd(E, Machine) ? 2
                                 : E.Ty->isFloatingPointTy()      ? 1
                                                                  : 0.6);
}

/// Whether \p Read is likely to get, on most iterations of \p Innermost, what
/// \p Write left on an earlier one.
bool CostModel::feeds(const Memlet &Write, const Memlet &Read,
                      const Band &Innermost) const {
  unsigned Dim = Innermost.at(Read.Owner->Id).Dim;
  // A write that moves at another pace meets the read once at most.
  if (Write.Data != Read.Data ||
      Guess.stride(Write, Innermost.at(Write.Owner->Id).Dim) !=
          Guess.stride(Read, Dim))
    return false;
  for (auto [Written, Wanted] : zip_equal(Write.Subscripts, Read.Subscripts)) {
    std::optional<int64_t> Gap = (Written - Wanted).asConstant();
    bool Moves = !Wanted.coefficient({Symbol::Iterator, Dim}).isZero();
    if (Gap && (*Gap == 0) == Moves)
      return false;
  }
  return true;
}

/// The tasklets whose results depend on \p T's, with itself.
static SmallSetVector<const Tasklet *, 4> downstreamOf(const Tasklet &T,
                                                       const Group &Tasklets) {
  SmallSetVector<const Tasklet *, 4> Reached;
  Reached.insert(&T);
  for (size_t N = 0; N != Reached.size(); ++N)
    for (const Tasklet *Next : Tasklets)
      if (any_of(Next->Memlets, [&](const Memlet *M) {
            return !M->IsWrite && M->Data == Reached[N]->write().Data;
          }))
        Reached.insert(Next);
  return Reached;
}

/// The latency from a value that an earlier iteration wrote to \p T's result.
double CostModel::recurrence(const Tasklet &T, const Group &Tasklets,
                             const Band &Innermost) const {
  unsigned Dim = Innermost.at(T.Id).Dim;
  SmallDenseMap<const Expr *, double, 16> Ready;
  auto OnCycle = downstreamOf(T, Tasklets);
  forEachNode(T.Value, [&](const Expr &E) {
    if (E.K == Expr::Read) {
      const Memlet &M = *E.Source;
      bool Moves = Guess.stride(M, Dim) != 0;
      if (any_of(OnCycle, [&](const Tasklet *W) {
            return feeds(W->write(), M, Innermost);
          }))
        Ready[&E] = Moves ? ForwardingLatency : 0;
      return;
    }
    double Own = isDivision(E)               ? DivisionLatency
                 : runsLaneByLane(E)         ? CallCycles
                 : E.Ty->isFloatingPointTy() ? FloatLatency
                                             : 1;
    for (const Expr *Operand : E.Operands)
      if (auto It = Ready.find(Operand); It != Ready.end()) {
        double Time = std::max(Ready.lookup(&E), It->second + Own);
        Ready[&E] = Time;
      }
  });
  return Ready.lookup(T.Value);
}

double CostModel::body(const Group &Tasklets, const RegisterTile &Tile,
                       const Band *Innermost, bool IsRecurrent) const {
  Demand D;
  double Latency = 0;
  for (const Tasklet *T : Tasklets) {
    if (T->Opaque) {
      D.Serial += T->Opaque->Instructions / IssuedPerCycle;
      continue;
    }
    for (const Memlet *M : T->Memlets)
      addAccess(D, *M, Tasklets, Tile, Innermost);
    for (const Expr *Root : {T->Value, T->Mask})
      forEachNode(Root, [&](const Expr &E) {
        unsigned Dims = Guess.dimensionsOf(E);
        bool Repeats = !Innermost || varies(Dims, Innermost, *T) ||
                       (&E == T->Value && accumulatorOf(*T));
        if (E.K == Expr::Input || E.K == Expr::Read || !Repeats)
          return;
        bool IsWide = varies(Dims, Tile.Vector, *T) || &E == T->Value;
        double Copies =
            varies(Dims, Tile.Jam, *T) || &E == T->Value || isSkewed(Innermost)
                ? Tile.Copies
                : 1;
        addOperation(D, E, Copies * (IsWide ? Tile.width() : 1),
                     Copies * (IsWide ? Tile.Registers : 1));
      });
    if (Innermost && IsRecurrent)
      Latency = std::max(Latency, recurrence(*T, Tasklets, *Innermost));
  }

  constexpr double ScratchRegisters = 3;
  double Free = Machine.VectorRegisters - ScratchRegisters - D.Accumulators;
  double Spilled = std::max(-Free, 0.0);
  D.Stores += Spilled;
  D.Loads += Spilled + std::max(D.Constants - std::max(Free, 0.0), 0.0) +
             std::max(D.Pointers - AddressRegisters, 0.0);
  double Issued = (D.Loads + D.Stores + D.Arithmetic + (Innermost ? 2 : 0)) /
                  IssuedPerCycle;
  double Bound = std::max({D.Loads / LoadsPerCycle, D.Stores / StoresPerCycle,
                           D.Arithmetic / ArithmeticPerCycle, D.Serial, Issued,
                           Latency + (Spilled > 0 ? ForwardingLatency : 0)});
  // No unit is ever kept perfectly busy, so fewer instructions always help.
  return std::max(Bound, 1 / IssuedPerCycle) + Issued / 8 + D.Scattered / 2;
}

CostModel::Footprint CostModel::footprint(const Group &Tasklets,
                                          ExtentFunction Extent) const {
  struct Walk {
    const Container *Data;
    /// Stride in bytes and extent, by stride.
    SmallVector<std::pair<double, double>> Steps;
    bool IsWritten;
  };
  SmallVector<Walk> Walks;
  for (const Tasklet *T : Tasklets)
    for (const Memlet *M : T->Memlets) {
      Walk W{M->Data, {}, M->IsWrite};
      unsigned First =
          staysInside(*M->Data, Tasklets) ? M->Data->PrivateDepth : 0;
      for (unsigned Dim = First; Dim < T->depth(); ++Dim)
        if (Guess.stride(*M, Dim) != 0 && Extent(*T, Dim) > 1)
          W.Steps.emplace_back(Guess.stride(*M, Dim) * M->Data->ElementBytes,
                               Extent(*T, Dim));
      sort(W.Steps);
      auto *Same = find_if(Walks, [&](const Walk &Other) {
        return Other.Data == W.Data && Other.Steps == W.Steps;
      });
      if (Same == Walks.end())
        Walks.push_back(std::move(W));
      else
        Same->IsWritten |= W.IsWritten;
    }

  Footprint Total;
  for (const Walk &W : Walks) {
    double Run = W.Data->ElementBytes, Runs = 1, Line = Machine.LineBytes;
    double LastStride = 0, LastExtent = 1;
    for (auto [Stride, Count] : W.Steps) {
      if (Runs == 1 && Stride <= std::max(Run, Line)) {
        Run += Stride * (Count - 1);
        continue;
      }
      // Two dimensions with one stride, as in in[y + u][x], walk the same rows.
      double Added =
          Stride == LastStride ? (LastExtent + Count - 1) / LastExtent : Count;
      Runs *= Added;
      LastStride = Stride;
      LastExtent = Count;
    }
    double Bytes = Runs * std::max(Run, Line);
    Total.Bytes += Bytes;
    Total.Traffic += W.IsWritten ? 2 * Bytes : Bytes;
    Total.Runs += Runs;
  }
  return Total;
}

bool CostModel::fits(const Footprint &Data, unsigned Level) const {
  return Data.Bytes <= UsableCacheShare * double(Machine.CacheBytes[Level]);
}

double CostModel::transfer(const Footprint &Whole, const Footprint &Step,
                           unsigned Level) const {
  if (Whole.Runs == 0)
    return 0;
  double RunBytes = Step.Runs > PrefetchedStreams ? Step.Bytes / Step.Runs
                                                  : Whole.Bytes / Whole.Runs;
  // L2 answers quickly enough for out-of-order execution to hide it.
  double Stalls = Level == 0 ? 1 : 1 + BytesLostPerRun / RunBytes;
  return Whole.Traffic * Stalls / BytesPerCycle[Level];
}

double CostModel::perProduct(const Tasklet &T, const Contraction &C) const {
  Demand D;
  unsigned Both = 1U << C.RowDim | 1U << C.ColumnDim;
  forEachNode(T.Value, [&](const Expr &E) {
    if (E.K != Expr::Read && (Guess.dimensionsOf(E) & Both) == Both)
      addOperation(D, E, C.Lanes, 1);
  });
  return std::max(D.Arithmetic / ArithmeticPerCycle, D.Serial) / C.Lanes;
}
