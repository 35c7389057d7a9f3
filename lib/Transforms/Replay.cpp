//===- Replay.cpp - Apply named steps to a region -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A step that shapes loops works on the outermost scope that holds just its
// tasklets and that no step has shaped yet. A step that places a loop finds it
// by its iterators.
//
//===----------------------------------------------------------------------===//

#include "Block.h"
#include "Script.h"
#include "weft/Analysis/ContractionMatcher.h"
#include "weft/Analysis/ConvolutionMatcher.h"
#include "weft/Analysis/ReductionMatcher.h"
#include "weft/Graph/Verifier.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace weft;

char StepError::ID;

/// Beyond these, code grows and nothing fits the registers.
static constexpr int MaxRegisters = 8, MaxCopies = 16, MaxSkew = 16;
static constexpr int MaxPacked = 8192;
/// The solver's numbers grow with each, which its budget does not see.
static constexpr int MaxNestedTiles = 8;
static constexpr size_t MaxBlocks = 8;

static Expected<Group> taskletsOf(const Region &R,
                                  ArrayRef<StepOperand> Named) {
  Group Tasklets;
  for (const StepOperand &Own : Named) {
    if (Own.Tasklet >= R.Tasklets.size())
      return createStringError("the region has no tasklet T" +
                               Twine(Own.Tasklet));
    const Tasklet &T = *R.Tasklets[Own.Tasklet];
    if (Own.Dim && *Own.Dim >= T.depth())
      return createStringError(T.name() + " has no loop i" + Twine(*Own.Dim));
    if (is_contained(Tasklets, &T))
      return createStringError(T.name() + " is named twice");
    Tasklets.push_back(&T);
  }
  sort(Tasklets, [](auto *A, auto *B) { return A->Id < B->Id; });
  return Tasklets;
}

static Band bandOf(ArrayRef<StepOperand> Named) {
  Band Rows;
  for (const StepOperand &Own : Named)
    Rows[Own.Tasklet] = Row{Own.Dim.value_or(0), Own.Sign};
  return Rows;
}

namespace {
class Replayer {
public:
  Replayer(Schedule &S, const CostModel &Costs, const SchedulerOptions &Opts)
      : S(S), R(S.R), Costs(Costs), Opts(Opts) {}

  Error apply(const ScheduleStep &Step);
  /// Checks what no single step can see.
  Error finish();

private:
  using Slot = Schedule::Slot;
  using Action = Error (Replayer::*)(Slot &, const ScheduleStep &);

  Slot *find(Slot &Node, function_ref<bool(const Scope &)> IsWanted);
  unsigned freeDims(const Scope &Node) const;

  Error distribute(Slot &Node, const ScheduleStep &Step);
  Error order(Slot &Node, const ScheduleStep &Step);
  Error contract(Slot &Node, const ScheduleStep &Step);
  Error reduce(Slot &Node, const ScheduleStep &Step);
  Error fuseInto(const ScheduleStep &Step);
  Error place(Slot &Node, const ScheduleStep &Step);

  Schedule &S;
  Region &R;
  const CostModel &Costs;
  const SchedulerOptions &Opts;
  SmallPtrSet<const Scope *, 16> Shaped;
};
} // namespace

Schedule::Slot *Replayer::find(Slot &Node,
                               function_ref<bool(const Scope &)> IsWanted) {
  if (IsWanted(*Node))
    return &Node;
  if (Node->K != Scope::Library && Node->K != Scope::Reduce)
    for (Slot &Child : Node->Children)
      if (Slot *Found = find(Child, IsWanted))
        return Found;
  return nullptr;
}

/// The dimensions of \p Node's first tasklet that no loop around has fixed.
unsigned Replayer::freeDims(const Scope &Node) const {
  const Tasklet &T = *Node.tasklets().front();
  unsigned Free = maskTrailingOnes<unsigned>(T.depth());
  for (const Scope *Loop : R.Root->loopsAround(Node))
    if (const Row &Own = Loop->Rows.at(T.Id); !Own.isTile())
      Free &= ~(1U << Own.Dim);
  return Free;
}

