//===- SearchSpace.cpp - The legal loop structures of a region ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SearchSpace.h"

#include "weft/Analysis/ContractionMatcher.h"
#include "weft/Analysis/ConvolutionMatcher.h"
#include "weft/Analysis/Operations.h"
#include "weft/Analysis/ReductionMatcher.h"

#include <cmath>

using namespace llvm;
using namespace weft;

/// Loops further out than this keep their order; they can still be placed.
static constexpr int MaxPermutedLoops = 4;
/// Past this many choices, only the source order is explored.
static constexpr size_t MaxChoices = 600;
static constexpr int MaxSkew = 3;

bool Choice::isStraightLine() const {
  return all_of(Free, [](const auto &Entry) { return Entry.second == 0; });
}

static bool inOneLoop(const Group &Tasklets) {
  return all_of(Tasklets, [&](const Tasklet *T) {
    return T->Loops == Tasklets.front()->Loops;
  });
}

/// The outermost free source loop that all of \p Tasklets are in.
static std::optional<unsigned> sharedLoop(const Choice &C,
                                          const Group &Tasklets) {
  const Tasklet &First = *Tasklets.front();
  for (unsigned Dim : seq(First.depth()))
    if (all_of(Tasklets, [&](const Tasklet *T) {
          return Dim < commonDepth(First, *T) && (C.Free.at(T->Id) >> Dim & 1);
        }))
      return Dim;
  return std::nullopt;
}

static bool isOneBlock(const Choice &C, const Group &Tasklets) {
  return inOneLoop(Tasklets) && C.Free.at(Tasklets.front()->Id) == 0;
}

/// A scalar that is made and used in one iteration belongs in a register.
static bool passesScalar(const Region &R, const Dependence &D) {
  return D.Data.isTemporary() &&
         all_of(R.memletsOf(D.Data), [&](const Memlet *M) {
           return M->Owner->depth() == D.Data.PrivateDepth;
         });
}

Choice &SearchSpace::create(const Group &Tasklets, const Prefix &Outer) {
  Choice &C = Choices.emplace_back();
  C.Tasklets = Tasklets;
  for (const Tasklet *T : Tasklets) {
    unsigned Free = maskTrailingOnes<unsigned>(T->depth());
    for (const Band &Rows : Outer)
      Free &= ~(1U << Rows.at(T->Id).Dim);
    C.Free[T->Id] = Free;
  }
  return C;
}

Option SearchSpace::loopOption(const Band &Rows, const Choice &Body,
                               const DependenceSet &Live) {
  Option O;
  O.K = Option::Loop;
  O.Rows = Rows;
  O.Parts = {&Body};
  DependenceSet Carried = Live.carriedBy(Rows);
  O.IsMap = Carried.Edges.empty();
  O.LlvmCanVectorize =
      Body.isStraightLine() && all_of(Carried.Edges, [&](const Dependence *D) {
        if (&D->Source != &D->Sink)
          return D->Source.Id < D->Sink.Id;
        return isReorderableReduction(D->Sink) &&
               !S.R.dependsOn(D->Sink.write(), Rows.at(D->Sink.Id).Dim);
      });
  return O;
}

/// Extends \p Rows, which has the first \p Done units, to all of them. The
/// tasklets of a unit are in one source loop and move together.
static bool completeBand(Band &Rows, ArrayRef<Group> Units, size_t Done,
                         const Choice &C, const DependenceSet &Live) {
  if (!Live.allows(Rows))
    return false;
  if (Done == Units.size())
    return true;
  const Tasklet &Lead = *Units.front().front(), &T = *Units[Done].front();
  SmallVector<unsigned> Dims;
  for (unsigned Dim : seq(T.depth()))
    if (C.Free.at(T.Id) >> Dim & 1)
      Dims.push_back(Dim);
  // The same source loop is tried first.
  stable_sort(Dims, [&](unsigned A, unsigned B) {
    const SourceLoop *Wanted = Lead.Loops[Rows.at(Lead.Id).Dim];
    return T.Loops[A] == Wanted && T.Loops[B] != Wanted;
  });
  for (unsigned Dim : Dims) {
    Band Extended = Rows;
    Extended.merge(sourceBand(Units[Done], Dim));
    if (completeBand(Extended, Units, Done + 1, C, Live)) {
      Rows = std::move(Extended);
      return true;
    }
  }
  return false;
}

