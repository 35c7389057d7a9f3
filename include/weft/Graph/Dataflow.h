//===- Dataflow.h - Containers, memlets and tasklets ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What a region computes. The order in which it does so is in Scope.h.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_DATAFLOW_H
#define WEFT_GRAPH_DATAFLOW_H

#include "weft/Graph/Isl.h"
#include "weft/Graph/OpaqueBody.h"

#include "llvm/IR/DebugLoc.h"
#include "llvm/IR/Instructions.h"

#include <string>
#include <vector>

namespace weft {

struct Tasklet;

/// One dimension of a bounding box, as functions of the parameters. Where the
/// box is empty, Max is below Min.
struct Interval {
  isl::pw_aff Min, Max;
};

/// A table of pointers, each to a row or to another table.
struct TableLevel {
  int64_t EntryBytes;
  /// Where in an entry the pointer is.
  int64_t Field;

  bool operator==(const TableLevel &O) const {
    return EntryBytes == O.EntryBytes && Field == O.Field;
  }
};

/// An array or a scalar.
struct Container {
  std::string Name;
  /// The user's memory, or null for a temporary, which the region provides.
  llvm::Value *Base = nullptr;
  unsigned ElementBytes = 0;
  /// In elements, outermost first. Empty for a temporary, whose layout is
  /// chosen after scheduling.
  std::vector<Polynomial> Strides;
  /// The tables that lead from Base to a row, one for each leading subscript.
  /// The strides of those subscripts are powers of Region::rowPitch().
  std::vector<TableLevel> Tables;
  /// A temporary's first subscripts are the iterators of this many loops: it
  /// is private to their iterations. Storage is shared again where possible.
  unsigned PrivateDepth = 0;
  /// Containers that are touched at just the same subscript, and so may be the
  /// very same array.
  std::vector<const Container *> Twins;
  /// Set for the one element that a hoisted load reads.
  const llvm::LoadInst *HoistedLoad = nullptr;

  bool isTemporary() const { return Base == nullptr; }
};

/// Moves one element between a container and an instance of a tasklet.
struct Memlet {
  Container *Data = nullptr;
  Tasklet *Owner = nullptr;
  bool IsWrite = false;
  llvm::Type *Ty = nullptr;
  llvm::Align Alignment;
  /// The load or store that this stands for, if any.
  const llvm::Instruction *Origin = nullptr;
  /// In elements from the container's base. Unused for a temporary.
  Polynomial Offset;
  /// Affine; one for each dimension of the container.
  std::vector<Polynomial> Subscripts;
  /// Instance to element. An upper bound if the tasklet is masked or opaque.
  isl::map Relation;

  bool hasSameAddress(const Memlet &O) const {
    return Data == O.Data && Subscripts == O.Subscripts && Ty == O.Ty;
  }
};

/// A node of a tasklet's function. Nodes are shared within one tasklet.
struct Expr {
  enum Kind : uint8_t {
    /// Origin, a constant or an input of the region.
    Input,
    /// The polynomial Position, truncated to the node's type.
    Index,
    /// Through Source. With an operand, only where that holds.
    Read,
    /// The instruction Origin, applied to Operands.
    Operation,
    /// Operands[0] ? Operands[1] : Operands[2].
    Select,
  };
  Kind K = Input;
  llvm::Type *Ty = nullptr;
  llvm::Value *Origin = nullptr;
  Polynomial Position;
  Memlet *Source = nullptr;
  llvm::SmallVector<const Expr *, 3> Operands;
};

/// Calls \p Visit once on each node under \p Root, operands first.
void forEachNode(const Expr *Root,
                 llvm::function_ref<void(const Expr &)> Visit);

/// A loop as the user wrote it.
struct SourceLoop {
  /// -1 if the iterator counts down.
  int Direction = 1;
  /// What the user's counter moves by when the iterator moves by one.
  int64_t Step = 1;
  /// An upper bound, if one is constant.
  std::optional<int64_t> MaxTrips;
  std::string Name;
  /// Weft has added it, around blocks of another loop.
  bool CountsBlocks = false;
  /// Weft has added it, to leave the last values of a private array.
  bool CopiesOut = false;

  bool runsAtMost(int64_t Trips) const {
    return MaxTrips && *MaxTrips <= Trips;
  }
};

/// A function applied at every point of an iteration domain. A pure tasklet
/// writes Value through its one writing memlet, where Mask holds.
struct Tasklet {
  /// The position in the source text, within the region.
  unsigned Id = 0;
  /// Where nests have been fused, the source finished each before the next.
  unsigned Nest = 0;
  /// The enclosing source loops, outermost first.
  std::vector<const SourceLoop *> Loops;
  /// Unnamed, with one dimension for each of Loops.
  isl::set Domain;
  llvm::DebugLoc Location;
  std::vector<Memlet *> Memlets;
  const Expr *Value = nullptr;
  /// Null if every instance runs. Value's reads happen only under the mask.
  const Expr *Mask = nullptr;
  /// Value is a library call that may set errno, or the opaque body has one.
  bool SetsErrno = false;
  std::optional<OpaqueBody> Opaque;

  unsigned depth() const { return Loops.size(); }
  std::string name() const { return "T" + std::to_string(Id); }
  /// The write of a pure tasklet.
  Memlet &write() const { return *Memlets.back(); }
};

/// Tasklets in source order.
using Group = llvm::SmallVector<const Tasklet *, 4>;

/// The number of source loops around both.
unsigned commonDepth(const Tasklet &A, const Tasklet &B);

} // namespace weft

#endif // WEFT_GRAPH_DATAFLOW_H
