//===- BlockCounter.h - A run that counts how often blocks run ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Probes go into each process's copy of the code as it is loaded, so no file
// changes. Each thread counts in a slot of its own, which it finds through gs:
// Linux leaves that register to the program, and programs leave it alone.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_BLOCKCOUNTER_H
#define WEFT_LIB_PROFILE_RUN_BLOCKCOUNTER_H

#include "AddressMaps.h"
#include "Probe.h"
#include "Tracer.h"

namespace weft::profile {

class BlockCounter : public Tracer {
public:
  explicit BlockCounter(Binaries &Files);

  /// Before the run.
  void watch(const ControlFlow &Function, const Block &B);
  /// After it. Nothing, if some copy of the block could not be counted.
  std::optional<uint64_t> countOf(const Block &B) const;

private:
  struct Counter {
    Binary *File;
    Probe Site;
    uint64_t Count = 0;
    bool WasInstalled = false, HasFailed = false;
  };

  void onStart(pid_t Thread) override;
  void onExec(pid_t Thread) override;
  void onSystemCall(pid_t Thread) override;
  void onExit(pid_t Thread) override;

  size_t slotBytes() const;
  void giveSlot(pid_t Thread);
  void collect(pid_t Thread);
  void instrument(pid_t Thread, std::optional<uint64_t> NewMapping);
  void instrumentMapping(pid_t Thread, const Mapping &Code);

  Binaries &Files;
  std::vector<Counter> Counters;
  std::map<const Block *, size_t> CounterOf;
  /// Slots are numbered over all processes, since vfork shares memory.
  std::map<pid_t, size_t> SlotOf;
  std::set<size_t> UsedSlots;
  /// Those between an exec and the end of its system call.
  std::set<pid_t> Starting;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_BLOCKCOUNTER_H
