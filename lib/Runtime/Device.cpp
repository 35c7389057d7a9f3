//===- Device.cpp - A device that all threads share -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A module points to what the runtime knows of it, and nothing points back, so
// the library that holds the module may be unloaded.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Device.h"

#include "weft/Runtime/Heap.h"

#include <cinttypes>
#include <fcntl.h>
#include <unistd.h>

using namespace weft::rt;

static constexpr size_t DeviceCount = 3;

namespace {

struct LoadedModule {
  Status Outcome;
  void *Handle = nullptr;
  /// Null until the kernel's first launch.
  Vector<std::atomic<void *>> Kernels;
};

using ModuleState = std::array<std::atomic<LoadedModule *>, DeviceCount>;

} // namespace

static std::array<Device, DeviceCount> Devices = {
    Device(WeftForCuda), Device(WeftForRocm), Device(WeftForEmulator)};

static size_t getIndex(WeftTargets Target) { return __builtin_ctzll(Target); }

static std::atomic<LoadedModule *> &getSlot(WeftModule &Module,
                                            WeftTargets Target) {
  return getOrCreate<ModuleState>(Module.State)[getIndex(Target)];
}

Device &Device::get(WeftTargets Target) { return Devices[getIndex(Target)]; }

const Driver &Device::getDriver() const {
  if (Target == WeftForEmulator)
    return EmulatorDriver;
  return Target == WeftForCuda ? CudaDriver : HipDriver;
}

void Device::advance(const Status &Result, Stage Next) {
  Problem = Result;
  Progress = Result.ok() ? Next : Stage::Unusable;
}

bool Device::load() {
  if (Progress == Stage::Untouched) {
    ScopedLock Guard(Lock);
    if (Progress == Stage::Untouched) {
      const char *File = getDriver().DeviceFile;
      HasDeviceFile = !File || faccessat(AT_FDCWD, File, F_OK, 0) == 0;
      advance(getDriver().Load(), Stage::Loaded);
    }
  }
  return Progress != Stage::Unusable;
}

bool Device::open() {
  if (load() && Progress == Stage::Loaded) {
    ScopedLock Guard(Lock);
    if (Progress == Stage::Loaded) {
      Status Result = getDriver().Open(Facts);
      Pool.initialise(getDriver(), Facts.MemoryBytes);
      advance(Result, Stage::Open);
    }
  }
  return isOpen();
}

void Device::abandon(const Status &Reason) {
  ScopedLock Guard(Lock);
  if (Progress != Stage::Unusable)
    advance(Reason, Stage::Unusable);
}

static Status loadImage(const Driver &Calls, const WeftModule &Module,
                        void *&Handle) {
  if ((Module.Targets & Calls.Target) == 0)
    return formatStatus(Status::NoImage,
                        "it has no code for this device; compile it with "
                        "--weft-target=%s",
                        Calls.Name);
  if (Status Entered = Calls.Enter(); !Entered.ok())
    return Entered;
  Status Result = Calls.LoadModule(Module, Handle);
  Calls.Leave();
  return Result;
}

const Status *Device::loadModule(WeftModule &Module) {
  std::atomic<LoadedModule *> &Slot = getSlot(Module, Target);
  if (!Slot) {
    ScopedLock Guard(Lock);
    if (!Slot) {
      auto *Loaded = create<LoadedModule>();
      Loaded->Outcome = loadImage(getDriver(), Module, Loaded->Handle);
      for (int64_t I = 0; I < Module.KernelCount; ++I)
        Loaded->Kernels.append(nullptr);
      Slot = Loaded;
    }
  }
  return getModuleProblem(Module);
}

const Status *Device::getModuleProblem(WeftModule &Module) const {
  const LoadedModule *Loaded = getSlot(Module, Target);
  return Loaded && !Loaded->Outcome.ok() ? &Loaded->Outcome : nullptr;
}

Status Device::findKernel(WeftModule &Module, int64_t Index, void *&Handle) {
  if (Index < 0 || Index >= Module.KernelCount)
    return formatStatus(Status::Failure, "the module has no kernel %" PRId64,
                        Index);
  LoadedModule &Loaded = *getSlot(Module, Target);
  std::atomic<void *> &Known = Loaded.Kernels[Index];
  if (!Known) {
    ScopedLock Guard(Lock);
    if (!Known) {
      Status Result =
          getDriver().FindKernel(Loaded.Handle, Module.Kernels[Index], Handle);
      if (!Result.ok())
        return Result;
      Known = Handle;
    }
  }
  Handle = Known;
  return {};
}

void Device::lockAll() {
  Lock.lock();
  Pool.getLock().lock();
}

void Device::unlockAll() {
  Pool.getLock().unlock();
  Lock.unlock();
}
