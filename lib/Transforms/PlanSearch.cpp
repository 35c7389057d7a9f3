//===- PlanSearch.cpp - Finds the cheapest plan in a search space ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PlanSearch.h"

#include "weft/Analysis/Operations.h"
#include "weft/Graph/Convolution.h"
#include "weft/Runtime/Abi.h"

#include <cmath>

using namespace llvm;
using namespace weft;

/// Planning for two threads keeps the plan good on one, and it only gains from
/// more.
static constexpr double ThreadSpeedup = 1.9, LaunchCycles = 4000;
static constexpr double LoopStartCycles = 6;
/// LLVM unrolls constant loops of up to this many iterations in all.
static constexpr double FullyUnrolled = 32;
/// First touching a byte of a large temporary costs a share of a page fault.
static constexpr double FreshByteCycles = 0.2;
static constexpr double PackCycles = 1, KernelEfficiency = 0.9;
/// Packing through tables is slower than along strides.
static constexpr double GatherPenalty = 1.1;
static constexpr double LaneUpdateCycles = 0.3, RowStartCycles = 30,
                        JoinCycles = 1000;
static constexpr double BatchRisk = 2;
/// A later, more elaborate option must win by this factor.
static constexpr double Margin = 1.03;

double PlanSearch::extent(const Choice &C, const Context &Ctx, const Tasklet &T,
                          unsigned Dim) const {
  if (C.Free.at(T.Id) >> Dim & 1)
    return Ctx.TiledDims >> Dim & 1 ? Ctx.TileSize : Costs.Guess.trips(T, Dim);
  if (Ctx.Tile.Vector && Ctx.Tile.Vector->at(T.Id).Dim == Dim)
    return Ctx.Tile.width();
  return Ctx.Tile.Jam && Ctx.Tile.Jam->at(T.Id).Dim == Dim ? Ctx.Tile.Copies
                                                           : 1;
}

double PlanSearch::trips(const Choice &C, const Option &O,
                         const Context &Ctx) const {
  double Most = 1;
  for (const Tasklet *T : C.Tasklets) {
    const Row &Own = O.Rows.at(T->Id);
    Most = std::max(Most, extent(C, Ctx, *T, Own.Dim) / Own.TileSize);
  }
  return Most;
}

PlanSearch::Key PlanSearch::keyOf(const Choice &C, const Context &Ctx) const {
  std::vector<int> Facts = {int(Ctx.Tile.Lanes),  int(Ctx.Tile.Registers),
                            int(Ctx.Tile.Copies), Ctx.IsThreaded,
                            int(Ctx.Counted),     Ctx.TileSize,
                            int(Ctx.TiledDims)};
  for (const Band *Rows : {Ctx.Tile.Vector, Ctx.Tile.Jam})
    for (const Tasklet *T : C.Tasklets)
      Facts.push_back(Rows ? int(Rows->at(T->Id).Dim) : -1);
  return {&C, std::move(Facts)};
}

CostModel::Footprint PlanSearch::footprint(const Choice &C,
                                           const Context &Ctx) {
  Context Relevant = Ctx;
  Relevant.IsThreaded = false;
  Relevant.Counted = 0;
  auto [It, IsNew] = Footprints.try_emplace(keyOf(C, Relevant));
  if (IsNew)
    It->second =
        Costs.footprint(C.Tasklets, [&](const Tasklet &T, unsigned Dim) {
          return extent(C, Ctx, T, Dim);
        });
  return It->second;
}

/// The most iterations that are left for any tasklet, if all are constant.
static std::optional<double> constantIterations(const Choice &C) {
  double Most = 1;
  for (const Tasklet *T : C.Tasklets) {
    double Product = 1;
    for (unsigned Dim : seq(T->depth()))
      if (C.Free.at(T->Id) >> Dim & 1)
        Product *= double(T->Loops[Dim]->MaxTrips.value_or(INT32_MAX));
    Most = std::max(Most, Product);
  }
  return Most < INT32_MAX ? std::optional(Most) : std::nullopt;
}

static bool unrollsFully(const Choice &C) {
  return constantIterations(C).value_or(INT32_MAX) <= FullyUnrolled;
}

/// Whether \p C only passes long rows through scratch. Jammed copies of that
/// share no load, and have more streams than a prefetcher follows.
static bool streamsThroughScratch(const Choice &C) {
  return none_of(C.Tasklets,
                 [](const Tasklet *T) { return accumulatorOf(*T); }) &&
         any_of(C.Tasklets, [](const Tasklet *T) {
           const Memlet &M = T->write();
           return M.Data->isTemporary() &&
                  M.Subscripts.size() > M.Data->PrivateDepth &&
                  !T->Loops.back()->runsAtMost(int64_t(FullyUnrolled));
         });
}

