//===- Queue.h - One thread's work for a device ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_OFFLOAD_QUEUE_H
#define WEFT_RUNTIME_OFFLOAD_QUEUE_H

#include "weft/Runtime/Blas.h"
#include "weft/Runtime/Device.h"
#include "weft/Runtime/Offload/RangeSet.h"

namespace weft::rt {

/// Counts and traces what it passes to the driver. It keeps its first failure
/// and does nothing after that, so that callers need check only once.
class Queue {
public:
  /// Brackets all use of the queue.
  class Scope {
  public:
    explicit Scope(Queue &Work);
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope();

  private:
    const Driver *Entered = nullptr;
  };

  explicit Queue(Device &Where) : Where(Where), Calls(Where.getDriver()) {}

  Device &getDevice() const { return Where; }
  bool hasFailed() const { return !Failure.ok(); }
  const Status &getFailure() const { return Failure; }

  /// A lack of memory is only returned: it does not fail the queue.
  Status allocate(int64_t Bytes, Allocation &Block);
  /// Later work uses only the bytes of \p Block at the offsets \p Used.
  void setBounds(Allocation Block, Range Used);
  /// Work that is already queued may still use \p Block.
  void release(Allocation Block);

  void upload(DeviceAddress To, const char *From, int64_t Bytes);
  void download(char *To, DeviceAddress From, int64_t Bytes);
  void copy(DeviceAddress To, DeviceAddress From, int64_t Bytes);
  void launch(WeftModule &Module, int64_t Kernel, const Shape &Extents,
              const int64_t *Arguments, int64_t ArgumentCount);

  /// Returns false if the vendor's library is not to be had.
  bool multiply(const GemmCall &Call);
  /// Returns whether all work so far has succeeded.
  bool wait();
  /// Makes it safe to change or free \p Host.
  void waitForUploadsFrom(Range Host);
  /// Waits, and gives up the driver's queue.
  void close();

private:
  bool check(const Status &Result);

  Device &Where;
  const Driver &Calls;
  void *Handle = nullptr;
  bool HasHandle = false;
  bool IsBusy = false;
  Status Failure;
  DeviceBlas Blas;
  RangeSet UploadSources;
  /// Only this queue may reuse these before its next wait.
  Vector<Allocation> Released;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_OFFLOAD_QUEUE_H
