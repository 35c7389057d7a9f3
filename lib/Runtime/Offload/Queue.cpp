//===- Queue.cpp - One thread's work for a device -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/Queue.h"

#include "weft/Runtime/Offload/LaunchShape.h"
#include "weft/Runtime/Statistics.h"
#include "weft/Runtime/Trace.h"

#include <cinttypes>

using namespace weft::rt;

/// With more, a new block is worth a wait that returns them to the pool.
static constexpr size_t MostReleasedBlocks = 32;

Queue::Scope::Scope(Queue &Work) {
  if (!Work.check(Work.Calls.Enter()))
    return;
  Entered = &Work.Calls;
  if (!Work.HasHandle && !Work.hasFailed())
    Work.HasHandle = Work.check(Work.Calls.CreateQueue(Work.Handle));
}

Queue::Scope::~Scope() {
  if (Entered)
    Entered->Leave();
}

bool Queue::check(const Status &Result) {
  if (!Result.ok() && !hasFailed())
    Failure = Result;
  return Result.ok();
}

Status Queue::allocate(int64_t Bytes, Allocation &Block) {
  Allocation *Best = findBestFit(Released.begin(), Released.end(), Bytes);
  if (Best != Released.end()) {
    Block = *Best;
    Released.erase(Best);
    return {};
  }
  if (Released.size() > MostReleasedBlocks)
    wait();
  if (hasFailed())
    return Failure;
  Status Result = Where.getPool().allocate(Bytes, Block);
  if (Result.K == Status::NoMemory && !Released.empty()) {
    wait();
    return allocate(Bytes, Block);
  }
  if (Result.K != Status::NoMemory)
    check(Result);
  return Result;
}

void Queue::setBounds(Allocation Block, Range Used) {
  if (!Calls.SetBounds)
    return;
  IsBusy = true;
  Calls.SetBounds(Handle, Block.Address, Used.Begin, Used.End);
}

void Queue::release(Allocation Block) {
  setBounds(Block, {});
  Released.append(Block);
}

static void traceCopy(const TraceSpan &Span, const char *Name,
                      const char *Direction, int64_t Bytes) {
  Span.record("copy", Name, R"("direction": "%s", "bytes": %)" PRId64,
              Direction, Bytes);
}

void Queue::upload(DeviceAddress To, const char *From, int64_t Bytes) {
  if (hasFailed())
    return;
  TraceSpan Span;
  IsBusy = true;
  UploadSources.add(Range::between(From, From + Bytes));
  if (!check(Calls.Upload(Handle, To, From, Bytes)))
    return;
  Stats.add(Total::BytesToDevice, Bytes);
  traceCopy(Span, "upload", "to_device", Bytes);
}

void Queue::download(char *To, DeviceAddress From, int64_t Bytes) {
  if (hasFailed())
    return;
  TraceSpan Span;
  IsBusy = true;
  if (!check(Calls.Download(Handle, To, From, Bytes)))
    return;
  Stats.add(Total::BytesFromDevice, Bytes);
  traceCopy(Span, "download", "from_device", Bytes);
}

void Queue::copy(DeviceAddress To, DeviceAddress From, int64_t Bytes) {
  if (hasFailed())
    return;
  TraceSpan Span;
  IsBusy = true;
  if (check(Calls.Copy(Handle, To, From, Bytes)))
    traceCopy(Span, "move", "on_device", Bytes);
}

void Queue::launch(WeftModule &Module, int64_t Kernel, const Shape &Extents,
                   const int64_t *Arguments, int64_t ArgumentCount) {
  TraceSpan Span;
  void *Function = nullptr;
  if (hasFailed() || !check(Where.findKernel(Module, Kernel, Function)))
    return;
  auto [Grid, Block] =
      chooseLaunchShape(Module.Kernels[Kernel], Extents, Where.getFacts());
  IsBusy = true;
  if (!check(Calls.Launch(Handle, Function, Grid, Block, Arguments,
                          ArgumentCount)))
    return;
  Stats.add(Total::KernelLaunches);
  Span.record("launch", Module.Kernels[Kernel].Name,
              "\"grid\": [%" PRId64 ", %" PRId64 ", %" PRId64 "], "
              "\"block\": [%" PRId64 ", %" PRId64 ", %" PRId64 "]",
              Grid[0], Grid[1], Grid[2], Block[0], Block[1], Block[2]);
}

bool Queue::multiply(const GemmCall &Call) {
  if (hasFailed() || !Blas.open(Calls, Handle))
    return false;
  TraceSpan Span;
  IsBusy = true;
  if (check(Blas.multiply(Call))) {
    Stats.add(Total::BlasCalls);
    Span.record("launch", "gemm", R"("m": %d, "n": %d, "k": %d)", Call.M,
                Call.N, Call.K);
  }
  return true;
}

// This waits after a failure too: earlier copies may still use host memory.
bool Queue::wait() {
  if (IsBusy) {
    TraceSpan Span;
    check(Calls.Wait(Handle));
    Span.record("wait", "wait", R"("device": "%s")", Calls.Name);
  }
  IsBusy = false;
  UploadSources.clear();
  for (Allocation Block : Released) {
    if (hasFailed())
      Calls.Free(Block.Address);
    else
      Where.getPool().release(Block);
  }
  Released.clear();
  return !hasFailed();
}

void Queue::waitForUploadsFrom(Range Host) {
  if (UploadSources.overlaps(Host))
    wait();
}

void Queue::close() {
  wait();
  Blas.close();
  if (HasHandle)
    Calls.DestroyQueue(Handle);
  HasHandle = false;
}
