//===- Process.cpp - What happens at start-up and at exit -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Check/Watch.h"
#include "weft/Runtime/Environment.h"
#include "weft/Runtime/ErrnoKeeper.h"
#include "weft/Runtime/FloatEnvironment.h"
#include "weft/Runtime/Offload/Choice.h"
#include "weft/Runtime/Offload/Fork.h"
#include "weft/Runtime/Ranks/Ranks.h"
#include "weft/Runtime/RegionCounts.h"
#include "weft/Runtime/Statistics.h"
#include "weft/Runtime/Trace.h"

#include <cstdio>
#include <cstdlib>

using namespace weft::rt;

// Defined here so that a static link that counts anything takes this file.
Statistics weft::rt::Stats;

// The priority puts these outside the program's own constructors and
// destructors in a static link too.

[[gnu::constructor(101)]] static void startUp() {
  ErrnoKeeper Errno;
  FloatKeeper Float;
  installForkHandlers();
  const char *Device = readVariable("WEFT_DEVICE");
  // Workers stay in here, so only rank 0 writes files.
  startRanks(selectDevice(Device ? Device : "auto"));
  if (const char *File = readVariable("WEFT_TRACE"))
    startTrace(File);
  if (const char *File = readVariable("WEFT_STATS"))
    Stats.enable(File);
  if (const char *Directory = readVariable(RegionCountsVariable))
    startRegionCounts(Directory);
  startWatching();
}

[[gnu::destructor(101)]] static void shutDown() {
  stopRanks();
  Stats.write();
  finishTrace();
  if (!finishWatching()) {
    std::fflush(nullptr);
    std::_Exit(EXIT_FAILURE);
  }
}