/// Each jammed copy of a window then has tests of its own, and its sum is too
/// short to need many others beside it.
static bool testsPadding(const Choice &C) {
  return any_of(C.Tasklets, [](const Tasklet *T) {
    return T->depth() > 3 && T->Mask && dependsOnCountersAlone(T->Mask);
  });
}

std::vector<Placement> PlanSearch::placements(const Choice &C, const Option &O,
                                              const Context &Ctx) const {
  std::vector<Placement> Found;
  if (!O.MustJam)
    Found.emplace_back();
  const Choice &Body = *O.Parts.front();
  if (O.Rows.begin()->second.isTile() || C.Tasklets.front()->Opaque)
    return Found;
  double Trips = trips(C, O, Ctx);
  unsigned Lanes = Costs.lanesFor(C.Tasklets);
  if (O.IsMap && !O.MustBeScalar && !Ctx.Tile.Vector && Lanes > 1 &&
      (AsLlvmWould ? unrollsFully(Body) : Allowed.contains(Step::Vectorize)))
    for (unsigned Registers : {1, 2, 4})
      if (Lanes * Registers <= Trips && (Registers == 1 || R.MayUnroll)) {
        Found.emplace_back().Lanes = Lanes;
        Found.back().Registers = Registers;
      }
  if ((O.IsMap || O.MustJam) && !Ctx.Tile.Jam && !Body.isStraightLine() &&
      Allowed.contains(Step::UnrollAndJam) &&
      (O.MustJam || Noise || !streamsThroughScratch(C)))
    for (unsigned Copies : {2, 4, 8})
      if (Copies <= Trips && (Copies == 2 || Noise || !testsPadding(C)))
        Found.emplace_back().Copies = Copies;
  return Found;
}

double PlanSearch::innermostBody(const Choice &C, const Option &O,
                                 const RegisterTile &Tile) const {
  double Cycles = Costs.body(C.Tasklets, Tile, &O.Rows, !O.IsMap);
  unsigned Lanes = Costs.lanesFor(C.Tasklets);
  // Weft's own vectors are preferred to LLVM's wherever both are possible.
  if (!O.LlvmCanVectorize || Tile.grain() > 1 || Lanes == 1 ||
      (O.IsMap && Allowed.contains(Step::Vectorize)) || unrollsFully(C))
    return Cycles;
  RegisterTile Llvms{&O.Rows, nullptr, Lanes, 4, 1};
  return std::min(Cycles, Costs.body(C.Tasklets, Llvms, &O.Rows, false) /
                              Llvms.width());
}

/// Where a loop's bounds differ between the lanes or copies around it, its ends
/// run for one of them at a time. Returns that work in iterations of the loop.
double PlanSearch::raggedEdges(const Choice &C, const Option &O,
                               const RegisterTile &Tile) const {
  double Extra = 0;
  for (auto [Rows, Count] :
       {std::pair(Tile.Vector, Tile.width()), std::pair(Tile.Jam, Tile.Copies)})
    if (Rows && any_of(C.Tasklets, [&, Rows = Rows](const Tasklet *T) {
          const Row &Own = O.Rows.at(T->Id);
          return Own.Skew != 0 ||
                 (Costs.Guess.coupledWith(*T, Own.Dim) >> Rows->at(T->Id).Dim &
                  1);
        }))
      Extra += Count * Count / 2.0;
  return Extra;
}

/// The outermost of three or more output dimensions is often a batch of one or
/// a few planes, too short for a register tile.
static bool mayBeBatch(const Region &R, const Choice &C, const Band &Rows) {
  return any_of(C.Tasklets, [&](const Tasklet *T) {
    auto Outputs = make_filter_range(seq(T->depth()), [&](unsigned Dim) {
      return R.dependsOn(T->write(), Dim);
    });
    unsigned Own = Rows.at(T->Id).Dim;
    return range_size(Outputs) >= 3 && *Outputs.begin() == Own &&
           !T->Loops[Own]->MaxTrips;
  });
}

static void addThreads(Plan &P) {
  P.Place.Threads = true;
  P.Parallel = P.Serial / ThreadSpeedup + LaunchCycles;
}

