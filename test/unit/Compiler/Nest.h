//===- Nest.h - Small loop nests, lifted ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TEST_UNIT_COMPILER_NEST_H
#define WEFT_TEST_UNIT_COMPILER_NEST_H

#include "weft/Graph/Region.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"

#include <string>

namespace weft::test {

/// The region of a nest that is written like this, spaces included:
///
///   for i { down j { a[i][j] = a[i-1][j+1] + x[j] + x[0] } }
///
/// A counter runs from 2 up to 49, or down again. Arrays hold doubles, have 64
/// elements in each dimension, and do not overlap.
class Nest {
public:
  explicit Nest(llvm::StringRef Source);

  Region &region() const { return *Lifted; }
  Scope &root() const { return *Lifted->Root; }
  Tasklet &tasklet(unsigned Id) const { return *Lifted->Tasklets[Id]; }
  /// The source loop at \p Depth around all tasklets.
  Band band(unsigned Depth) const {
    return sourceBand(Lifted->allTasklets(), Depth);
  }
  /// The whole region as text.
  std::string print() const;

private:
  llvm::LLVMContext Context;
  llvm::Module Code;
  llvm::LoopInfo Loops;
  std::unique_ptr<Region> Lifted;
};

/// A scope tree on one line, such as "loop i0 { map i1/8 { T0 T1 } }".
std::string shapeOf(const Scope &S);

/// The message of \p E, which is empty for success.
inline std::string problemOf(llvm::Error E) {
  return llvm::toString(std::move(E));
}

} // namespace weft::test

#endif // WEFT_TEST_UNIT_COMPILER_NEST_H
