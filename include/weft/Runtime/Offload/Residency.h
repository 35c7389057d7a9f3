//===- Residency.h - What a device holds for a thread ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OFFLOAD_RESIDENCY_H
#define WEFT_RUNTIME_OFFLOAD_RESIDENCY_H

#include "weft/Runtime/Offload/Changes.h"
#include "weft/Runtime/Offload/CostModel.h"
#include "weft/Runtime/Offload/Scans.h"

namespace weft::rt {

/// Failures other than a lack of memory are left in the queue.
class Residency {
public:
  explicit Residency(Queue &Work)
      : Work(Work), Places(Work), Dirty(Work, Places) {}

  bool holdsData() const { return !Places.empty(); }
  const RangeSet &getValid() const { return Valid; }
  const Changes &getChanges() const { return Dirty; }
  Scans &getScans() { return Found; }

  /// Gives each mirrored array its device address and the values it needs.
  Status prepare(const AccessList &Accesses);
  /// The run that was prepared has happened.
  void commit(const AccessList &Accesses);

  void bringHome(Range Host) { Dirty.bringHome(Host); }
  /// The host may now change or free \p Host.
  void forget(Range Host);
  /// Brings all changes home and, if that succeeds, gives up everything.
  void writeBack();
  /// Gives up everything, changes too.
  void clear();

private:
  Status placeArrays(const AccessList &Accesses);
  void upload(Range Host);

  Queue &Work;
  Mirrors Places;
  /// The device has the current values of these.
  RangeSet Valid;
  Changes Dirty;
  /// All that these have read is valid, so no change to it goes unnoticed.
  Scans Found;
};

/// What a run would move, given what is \p Resident, which may be null.
Traffic estimateTraffic(const AccessList &Accesses, const Residency *Resident);

} // namespace weft::rt

#endif // WEFT_RUNTIME_OFFLOAD_RESIDENCY_H