Plan PlanSearch::loop(const Choice &C, const Option &O, const Placement &Place,
                      const Context &Ctx) {
  const Choice &Body = *O.Parts.front();
  Context Inner = Ctx;
  Inner.IsThreaded |= Place.Threads;
  if (Place.isVector())
    Inner.Tile = {&O.Rows, Ctx.Tile.Jam, Place.Lanes, Place.Registers,
                  Ctx.Tile.Copies};
  if (Place.Copies > 1) {
    Inner.Tile.Jam = &O.Rows;
    Inner.Tile.Copies = Place.Copies;
  }
  if (const Row &Own = O.Rows.begin()->second; Own.isTile()) {
    Inner.TileSize = Own.TileSize;
    Inner.TiledDims |= 1U << Own.Dim;
  }

  // Once an iteration's data fits a cache, the loop loads each line just once.
  double Memory = 0;
  CostModel::Footprint Step = footprint(Body, Inner);
  for (; Inner.Counted < 3; ++Inner.Counted) {
    unsigned Level = 2 - Inner.Counted;
    if (!Costs.fits(Step, Level) && !Body.isStraightLine())
      break;
    Memory += Costs.transfer(footprint(C, Ctx), Step, Level);
  }

  Plan P{&C, &O, Place, {&best(Body, Inner)}};
  double Serial = P.Parts.front()->Serial, Parallel = P.Parts.front()->Parallel;
  if (Body.isStraightLine())
    Serial = Parallel = innermostBody(C, O, Inner.Tile);
  // The iterations left over run on narrower tiles, at a few times the cost.
  double Trips = trips(C, O, Ctx), Grain = Place.grain();
  double Leftover = constantIterations(C) || Ctx.TiledDims
                        ? std::fmod(Trips, Grain)
                        : (Grain - 1) / 2;
  double Runs = (Trips + 2 * Leftover) / Grain + raggedEdges(C, O, Ctx.Tile);
  if (Grain > 1 && !AsLlvmWould && mayBeBatch(R, C, O.Rows))
    Runs *= BatchRisk;
  double Start = unrollsFully(C) ? 0
                                 : LoopStartCycles +
                                       Inner.Tile.Registers * Inner.Tile.Copies;
  P.Serial = Runs * Serial + Memory + Start;
  // Threads inside share the traffic that is counted here.
  P.Parallel = Runs * Parallel + Memory * Parallel / Serial + Start;
  if (Place.Threads)
    addThreads(P);
  return P;
}

Plan PlanSearch::split(const Choice &C, const Option &O, const Context &Ctx) {
  Plan P{&C, &O, {}, {}};
  for (const Choice *Part : O.Parts) {
    P.Parts.push_back(&best(*Part, Ctx));
    P.Serial += P.Parts.back()->Serial;
    P.Parallel += P.Parts.back()->Parallel;
  }
  // A temporary that crosses the split needs a copy for each free iteration.
  for (const Container &Data : R.Containers) {
    if (!Data.isTemporary())
      continue;
    std::vector<Memlet *> Uses = R.memletsOf(Data);
    auto Holds = [&](const Choice *Part) {
      return all_of(Uses, [&](const Memlet *M) {
        return is_contained(Part->Tasklets, M->Owner);
      });
    };
    if (Uses.empty() || !Holds(&C) || any_of(O.Parts, Holds))
      continue;
    double Bytes = Data.ElementBytes;
    for (unsigned Dim : seq(Data.PrivateDepth))
      Bytes *= extent(C, Ctx, *Uses.front()->Owner, Dim);
    P.Serial += Bytes * FreshByteCycles;
    P.Parallel += Bytes * FreshByteCycles;
  }
  return P;
}

Plan PlanSearch::library(const Choice &C, const Option &O,
                         const Context &Ctx) const {
  const Tasklet &T = *C.Tasklets.front();
  const Contraction &Product = O.Product;
  auto Padded = [&](unsigned Dim, double Multiple) {
    return std::ceil(Costs.Guess.trips(T, Dim) / Multiple) * Multiple;
  };
  double Rows = Padded(Product.RowDim, Product.TileRows);
  double Columns = Padded(Product.ColumnDim, Product.tileColumns());
  double Depth = Padded(Product.SumDim, 1);
  double Batches = 1;
  if (const Convolution *Windows = Product.Windows.get()) {
    auto Size = [&](ArrayRef<unsigned> Dims) {
      return product_of(
          map_range(Dims, [&](unsigned Dim) { return Padded(Dim, 1); }), 1.0);
    };
    Batches = Size(Windows->Batch) * GatherPenalty;
    Rows = std::ceil(Size(Windows->Rows.Dims) / Product.TileRows) *
           Product.TileRows;
    Columns = std::ceil(Size(Windows->Columns.Dims) / Product.tileColumns()) *
              Product.tileColumns();
    Depth = Size(Windows->Terms);
  }
  Plan P{&C, &O, {}, {}};
  P.Serial =
      Rows * Columns * Depth * Costs.perProduct(T, Product) / KernelEfficiency +
      PackCycles * (Rows * Depth + Depth * Columns) +
      Rows * Columns * std::ceil(Depth / Product.BlockDepth) / Product.Lanes *
          2;
  P.Serial *= Batches;
  P.Parallel = P.Serial;
  if (Allowed.contains(Step::Parallelize) && P.Serial > 2 * WeftCyclesPerWorker)
    addThreads(P);
  // Inside threads, its own start only if the outer map turns out short.
  if (Ctx.IsThreaded)
    P.Parallel = P.Serial;
  return P;
}