std::vector<Band> SearchSpace::candidateBands(const Choice &C,
                                              const DependenceSet &Live,
                                              bool IsCycle) const {
  std::vector<Group> Units;
  for (const Tasklet *T : C.Tasklets) {
    auto Unit = find_if(
        Units, [&](const Group &G) { return G.front()->Loops == T->Loops; });
    (Unit == Units.end() ? Units.emplace_back() : *Unit).push_back(T);
  }
  auto FreeIn = [&](const Group &Unit) { return C.Free.at(Unit.front()->Id); };
  stable_sort(Units, [&](const Group &A, const Group &B) {
    return popcount(FreeIn(A)) > popcount(FreeIn(B));
  });

  std::optional<unsigned> Outermost = sharedLoop(C, C.Tasklets);
  const Tasklet &Lead = *Units.front().front();
  bool MayPermute = Allowed.contains(Step::Interchange) &&
                    Choices.size() < MaxChoices &&
                    !(Outermost && Lead.Loops[*Outermost]->CountsBlocks) &&
                    popcount(FreeIn(Units.front())) <= MaxPermutedLoops;
  std::vector<Band> Bands;
  for (unsigned Dim : seq(Lead.depth())) {
    if (!(FreeIn(Units.front()) >> Dim & 1) ||
        (!MayPermute && Dim != Outermost))
      continue;
    // Tasklets that could part share only loops that they share in the source.
    bool IsShared = all_of(C.Tasklets, [&](const Tasklet *T) {
      return Dim < commonDepth(Lead, *T) && (C.Free.at(T->Id) >> Dim & 1);
    });
    Band Rows =
        sourceBand(IsCycle || !IsShared ? Units.front() : C.Tasklets, Dim);
    if (IsCycle ? completeBand(Rows, Units, 1, C, Live)
                : IsShared && Live.allows(Rows))
      Bands.push_back(std::move(Rows));
  }
  return Bands;
}

void SearchSpace::addSplit(Choice &C, ArrayRef<Group> Parts,
                           const Prefix &Outer, const DependenceSet &Live) {
  Option O;
  O.K = Option::Split;
  for (const Group &Part : Parts)
    O.Parts.push_back(&explore(Part, Outer, Live.among(Part)));
  C.Options.push_back(std::move(O));
}

void SearchSpace::addLoop(Choice &C, Band Rows, Prefix Outer,
                          const DependenceSet &Live) {
  // A map may as well count upwards.
  if (Live.isIndependentAlong(Rows) && all_of(Rows, [](const auto &Entry) {
        return Entry.second.Sign < 0 && Entry.second.Skew == 0;
      }))
    for (auto &[Id, Row] : Rows)
      Row.Sign = 1;
  Outer.push_back(Rows);
  Option Plain =
      loopOption(Rows, explore(C.Tasklets, Outer, Live.within(Rows)), Live);
  C.Options.push_back(Plain);
  if (!Plain.IsMap && Allowed.contains(Step::UnrollAndJam) &&
      inOneLoop(C.Tasklets) && popcount(C.Free.begin()->second) == 2)
    addJammedLoop(C, Plain, Live);
}

/// A loop that carries dependences can be jammed into an innermost loop that
/// none of them crosses backwards, if need be after skewing that.
void SearchSpace::addJammedLoop(Choice &C, const Option &Plain,
                                const DependenceSet &Live) {
  const Choice &Body = *Plain.Parts.front();
  auto It = find_if(Body.Options,
                    [](const Option &O) { return O.K == Option::Loop; });
  if (It == Body.Options.end() || C.Tasklets.front()->Opaque)
    return;
  Option Inner = *It;
  const Row &OuterRow = Plain.Rows.begin()->second;
  DependenceSet Carried = Live.carriedBy(Plain.Rows);
  // Copies of a recurrence overlap only if none waits for another's iteration.
  auto IsGood = [&] {
    return Live.allowsJam(Plain.Rows, Inner.Rows, C.Tasklets, false) &&
           (Inner.IsMap || Carried.within(Inner.Rows).Edges.empty());
  };
  for (int Factor = 1; !IsGood(); ++Factor) {
    if (Factor > MaxSkew || Inner.IsMap || !Allowed.contains(Step::Skew))
      return;
    for (auto &[Id, Row] : Inner.Rows) {
      Row.SkewDim = OuterRow.Dim;
      Row.Skew = Factor * OuterRow.Sign;
    }
  }
  Inner.MustBeScalar =
      !Live.allowsJam(Plain.Rows, Inner.Rows, C.Tasklets, true);
  Option Jammed = Plain;
  Jammed.MustJam = true;
  Jammed.Parts = {
      &Choices.emplace_back(Choice{Body.Tasklets, Body.Free, {Inner}})};
  C.Options.push_back(std::move(Jammed));
}

