//===- Distribution.h - A region on a grid of MPI ranks -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The tasklets of a distributed region are one rank's share: their domains are
// cut to a box whose corners are inputs. The shape of the grid is chosen at run
// time, when the sizes and the number of ranks are known.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_DISTRIBUTION_H
#define WEFT_GRAPH_DISTRIBUTION_H

#include "weft/Graph/Scope.h"

#include "llvm/IR/Argument.h"

#include <deque>

namespace weft {

/// One axis of the process grid.
struct GridAxis {
  /// The iterations that it divides. Only valid until the share is scheduled.
  Band Rows;
  /// As in "loop 'i'".
  std::string Name;
  /// Of the whole nest.
  Interval Range;
  /// The inputs that bound a share.
  llvm::Value *Begin = nullptr, *End = nullptr;
  /// The work is uneven along it, so its blocks are dealt out in rounds.
  bool IsCyclic = false;
};

/// What an axis does with an array.
enum class Role : uint8_t {
  /// Each rank along it has a subarray of its own.
  Partition,
  /// Each has a copy, which it may change.
  Replicate,
  /// All read the same subarray.
  Broadcast,
};

/// A container that is used in several ways is mapped once for each.
struct GridArray {
  const Container *Data;
  /// By axis.
  llvm::SmallVector<Role, 3> Roles;
  /// How far an iteration reads past its own elements.
  llvm::SmallVector<int64_t, 3> Halos;
};

/// A collective operation around the share. It moves only the bytes that are
/// not in place, and a gather waits until rank 0 needs them.
struct Collective {
  enum Kind : uint8_t { Scatter, Broadcast, Exchange, Pass, Reduce, Gather };

  Kind K;
  const Container *Data;

  bool comesFirst() const { return K < Pass; }
  llvm::StringRef name() const {
    constexpr std::array<llvm::StringLiteral, 6> Names = {
        "scatter", "broadcast", "exchange", "pass", "reduce", "gather"};
    return Names[K];
  }
};

struct Distribution {
  enum Kind : uint8_t {
    Map,
    /// The shares have nothing in common but the accumulators.
    Reduce,
    /// The ranks run in order along the one axis, and pass the scalars on.
    InTurn,
  };

  Kind K = Map;
  llvm::SmallVector<GridAxis, 3> Axes;
  /// The source runs the first axis backwards.
  bool Descends = false;
  /// A rank must run its own iterations in the order of the source.
  bool KeepsOrder = false;
  std::vector<GridArray> Arrays;
  std::vector<Collective> Collectives;

  /// The inputs that switch on the statements before and after the loops, if
  /// there are any. Those run on rank 0.
  llvm::Value *RunsBefore = nullptr, *RunsAfter = nullptr;
  /// Former temporaries that live from one share to another. The first are
  /// those of the accumulators, in order.
  std::vector<const Container *> Scalars;
  Reduction Accumulators;

  /// Own the inputs that only a share has, which belong to no function.
  std::deque<llvm::Argument> Placeholders;
};

} // namespace weft

#endif // WEFT_GRAPH_DISTRIBUTION_H
