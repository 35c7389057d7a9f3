//===- CodeIndex.h - The function, loop and nest at an address ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_REPORT_CODEINDEX_H
#define WEFT_LIB_PROFILE_REPORT_CODEINDEX_H

#include "Code/SourceLoop.h"
#include "Run/AddressMaps.h"
#include "Verdicts.h"

namespace weft::profile {

struct Place {
  /// Null if the code cannot be read.
  const LoopForest *Function = nullptr;
  std::optional<unsigned> Block;
  /// The innermost.
  const MachineLoop *Loop = nullptr;
  const Verdict *Nest = nullptr;
  /// Whether Weft wrote the function.
  bool IsGenerated = false;
};

/// Analyses only the functions that it is asked about, each once.
class CodeIndex {
public:
  explicit CodeIndex(const Processor &Cpu) : Cpu(Cpu) {}

  Place placeOf(const Location &Where);
  Place placeOf(const MachineLoop &L);
  const SourceLoop &sourceOf(const MachineLoop &L);
  const Verdicts &verdictsOf(Binary &File);

  const Processor &Cpu;

private:
  const LoopForest *functionAt(const Location &Where);
  void findNest(Place &P);

  std::deque<LoopForest> Functions;
  /// By the start of each part.
  std::map<Location, const LoopForest *> FunctionOf;
  std::map<const MachineLoop *, SourceLoop> Sources;
  std::map<const MachineLoop *, const Verdict *> NestOf;
  std::map<const Binary *, Verdicts> Notes;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_REPORT_CODEINDEX_H
