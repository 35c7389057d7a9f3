//===- Workspace.cpp - Scratch memory that is kept for reuse --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Touching fresh pages can cost more than the loop that needs them, so released
// blocks wait in a small process-wide cache. It takes no lock, which makes it
// safe across fork, and belongs to no thread, so a thread's exit leaks nothing.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Abi.h"
#include "weft/Runtime/ErrnoKeeper.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <sys/mman.h>

namespace {

struct alignas(64) Header {
  size_t MappedBytes;
};

/// The address of a cached block plus log2 of its size, or null. With the size
/// in the pointer, a search never reads a block that another thread may unmap.
using Slot = std::atomic<char *>;

} // namespace

static constexpr size_t SmallestBlock = size_t{64} << 10U;
static constexpr size_t HugePage = size_t{2} << 20U;
/// From here on, clearing one huge page costs less than faulting small ones.
static constexpr size_t SmallestHugeRequest = HugePage / 4;
static constexpr size_t CacheLimit = size_t{256} << 20U;

static std::array<Slot, 16> Cache;
static std::atomic<size_t> NextVictim;

static size_t getSizeTag(const char *Entry) {
  return reinterpret_cast<uintptr_t>(Entry) % alignof(Header);
}

static size_t getBytes(const char *Entry) {
  return Entry ? size_t{1} << getSizeTag(Entry) : 0;
}

static char *getBlock(char *Entry) { return Entry - getSizeTag(Entry); }

static void discard(char *Entry) {
  if (Entry)
    munmap(getBlock(Entry), getBytes(Entry));
}

/// Sizes that can be cached are powers of two; untouched pages cost nothing.
static size_t roundUp(size_t Bytes) {
  if (Bytes > CacheLimit)
    return (Bytes + HugePage - 1) / HugePage * HugePage;
  size_t Rounded = Bytes >= SmallestHugeRequest ? HugePage : SmallestBlock;
  while (Rounded < Bytes)
    Rounded *= 2;
  return Rounded;
}

static char *mapBlock(size_t Bytes) {
  size_t Slack = Bytes >= HugePage ? HugePage : 0;
  void *Mapping = mmap(nullptr, Bytes + Slack, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (Mapping == MAP_FAILED)
    return nullptr;
  char *Start = static_cast<char *>(Mapping);
  if (Slack == 0)
    return Start;

  // The kernel gives huge pages only to aligned ranges.
  size_t Before = -reinterpret_cast<uintptr_t>(Start) % HugePage;
  if (Before != 0)
    munmap(Start, Before);
  munmap(Start + Before + Bytes, Slack - Before);
  madvise(Start + Before, Bytes, MADV_HUGEPAGE);
  return Start + Before;
}

static char *takeCached(size_t Bytes) {
  for (Slot &Place : Cache) {
    char *Entry = Place.load();
    if (getBytes(Entry) == Bytes &&
        Place.compare_exchange_strong(Entry, nullptr))
      return getBlock(Entry);
  }
  return nullptr;
}

static Slot &store(char *Entry) {
  for (Slot &Place : Cache) {
    char *Empty = nullptr;
    if (!Place.load() && Place.compare_exchange_strong(Empty, Entry))
      return Place;
  }
  Slot &Victim = Cache[NextVictim++ % Cache.size()];
  discard(Victim.exchange(Entry));
  return Victim;
}

/// Drops the blocks that do not fit beside the newest, which is the likeliest
/// to be wanted again.
static void trimCache(const Slot &Newest) {
  size_t Kept = getBytes(Newest.load());
  for (Slot &Place : Cache) {
    if (&Place == &Newest)
      continue;
    size_t Bytes = getBytes(Place.load());
    if (Kept + Bytes <= CacheLimit)
      Kept += Bytes;
    else
      discard(Place.exchange(nullptr));
  }
}

void *weft_rt_acquire(int64_t Bytes) {
  if (Bytes < 0)
    return nullptr;
  weft::rt::ErrnoKeeper Errno;
  size_t Size = roundUp(static_cast<size_t>(Bytes) + sizeof(Header));
  char *Block = takeCached(Size);
  if (!Block)
    Block = mapBlock(Size);
  if (!Block)
    return nullptr;
  reinterpret_cast<Header *>(Block)->MappedBytes = Size;
  return Block + sizeof(Header);
}

void weft_rt_release(void *Workspace) {
  if (!Workspace)
    return;
  weft::rt::ErrnoKeeper Errno;
  char *Block = static_cast<char *>(Workspace) - sizeof(Header);
  size_t Size = reinterpret_cast<Header *>(Block)->MappedBytes;
  if (Size > CacheLimit)
    munmap(Block, Size);
  else
    trimCache(store(Block + __builtin_ctzll(Size)));
}
