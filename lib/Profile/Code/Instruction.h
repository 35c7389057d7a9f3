//===- Instruction.h - What the analyses know of x86-64 code --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_INSTRUCTION_H
#define WEFT_LIB_PROFILE_CODE_INSTRUCTION_H

#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <optional>
#include <string>

namespace weft::profile {

/// A whole register, so that al and rax are one, as are xmm0 and zmm0.
using Register = uint8_t;
using RegisterSet = uint64_t;
inline constexpr Register StackRegister = 4, FirstVector = 16, FirstMask = 48,
                          Flags = 56, X87Stack = 57, RegisterCount = 58;

constexpr RegisterSet setOf(Register R) { return RegisterSet(1) << R; }
constexpr bool isVector(Register R) {
  return R >= FirstVector && R < FirstMask;
}

struct MemoryOperand {
  std::optional<Register> Base, Index;
  int64_t Scale = 1;
  /// The address itself, if it is relative to the instruction.
  int64_t Displacement = 0;
  bool IsRipRelative = false;
  bool IsLoad = false, IsStore = false;
  unsigned Bytes = 0;

  bool isAccess() const { return IsLoad || IsStore; }
  RegisterSet registers() const {
    return (Base ? setOf(*Base) : 0) | (Index ? setOf(*Index) : 0);
  }
};

struct Operand {
  enum Kind : uint8_t { InRegister, Immediate, InMemory } K;
  int64_t Value;
};

enum class Flow : uint8_t {
  Next,
  Call,
  Branch,
  Jump,
  /// A return, a trap, or a call that does not return.
  Stop,
};

/// The integer operations that addresses are made of.
enum class Operation : uint8_t {
  Other,
  Copy,
  Add,
  Subtract,
  Multiply,
  ShiftLeft,
  LoadAddress,
};

enum class Work : uint8_t {
  /// Padding, control, x87, and moves and shuffles among vector registers.
  Other,
  ScalarInteger,
  FloatArithmetic,
  VectorInteger,
  /// A load or store of a vector register, or of a part of one.
  VectorAccess,
};

/// From a scheduling model.
struct Cost {
  double MicroOps = 0, Latency = 0;
  /// How much later than its address a loading instruction needs its registers.
  double ReadAdvance = 0;
  /// The cycles for which it occupies all units of a resource.
  llvm::SmallVector<std::pair<unsigned, double>, 4> Pressure;
};

struct Instruction {
  uint64_t Address = 0;
  unsigned Size = 0;
  /// In Intel's syntax.
  std::string Mnemonic, Text;

  Flow Goes = Flow::Next;
  /// Absent if it is computed.
  std::optional<uint64_t> Target;

  /// Without the registers of the address.
  RegisterSet Reads = 0;
  RegisterSet Writes = 0;
  std::optional<MemoryOperand> Memory;
  Operation Computes = Operation::Other;
  llvm::SmallVector<Operand, 3> Sources;
  /// For push and pop.
  int StackChange = 0;
  /// The widest vector register among the operands, or else general one.
  unsigned RegisterBits = 0;
  bool HasVectorOperand = false;

  Work Does = Work::Other;
  bool IsPacked = false;
  /// The bits of data that it works on.
  unsigned UsedBits = 0;
  unsigned Flops = 0;
  /// Null if the model lacks the instruction.
  const Cost *Timing = nullptr;

  uint64_t end() const { return Address + Size; }
  bool isPadding() const { return Mnemonic == "nop" || Mnemonic == "int3"; }
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_INSTRUCTION_H
