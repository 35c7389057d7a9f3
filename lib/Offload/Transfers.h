//===- Transfers.h - Which bytes a device needs and changes ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_TRANSFERS_H
#define WEFT_LIB_OFFLOAD_TRANSFERS_H

#include "BodyFlow.h"
#include "weft/CodeGen/Extremes.h"

namespace weft {

/// What isl can say about one of the user's arrays.
struct TransferPlan {
  /// \p Flow is null unless the region is an opaque tasklet.
  TransferPlan(const Region &R, const Container &Data, const BodyFlow *Flow);

  const Container *Data;
  /// No boxes stands for no elements. Needed are those that may be read before
  /// they are written.
  StridedRange Touched, Needed, Written;
  /// WeftArrayFlags.
  int64_t Flags = 0;
};

/// The WeftArrays of one run.
class ArrayTable {
public:
  ArrayTable(Emitter &E, unsigned Capacity);

  // Each of these returns the number of the new entry.

  unsigned add(const TransferPlan &Plan);
  /// Bytes that a scan has found, any of which the kernels may touch.
  unsigned addWindow(ByteRange Bytes, bool IsWritten, bool Steers);
  unsigned addTemporary(llvm::Value *Bytes);
  /// A scalar that the kernels write; with \p IsRead, its old value matters.
  unsigned addResult(llvm::AllocaInst &Slot, bool IsRead);

  llvm::Value *address() const { return Table; }
  unsigned size() const { return Bases.size(); }
  /// Where the entry's base is on the device, once the run has begun.
  llvm::Value *deviceBase(unsigned Number);
  /// Where the host's address zero would be, if the entry reached that far.
  llvm::Value *deviceOrigin(unsigned Number);

private:
  unsigned append(llvm::Value *Base, int64_t Flags, ByteRange All,
                  ByteRange Read, ByteRange Written, int64_t ElementBytes);
  llvm::Value *field(unsigned Number, size_t Offset);

  Emitter &E;
  llvm::Value *Table;
  /// Of each entry, in bytes from its first touched one.
  Values Bases;
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_TRANSFERS_H