/// Where neither of two loops is a map, their diagonals may be.
void SearchSpace::addWavefront(Choice &C, const Prefix &Outer,
                               const DependenceSet &Live) {
  std::optional<unsigned> First = sharedLoop(C, C.Tasklets);
  if (!First || any_of(C.Options, [](const Option &O) { return O.IsMap; }) ||
      any_of(C.Tasklets, [&](const Tasklet *T) {
        return commonDepth(*C.Tasklets.front(), *T) < *First + 2 ||
               !(C.Free.at(T->Id) >> (*First + 1) & 1);
      }))
    return;
  Band Across = sourceBand(C.Tasklets, *First);
  Band Rows = sourceBand(C.Tasklets, *First + 1);
  for (int Factor = 1; Factor <= MaxSkew; ++Factor) {
    for (auto &[Id, Row] : Rows) {
      Row.SkewDim = *First;
      Row.Skew = Factor * Across.at(Id).Sign;
    }
    if (Live.allows(Rows) && Live.within(Rows).isIndependentAlong(Across))
      return addLoop(C, Rows, Outer, Live);
  }
}

void SearchSpace::addReduction(Choice &C, const Prefix &Outer) {
  if (!inOneLoop(C.Tasklets) || any_of(Outer, [](const Band &Rows) {
        return Rows.begin()->second.Skew != 0;
      }))
    return;
  std::optional<Reduction> Found =
      matchReduction(S.R, C.Tasklets, C.Free.begin()->second, Reassociate);
  if (!Found || (!IsForDevice && readsMoreInParts(C.Tasklets, *Found)))
    return;
  Option &O = C.Options.emplace_back();
  O.K = Option::Reduce;
  O.Accumulators = std::move(*Found);
}

/// What is legal for the whole nest is legal within one tile, so the tile
/// loops lead back to the options found so far.
void SearchSpace::addTiles(Choice &C, const DependenceSet &Live) {
  const Tasklet &First = *C.Tasklets.front();
  unsigned Free = C.Free.begin()->second;
  if (!inOneLoop(C.Tasklets) || popcount(Free) < 2 || popcount(Free) > 3)
    return;
  // Three square blocks fill half of L2 at most.
  double Elements =
      double(Costs.Machine.CacheBytes[1]) / (2 * 3 * widestElement(First));
  int Size = int(bit_floor(std::max(unsigned(std::sqrt(Elements)), 8U)));
  std::vector<Band> Tiles;
  for (unsigned Dim : seq(First.depth())) {
    if (!(Free >> Dim & 1))
      continue;
    Band Rows = sourceBand(C.Tasklets, Dim);
    if (!Live.allows(Rows))
      return;
    if (Costs.Guess.trips(First, Dim) > 2 * Size)
      Tiles.push_back(std::move(Rows));
  }
  if (Tiles.size() < 2)
    return;
  const Choice *Inner = &Choices.emplace_back(C);
  for (Band &Rows : reverse(Tiles)) {
    Option O = loopOption(Rows, *Inner, Live);
    for (auto &[Id, Row] : O.Rows)
      Row.TileSize = Size;
    if (&Rows == &Tiles.front())
      C.Options.push_back(std::move(O));
    else
      Inner = &Choices.emplace_back(Choice{C.Tasklets, C.Free, {O}});
  }
}

static void addProduct(Choice &C, const std::optional<Contraction> &Product) {
  if (!Product)
    return;
  Option &O = C.Options.emplace_back();
  O.K = Option::Library;
  O.Product = *Product;
}

/// On a device, a thread for each output is a direct convolution.
std::optional<Contraction> SearchSpace::convolutionIn(const Choice &C,
                                                      const Group &Part) const {
  if (Part.size() != 1 || IsForDevice || !Allowed.contains(Step::Contract))
    return std::nullopt;
  const Tasklet &T = *Part.front();
  unsigned Free = C.Free.at(T.Id);
  auto [It, IsNew] = Convolutions.try_emplace({&T, Free});
  if (IsNew)
    It->second = matchConvolution(S.R, T, Free, Costs.Machine);
  return It->second;
}

