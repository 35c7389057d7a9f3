//===- Remarks.cpp - Tells the user what became of each nest --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Remarks.h"

#include "weft/Analysis/Operations.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/Graph/Convolution.h"
#include "weft/Graph/Distribution.h"
#include "weft/Graph/Printer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace weft;

static constexpr const char *PassName = "weft";
static constexpr size_t MaxListed = 6;

bool weft::wantsRemarks(const LLVMContext &Ctx) {
  return OptimizationRemarkEmitter::allowExtraAnalysis(
      const_cast<LLVMContext &>(Ctx), PassName);
}

namespace {
/// Phrases, each said once.
struct Phrases {
  void add(const Twine &Text) {
    if (std::string Phrase = Text.str(); !is_contained(List, Phrase))
      List.push_back(std::move(Phrase));
  }
  std::string str() const {
    return join(ArrayRef(List).take_front(MaxListed + 4), ", ");
  }
  std::vector<std::string> List;
};
} // namespace

static std::string nameOf(const Scope &Loop) {
  Group Inside = Loop.tasklets();
  const Tasklet &T = **max_element(
      Inside, [](auto *A, auto *B) { return A->depth() < B->depth(); });
  if (!Loop.Rows.at(T.Id).Slanted.is_null())
    return "the tiles of a wave";
  unsigned Dim = Loop.Rows.at(T.Id).Dim;
  const std::string &Name = T.Loops[Dim]->Name;
  return Name.empty() ? formatv("the loop at depth {0}", Dim + 1).str()
                      : "loop '" + Name + "'";
}

static Phrases describeOrder(const Region &R) {
  Phrases Done;
  for (StringRef Step : R.Steps) {
    auto [Name, Rest] = Step.split(' ');
    if (Name == "privatize")
      Done.add("privatised '" + Rest + "'");
    else if (is_contained({"distribute", "fuse", "interchange", "tile"}, Name))
      Done.add(Name + "d loops");
    else if (Name == "shrink")
      Done.add("shrank the buffer '" + Rest + "'");
    else if (Name == "overlay")
      Done.add("let buffers share their storage");
    else if (Name == "confine")
      Done.add("kept '" + Rest + "' on the device");
    else if (Name == "blas")
      Done.add("offered the product to BLAS");
    else if (Name == "defer")
      Done.add("split off the updates that keep their order");
    else if (Name == "scan")
      Done.add("bounded the indirect accesses by a scan");
    else if (Name == "share")
      Done.add("shared out the sums of long rows");
    else if (Name == "fold")
      Done.add("reduced " + Rest + " through private copies");
    else if (Name == "prologue")
      Done.add("fused what initialises a product into it");
    else if (Name == "epilogue")
      Done.add("fused what follows a product into its epilogue");
    else if (Name == "block")
      Done.add("blocked the nest by " + Rest.rsplit(' ').second);
    else if (Name == "time-tile")
      Done.add("tiled the sweeps in waves");
    else if (Name == "skew")
      Done.add("skewed a loop");
  }
  return Done;
}

static std::string describeReduction(const Scope &S) {
  return "reduced " + join(map_range(S.Accumulators,
                                     [](const Accumulator &A) {
                                       return "'" + A.element().Data->Name +
                                              "'";
                                     }),
                           " and ");
}

static std::string describeKernels(const Region &R) {
  Phrases Done = describeOrder(R);
  R.Root->forEach([&](const Scope &S) {
    if (S.K == Scope::Kernel)
      for (const Scope *Loop : R.Root->loopsAround(S))
        Done.add("kept " + nameOf(*Loop) + " on the host");
    if (S.Place.Grid)
      Done.add("ran " + nameOf(S) + " on the grid" +
               (S.Place.isVector()
                    ? formatv(" ({0} iterations a thread)", S.Place.Lanes).str()
                    : ""));
    if (S.K == Scope::Library)
      Done.add("tiled the contraction into '" + S.Task->write().Data->Name +
               "' in shared memory");
    for (const Memlet *Read : S.Staged)
      Done.add("read '" + Read->Data->Name + "' through shared memory");
    if (S.K == Scope::Reduce)
      Done.add(describeReduction(S));
  });
  return Done.str();
}

