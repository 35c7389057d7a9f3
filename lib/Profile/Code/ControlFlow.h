//===- ControlFlow.h - A function's blocks, from its machine code ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_CONTROLFLOW_H
#define WEFT_LIB_PROFILE_CODE_CONTROLFLOW_H

#include "Binary/Binary.h"
#include "Processor.h"

namespace weft::profile {

struct Block {
  llvm::ArrayRef<Instruction> Code;
  llvm::SmallVector<unsigned, 2> Successors, Predecessors;

  unsigned flops() const;
};

class ControlFlow {
public:
  /// Takes in the cold code that the compiler has split off \p Function.
  ControlFlow(Binary &File, const Symbol &Function, const Processor &Cpu);
  ControlFlow(const ControlFlow &) = delete;

  Binary &File;
  /// The function itself comes first.
  std::vector<Symbol> Parts;
  /// In order of address.
  std::vector<Block> Blocks;
  unsigned Entry = 0;
  /// Whether control might enter a block in its middle.
  bool HasUnknownTargets = false;

  std::optional<unsigned> blockAt(uint64_t Address) const;

private:
  const Instruction *instructionAt(uint64_t Address) const;
  std::vector<uint64_t> readTable(uint64_t Table, unsigned EntryBytes) const;
  std::vector<uint64_t> targetsOf(const Instruction &Jump) const;
  void addColdParts(const Processor &Cpu);
  void examineCalls(const Processor &Cpu);
  void formBlocks();

  std::vector<Instruction> Instructions;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_CONTROLFLOW_H
