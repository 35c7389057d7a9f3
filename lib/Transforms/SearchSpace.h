//===- SearchSpace.h - The legal loop structures of a region --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An and-or graph: a Choice is met by any of its options, and an option needs
// all of its parts. Building it is the scheduler's only use of isl; the search
// over placements is plain arithmetic.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TRANSFORMS_SEARCHSPACE_H
#define WEFT_LIB_TRANSFORMS_SEARCHSPACE_H

#include "weft/Analysis/CostModel.h"
#include "weft/Transforms/Scheduler.h"
#include "weft/Transforms/Step.h"
#include "weft/Transforms/Transforms.h"

#include <deque>

namespace weft {

struct Choice;

struct Option {
  enum Kind : uint8_t {
    /// The tasklets run in the order that they have now.
    Keep,
    Split,
    Loop,
    Library,
    /// All loops that are left, in the order of the source.
    Reduce,
  };
  Kind K = Keep;
  /// The parts of a split, or the body of a loop.
  std::vector<const Choice *> Parts;
  Band Rows;
  bool IsMap = false;
  /// An innermost loop that LLVM's own vectoriser can take.
  bool LlvmCanVectorize = false;
  /// A loop that is offered only jammed, though it is no map.
  bool MustJam = false;
  /// A map inside such a loop, whose lanes would overtake the copies.
  bool MustBeScalar = false;
  Contraction Product;
  Reduction Accumulators;
};

/// Ways to run Tasklets within one iteration of the loops chosen so far.
struct Choice {
  Group Tasklets;
  /// The dimensions that no loop has fixed yet, as bits, by tasklet Id.
  std::map<unsigned, unsigned> Free;
  std::vector<Option> Options;

  bool isStraightLine() const;
};

class SearchSpace {
public:
  SearchSpace(const Schedule &S, const CostModel &Costs,
              const SchedulerOptions &Opts, bool IsForDevice)
      : S(S), Costs(Costs), Allowed(Opts.Allowed),
        Reassociate(Opts.Reassociate), IsForDevice(IsForDevice) {}

  const Choice &everything();
  /// The loops as the user wrote them, with no alternative.
  const Choice &sourceOrder();

private:
  /// The rows of the enclosing loops, outermost first.
  using Prefix = std::vector<Band>;

  Choice &create(const Group &Tasklets, const Prefix &Outer);
  const Choice &explore(const Group &Tasklets, const Prefix &Outer,
                        const DependenceSet &Live);
  const Choice &describe(const Scope &Node, const Prefix &Outer);
  Option loopOption(const Band &Rows, const Choice &Body,
                    const DependenceSet &Live);
  void addSplit(Choice &C, llvm::ArrayRef<Group> Parts, const Prefix &Outer,
                const DependenceSet &Live);
  void addLoop(Choice &C, Band Rows, Prefix Outer, const DependenceSet &Live);
  void addJammedLoop(Choice &C, const Option &Plain, const DependenceSet &Live);
  void addWavefront(Choice &C, const Prefix &Outer, const DependenceSet &Live);
  void addReduction(Choice &C, const Prefix &Outer);
  std::optional<Contraction> convolutionIn(const Choice &C,
                                           const Group &Part) const;
  void addTiles(Choice &C, const DependenceSet &Live);
  std::vector<Band> candidateBands(const Choice &C, const DependenceSet &Live,
                                   bool IsCycle) const;

  const Schedule &S;
  const CostModel &Costs;
  StepSet Allowed;
  bool Reassociate, IsForDevice;
  std::deque<Choice> Choices;
  /// By tasklet and free dimensions.
  mutable std::map<std::pair<const Tasklet *, unsigned>,
                   std::optional<Contraction>>
      Convolutions;
  std::map<std::pair<std::vector<unsigned>, Prefix>, const Choice *> Explored;
};

} // namespace weft

#endif // WEFT_LIB_TRANSFORMS_SEARCHSPACE_H
