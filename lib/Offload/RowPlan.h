//===- RowPlan.h - How an irregular loop runs on a device -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_ROWPLAN_H
#define WEFT_LIB_OFFLOAD_ROWPLAN_H

#include "BodySlice.h"
#include "RowSum.h"

#include "llvm/Support/Error.h"

namespace weft {

/// The irregular accesses to one array. They lie within one object, and so does
/// every byte between them.
struct Window {
  unsigned Family;
  /// Offsets count from the first. It is fixed, or a load of a fixed place. Any
  /// others are fixed pointers into the same object.
  llvm::SmallSetVector<llvm::Value *, 2> Bases;
  llvm::SmallVector<llvm::Instruction *> Accesses;
  /// The containers that it must not overlap.
  llvm::SmallSetVector<const Container *, 2> Avoids;
  bool IsWritten = false;
  /// What it holds decides what the scan finds.
  bool Steers = false;
};

class RowPlan {
public:
  /// For a region that is one opaque tasklet. An error is a Refusal.
  static llvm::Expected<std::unique_ptr<RowPlan>> create(const Region &R);

  explicit RowPlan(const Region &R);

  bool steers(const Container &Data) const;

  BodyFlow Flow;
  Interval Rows;
  std::vector<Window> Windows;
  /// What decides the offsets within the windows, and what computes whole
  /// addresses.
  BodySlice Steering, Addressing;
  /// Twins that the scan needs to be different arrays.
  std::vector<std::pair<const Container *, const Container *>> Distinct;
  /// Set if the lanes of a wavefront may share a row.
  std::optional<RowSum> Sum;

  /// Estimates: the irregular accesses in one iteration, and the scan's share
  /// of the loop's instructions.
  double AccessesPerRow = 0, ScanShare = 0;

private:
  llvm::Error checkBody() const;
  llvm::SmallSetVector<llvm::Value *, 2> findBases(llvm::Value *Pointer);
  bool isFixedInMemory(const llvm::Value *V) const;
  llvm::Error addToWindow(const IrregularAccess &A);
  llvm::Error checkScannedLoad(const llvm::Instruction &Load);
  llvm::Error checkScan();
  void estimate();
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_ROWPLAN_H