const Choice &SearchSpace::explore(const Group &Tasklets, const Prefix &Outer,
                                   const DependenceSet &Live) {
  // What is left to do depends on the outer loops, but not on their order.
  std::pair<std::vector<unsigned>, Prefix> Key;
  Key.second.resize(Outer.size());
  for (const Tasklet *T : Tasklets) {
    Key.first.push_back(T->Id);
    for (auto [Own, Rows] : zip(Key.second, Outer))
      Own[T->Id] = Rows.at(T->Id);
  }
  sort(Key.second);
  if (auto It = Explored.find(Key); It != Explored.end())
    return *It->second;
  Choice &C = create(Tasklets, Outer);
  Explored[Key] = &C;
  if (S.R.Isl.hasFailed() || (C.isStraightLine() && inOneLoop(Tasklets))) {
    C.Options.emplace_back();
    return C;
  }

  // Tasklets that have no loop left must be able to step aside.
  bool AllHaveLoops =
      none_of(C.Free, [](const auto &Entry) { return Entry.second == 0; });
  std::vector<Group> Fine = Live.components(Tasklets, [&](const Dependence &D) {
    return AllHaveLoops && passesScalar(S.R, D);
  });
  // The many orders of a convolution's loops are not worth exploring.
  if (any_of(Fine, [&](const Group &Part) {
        std::optional<Contraction> Product = convolutionIn(C, Part);
        return Product && Product->Windows->hasWindow();
      })) {
    if (Fine.size() > 1)
      addSplit(C, Fine, Outer, Live);
    else
      addProduct(C, convolutionIn(C, Tasklets));
    C.Options.emplace_back();
    return C;
  }

  // Neighbours that share a loop in the source may also stay together.
  std::vector<Group> Coarse;
  for (const Group &Part : Fine) {
    Group Joined = Coarse.empty() ? Group() : Coarse.back();
    append_range(Joined, Part);
    if (Coarse.empty() || !(sharedLoop(C, Joined) || isOneBlock(C, Joined))) {
      Coarse.push_back(Part);
      continue;
    }
    sort(Joined,
         [](const Tasklet *A, const Tasklet *B) { return A->Id < B->Id; });
    Coarse.back() = Joined;
  }
  if (Coarse.size() > 1)
    addSplit(C, Coarse, Outer, Live);
  else
    for (Band &Rows : candidateBands(C, Live, Fine.size() == 1))
      addLoop(C, std::move(Rows), Outer, Live);
  if (IsForDevice && Allowed.contains(Step::Skew) && Fine.size() == 1)
    addWavefront(C, Outer, Live);
  if (Allowed.contains(Step::Tile) && !C.Options.empty())
    addTiles(C, Live);
  if (Fine.size() > Coarse.size() && Allowed.contains(Step::Distribute) &&
      !C.isStraightLine())
    addSplit(C, Fine, Outer, Live);

  if (Tasklets.size() == 1 && Allowed.contains(Step::Contract))
    addProduct(
        C, matchContraction(*Tasklets.front(), C.Free.begin()->second, Costs));
  addProduct(C, convolutionIn(C, Tasklets));
  if (C.Options.empty())
    C.Options.emplace_back();
  if (Allowed.contains(Step::Reduce))
    addReduction(C, Outer);
  return C;
}

const Choice &SearchSpace::everything() {
  return explore(S.R.allTasklets(), {}, S.Deps.liveAt(*S.R.Root));
}

const Choice &SearchSpace::describe(const Scope &Node, const Prefix &Outer) {
  Choice &C = create(Node.tasklets(), Outer);
  Option O;
  if (Node.K == Scope::Loop) {
    Prefix Inner = Outer;
    Inner.push_back(Node.Rows);
    O = loopOption(Node.Rows, describe(Node.body(), Inner),
                   S.Deps.liveAt(Node));
  } else if (!C.isStraightLine()) {
    O.K = Option::Split;
    for (const std::unique_ptr<Scope> &Child : Node.Children)
      O.Parts.push_back(&describe(*Child, Outer));
  }
  C.Options.push_back(std::move(O));
  return C;
}

const Choice &SearchSpace::sourceOrder() { return describe(*S.R.Root, {}); }
