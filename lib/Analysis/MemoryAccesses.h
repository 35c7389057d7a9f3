//===- MemoryAccesses.h - Groups loads and stores into containers ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_ANALYSIS_MEMORYACCESSES_H
#define WEFT_LIB_ANALYSIS_MEMORYACCESSES_H

#include "RowTables.h"

#include "llvm/ADT/MapVector.h"

namespace weft {

/// The loads and stores of a nest that have affine addresses, in a flat array
/// or, for pure tasklets, in a row of a table.
class MemoryAccesses {
public:
  MemoryAccesses(Region &R, ControlFlow &Flow) : R(R), Flow(Flow) {}

  /// Records a load or store, and returns false if its address is not affine.
  bool add(llvm::Instruction &I);
  /// Gives each container its shape and its twins. Call once, after add().
  llvm::Error finish();

  Container *containerOf(const llvm::Instruction &I) const;
  /// Adds the memlet for \p I to \p T.
  Memlet &connect(Tasklet &T, const llvm::Instruction &I);
  /// Whether an access to \p A and one to \p B can touch the same memory.
  bool mayOverlap(const Container &A, const Container &B) const;
  bool mayOverlap(const Assumptions::Layer &A,
                  const Assumptions::Layer &B) const;

  RowTables &tables();
  /// Adds a container that gets no memlets, for the tables along \p Path.
  Container &createTable(const RowPath &Path);
  /// Records that the loops read the tables of \p Data along \p Path.
  void noteEntries(const Container &Data, const RowPath &Path);

private:
  struct Access {
    Container *Data;
    Polynomial Offset;
    std::vector<Polynomial> Subscripts;
    RowPath Path;
  };
  /// An access, anywhere in the object that a pointer is based on.
  using Probe = std::pair<const llvm::Value *, const llvm::Instruction *>;

  bool mayConvertInPlace(const Container &A, const Container &B) const;
  Container &createContainer(const RowPath &Path, unsigned ElementBytes);
  std::vector<Probe> probesOf(const Assumptions::Layer &Layer) const;
  llvm::Error checkRows(const llvm::Instruction &I, const RowPath &Path);
  void putRowsFirst(Container &C);

  std::vector<const llvm::Instruction *> accessesTo(const Container &C) const;
  bool areTwins(const Container &A, const Container &B) const;

  Region &R;
  ControlFlow &Flow;
  llvm::MapVector<const llvm::Instruction *, Access> Accesses;
  std::optional<RowTables> Tables;
  /// By container and level.
  llvm::DenseMap<std::pair<const Container *, unsigned>,
                 std::vector<const llvm::LoadInst *>>
      EntryLoads;
};

} // namespace weft

#endif // WEFT_LIB_ANALYSIS_MEMORYACCESSES_H
