//===- Region.h - One loop nest as a dataflow graph -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_REGION_H
#define WEFT_GRAPH_REGION_H

#include "weft/Graph/Dataflow.h"
#include "weft/Graph/Scope.h"

#include "llvm/ADT/SetVector.h"

#include <deque>
#include <memory>

namespace llvm {
class Loop;
} // namespace llvm

namespace weft {

/// The values that sum(Strides[d] * x[d]) takes over the hull of Boxes.
struct StridedRange {
  std::vector<Polynomial> Strides;
  std::vector<std::vector<Interval>> Boxes;
};

/// What must hold on entry for the graph to mean what the loops mean.
struct Assumptions {
  /// The parameters for which an affine index wraps or a loop does not end.
  isl::set Violated;

  struct NoWrap {
    StridedRange Values;
    int64_t Min, Max;
    /// If it is computed under a mask: the index, and its block.
    Polynomial Index = {};
    const llvm::BasicBlock *Block = nullptr;
  };
  /// Indices that multiply by a parameter, and so are beyond isl.
  std::vector<NoWrap> Indices;

  struct Footprint {
    const Container *Data;
    /// All that the original loops touch. Null for a hoisted load.
    isl::set Elements;
    /// Distinct subscripts must be distinct elements.
    bool NeedsDistinctRows = false;
  };
  std::vector<Footprint> Footprints;
  /// Containers that must not overlap, unless they are twins and identical.
  std::vector<std::pair<const Container *, const Container *>> Disjoint;

  /// A container's tables at one level or, past the last, its elements.
  struct Layer {
    const Container *Data;
    unsigned Level;
    /// The layers that it must not overlap, as bits. With its own bit, its rows
    /// must not overlap each other.
    uint64_t Avoids = 0;
    /// Hoisted loads that it must not overlap.
    std::vector<const Container *> Cells;
  };
  /// What Disjoint says, for memory that only a walk of tables can find.
  std::vector<Layer> Layers;

  /// In each entry of a table, two pointers are the same distance apart.
  struct EvenRows {
    /// The first pointer.
    const Container *Data;
    /// From the first pointer's place in an entry to the second's.
    int64_t Gap;
    isl::set Entries;
    /// The second pointer less the first.
    llvm::Value *Distance;
  };
  /// Each one's entries exist only if those before it hold.
  std::vector<EvenRows> Lengths;
};

/// An invariant instruction of the nest, to be repeated in front of it.
struct Hoisted {
  llvm::Instruction *Original;
  llvm::SmallVector<llvm::Value *> Operands;
  /// For a load, the parameters for which the loops are sure to perform it.
  isl::set When;

  /// A store that the loops may perform before this load, and the earlier
  /// hoisted loads that it must miss for this one to be safe.
  struct Hazard {
    const Container *Data;
    StridedRange Elements;
    std::vector<const Container *> Cells;
  };
  std::vector<Hazard> Hazards;
};

/// A value that the code after the loops uses, and the stack slot in which the
/// region leaves it.
struct Result {
  llvm::Instruction *Value;
  llvm::AllocaInst *Slot;
};

/// Tasklets that together compute an operation with a well-known name.
struct LibraryNode {
  std::string Name;
  /// The variant, such as "stride 2" or "transposed".
  std::vector<std::string> Traits;
  Group Tasklets;
};

struct Distribution;

class Region {
public:
  /// isl's expressions are evaluated in 64 bits, which is exact for parameters
  /// below 2^ParameterBits. The guard checks that.
  static constexpr unsigned ParameterBits = 40;

  Region(llvm::Loop &Nest, uint64_t Budget) : Isl(Budget), Nest(Nest) {}

  /// Declared first, since it must outlive every isl object below.
  IslContext Isl;
  llvm::Loop &Nest;
  /// Nest runs once, and only holds neighbouring nests together.
  bool IsSequence = false;
  /// The user's function, and where the nest starts.
  std::string FunctionName, SymbolName;
  llvm::DebugLoc Location;

  /// Values that are the same throughout. Those computed inside the nest are
  /// recomputed in front of it.
  llvm::SetVector<llvm::Value *> Inputs;
  /// Each entry comes after those that it needs.
  std::vector<Hoisted> Prologue;
  std::vector<Result> Results;
  /// Each on an unnamed space of iterators.
  std::vector<isl::pw_aff> Piecewise;
  Assumptions Assumed;

