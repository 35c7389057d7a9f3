//===- Scope.h - The order in which tasklets run --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The scope tree is a schedule tree with one-dimensional bands, plus where each
// loop is placed: on threads, on vector lanes or in unrolled copies.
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

  bool isTile() const { return TileSize > 1; }
  isl::aff on(const isl::space &Space) const;
  auto key() const { return std::tie(Dim, Sign, SkewDim, Skew, TileSize); }
  bool operator==(const Row &O) const { return key() == O.key(); }
  bool operator<(const Row &O) const { return key() < O.key(); }
};

/// A row for each tasklet in a loop, by the tasklet's Id.
using Band = std::map<unsigned, Row>;

/// The band that is the source loop at \p Depth for all of \p Tasklets.
Band sourceBand(const Group &Tasklets, unsigned Depth);

struct Placement {
  bool Threads = false;
  /// The map directly inside is shared out together with this one.
  bool Collapse = false;
  /// Iterations that run as the lanes of one register.
  unsigned Lanes = 1;
  /// Vector registers side by side.
  unsigned Registers = 1;
  /// Iterations that run as copies jammed into the innermost loops.
  unsigned Copies = 1;

  bool isVector() const { return Lanes > 1; }
  unsigned width() const { return Lanes * Registers; }
  /// Iterations that run together.
  unsigned grain() const { return width() * Copies; }
  bool operator==(const Placement &O) const {
    return std::tie(Threads, Collapse, Lanes, Registers, Copies) ==
           std::tie(O.Threads, O.Collapse, O.Lanes, O.Registers, O.Copies);
  }
};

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

  unsigned tileColumns() const { return TileVectors * Lanes; }
};

struct Scope {
  enum Kind : uint8_t {
    Sequence,
    /// One child. With IsMap, its iterations are independent.
    Loop,
    Leaf,
    /// A contraction. Its one child holds the loops that it stands for.
    Library,
  };
  Kind K = Sequence;
  std::vector<std::unique_ptr<Scope>> Children;
  /// Of a leaf or a library node.
  const Tasklet *Task = nullptr;
  Band Rows;
  bool IsMap = false;
  Placement Place;
  Contraction Product;
  /// The estimated cost of one instance of Task.
  double Cycles = 0;

  static std::unique_ptr<Scope> leaf(const Tasklet &T);
  static std::unique_ptr<Scope> loop(Band Rows, std::unique_ptr<Scope> Body);
  /// Flattens nested sequences, and returns a lone child as it is.
  static std::unique_ptr<Scope>
  sequence(std::vector<std::unique_ptr<Scope>> Parts);
  /// The loops of the source around \p Tasklets, from \p Depth inwards.
  static std::unique_ptr<Scope> inSourceOrder(const Group &Tasklets,
                                              unsigned Depth = 0);

  Scope &body() const { return *Children.front(); }
  Group tasklets() const;
  /// A copy that runs only the tasklets in \p Kept; null if there are none.
  std::unique_ptr<Scope> restrictedTo(const Group &Kept) const;
  /// Visits parents first. The loops inside a library node are skipped.
  void forEach(llvm::function_ref<void(const Scope &)> Visit) const;
  /// The loops from this scope down to \p Target, without \p Target.
  std::vector<const Scope *> loopsAround(const Scope &Target) const;
  /// The leaf or library node that runs \p T.
  const Scope &nodeOf(const Tasklet &T) const;
};

} // namespace weft

#endif // WEFT_GRAPH_SCOPE_H
