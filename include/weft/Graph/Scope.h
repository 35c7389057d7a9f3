//===- Scope.h - The order in which tasklets run --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The scope tree is a schedule tree with one-dimensional bands, plus where each
// loop is placed: on threads, on a device's grid, on vector lanes or in
// unrolled copies.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_SCOPE_H
#define WEFT_GRAPH_SCOPE_H

#include "weft/Graph/Dataflow.h"

#include <map>
#include <memory>
#include <vector>

namespace weft {

/// The iteration of a loop in which an instance x of a tasklet runs:
/// floor((Sign * x[Dim] + Skew * x[SkewDim]) / TileSize).
struct Row {
  unsigned Dim = 0;
  int Sign = 1;
  unsigned SkewDim = 0;
  int Skew = 0;
  int TileSize = 1;
  /// If set, this is the iteration instead: of a loop over tiles through time,
  /// whose innermost iterator is Dim.
  isl::aff Slanted = {};

  bool isTile() const { return TileSize > 1; }
  isl::aff on(const isl::space &Space) const;
  auto key() const {
    return std::tuple(Dim, Sign, SkewDim, Skew, TileSize, Slanted.get());
  }
  bool operator==(const Row &O) const { return key() == O.key(); }
  bool operator<(const Row &O) const { return key() < O.key(); }
};

/// Fewer steps reuse too little to be tiled.
inline constexpr int64_t FewestTiledSteps = 4;

/// A row for each tasklet in a loop, by the tasklet's Id.
using Band = std::map<unsigned, Row>;

/// The band that is the source loop at \p Depth for all of \p Tasklets.
Band sourceBand(const Group &Tasklets, unsigned Depth);

struct Placement {
  bool Threads = false;
  /// The map directly inside is shared out together with this one.
  bool Collapse = false;
  /// The threads take their shares one after another, so it need not be a map.
  bool InTurn = false;
  /// Iterations that run as the lanes of one register.
  unsigned Lanes = 1;
  /// Vector registers side by side.
  unsigned Registers = 1;
  /// Iterations that run as copies jammed into the innermost loops.
  unsigned Copies = 1;
  /// Each iteration is a thread, or a block, of the kernel around.
  bool Grid = false;

  bool isVector() const { return Lanes > 1; }
  unsigned width() const { return Lanes * Registers; }
  /// Iterations that run together.
  unsigned grain() const { return width() * Copies; }
  bool operator==(const Placement &O) const {
    return std::tie(Threads, Collapse, InTurn, Grid, Lanes, Registers,
                    Copies) == std::tie(O.Threads, O.Collapse, O.InTurn, O.Grid,
                                        O.Lanes, O.Registers, O.Copies);
  }
};

struct BlasCall;
struct Convolution;

/// C[i,j] = f(C[i,j], g(i,k)..., h(k,j)...) over three dimensions of a tasklet.
struct Contraction {
  unsigned RowDim = 0, ColumnDim = 0, SumDim = 0;
  /// The largest subexpressions that ignore j, and those that ignore i.
  std::vector<const Expr *> RowOperands, ColumnOperands;
  /// Later rows overwrite what earlier rows read, so threads split columns
  /// only.
  bool RowsInOrder = false;
  /// The register tile: TileRows by TileVectors registers of Lanes elements.
  unsigned TileRows = 0, TileVectors = 0, Lanes = 0;
  /// The packed blocks.
  unsigned BlockRows = 0, BlockColumns = 0, BlockDepth = 0;

  /// Set if rows, columns and terms are each several dimensions, of which the
  /// three above are the innermost.
  std::shared_ptr<const Convolution> Windows;
  /// Set if a vendor's library may compute it.
  std::shared_ptr<const BlasCall> Blas;

