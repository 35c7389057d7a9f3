//===- FootprintScan.h - Bounds what an irregular loop touches ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_FOOTPRINTSCAN_H
#define WEFT_LIB_OFFLOAD_FOOTPRINTSCAN_H

#include "RowPlan.h"
#include "Transfers.h"
#include "WorkEstimate.h"

namespace weft {

/// Emits into the function that offloads a region, and may return from it.
class FootprintScan {
public:
  /// With \p CountsFailures, a collision is a failure of the guard.
  FootprintScan(Emitter &E, const RowPlan &Plan, const FootprintMap &Footprints,
                bool CountsFailures);

  /// Scans, unless the runtime recalls the findings or wants no device. Adds
  /// the windows to \p Table, in order, and returns the WeftRun.
  llvm::Value *beginRun(llvm::Value *Site, const WorkEstimate &Work,
                        ArrayTable &Table);

  /// After that: whether the rows are long enough for lanes to share each.
  llvm::Value *HasLongRows;

private:
  llvm::Value *finding(size_t Number);
  llvm::Value *load(llvm::Value *Slot);
  llvm::Value *slotWith(int64_t Initial);
  llvm::Value *describeScan(llvm::Value *Cycles);
  void noteAccess(BodyCopy &Copy, llvm::Instruction &Access, const Window &W,
                  ByteRange Hull, llvm::Value *Count, llvm::Value *Hit);
  void scanRow(llvm::Value *Iterator, llvm::ArrayRef<ByteRange> Hulls,
               llvm::Value *Count, llvm::Value *Hit);
  void scan();
  llvm::Value *valueOnHost(llvm::Value *V);
  std::vector<ByteRange> placeWindows();

  Emitter &E;
  const RowPlan &Plan;
  const FootprintMap &Footprints;
  bool CountsFailures;
  llvm::Value *Findings;
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_FOOTPRINTSCAN_H
