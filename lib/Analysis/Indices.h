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

#include "Invariants.h"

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

  Indices(Region &R, const llvm::LoopInfo &LI, Invariants &Fixed,
          EdgeLookup EdgeDomain)
      : R(R), LI(LI), Fixed(Fixed), EdgeDomain(std::move(EdgeDomain)) {}

  /// Chooses the iterator of \p L and describes it in \p Source. Returns how
  /// many iterations are done when the iterator has a given value.
  Polynomial addLoop(const llvm::Loop &L, SourceLoop &Source);
  /// \p Exits are the iterations in which \p L would be left.
  void setExits(const llvm::Loop &L, const isl::set &Exits);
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

  /// The number of loops with an iterator around \p BB.
  unsigned depthOf(const llvm::BasicBlock *BB) const;

  std::vector<RangeAssumption> Assumptions;

private:
  struct Index {
    Polynomial Value;
    /// Value is the signed value itself, not just equal to it modulo 2^width.
    bool IsExact = false;
    /// For a pointer, what Value counts bytes from.
    llvm::Value *Base = nullptr;
  };
  struct LoopFacts {
    int Direction = 1;
    isl::set Exits;
    std::optional<Symbol> LastIterator;
  };
  using MaybeIndex = std::optional<Index>;
  using MaybePolynomial = std::optional<Polynomial>;
  using MaybeAffine = std::optional<isl::pw_aff>;

  template <typename Query> auto tentatively(Query Run);
  bool isInOtherLoop(const llvm::Value *V) const;
  MaybeIndex evaluate(llvm::Value *V, const llvm::BasicBlock *Use);
  MaybeIndex evaluateInteger(llvm::Instruction &I, const llvm::BasicBlock *At);
  MaybeIndex evaluatePointer(llvm::Value *V, const llvm::BasicBlock *At);
  MaybeAffine evaluatePiecewise(llvm::Instruction &I);
  MaybeAffine evaluateDivision(llvm::Instruction &I);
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

  Region &R;
  const llvm::LoopInfo &LI;
  Invariants &Fixed;
  EdgeLookup EdgeDomain;
  llvm::DenseMap<const llvm::Value *, Index> Inductions;
  llvm::DenseMap<const llvm::Value *, Symbol> PiecewiseSymbols;
  llvm::DenseMap<const llvm::Loop *, LoopFacts> Loops;
  /// What is left of one query's allowance of values to visit.
  unsigned Fuel = 0;
};

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_INDICES_H