Plan PlanSearch::reduction(const Choice &C, const Option &O,
                           const Context &Ctx) {
  const Tasklet &First = *C.Tasklets.front();
  unsigned Free = C.Free.at(First.Id), Innermost = Log2_32(Free);
  double Rows = 1;
  for (unsigned Dim : seq(Innermost))
    Rows *= extent(C, Ctx, First, Dim);
  Band Across = sourceBand(C.Tasklets, Innermost);
  RegisterTile Tile{&Across, nullptr, Costs.lanesFor(C.Tasklets), 1, 1};
  // Each accumulator is loaded and stored, and so is its position.
  double Step = Costs.body(C.Tasklets, Tile, &Across, false) +
                LaneUpdateCycles * double(O.Accumulators.size());
  Plan P{&C, &O, {}, {}};
  P.Serial = Rows * (extent(C, Ctx, First, Innermost) / Tile.Lanes * Step +
                     RowStartCycles) +
             JoinCycles;
  CostModel::Footprint Whole = footprint(C, Ctx);
  for (unsigned Level : seq(3 - Ctx.Counted))
    P.Serial += Costs.transfer(Whole, {}, Level);
  P.Parallel = P.Serial;
  if (Allowed.contains(Step::Parallelize) &&
      (Noise || P.Serial > 2 * WeftCyclesPerWorker))
    addThreads(P);
  return P;
}

Plan PlanSearch::keep(const Choice &C, const Context &Ctx) const {
  Plan P{
      &C,
      &*find_if(C.Options, [](const Option &O) { return O.K == Option::Keep; }),
      {},
      {}};
  if (C.isStraightLine()) {
    P.Serial = Costs.body(C.Tasklets, Ctx.Tile, nullptr, false);
  } else {
    // Loops that could not be analysed further: assume the worst.
    constexpr double SlowInstance = 10;
    for (const Tasklet *T : C.Tasklets) {
      double Instances = 1;
      for (unsigned Dim : seq(T->depth()))
        Instances *= extent(C, Ctx, *T, Dim);
      P.Serial += Instances * SlowInstance;
    }
  }
  P.Parallel = P.Serial;
  return P;
}

void PlanSearch::consider(std::optional<Plan> &Best, double &BestScore,
                          Plan Candidate) {
  double Score = Noise ? double((*Noise)() % 1000) : Candidate.Parallel;
  if (Jitter)
    Score *= 1 + double((*Jitter)() % 1000) / 2000;
  if (Best && Score * Margin >= BestScore)
    return;
  Best = std::move(Candidate);
  BestScore = Score;
}

const Plan &PlanSearch::best(const Choice &C, const Context &Ctx) {
  Key K = keyOf(C, Ctx);
  if (auto It = Known.find(K); It != Known.end())
    return It->second;
  std::optional<Plan> Best;
  double Score = 0;
  bool IsPlain = Ctx.Tile.grain() == 1;
  for (const Option &O : C.Options) {
    if (O.K == Option::Keep)
      consider(Best, Score, keep(C, Ctx));
    else if (O.K == Option::Split)
      consider(Best, Score, split(C, O, Ctx));
    else if (O.K == Option::Library && IsPlain && !Ctx.TiledDims)
      consider(Best, Score, library(C, O, Ctx));
    else if (O.K == Option::Reduce && IsPlain && !Ctx.TiledDims &&
             !Ctx.IsThreaded)
      consider(Best, Score, reduction(C, O, Ctx));
    if (O.K != Option::Loop ||
        (O.Rows.begin()->second.isTile() &&
         (!IsPlain || (Ctx.TiledDims >> O.Rows.begin()->second.Dim & 1) ||
          (Ctx.TiledDims && C.Options.size() > 1))))
      continue;
    for (Placement Place : placements(C, O, Ctx)) {
      Plan Serial = loop(C, O, Place, Ctx);
      Place.Threads = O.IsMap && IsPlain && !Ctx.IsThreaded &&
                      Allowed.contains(Step::Parallelize) &&
                      (Noise || Serial.Serial > 2 * WeftCyclesPerWorker);
      // Threads come first, so that the outermost map wins a tie.
      if (Place.Threads)
        consider(Best, Score, loop(C, O, Place, Ctx));
      if (!Place.Threads || Noise)
        consider(Best, Score, std::move(Serial));
    }
  }
  assert(Best && "a choice has an option that any context allows");
  return Known.emplace(std::move(K), std::move(*Best)).first->second;
}