static std::string describeSteps(const Region &R) {
  Phrases Done = describeOrder(R);
  R.Root->forEach([&](const Scope &S) {
    if (S.K == Scope::Library)
      Done.add(formatv(
          "packed the {4} into '{0}' ({1}x{2} register tiles){3}",
          S.Task->write().Data->Name, S.Product.TileRows,
          S.Product.tileColumns(), S.Place.Threads ? " on threads" : "",
          S.Product.Windows && S.Product.Windows->hasWindow() ? "convolution"
                                                              : "contraction"));
    if (S.K == Scope::Reduce)
      Done.add(describeReduction(S) + (S.Place.Threads ? " on threads" : ""));
    if (S.K != Scope::Loop)
      return;
    if (S.Place.Threads && !S.Place.InTurn)
      Done.add("ran " + nameOf(S) + (S.Place.Collapse ? " and the next" : "") +
               " on threads");
    if (S.Place.Copies > 1)
      Done.add("unrolled and jammed " + nameOf(S) + " by " +
               Twine(S.Place.Copies));
    if (S.Place.isVector())
      Done.add("vectorised " + nameOf(S) + " by " + Twine(S.Place.width()));
  });
  return Done.List.empty() ? "regenerated the loops" : Done.str();
}

static std::string describe(const Container &Data) {
  if (!Data.HoistedLoad)
    return "'" + Data.Name + "'";
  std::string Object = sourceNameOf(*getUnderlyingObject(Data.Base));
  return Object.empty() ? "the sizes and pointers that it loads"
                        : "what it loads from '" + Object + "'";
}

std::string weft::describeGuard(const Region &R) {
  Phrases Needs;
  Needs.add(R.Estimate.NeedsThreads ? "there is enough work for two threads"
                                    : "there is enough work");
  for (auto [A, B] : ArrayRef(R.Assumed.Disjoint).take_front(MaxListed))
    Needs.add(describe(*A) + " and " + describe(*B) + " do not overlap");
  if (R.Assumed.Disjoint.size() > MaxListed)
    Needs.add(Twine(R.Assumed.Disjoint.size() - MaxListed) +
              " more pairs do not overlap");
  for (const Assumptions::EvenRows &Length : R.Assumed.Lengths)
    Needs.add("the rows of '" + Length.Data->Name + "' are equally long");
  for (const Assumptions::Footprint &F : R.Assumed.Footprints)
    if (!F.Data->Tables.empty())
      Needs.add("the rows of '" + F.Data->Name + "' overlap no " +
                (R.isWritten(*F.Data) ? "other data" : "output"));
  if (any_of(R.Assumed.Footprints,
             [](const auto &F) { return F.NeedsDistinctRows; }))
    Needs.add("subscripts stay inside their rows");
  if (!R.Assumed.Indices.empty() || !isEmpty(R.Assumed.Violated))
    Needs.add("no index wraps");
  if (any_of(R.Tasklets, [](const auto &T) {
        return T->Opaque && T->Opaque->Test != OpaqueBody::Testing::None;
      }))
    Needs.add("no indirect access collides with an output");
  if (const std::optional<OpaqueBody> &Body = R.Tasklets.front()->Opaque) {
    if (Body->InstructionsPerUpdate > 0)
      Needs.add("the updates outnumber the elements that they go to");
    if (Body->TracedLoop)
      Needs.add("each iteration writes its scratch before it reads it");
    if (!Body->Exits.empty())
      Needs.add("no error exit is taken");
  }
  return Needs.str();
}

static void remarkMissed(const Function &F, const DebugLoc &Nest,
                         StringRef Outcome, const Refusal &Why) {
  if (wantsRemarks(F.getContext()))
    OptimizationRemarkEmitter(&F, nullptr)
        .emit(OptimizationRemarkMissed(PassName, Why.name(), Nest,
                                       &F.getEntryBlock())
              << Outcome << ore::NV("Reason", Why.message()));
}

static bool onlyTakesTurns(const Region &R) {
  return R.Steps.size() == 1 &&
         StringRef(R.Steps.front()).starts_with("take-turns");
}

std::string weft::describeTaken(const Region &R) {
  return onlyTakesTurns(R) ? "let the threads take turns, each at its own data"
                           : describeSteps(R) + describeNodes(R);
}

std::string weft::describeOffloaded(const Region &R) {
  return describeKernels(R) + describeNodes(R);
}

std::vector<Refusal> weft::orderedSumsOf(const Region &R) {
  bool IsReduced = false;
  R.Root->forEach([&](const Scope &S) { IsReduced |= S.K == Scope::Reduce; });
  std::vector<Refusal> Sums;
  for (const Tasklet *T : R.allTasklets())
    if (T->depth() == 1 && isOrderedSum(*T) && !IsReduced)
      Sums.emplace_back(Reason::OrderedSum, T->Location, "a scalar");
  return Sums;
}

