//===- Indices.h - Integers and addresses as polynomials ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Scalar evolution drops the no-wrap flags of most subscripts, and cannot push
// an extension through i * n + j. So the arithmetic is read from the IR modulo
// 2^width, and wherever a value is extended or compared, staying in range
// becomes an assumption for the guard.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_INDICES_H
#define WEFT_LIB_ANALYSIS_INDICES_H

#include "ByteStrides.h"

namespace llvm {
class GEPOperator;
} // namespace llvm

namespace weft {

struct Address {
  llvm::Value *Base;
  Polynomial Bytes;
};

/// Value must lie in the range of its type wherever Block runs.
struct RangeAssumption {
  const llvm::BasicBlock *Block;
  Polynomial Value;
  unsigned Bits;
  bool IsSigned;
};

class Indices {
public:
  /// The iterations in which control takes an edge, if they are known exactly.
  using EdgeLookup = std::function<std::optional<isl::set>(
      const llvm::BasicBlock *From, const llvm::BasicBlock *To)>;

  /// At least the iterations in which a block runs; null if not yet known.
  using BlockLookup = std::function<isl::set(const llvm::BasicBlock *)>;

  Indices(Region &R, const FunctionAnalyses &FA, Invariants &Fixed,
          EdgeLookup EdgeDomain, BlockLookup BlockDomain)
      : Strides(R, Fixed), R(R), LI(FA.LI), TLI(FA.TLI), Fixed(Fixed),
        EdgeDomain(std::move(EdgeDomain)), BlockDomain(std::move(BlockDomain)) {
  }

  /// Chooses the iterator of \p L and describes it in \p Source. Returns how
  /// many iterations are done when the iterator has a given value. With \p
  /// Extents, it gets an iterator for each of those instead.
  Polynomial addLoop(const llvm::Loop &L, SourceLoop &Source,
                     llvm::ArrayRef<Polynomial> Extents = {});
  /// If the loop that has just been added goes over tiles of a run-time size,
  /// lets one start at every point. Returns false if that fails.
  bool visitEveryOrigin(const llvm::Loop &L, const SourceLoop &Source,
                        llvm::function_ref<void(const isl::set &)> Exclude);
  /// \p Exits are the iterations in which \p L would be left.
  void setExits(const llvm::Loop &L, const isl::set &Exits);
  /// Finds the counters that inner loops advance. Call after the last
  /// setExits().
  void addRunningCounters();
  /// What addLoop() has returned.
  const Polynomial &doneIn(const llvm::Loop &L) { return Loops[&L].Done; }
  bool isInduction(const llvm::Value *V) const { return Inductions.count(V); }

  /// Whether an earlier query has described \p V piece by piece.
  bool isPiecewise(const llvm::Value *V) const {
    return PiecewiseSymbols.count(V);
  }

  // Each query describes a value as seen from the block Use.
  /// Equal to \p V modulo 2^width.
  std::optional<Polynomial> bits(llvm::Value *V, const llvm::BasicBlock *Use);
  std::optional<Address> address(llvm::Value *Pointer,
                                 const llvm::BasicBlock *Use);
  /// The iterations in which \p Condition holds.
  std::optional<isl::set> condition(llvm::Value *Condition,
                                    const llvm::BasicBlock *Use);
  /// A value that is not negative just when \p Compare yields \p Outcome.
  std::optional<Polynomial> slack(llvm::ICmpInst &Compare, bool Outcome,
                                  const llvm::BasicBlock *Use);
  void assumeNonNegative(const Polynomial &Value,
                         const llvm::BasicBlock *Block) {
    Assumptions.push_back({Block, Value, 64, /*IsSigned=*/false});
  }

  /// The number of iterators around \p BB.
  unsigned depthOf(const llvm::BasicBlock *BB) const;

  ByteStrides Strides;
  std::vector<RangeAssumption> Assumptions;
  /// Whether an address may count from a pointer that the nest loads, such as a
  /// row's, and so have a base that varies.
  bool FollowsRows = false;

private:
  struct Index {
    Polynomial Value;
    /// Value is the signed value itself, not just equal to it modulo 2^width.
    bool IsExact = false;
    /// For a pointer, what Value counts bytes from.
    llvm::Value *Base = nullptr;
  };
  struct LoopFacts {
    unsigned Iterators = 1;
    int Direction = 1;
    Polynomial Done;
    isl::set Exits;
    std::optional<Symbol> LastIterator;
  };
  using MaybeIndex = std::optional<Index>;
  using MaybePolynomial = std::optional<Polynomial>;
  using MaybeAffine = std::optional<isl::pw_aff>;

  static constexpr unsigned FuelPerQuery = 2000;
  /// Times a parameter, such a coefficient is still far from overflowing.
  static constexpr unsigned AffineCoefficientBits = 18;

  /// A query that fails leaves no assumptions behind.
  template <typename Query> auto tentatively(Query Run) {
    size_t Before = Assumptions.size();
    Fuel = FuelPerQuery;
    auto Result = Run();
    if (!Result)
      Assumptions.erase(Assumptions.begin() + Before, Assumptions.end());
    return Result;
  }
  bool isInOtherLoop(const llvm::Value *V) const;
  MaybeIndex evaluate(llvm::Value *V, const llvm::BasicBlock *Use);
  MaybeIndex evaluateInteger(llvm::Instruction &I, const llvm::BasicBlock *At);
  MaybeIndex evaluatePointer(llvm::Value *V, const llvm::BasicBlock *At);
  MaybeAffine evaluatePiecewise(llvm::Instruction &I);
  MaybeAffine evaluateDivision(llvm::Instruction &I);
  MaybeAffine evaluateWrapAround(llvm::Instruction &I);
  MaybePolynomial offsetOf(llvm::GEPOperator &GEP, const llvm::BasicBlock *At);
  MaybeAffine evaluateJoin(llvm::PHINode &Phi);
  MaybeIndex afterLoops(Index Inside, const llvm::BasicBlock *Def,
                        const llvm::BasicBlock *Use);
  MaybePolynomial number(llvm::Value *V, bool IsSigned,
                         const llvm::BasicBlock *Use);
  MaybeAffine affine(const MaybePolynomial &P, const llvm::BasicBlock *Use);
  MaybePolynomial difference(llvm::ICmpInst &Compare,
                             const llvm::BasicBlock *Use);
  std::optional<isl::set> holds(llvm::Value *V, const llvm::BasicBlock *Use);
  MaybeIndex stepOf(llvm::PHINode &Phi, const llvm::Loop &L);
  MaybePolynomial tripsOf(const llvm::Loop &L);
  MaybePolynomial incrementOf(llvm::Instruction &I, llvm::Value *&From);
  MaybePolynomial advanceOf(llvm::PHINode &Phi);

  Region &R;
  const llvm::LoopInfo &LI;
  const llvm::TargetLibraryInfo &TLI;
  Invariants &Fixed;
  EdgeLookup EdgeDomain;
  BlockLookup BlockDomain;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> StandIns;
  llvm::DenseMap<const llvm::Value *, Index> Inductions;
  llvm::DenseMap<const llvm::Value *, Symbol> PiecewiseSymbols;
  llvm::DenseMap<const llvm::Loop *, LoopFacts> Loops;
  /// What is left of one query's allowance of values to visit.
  unsigned Fuel = 0;
};

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_INDICES_H
