// The emulator poses as a typical card, so that WEFT_DEVICE=auto may pick it.
// These drivers keep those in the static archive out of the link.

#include "weft/Runtime/Driver.h"
#include "weft/Runtime/Offload/CostModel.h"

using namespace weft::rt;

static Driver poseAs(WeftTargets Target, const char *Name) {
  Driver Calls = EmulatorDriver;
  Calls.Name = Name;
  Calls.Target = Target;
  Calls.Open = [](DeviceFacts &Facts) {
    Status Result = EmulatorDriver.Open(Facts);
    Facts.MemoryBandwidth = getTypicalFacts().MemoryBandwidth;
    Facts.DoubleOperations = getTypicalFacts().DoubleOperations;
    Facts.OtherOperations = getTypicalFacts().OtherOperations;
    return Result;
  };
  return Calls;
}

const Driver weft::rt::CudaDriver = poseAs(WeftForCuda, "cuda");
const Driver weft::rt::HipDriver = poseAs(WeftForRocm, "rocm");