Error Replayer::distribute(Slot &Node, const ScheduleStep &Step) {
  SmallVector<Group> Parts;
  for (const std::vector<StepOperand> &Named : Step.Groups)
    Parts.push_back(cantFail(taskletsOf(R, Named)));
  if (Error E = S.distribute(Node, Parts))
    return E;
  Shaped.insert(Node.get());
  return Error::success();
}

Error Replayer::order(Slot &Node, const ScheduleStep &Step) {
  Band Rows = bandOf(Step.Groups.front());
  // Its logs, copies and pairs of rows all follow the source's order.
  if (const Tasklet &T = *Node->tasklets().front();
      T.Opaque &&
      (Step.Name == "tile" || Rows.at(T.Id).Sign != T.Loops.front()->Direction))
    return createStringError("an irregular body's loop keeps its order");
  std::vector<const Scope *> Around = R.Root->loopsAround(*Node);
  if (Step.Name == "tile" && count_if(Around, [](const Scope *Outer) {
                               return Outer->Rows.begin()->second.isTile();
                             }) >= MaxNestedTiles)
    return createStringError("tiles nest at most " + Twine(MaxNestedTiles) +
                             " deep");
  for (const Scope *Outer : Around)
    for (const auto &[Id, Own] : Rows)
      if (const Row &Fixed = Outer->Rows.at(Id);
          !Fixed.isTile() && Fixed.Dim == Own.Dim)
        return createStringError("a loop around runs over T" + Twine(Id) +
                                 ":i" + Twine(Own.Dim) + " already");
  if (Error E = Step.Name == "tile" ? S.tile(Node, Rows, Step.Sizes.front())
                                    : S.interchange(Node, Rows))
    return E;
  Shaped.insert(Node.get());
  return Error::success();
}

Error Replayer::contract(Slot &Node, const ScheduleStep &Step) {
  Group Tasklets = Node->tasklets();
  const Tasklet &T = *Tasklets.front();
  // A convolution has no sizes, and may also be a plain product.
  std::optional<Contraction> C =
      Step.Sizes.empty()
          ? matchConvolution(R, T, freeDims(*Node), Costs.Machine)
          : std::nullopt;
  if (!C)
    C = matchContraction(T, freeDims(*Node), Costs);
  if (Tasklets.size() > 1 || !C)
    return createStringError("the loops that are left are not one product");
  if (!Step.Sizes.empty()) {
    if (Step.Sizes.size() != 3 || any_of(Step.Sizes, [](int Size) {
          return Size < 1 || Size > MaxPacked;
        }))
      return createStringError("it takes rows, columns and terms from 1 to " +
                               Twine(MaxPacked));
    C->BlockRows = alignTo(Step.Sizes[0], C->TileRows);
    C->BlockColumns = alignTo(Step.Sizes[1], C->tileColumns());
    C->BlockDepth = Step.Sizes[2];
  }
  S.contract(Node, *C);
  Shaped.insert(Node.get());
  return Error::success();
}

Error Replayer::reduce(Slot &Node, const ScheduleStep & /*Step*/) {
  Group Tasklets = Node->tasklets();
  std::optional<Reduction> Found;
  if (all_of(Tasklets,
             [&](auto *T) { return T->Loops == Tasklets.front()->Loops; }) &&
      all_of(R.Root->loopsAround(*Node), [](const Scope *Outer) {
        return all_equal(make_second_range(Outer->Rows));
      }))
    Found = matchReduction(R, Tasklets, freeDims(*Node), Opts.Reassociate);
  if (!Found || readsMoreInParts(Tasklets, *Found))
    return createStringError("the loops that are left are no reduction whose "
                             "order is free");
  S.reduce(Node, std::move(*Found));
  Shaped.insert(Node.get());
  return Error::success();
}

