//===- PlanSearch.h - Finds the cheapest plan in a search space -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_PLANSEARCH_H
#define WEFT_LIB_TRANSFORMS_PLANSEARCH_H

#include "SearchSpace.h"

#include <random>

namespace weft {

/// An option, where its loop is placed, and the plans for its parts.
struct Plan {
  const Choice *For = nullptr;
  const Option *Taken = nullptr;
  Placement Place;
  std::vector<const Plan *> Parts;
  /// For one run, with one thread and with two.
  double Serial = 0, Parallel = 0;
};

class PlanSearch {
public:
  /// With \p AsLlvmWould, loops get only the vectors that LLVM would give them.
  /// A nonzero \p Seed makes the choices pseudo-random.
  PlanSearch(const Region &R, const CostModel &Costs, StepSet Allowed,
             bool AsLlvmWould, uint64_t Seed)
      : R(R), Costs(Costs), Allowed(Allowed), AsLlvmWould(AsLlvmWould) {
    if (Seed != 0)
      Noise.emplace(Seed);
  }

  /// Makes each cost wrong by up to a half, to find other good plans.
  void shake(uint64_t Seed) { Jitter.emplace(Seed); }

  const Plan &best(const Choice &C) { return best(C, Context()); }

private:
  /// What the enclosing loops have decided.
  struct Context {
    RegisterTile Tile;
    bool IsThreaded = false;
    /// The caches, from L3 down, whose traffic is already counted.
    unsigned Counted = 0;
    /// The size of the enclosing tile, and its dimensions as bits.
    int TileSize = 0;
    unsigned TiledDims = 0;
  };

  const Plan &best(const Choice &C, const Context &Ctx);
  void consider(std::optional<Plan> &Best, double &BestScore, Plan Candidate);
  Plan keep(const Choice &C, const Context &Ctx) const;
  Plan split(const Choice &C, const Option &O, const Context &Ctx);
  Plan library(const Choice &C, const Option &O, const Context &Ctx) const;
  Plan reduction(const Choice &C, const Option &O, const Context &Ctx);
  Plan loop(const Choice &C, const Option &O, const Placement &Place,
            const Context &Ctx);
  std::vector<Placement> placements(const Choice &C, const Option &O,
                                    const Context &Ctx) const;
  double innermostBody(const Choice &C, const Option &O,
                       const RegisterTile &Tile) const;
  double raggedEdges(const Choice &C, const Option &O,
                     const RegisterTile &Tile) const;
  double extent(const Choice &C, const Context &Ctx, const Tasklet &T,
                unsigned Dim) const;
  double trips(const Choice &C, const Option &O, const Context &Ctx) const;
  CostModel::Footprint footprint(const Choice &C, const Context &Ctx);

  const Region &R;
  const CostModel &Costs;
  StepSet Allowed;
  bool AsLlvmWould;
  std::optional<std::mt19937_64> Noise, Jitter;
  /// A choice and a context, with bands reduced to the choice's own rows.
  using Key = std::pair<const Choice *, std::vector<int>>;
  Key keyOf(const Choice &C, const Context &Ctx) const;
  std::map<Key, Plan> Known;
  std::map<Key, CostModel::Footprint> Footprints;
};

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_PLANSEARCH_H
