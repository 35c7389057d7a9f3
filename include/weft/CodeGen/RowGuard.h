//===- RowGuard.h - Checks the rows that tables point to ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_ROWGUARD_H
#define WEFT_CODEGEN_ROWGUARD_H

#include "weft/CodeGen/Extremes.h"

namespace weft {

/// The address of the pointer in entry \p Index of the table at \p Table.
llvm::Value *entryAddress(Emitter &E, llvm::Value *Table, TableLevel Level,
                          llvm::Value *Index);

/// The part of the guard that walks tables of row pointers.
class RowGuard {
public:
  /// Does all the solving, and emits nothing.
  explicit RowGuard(const Region &R);

  bool isEmpty() const { return Walks.empty(); }
  /// An estimate of what the test takes.
  llvm::Value *emitCycles(Emitter &E) const;
  /// Whether \p Holds, the rest of the guard, and then the assumptions about
  /// rows do. \p Errno is the address to keep clear of, if any.
  llvm::Value *emitTest(Emitter &E, llvm::Value *Holds,
                        const FootprintMap &Footprints,
                        llvm::Value *Errno) const;

  /// The way through a container's tables to what the loops touch.
  struct Walk {
    const Container *Data;
    /// Set if the walk checks the lengths of rows, and not their places.
    const Assumptions::EvenRows *Length;
    /// The entries of each table and then the elements of a row, as functions
    /// of the subscripts before.
    std::vector<StridedRange> Steps;
    /// Around the entries of all tables.
    StridedRange Hull;
  };

private:
  llvm::Value *emitMostSpans(Emitter &E) const;

  const Region &R;
  /// Lengths come first, since they say which entries exist; then outputs.
  std::vector<Walk> Walks;
};

} // namespace weft

#endif // WEFT_CODEGEN_ROWGUARD_H