Error Replayer::fuseInto(const ScheduleStep &Step) {
  const Tasklet *Product = R.Tasklets[Step.Groups[0].front().Tasklet].get();
  Group Side = cantFail(taskletsOf(R, Step.Groups[1]));
  int Library = 0, Neighbour = 0;
  Slot *Sequence = find(R.Root, [&](const Scope &Node) {
    auto IndexOf = [&](auto IsIt) {
      auto It = find_if(Node.Children, IsIt);
      return It == Node.Children.end() ? -2 : int(It - Node.Children.begin());
    };
    Library = IndexOf([&](const Slot &Child) {
      return Child->K == Scope::Library && Child->Task == Product;
    });
    Neighbour =
        IndexOf([&](const Slot &Child) { return Child->tasklets() == Side; });
    return Node.K == Scope::Sequence && std::abs(Library - Neighbour) == 1;
  });
  if (!Sequence)
    return createStringError("these are not a product and its neighbour");
  // It may be freed, and another scope get its address.
  (*Sequence)->Children[Neighbour]->forEach(
      [&](const Scope &Part) { Shaped.erase(&Part); });
  return S.fuseIntoProduct(**Sequence, Library, Neighbour);
}

Error Replayer::place(Slot &Node, const ScheduleStep &Step) {
  int Size = Step.Sizes.empty() ? 0 : Step.Sizes.front();
  if (Step.Name == "time-tile")
    return S.tileInTime(Node, Step.Sizes,
                        Opts.Allowed.contains(Step::Parallelize));
  if (is_contained({"parallelize", "collapse", "take-turns"}, Step.Name)) {
    // A build without threads uses the rest of the schedule.
    if (!Opts.Allowed.contains(Step::Parallelize))
      return Error::success();
    return Step.Name == "parallelize" ? S.parallelize(*Node)
           : Step.Name == "collapse"  ? S.collapse(*Node)
                                      : S.takeTurns(*Node);
  }
  if (Node->Rows.begin()->second.isTile() || Node->tasklets().front()->Opaque)
    return createStringError("tiles and irregular bodies go only on threads");
  if (Step.Name == "skew")
    return Size == 0 || std::abs(Size) > MaxSkew
               ? createStringError("the factor must be from 1 to " +
                                   Twine(MaxSkew) + ", with either sign")
               : S.skew(*Node, *Step.Groups[1].front().Dim, Size);
  if (Step.Name == "unroll-and-jam")
    return Size < 2 || Size > MaxCopies
               ? createStringError("the copies must be from 2 to " +
                                   Twine(MaxCopies))
               : S.unrollAndJam(*Node, Size);
  int Lanes = std::min(int(Costs.lanesFor(Node->tasklets())), Size);
  if (Lanes < 2 || !isPowerOf2_32(Size) || Size > MaxRegisters * Lanes)
    return createStringError(
        "the width must be a power of two that fills from two lanes to " +
        Twine(MaxRegisters) + " registers");
  return S.vectorize(*Node, Lanes, Size / Lanes);
}

Error Replayer::apply(const ScheduleStep &Step) {
  if (Step.Name == "require-threads") {
    R.Estimate.NeedsThreads = true;
    return Error::success();
  }
  std::vector<StepOperand> Named;
  for (const std::vector<StepOperand> &Own :
       ArrayRef(Step.Groups).drop_back(Step.Name == "skew"))
    append_range(Named, Own);
  Expected<Group> Tasklets = taskletsOf(R, Named);
  if (!Tasklets)
    return Tasklets.takeError();
  if (Error E = Step.Name == "skew"
                    ? taskletsOf(R, Step.Groups.back()).takeError()
                    : Error::success())
    return E;
  if (Step.Name == "fuse-into")
    return fuseInto(Step);

  if (Action Shape = StringSwitch<Action>(Step.Name)
                         .Case("distribute", &Replayer::distribute)
                         .Cases({"interchange", "tile"}, &Replayer::order)
                         .Case("contract", &Replayer::contract)
                         .Case("reduce", &Replayer::reduce)
                         .Default(nullptr)) {
    Slot *Node = find(R.Root, [&](const Scope &Own) {
      return !Shaped.contains(&Own) && Own.tasklets() == *Tasklets;
    });
    if (!Node)
      return createStringError(
          "no scope that is left holds just these tasklets; distribute first");
    bool IsPlaced = false;
    (*Node)->forEach([&](const Scope &Inner) {
      IsPlaced |= Shaped.contains(&Inner) || !(Inner.Place == Placement());
    });
    if (IsPlaced)
      return createStringError("loops are shaped from the outside in, and "
                               "before they are placed");
    return (this->*Shape)(*Node, Step);
  }

  Slot *Node = find(R.Root, [&](const Scope &Own) {
    if (!Named.front().Dim)
      return Own.K == Scope::Library
                 ? *Tasklets == Group{Own.Task}
                 : Own.K == Scope::Reduce && *Tasklets == Own.tasklets();
    return Own.K == Scope::Loop && !Own.isSlanted() &&
           Own.tasklets() == *Tasklets &&
           all_of(Named, [&](const StepOperand &Wanted) {
             const Row &Has = Own.Rows.at(Wanted.Tasklet);
             return Has.Dim == Wanted.Dim &&
                    Has.isTile() == (Wanted.TileSize > 1);
           });
  });
  if (!Node)
    return createStringError("no loop, product or reduction holds just these");
  return place(*Node, Step);
}

