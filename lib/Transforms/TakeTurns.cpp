//===- TakeTurns.cpp - Sends an ordered sum round the threads -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i = 0; i < n; i++)         for (each thread, one after another)
//     sum += x[i] * y[i];     =>      for (i in that thread's share)
//                                       sum += x[i] * y[i];
//
// Nothing runs in parallel, but the vectors stay in the caches of the threads
// that work on them before and after.
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error Schedule::takeTurns(Scope &S) {
  if (S.K != Scope::Loop || !(S.Place == Placement()))
    return illegal("take-turns", S);
  S.Place.Threads = S.Place.InTurn = true;
  record("take-turns", S);
  return Error::success();
}
