//===- Fork.cpp - Devices across a fork -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/Fork.h"

#include "weft/Runtime/Offload/Choice.h"
#include "weft/Runtime/Offload/Runner.h"

using namespace weft::rt;

static thread_local bool IsForking = false;

static void prepareFork() {
  // The child could not fetch what a GPU holds.
  weft_rt_write_back();
  Device::get(WeftForEmulator).lockAll();
  IsForking = true;
}

static void resume() {
  IsForking = false;
  Device::get(WeftForEmulator).unlockAll();
}

static void startChild() {
  resume();
  stopUsingGpus();
  leaveRanks();
  Runner::restartAfterFork();
}

void weft::rt::installForkHandlers() {
  pthread_atfork(prepareFork, resume, startChild);
}

bool weft::rt::isForking() { return IsForking; }