static void flatten(Schedule::Slot &Node) {
  if (Node->K == Scope::Library || Node->K == Scope::Reduce)
    return;
  for_each(Node->Children, flatten);
  if (Node->K == Scope::Sequence)
    Node = Scope::sequence(std::move(Node->Children));
}

Error Replayer::finish() {
  flatten(R.Root);
  bool UsesThreads = false, ReordersSums = false;
  std::string Problem;
  R.Root->forEach([&](const Scope &Node) {
    UsesThreads |= Node.Place.Threads;
    ReordersSums |=
        any_of(Node.Accumulators, std::mem_fn(&Accumulator::dependsOnOrder));
    if (Node.Place.InTurn && !R.Root->loopsAround(Node).empty())
      Problem = "only an outermost loop takes turns";
    if (Node.K != Scope::Library && Node.K != Scope::Reduce)
      return;
    for (const Scope *Outer : R.Root->loopsAround(Node))
      if (const Row &Own = Outer->Rows.begin()->second;
          Own.isTile() || Own.Skew != 0 || Outer->Place.grain() > 1 ||
          Outer->Place.Collapse ||
          (Node.K == Scope::Reduce && Outer->Place.Threads))
        Problem = "a product or a reduction cannot be inside such a loop";
  });
  // Under this, the order of a sum would depend on the number of threads.
  R.Estimate.NeedsThreads &= UsesThreads && !ReordersSums;
  if (!Problem.empty())
    return createStringError(Problem);
  if (Error E = verifyRegion(R))
    return E;
  return S.Deps.verify(*R.Root);
}

static Error blame(const ScheduleStep &Step, Error E) {
  if (!E)
    return E;
  return make_error<StepError>(Step.Line, "cannot apply '" + Step.str() +
                                              "': " + toString(std::move(E)));
}

static auto blocksIn(ArrayRef<ScheduleStep> Steps) {
  return Steps.take_while(
      [](const ScheduleStep &Step) { return Step.Name == "block"; });
}

Error weft::replayBlocks(Region &R, ArrayRef<ScheduleStep> Steps,
                         std::vector<ScheduleStep> &Done) {
  for (const ScheduleStep &Step : blocksIn(Steps)) {
    Done.push_back(Step);
    Error E = taskletsOf(R, Step.Groups.front()).takeError();
    if (!E)
      E = Done.size() > MaxBlocks
              ? createStringError("a region is blocked at most " +
                                  Twine(MaxBlocks) + " times")
              : block(R, bandOf(Step.Groups.front()), Step.Sizes.front());
    if (E)
      return blame(Step, std::move(E));
  }
  return Error::success();
}

Error weft::replay(Schedule &S, ArrayRef<ScheduleStep> Steps,
                   const CostModel &Costs, const SchedulerOptions &Opts) {
  Replayer Own(S, Costs, Opts);
  for (const ScheduleStep &Step : Steps.drop_front(blocksIn(Steps).size())) {
    if (Step.Name == "block" || Step.Name == "search")
      return blame(Step,
                   createStringError(Step.Name == "block"
                                         ? "it must come before the others"
                                         : "it must stand alone"));
    if (Error E = blame(Step, Own.apply(Step)))
      return E;
  }
  if (Error E = Own.finish())
    return make_error<StepError>(Steps.empty() ? 0 : Steps.back().Line,
                                 "the steps do not fit together: " +
                                     toString(std::move(E)));
  return Error::success();
}
