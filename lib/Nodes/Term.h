//===- Term.h - Formulas that patterns are matched against ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A term says what an element of an output is, in terms of the region's inputs.
// Temporaries, branches and the order of loops have left no trace in it.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_NODES_TERM_H
#define WEFT_LIB_NODES_TERM_H

#include "weft/Graph/Region.h"

#include <set>

namespace weft::nodes {

/// The counter of a loop, as a Symbol::Iterator in a term's offsets.
using Axis = unsigned;
using Axes = std::set<Axis>;

/// Equal terms are the same object.
struct Term {
  enum Kind : uint8_t {
    Constant,
    /// The value Origin, which is the same throughout the region.
    Invariant,
    /// A function of counters alone.
    Position,
    /// Data[Offset].
    Element,
    /// The operation Name on Operands. Comparisons are "less" and "equal", and
    /// a "select" that picks one of the compared values is "min" or "max".
    Apply,
    /// Operands[0], joined by Name with Operands[1] all along Folded.
    Fold,
    /// What an earlier iteration left in Data; Operands[0] before the first.
    Carried,
    /// A temporary that nothing has written.
    Unset,
    Unknown,
  };

  Kind K = Unknown;
  std::string Name;
  llvm::SmallVector<const Term *, 3> Operands;
  llvm::Type *Ty = nullptr;
  double Number = 0;
  const Container *Data = nullptr;
  Polynomial Offset;
  /// The instruction that it stands for, if any, and a tasklet that holds it.
  const llvm::Value *Origin = nullptr;
  const Tasklet *By = nullptr;

  Axes Folded;
  /// Of a fold: the axis of each loop around By.
  llvm::SmallVector<Axis> Loops;
  /// A fold whose terms are skipped or replaced by a test of counters.
  bool IsGuarded = false;
  /// Of a carried value: the outermost loop that may carry it.
  unsigned Depth = 0;

  /// The axes along which it varies.
  Axes Free;
  bool ReadsData = false, IsCarried = false;

  bool is(llvm::StringRef Operation) const {
    return K == Apply && Name == Operation;
  }
  bool folds(llvm::StringRef Operation) const {
    return K == Fold && Name == Operation;
  }
  bool isNumber(double Value) const { return K == Constant && Number == Value; }
  bool isFixed() const { return !ReadsData && Free.empty(); }
  const Term &operand(unsigned N) const { return *Operands[N]; }
  const Term &start() const { return operand(0); }
  const Term &each() const { return operand(1); }
  /// Of an element: how far a step along \p A moves it.
  Polynomial stride(Axis A) const {
    return Offset.coefficient({Symbol::Iterator, A});
  }
};

using Terms = llvm::SmallVector<const Term *, 3>;

/// A product, however it was bracketed and commuted.
struct Chain {
  /// Factors and divisors.
  Terms Direct, Inverse;

  /// Without the parts that are the same throughout.
  Chain varying() const;
  bool hasShape(size_t Directs, size_t Inverses) const {
    return Direct.size() == Directs && Inverse.size() == Inverses;
  }
};
/// Leaves out ones and signs, and writes out a square.
Chain factorsOf(const Term &T);

/// Whether \p T is \p Inner, but for the names of the axes \p Renamed in it.
bool isAlike(const Term &Inner, const Term &T, const Axes &Renamed);
/// The x of x * x, or null.
const Term *baseOfSquare(const Term &T);
/// The sum that \p T divides by the number of its terms, or null.
const Term *sumOfMean(const Term &T);
/// The one axis along which \p Offset moves by single elements, if any.
std::optional<Axis> densestAxis(const Polynomial &Offset);
/// Whether the stride \p A is plainly the longer.
bool isCoarser(const Polynomial &A, const Polynomial &B);
/// Visits \p Root and all under it once, but not below where \p Visit fails.
void walk(const Term &Root, llvm::function_ref<bool(const Term &)> Visit);

/// What a pattern found at a term.
struct Match {
  LibraryNode Node;
  /// The operands of the node. All between the term and them is part of it.
  Terms Inputs;
};

} // namespace weft::nodes

#endif // WEFT_LIB_NODES_TERM_H
