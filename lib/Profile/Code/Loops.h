//===- Loops.h - The loops of a function's machine code -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_LOOPS_H
#define WEFT_LIB_PROFILE_CODE_LOOPS_H

#include "ControlFlow.h"

#include <deque>

namespace weft::profile {

class LoopForest;

struct MachineLoop {
  const LoopForest &Function;
  const MachineLoop *Parent;
  /// With those of the loops inside. The header is first, and each block comes
  /// before all that it reaches without a back edge.
  std::vector<unsigned> Blocks;
  bool HasChildren = false;

  unsigned header() const { return Blocks.front(); }
  bool contains(unsigned Block) const;
  /// Whether \p Block is in this loop but in none inside it.
  bool owns(unsigned Block) const;
};

/// Loops are cycles within cycles, so one that has two ways in counts too.
class LoopForest : public ControlFlow {
public:
  LoopForest(Binary &File, const Symbol &Function, const Processor &Cpu);

  const MachineLoop *innermostAt(unsigned Block) const {
    return Innermost[Block];
  }

private:
  void findCycles(llvm::ArrayRef<unsigned> Among, MachineLoop *Parent);

  std::deque<MachineLoop> Loops;
  std::vector<const MachineLoop *> Innermost;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_LOOPS_H
