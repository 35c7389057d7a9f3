//===- Iteration.h - One pass through a loop, symbolically ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each value is a sum of multiples of terms, plus a constant. A term is what a
// register held at the start of the pass, or the outcome of something that is
// not linear. Comparing a register's value at the end of the pass with that at
// the start gives its step.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_ITERATION_H
#define WEFT_LIB_PROFILE_CODE_ITERATION_H

#include "Loops.h"

namespace weft::profile {

/// How a value changes from one iteration to the next; each includes those
/// before it.
enum class Variation : uint8_t { None, Linear, Irregular, Loaded };

struct Sum {
  /// The factor of each term.
  std::map<unsigned, int64_t> Terms;
  int64_t Constant = 0;

  /// Adds \p Factor times \p Other, modulo 2^64.
  Sum &add(const Sum &Other, int64_t Factor = 1);
  bool operator<(const Sum &Other) const {
    return std::tie(Terms, Constant) < std::tie(Other.Terms, Other.Constant);
  }
};

class Iteration {
public:
  explicit Iteration(const MachineLoop &L);

  /// An instruction of the loop itself, and not of one inside it.
  struct Step {
    const Instruction *Code;
    /// If it accesses memory.
    const Sum *Address;
    std::vector<const Sum *> Inputs;
  };
  llvm::ArrayRef<Step> steps() const { return Steps; }

  Variation variationOf(unsigned Term) const { return Terms[Term].Varies; }
  Variation variationOf(const Sum &S) const;
  /// What a linear sum gains in each iteration.
  Sum strideOf(const Sum &S, unsigned Depth = 0) const;

private:
  /// Equal sums are one object.
  using Value = const Sum *;
  struct Term {
    enum Kind : uint8_t {
      /// A register at the start.
      Start,
      /// The contents of its one input.
      Load,
      /// A function of its inputs.
      Result,
      /// It depends on the path, an inner loop or a callee.
      Unknown
    } K;
    std::vector<Value> Inputs;
    /// What a register or a stored place holds when the loop goes round.
    Value Next = nullptr;
    bool FeedsItself = false;
    Variation Varies = Variation::None;
  };
  struct State {
    std::array<Value, RegisterCount> Registers;
    /// By address; places are taken not to overlap.
    std::map<Value, Value> Stored;
  };

  Value intern(const Sum &S) { return &*Sums.insert(S).first; }
  Value newTerm(Term::Kind K, std::vector<Value> Inputs);
  Value sharedTerm(Term::Kind K, llvm::StringRef Name,
                   const std::vector<Value> &Inputs);
  Value contentsOf(Value Address, const State &S);
  Value addressOf(const MemoryOperand &M, const State &S);
  Value resultOf(const Instruction &I, const Step &Done);
  void execute(const Instruction &I, bool IsOwn, State &S);
  void merge(const State &From, std::optional<State> &Into);
  void forgetWrittenBy(const MachineLoop &Inner, State &S);
  void closeLoop(const State &End);
  bool dependsOn(Value V, unsigned Wanted, std::set<unsigned> &Seen) const;
  Variation judge(unsigned Index) const;

  std::set<Sum> Sums;
  std::vector<Term> Terms;
  std::map<std::pair<llvm::StringRef, std::vector<Value>>, Value> Shared;
  std::vector<Step> Steps;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_ITERATION_H
