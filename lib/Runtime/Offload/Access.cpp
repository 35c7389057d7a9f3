//===- Access.cpp - What a run does to one array --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/Access.h"

#include "weft/Runtime/SystemCall.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

using namespace weft::rt;

Access::Access(WeftArray &Array)
    : Array(&Array), Whole(Range::between(Array.Begin, Array.End)) {
  if (has(WeftTemporary))
    return;
  Read = Range::between(Array.ReadBegin, Array.ReadEnd) & Whole;
  Write = Range::between(Array.WriteBegin, Array.WriteEnd) & Whole;
  if (Write.empty() && has(WeftResult)) {
    Write = Whole;
    Written = Box(Whole);
    return;
  }
  if (Write.empty())
    return;
  IsExact = has(WeftWritesBox);
  if (!IsExact)
    return;
  Written = Box(Array);
  if (!Write.contains(Written.getHull()))
    fatal("a region writes a box that lies outside its array's write range");
  Write = Written.getHull();
}

// The kernel reports a bad address where a load would fault. One byte of each
// page goes through a pipe, which unlike process_vm_readv no sandbox forbids.
bool weft::rt::isReadable(Range Bytes) {
  constexpr int64_t SmallestPage = 4096;
  constexpr int Batch = 256;
  std::array<int, 2> Pipe;
  if (callSystem(SYS_pipe2, Pipe.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    return false;
  bool IsReadable = true;
  for (int64_t Next = Bytes.Begin; IsReadable && Next < Bytes.End;) {
    std::array<iovec, Batch> Probes;
    int Count = 0;
    for (; Count < Batch && Next < Bytes.End; ++Count) {
      Probes[Count] = {toPointer(Next), 1};
      Next = (Next & -SmallestPage) + SmallestPage;
    }
    std::array<char, Batch> Sink;
    IsReadable =
        callSystem(SYS_writev, Pipe[1], Probes.data(), Count) == Count &&
        callSystem(SYS_read, Pipe[0], Sink.data(), Count) == Count;
  }
  callSystem(SYS_close, Pipe[0]);
  callSystem(SYS_close, Pipe[1]);
  return IsReadable;
}

void weft::rt::storeDifferences(char *To, const char *Old, const char *New,
                                int64_t Bytes) {
  auto StoreEach = [&](int64_t Begin, int64_t End) {
    // Volatile, or the compiler might blend whole vectors.
    volatile char *Target = To;
    for (int64_t I = Begin; I < End; ++I)
      if (Old[I] != New[I])
        Target[I] = New[I];
  };
  constexpr uint64_t LowBits = 0x0101010101010101;
  constexpr uint64_t HighBits = LowBits << 7U;
  int64_t Done = 0;
  for (; Done + 8 <= Bytes; Done += 8) {
    uint64_t OldWord = 0;
    uint64_t NewWord = 0;
    std::memcpy(&OldWord, Old + Done, 8);
    std::memcpy(&NewWord, New + Done, 8);
    uint64_t Changed = OldWord ^ NewWord;
    bool EveryByteChanged = ((Changed - LowBits) & ~Changed & HighBits) == 0;
    if (EveryByteChanged)
      std::memcpy(To + Done, &NewWord, 8);
    else if (Changed != 0)
      StoreEach(Done, Done + 8);
  }
  StoreEach(Done, Bytes);
}
