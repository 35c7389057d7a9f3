//===- Errno.cpp - Leaves errno as the original loops would ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/Errno.h"

#include "weft/Analysis/Operations.h"

#include <cerrno>

using namespace llvm;
using namespace weft;

static constexpr unsigned IteratorBits = 56, OrderBits = 8;
static constexpr Align EntryAlignment = Align::Constant<8>();

Value *weft::errnoAddress(Emitter &E) {
  CallInst *Call = E.call("__errno_location", E.B.getPtrTy());
  Call->setDoesNotAccessMemory();
  Call->addFnAttr(Attribute::WillReturn);
  return Call;
}

ErrnoLog::ErrnoLog(Emitter &E, Workspace &Memory) : E(E), Memory(Memory) {
  std::optional<unsigned> Depth;
  for (const Tasklet *T : E.R.allTasklets())
    if (T->SetsErrno) {
      Depth = std::max(Depth.value_or(0), T->depth());
      OnlySquareRoots &= T->Value && isSquareRoot(*T->Value);
    }
  if (!Depth)
    return;
  EntryType = E.B.getIntNTy(64 * (OnlySquareRoots ? 1 : *Depth + 1));
  Entries = Memory.reserve(E.constant(EntryType->getBitWidth() / 8),
                           /*IsPerWorker=*/true);
}

void ErrnoLog::begin(Value *Workers) {
  if (!EntryType)
    return;
  Before =
      E.B.CreateLoad(E.B.getInt32Ty(), errnoAddress(E), /*isVolatile=*/true);
  E.forRange(E.constant(0), Workers, 1, [&](Value *Worker) {
    E.B.CreateAlignedStore(ConstantInt::get(EntryType, 0),
                           Memory.addressOf(Entries, Worker), EntryAlignment);
  });
}

/// From the top: the nest, the place of each loop in the text and then its
/// iteration, and last the tasklet's own place.
Value *ErrnoLog::positionOf(const Tasklet &T, ArrayRef<Value *> Iterators) {
  Value *Position = ConstantInt::get(EntryType, 0);
  unsigned Shift = EntryType->getBitWidth();
  auto Append = [&](Value *Field, unsigned Bits) {
    Shift -= Bits;
    Position = E.B.CreateOr(
        E.B.CreateShl(E.B.CreateZExt(Field, EntryType), Shift), Position);
  };
  Append(E.constant(T.Nest), OrderBits);
  Group All = E.R.allTasklets();
  for (unsigned Dim : seq(T.depth())) {
    const Tasklet *First = *find_if(All, [&](const Tasklet *Other) {
      return commonDepth(T, *Other) > Dim;
    });
    Append(E.constant(First->Id), OrderBits);
    Append(E.add(E.multiply(Iterators[Dim], T.Loops[Dim]->Direction),
                 int64_t(1) << (IteratorBits - 1)),
           IteratorBits);
  }
  Append(E.constant(T.Id), OrderBits);
  return Position;
}

void ErrnoLog::noteIfLater(Value *Into, Value *Entry) {
  LoadInst *Old = E.B.CreateAlignedLoad(EntryType, Into, EntryAlignment);
  Value *Later = E.B.CreateSelect(E.B.CreateICmpUGT(Entry, Old), Entry, Old);
  E.tagAccess(*Old, nullptr);
  E.tagAccess(*E.B.CreateAlignedStore(Later, Into, EntryAlignment), nullptr);
}

Value *ErrnoLog::watch(const Tasklet &T, ArrayRef<Value *> Iterators,
                       Value *Worker, function_ref<Value *()> Call) {
  Value *Errno = errnoAddress(E);
  E.B.CreateStore(E.B.getInt32(0), Errno, /*isVolatile=*/true);
  Value *Result = Call();
  Value *Code = E.B.CreateLoad(E.B.getInt32Ty(), Errno, /*isVolatile=*/true);
  E.ifRarely(E.B.CreateIsNotNull(Code), [&] {
    Value *Position = positionOf(T, Iterators);
    Value *Entry = E.B.CreateOr(Position, E.B.CreateZExt(Code, EntryType));
    noteIfLater(Memory.addressOf(Entries, Worker), Entry);
  });
  return Result;
}

void ErrnoLog::checkRadicand(Value *Radicand, Value *Mask, Value *Worker) {
  Value *Fails =
      E.B.CreateFCmpOLT(Radicand, ConstantFP::getZero(Radicand->getType()));
  if (Mask)
    Fails = E.B.CreateLogicalAnd(Mask, Fails);
  if (Fails->getType()->isVectorTy())
    Fails = E.B.CreateOrReduce(Fails);
  E.ifRarely(Fails, [&] {
    if (SharedCode)
      E.tagAccess(*E.B.CreateStore(E.B.getInt32(EDOM), *SharedCode), nullptr);
    else
      noteIfLater(Memory.addressOf(Entries, Worker),
                  ConstantInt::get(EntryType, EDOM));
  });
}

void ErrnoLog::end(Value *Workers) {
  if (!EntryType)
    return;
  Value *Last = Memory.addressOf(Entries, E.constant(0));
  E.forRange(E.constant(1), Workers, 1, [&](Value *Worker) {
    noteIfLater(Last, E.B.CreateAlignedLoad(EntryType,
                                            Memory.addressOf(Entries, Worker),
                                            EntryAlignment));
  });
  Value *Code = E.B.CreateTrunc(
      E.B.CreateAlignedLoad(EntryType, Last, EntryAlignment), E.B.getInt32Ty());
  Value *Final = E.B.CreateSelect(E.B.CreateIsNull(Code), Before, Code);
  E.B.CreateStore(Final, errnoAddress(E), /*isVolatile=*/true);
}
