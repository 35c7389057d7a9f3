//===- Runner.h - Runs one thread's regions on a device -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OFFLOAD_RUNNER_H
#define WEFT_RUNTIME_OFFLOAD_RUNNER_H

#include "weft/Runtime/Offload/RunMemory.h"
#include "weft/Runtime/Trace.h"

namespace weft::rt {

/// Under WEFT_DEVICE=auto, a failure that loses nothing gives a warning. Any
/// other ends the process.
class Runner {
public:
  /// The calling thread's, or null.
  static Runner *getCurrent();
  /// Replaces one that works on another device.
  static Runner &getFor(Device &Where);
  /// In a forked child, which must not call into a GPU's driver.
  static void restartAfterFork();

  explicit Runner(Device &Where)
      : Work(Where), Resident(Work), Private(Work, Resident) {}

  Device &getDevice() const { return Work.getDevice(); }
  const Residency &getResidency() const { return Resident; }
  Scans &getScans() { return Resident.getScans(); }
  ThreadAccount &getAccount() { return Account; }

  /// These do the work of the functions in OffloadAbi.h.
  bool begin(WeftSite &NewSite, const AccessList &NewAccesses);
  void launch(int64_t Kernel, const Shape &Extents, const int64_t *Arguments,
              int64_t ArgumentCount);
  bool multiply(const WeftGemm &Product);
  bool end();
  void writeBack();
  void bringHome(Range Host);
  void forget(Range Host);

private:
  static void retire(void *Self);

  bool canReadArrays() const;
  Status prepare();
  /// Deals with any failure of the queue, and returns whether there was none.
  bool settle(const char *Activity);
  void updateHolders();

  Queue Work;
  Residency Resident;
  RunMemory Private;
  ThreadAccount Account;
  bool IsHolder = false;

  /// Of the run in progress.
  WeftSite *Site = nullptr;
  AccessList Accesses;
  TraceSpan Span;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_OFFLOAD_RUNNER_H
