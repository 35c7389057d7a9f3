//===- VectorCall.cpp - Calls a vector maths library ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VectorCall.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;
using namespace weft;

Value *weft::callVectorFunction(Emitter &E, const VectorFunction &Function,
                                ArrayRef<Value *> Operands) {
  const auto *Wide = dyn_cast<FixedVectorType>(Operands.front()->getType());
  unsigned Width = Wide ? Wide->getNumElements() : 1;
  Values Parts;
  for (unsigned First = 0; First < Width; First += Function.Lanes) {
    // Spare lanes repeat the last, so they raise no exception of their own.
    SmallVector<int> Lanes;
    for (unsigned Lane : seq(First, First + Function.Lanes))
      Lanes.push_back(int(std::min(Lane, Width - 1)));
    Values Arguments;
    for (Value *Operand : Operands)
      Arguments.push_back(Wide
                              ? E.B.CreateShuffleVector(Operand, Lanes)
                              : E.B.CreateVectorSplat(Function.Lanes, Operand));
    CallInst *Call =
        E.call(Function.Name, Arguments.front()->getType(), Arguments);
    Call->setCallingConv(Function.Convention);
    if (llvm::Function *Callee = Call->getCalledFunction())
      Callee->setCallingConv(Function.Convention);
    Call->setDoesNotAccessMemory();
    Call->addFnAttr(Attribute::WillReturn);
    Parts.push_back(Call);
  }
  if (!Wide)
    return E.B.CreateExtractElement(Parts.front(), uint64_t(0));
  return E.B.CreateShuffleVector(
      Parts.size() > 1 ? concatenateVectors(E.B, Parts) : Parts.front(),
      createSequentialMask(0, Width, 0));
}
