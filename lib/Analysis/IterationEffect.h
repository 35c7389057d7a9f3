//===- IterationEffect.h - One iteration of a loop body as formulas -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tasklets pass values through temporaries and run under masks. Composing them
// leaves one formula for each accumulator, however the source spelt it:
//
//   t = a[i] < m;                 m' = a[i] < m ? a[i] : m
//   if (t) m = a[i];        =>    k' = a[i] < m ? i : k
//   if (t) k = i;
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_ITERATIONEFFECT_H
#define WEFT_LIB_ANALYSIS_ITERATIONEFFECT_H

#include "weft/Graph/Region.h"

namespace weft {

/// Equal formulas are the same object.
struct Term {
  enum : uint8_t {
    /// The accumulator Detail at the start of the iteration.
    Old = llvm::Instruction::OtherOpsEnd,
    /// Any value that is not looked into.
    Leaf,
  };
  /// One of the above, or an instruction's.
  unsigned Opcode;
  llvm::Type *Ty;
  llvm::SmallVector<const Term *, 3> Operands = {};
  /// A predicate, an intrinsic, or what tells leaves apart.
  unsigned Detail = 0;
  /// A callee, an input or a constant.
  const llvm::Value *Subject = nullptr;
  llvm::FastMathFlags Flags = {};
  /// The accumulators that it depends on, as bits.
  uint32_t Depends = 0;

  bool isOld(unsigned Number) const {
    return Opcode == Old && Detail == Number;
  }
  bool isSelect() const { return Opcode == llvm::Instruction::Select; }
  bool isCompare() const {
    return Opcode == llvm::Instruction::ICmp ||
           Opcode == llvm::Instruction::FCmp;
  }
  bool calls(llvm::Intrinsic::ID Id) const {
    return Opcode == llvm::Instruction::Call && Detail == Id;
  }
  const llvm::ConstantInt *asInteger() const {
    return llvm::dyn_cast_if_present<llvm::ConstantInt>(Subject);
  }
};

class IterationEffect {
public:
  /// \p Accumulators need only their uses.
  IterationEffect(const Region &R, const Group &Body,
                  const Reduction &Accumulators);

  /// Whether a running value of an accumulator reaches any other output.
  bool leaks() const { return Leaks; }
  /// Whether the body has outputs beside the accumulators.
  bool writesElsewhere() const { return WritesElsewhere; }
  const Term &oldValue(unsigned Number) const { return Made[Number]; }
  const Term &newValue(unsigned Number) const { return *Values[Number]; }
  const Term &termOf(const Expr &E) const { return *Terms.at(&E); }

private:
  const Term *make(Term T);
  const Term *leaf(llvm::Type *Ty) {
    return make({Term::Leaf, Ty, {}, ++Leaves});
  }
  const Term *select(const Term *If, const Term *Then, const Term *Else);
  const Term *narrowed(const Term *T, llvm::Type *Ty, unsigned Fuel = 8);
  const Term *operation(const Expr &E);
  const Term *&contentOf(const Memlet &M);
  const Term *translate(const Expr *Root);
  const Term *conditionOf(const isl::set &Domain, llvm::Type *Bool);
  void run(const Tasklet &T);

  const Region &R;
  const Group &Body;
  const Reduction &Accumulators;
  /// The accumulators' old values come first.
  std::deque<Term> Made;
  unsigned Leaves = 0;
  llvm::DenseMap<const Expr *, const Term *> Terms;
  std::vector<const Term *> Values;
  std::deque<std::pair<const Memlet *, const Term *>> Memory;
  std::vector<std::pair<const Expr *, const Term *>> Indices;
  std::vector<std::pair<isl::set, const Term *>> Domains;
  bool Leaks = false, WritesElsewhere = false;
};

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_ITERATIONEFFECT_H