void weft::remarkTaken(const Function &F, const Region &R) {
  if (!wantsRemarks(F.getContext()))
    return;
  for (const Refusal &Why : orderedSumsOf(R))
    remarkMissed(F, R.Location, "sum not run in parallel: ", Why);
  if (onlyTakesTurns(R))
    return;
  OptimizationRemarkEmitter Out(&F, nullptr);
  Out.emit(
      OptimizationRemark(PassName, "Optimized", R.Location, &F.getEntryBlock())
      << "loop nest optimised: " << ore::NV("Steps", describeSteps(R))
      << describeNodes(R));
  Out.emit(OptimizationRemarkAnalysis(PassName, "Guard", R.Location,
                                      &F.getEntryBlock())
           << "the original loops run unless "
           << ore::NV("Conditions", describeGuard(R))
           << "; estimated speed-up on one thread: "
           << ore::NV("SerialSpeedup",
                      formatv("{0:F1}", R.Estimate.SerialSpeedup).str()));
}

void weft::remarkJoined(const Function &F, const DebugLoc &Nest,
                        const Region &Whole) {
  if (wantsRemarks(F.getContext()))
    OptimizationRemarkEmitter(&F, nullptr)
        .emit(
            OptimizationRemark(PassName, "Joined", Nest, &F.getEntryBlock())
            << "loop nest optimised: in one region with the nest at line "
            << ore::NV("Line", Whole.Location ? Whole.Location.getLine() : 0));
}

void weft::remarkOffloaded(const Function &F, const Region &R) {
  if (!wantsRemarks(F.getContext()))
    return;
  unsigned Kernels = 0;
  R.Root->forEach([&](const Scope &S) { Kernels += S.K == Scope::Kernel; });
  OptimizationRemarkEmitter(&F, nullptr)
      .emit(OptimizationRemark(PassName, "Offloaded", R.Location,
                               &F.getEntryBlock())
            << "loop nest offloaded as " << ore::NV("Kernels", Kernels)
            << (Kernels == 1 ? " kernel: " : " kernels: ")
            << ore::NV("Steps", describeKernels(R)) << describeNodes(R));
}

void weft::remarkNotOffloaded(const Function &F, const DebugLoc &Nest,
                              const Refusal &Why) {
  remarkMissed(F, Nest, "loop nest not offloaded: ", Why);
}

static std::string describeGrid(const Distribution &Ranks) {
  static constexpr std::array<StringLiteral, 6> Verbs = {
      "scatters",  "broadcasts", "exchanges the halos of",
      "passes on", "reduces",    "gathers"};
  std::string Text =
      join(map_range(Ranks.Axes,
                     [](const GridAxis &Axis) {
                       return Axis.Name + (Axis.IsCyclic ? " (cyclic)" : "");
                     }),
           " by ");
  if (Ranks.K == Distribution::InTurn)
    Text += ", one rank after another";
  std::map<Collective::Kind, Phrases> Moves;
  for (Collective Move : Ranks.Collectives)
    Moves[Move.K].add(Move.Data->Strides.empty() ? "a scalar"
                                                 : describe(*Move.Data));
  for (const auto &[Kind, Objects] : Moves)
    Text += ("; " + Verbs[Kind] + " " + Objects.str()).str();
  return Text;
}

std::string weft::describeDistributed(const Region &Share, bool HasDevice) {
  return describeGrid(*Share.Ranks) +
         "; on each rank: " + describeSteps(Share) +
         (HasDevice ? ", or on its device" : "");
}

void weft::remarkDistributed(const Function &F, const Region &Share,
                             bool HasDevice) {
  if (wantsRemarks(F.getContext()))
    OptimizationRemarkEmitter(&F, nullptr)
        .emit(OptimizationRemark(PassName, "Distributed", Share.Location,
                                 &F.getEntryBlock())
              << "loop nest distributed: "
              << ore::NV("Grid", describeGrid(*Share.Ranks))
              << "; on each rank: " << ore::NV("Steps", describeSteps(Share))
              << (HasDevice ? ", or on its device" : ""));
}

void weft::remarkNotDistributed(const Function &F, const DebugLoc &Nest,
                                const Refusal &Why) {
  remarkMissed(F, Nest, "loop nest stays on rank 0: ", Why);
}

void weft::remarkRefused(const Function &F, const DebugLoc &Nest,
                         const Refusal &Why) {
  remarkMissed(F, Nest, "loop nest left alone: ", Why);
}
