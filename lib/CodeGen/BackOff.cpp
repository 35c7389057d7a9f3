//===- BackOff.cpp - Rests a region that keeps failing --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BackOff.h"

#include "weft/CodeGen/Bypass.h"

using namespace llvm;
using namespace weft;

/// Each further failure doubles the pause, up to 511 attempts.
static constexpr int64_t FreeFailures = 3, MostDoublings = 9;

static Value *createCounter(Emitter &E, const Twine &Name) {
  return new GlobalVariable(E.module(), E.B.getInt64Ty(), /*isConstant=*/false,
                            GlobalValue::InternalLinkage, E.B.getInt64(0),
                            Name);
}

// Concurrent callers may lose an update, which changes only the pause.

static Value *read(Emitter &E, Value *Counter) {
  LoadInst *Count = E.B.CreateLoad(E.B.getInt64Ty(), Counter);
  Count->setAtomic(AtomicOrdering::Monotonic);
  return Count;
}

static void write(Emitter &E, Value *Counter, Value *Count) {
  E.B.CreateStore(Count, Counter)->setAtomic(AtomicOrdering::Monotonic);
}

BackOff::BackOff(Emitter &E)
    : E(E), Failures(createCounter(E, "weft.failures")),
      Pause(createCounter(E, "weft.pause")) {
  Value *Left = read(E, Pause), *Rests = E.B.CreateIsNotNull(Left);
  E.ifRarely(Rests, [&] { write(E, Pause, E.add(Left, -1)); });
  giveUpIf(E, Rests, /*IsCounted=*/true);
}

void BackOff::record(Value *HasFailed) {
  Value *Zero = E.constant(0), *One = E.constant(1);
  Value *More = E.min(E.add(read(E, Failures), 1),
                      E.constant(FreeFailures + MostDoublings));
  Value *InARow = E.B.CreateSelect(HasFailed, More, Zero);
  write(E, Failures, InARow);
  Value *Doublings = E.max(E.add(InARow, -FreeFailures), Zero);
  write(E, Pause, E.subtract(E.B.CreateShl(One, Doublings), One));
}