  std::deque<SourceLoop> Loops;
  /// The user's loop over tiles of a run-time size, as TileLoops.cpp lifts it.
  struct TileLoop {
    const SourceLoop *Source;
    Polynomial Start, Size;
  };
  /// Empty in a region that means what its loops mean.
  std::vector<TileLoop> TileLoops;
  std::deque<Container> Containers;
  /// In source order.
  std::vector<std::unique_ptr<Tasklet>> Tasklets;
  std::vector<LibraryNode> Nodes;
  std::unique_ptr<Scope> Root;
  /// Set if the tasklets are one rank's share of the nest.
  std::shared_ptr<const Distribution> Ranks;
  /// The steps that made Root from the source order, for the user to read.
  std::vector<std::string> Steps;

  /// Some of the solver's budget has gone into blocks or tiles through time.
  bool TriedRestructuring = false;
  /// False if the user has asked for a loop not to be unrolled.
  bool MayUnroll = true;
  /// Weft's options allow results other than the original's.
  bool MayRound = false;
  struct {
    /// Of Root over the original loops, on one thread.
    double SerialSpeedup = 1;
    /// Root is worth running only where threads will share its work.
    bool NeedsThreads = false;
    /// It is tiled through time, which pays only for many large sweeps.
    bool NeedsManySweeps = false;
  } Estimate;

  Symbol parameter(llvm::Value *V);
  /// Stands for the distance between the rows of a table. It has no value, so
  /// an offset that holds it can be compared but not evaluated.
  Symbol rowPitch();
  Symbol piecewise(const isl::pw_aff &Value);
  Expr &createExpr(Expr::Kind K, llvm::Type *Ty);
  /// Appends a memlet to \p T.
  Memlet &createMemlet(Tasklet &T, Container &Data, bool IsWrite,
                       llvm::Type *Ty);
  /// The same, to a temporary that has one element for each iteration that owns
  /// it.
  Memlet &connectScalar(Tasklet &T, Container &Scalar, bool IsWrite,
                        llvm::Type *Ty);
  /// A new temporary, whose name is made unique.
  Container &createTemporary(llvm::StringRef Name, unsigned ElementBytes,
                             unsigned PrivateDepth);
  std::string uniqueName(llvm::StringRef Name) const;

  /// The affine \p P as a function of \p Rank iterators. A product of
  /// parameters is one isl parameter, which the guard will evaluate.
  isl::pw_aff toAffine(const Polynomial &P, unsigned Rank);
  /// The same without side effects: nothing if \p P has a parameter that isl
  /// does not know yet.
  std::optional<isl::pw_aff> findAffine(const Polynomial &P,
                                        unsigned Rank) const;
  /// What the isl parameter \p Id stands for.
  const Monomial &monomialOf(const isl::id &Id) const;
  const std::map<std::string, Monomial> &islParameters() const {
    return IslParameters;
  }
  /// Derives the memlet's relation from its subscripts.
  void updateRelation(Memlet &M);
  /// Points \p M at its iteration's copy of the element in \p Private.
  void redirectToPrivate(Memlet &M, Container &Private);
  /// Numbers the tasklets, and makes Root run them in source order.
  void resetSchedule();

  bool dependsOn(const Polynomial &P, unsigned Dim) const;
  bool dependsOn(const Memlet &M, unsigned Dim) const;
  bool dependsOn(const Expr &E, unsigned Dim) const;
  Group allTasklets() const;
  std::vector<Memlet *> memletsOf(const Container &Data) const;
  bool setsErrno() const;
  bool isWritten(const Container &Data) const;

  std::string nameOf(Symbol S) const;
  std::string toString(const Polynomial &P) const;

private:
  std::deque<Expr> Exprs;
  std::deque<Memlet> Memlets;
  std::map<std::string, Monomial> IslParameters;
};

/// The bounding box of \p Points.
std::vector<Interval> boundingBox(const isl::set &Points);
/// The elements that \p Accesses touch.
isl::set touchedElements(llvm::ArrayRef<Memlet *> Accesses);

} // namespace weft

#endif // WEFT_GRAPH_REGION_H
