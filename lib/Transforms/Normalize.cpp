//===- Normalize.cpp - Makes spellings of a computation alike -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Normalize.h"

#include "ReuseBuffers.h"
#include "SharePasses.h"
#include "weft/Nodes/Recognize.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

Error weft::normalize(Region &R, StepSet Allowed, bool IsForDevice) {
  bool PacksWindows = !IsForDevice && Allowed.contains(Step::Contract);
  joinStores(R);
  inlineConditions(R, PacksWindows);
  undoScalarPromotion(R, PacksWindows);
  if (R.IsSequence && !fuseNests(R) && !hasBuffersToShare(R) &&
      !sumsOverOneMatrix(R))
    return refuse(Reason::NoGain);
  if (Allowed.contains(Step::Contract)) {
    undoBlocking(R);
    mergeLoops(R);
  }
  if (Allowed.contains(Step::Privatize))
    privatizeArrays(R);
  if (!IsForDevice && Allowed.contains(Step::Interchange))
    sinkUpdates(R);
  R.Nodes = recognizeNodes(R);
  return Error::success();
}