  unsigned tileColumns() const { return TileVectors * Lanes; }
};

/// An element that a reduce scope updates, and how the values that two parts of
/// the scope leave in it become one.
struct Accumulator {
  enum Kind : uint8_t {
    /// By the binary operator Operation, from its identity.
    Fold,
    /// By the intrinsic Operation, a minimum or maximum without ties.
    Extreme,
    /// A truth value that stays Operation, 0 or 1, once it gets there.
    Flag,
    /// Takes each new value for which `new Operation old` holds.
    Best,
    /// The same, where Operation is minnum or maxnum.
    BestNumber,
    /// Takes new values whatever it holds.
    Last,
    /// Takes a new value whenever the accumulator Leader does.
    Follower,
  };
  Kind K = Fold;
  unsigned Operation = 0;
  unsigned Leader = 0;
  /// All memlets that touch the element. The first is a write.
  std::vector<const Memlet *> Uses;
  /// Set where the position of the last change matters: whether the one tasklet
  /// that writes the element, if it runs, takes a new value. For BestNumber,
  /// the call itself.
  const Expr *Takes = nullptr;
  /// For BestNumber: the old value is the second operand.
  bool IsSwapped = false;
  /// A NaN makes it forget all values so far, so parts cannot be joined then.
  bool RestartsAtNaN = false;
  /// The position decides only between +0 and -0, and running all iterations
  /// again would do no harm.
  bool CanDoWithoutPosition = false;

  const Memlet &element() const { return *Uses.front(); }
  bool dependsOnOrder() const {
    return K == Fold && element().Ty->isFloatingPointTy();
  }
};
using Reduction = std::vector<Accumulator>;

struct Scope {
  enum Kind : uint8_t {
    Sequence,
    /// One child. With IsMap, its iterations are independent.
    Loop,
    Leaf,
    /// A contraction. Its first child holds the loops that it stands for. Any
    /// others run before or after it, on the same outputs; see
    /// FuseIntoProduct.cpp.
    Library,
    /// Its one child runs on a device, in one launch. The maps on its grid come
    /// first.
    Kernel,
    /// Its one child is a perfect nest whose iterations share nothing but the
    /// accumulators.
    Reduce,
  };
  Kind K = Sequence;
  std::vector<std::unique_ptr<Scope>> Children;
  /// Of a leaf or a library node.
  const Tasklet *Task = nullptr;
  Band Rows;
  bool IsMap = false;
  Placement Place;
  /// Of a loop over waves of tiles through time.
  int StepsPerTile = 0;
  Contraction Product;
  Reduction Accumulators;
  /// Of a device thread's innermost loop: what it reads from shared memory.
  std::vector<const Memlet *> Staged;
  /// The estimated cost of one instance of Task.
  double Cycles = 0;

  static std::unique_ptr<Scope> leaf(const Tasklet &T);
  static std::unique_ptr<Scope> loop(Band Rows, std::unique_ptr<Scope> Body);
  static std::unique_ptr<Scope> around(Kind K, std::unique_ptr<Scope> Body);
  /// Flattens nested sequences, and returns a lone child as it is.
  static std::unique_ptr<Scope>
  sequence(std::vector<std::unique_ptr<Scope>> Parts);
  /// The loops of the source around \p Tasklets, from \p Depth inwards.
  static std::unique_ptr<Scope> inSourceOrder(const Group &Tasklets,
                                              unsigned Depth = 0);

  Scope &body() const { return *Children.front(); }
  /// Whether this is a loop over tiles through time.
  bool isSlanted() const {
    return K == Loop && !Rows.begin()->second.Slanted.is_null();
  }
  Group tasklets() const;
  /// A copy that runs only the tasklets in \p Kept; null if there are none.
  std::unique_ptr<Scope> restrictedTo(const Group &Kept) const;
  /// Visits parents first. The loops that a library node stands for are
  /// skipped.
  void forEach(llvm::function_ref<void(const Scope &)> Visit) const;
  /// The loops from this scope down to \p Target, without \p Target.
  std::vector<const Scope *> loopsAround(const Scope &Target) const;
  /// The outermost scope that shares out \p Node among threads, if any.
  const Scope *threadsOf(const Scope &Node) const;
  /// The leaf or library node that runs \p T.
  const Scope &nodeOf(const Tasklet &T) const;
};

} // namespace weft

#endif // WEFT_GRAPH_SCOPE_H
