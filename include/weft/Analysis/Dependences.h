//===- Dependences.h - Which instances must keep order --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_DEPENDENCES_H
#define WEFT_ANALYSIS_DEPENDENCES_H

#include "weft/Graph/Region.h"

#include "llvm/Support/Error.h"

#include <map>
#include <memory>

namespace weft {

/// Instances of Source that must run before instances of Sink, because both
/// touch one element of Data and at least one writes it.
class Dependence {
public:
  Dependence(const Tasklet &Source, const Tasklet &Sink, const Container &Data,
             const isl::map &Pairs)
      : Source(Source), Sink(Sink), Data(Data), Pairs(Pairs) {}

  /// The pairs, by where a loop would put the sink. Null stands for none.
  struct Split {
    bool HasEarlier = false;
    std::unique_ptr<Dependence> Same, Later;
  };
  /// Answers are kept, since a search asks the same questions many times.
  const Split &along(const Band &Rows) const;

  /// The error for a step that would not keep this order.
  llvm::Error broken() const;

  const Tasklet &Source, &Sink;
  const Container &Data;
  const isl::map Pairs;

private:
  mutable std::map<std::pair<Row, Row>, Split> Splits;
};

/// The dependences that the enclosing scopes have not yet satisfied.
class DependenceSet {
public:
  std::vector<const Dependence *> Edges;

  DependenceSet among(const Group &Tasklets) const;
  /// What is left for one iteration of the loop \p Rows.
  DependenceSet within(const Band &Rows) const;
  /// What runs from one iteration to a later one.
  DependenceSet carriedBy(const Band &Rows) const;
  /// Whether \p Rows may be the outermost loop. Edges that it has no rows for
  /// are ignored.
  bool allows(const Band &Rows) const;
  bool isIndependentAlong(const Band &Rows) const;
  /// The same two, with the dependence that is in the way.
  llvm::Error checkOrder(const Band &Rows) const;
  llvm::Error checkIndependence(const Band &Rows) const;
  /// Whether iterations of the loop \p Outer may be jammed into \p Inner, an
  /// innermost loop that runs \p Body in order, possibly on vectors.
  bool allowsJam(const Band &Outer, const Band &Inner, const Group &Body,
                 bool OnVectors) const;
  /// The smallest groups that can run one after another, in such an order.
  /// Tasklets for which \p StayTogether holds are not parted.
  std::vector<Group>
  components(const Group &Tasklets,
             llvm::function_ref<bool(const Dependence &)> StayTogether) const;
};

class Dependences {
public:
  explicit Dependences(const Region &R);

  /// Among the tasklets of \p S, in one iteration of the loops around it.
  DependenceSet liveAt(const Scope &S) const;
  /// Checks the order and the placements of \p S and all scopes inside it.
  llvm::Error verify(const Scope &S) const;

private:
  const Region &R;
  std::vector<std::unique_ptr<Dependence>> Edges;
};

/// Whether two memlets can touch the same memory once the guard has passed.
bool mayShareMemory(const Memlet &A, const Memlet &B);
/// The pairs of instances in which \p A and \p B touch one element.
isl::map conflicts(const Memlet &A, const Memlet &B);
/// The pairs of \p Pairs in which \p First runs before \p Second in the source.
isl::map inSourceOrder(const isl::map &Pairs, const Tasklet &First,
                       const Tasklet &Second);
/// The instances of \p Use whose element none of \p Writes has touched before,
/// in the same iteration of the outer \p Depth loops.
isl::set exposedInstances(const Memlet &Use,
                          llvm::ArrayRef<const Memlet *> Writes,
                          unsigned Depth);
/// The pairs of \p Pairs that fall in one iteration of the loop \p Rows.
isl::map inSameIteration(const isl::map &Pairs, const Row &First,
                         const Row &Second);

} // namespace weft

#endif // WEFT_ANALYSIS_DEPENDENCES_H
