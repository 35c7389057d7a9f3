//===- Ledger.h - Rank 0's record of who has what -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Planning takes time for each row of each array, but a time loop soon repeats
// its plans, so the latest are kept.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_LEDGER_H
#define WEFT_RUNTIME_RANKS_LEDGER_H

#include "weft/Runtime/Ranks/Planner.h"

namespace weft::rt {

/// A directory that no longer changes, and lives as long as it is referred to.
class Snapshot {
public:
  Snapshot() = default;
  explicit Snapshot(Directory Valid);
  Snapshot(const Snapshot &Other) : Shared(Other.Shared) {
    ++Shared->References;
  }
  Snapshot &operator=(Snapshot Other) {
    std::swap(Shared, Other.Shared);
    return *this;
  }
  ~Snapshot();

  const Directory &operator*() const { return Shared->Valid; }
  bool operator==(const Snapshot &Other) const;
  /// The bytes that rank 0 lacks.
  int64_t countBytesAway() const { return Shared->BytesAway; }

private:
  struct Contents {
    Directory Valid;
    int64_t BytesAway = 0, References = 1;
  };

  Contents *Shared = nullptr;
};

struct Plan : Actions {
  /// What was asked for.
  Script Key;
  Snapshot Before, After;
  bool IsRecalled = false;
  /// The caller's own: when it last checked the plan's memory.
  int64_t ProbedAt = -1;
};

class Ledger {
public:
  explicit Ledger(int64_t Ranks);
  Ledger(const Ledger &) = delete;
  Ledger &operator=(const Ledger &) = delete;
  ~Ledger();

  int64_t countRanks() const { return Ranks; }
  int64_t countBytesAway() const { return Current.countBytesAway(); }

  // A plan lasts until the next is asked for. Null means that there is nothing
  // to do.
  /// On the grid that moves the fewest bytes, given where they are now.
  Plan &planRun(const WeftRankSite &Site, const WeftRankRun &Run);
  /// That plan, if it is among those kept.
  Plan *recallRun(const WeftRankSite &Site, const WeftRankRun &Run);
  Plan *planRead(Range Bytes);
  Plan *planOverwrite(Range Bytes);

  /// The ranks are carrying \p Done out.
  void commit(const Plan &Done);
  /// The workers give up their data. Rank 0 must lack nothing.
  void reset();

private:
  Plan *recall(const Script &Key);
  template <typename Steps> Plan *make(const GridShape &Shape, Steps Add) const;
  Plan &keep(Script Key, Plan *New);
  Plan *planAccess(Range Bytes, bool IsWrite);

  int64_t Ranks;
  Snapshot AtHome, Current;
  GridShape LastShape;
  /// The most recently used is last.
  Vector<Plan *> Recent;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_LEDGER_H
