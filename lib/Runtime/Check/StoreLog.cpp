//===- StoreLog.cpp - The bytes that loops store to -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Check/StoreLog.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

using namespace weft::rt;

/// Past this many, a page's writers no longer tell rows apart.
static constexpr unsigned MostWritersWithRows = 160;

StoreLog::~StoreLog() {
  forEachPage([](Page &Own) {
    std::free(Own.Writers);
    std::free(&Own);
  });
  std::free(static_cast<void *>(Table));
}

StoreLog::Page *&StoreLog::slotFor(const char *Memory) const {
  size_t Slot =
      reinterpret_cast<uintptr_t>(Memory) / PageBytes * 0x9e3779b97f4a7c15U >>
      32U;
  while (Table[Slot & (Capacity - 1)] &&
         Table[Slot & (Capacity - 1)]->Memory != Memory)
    ++Slot;
  return Table[Slot & (Capacity - 1)];
}

bool StoreLog::grow() {
  size_t Larger = std::max<size_t>(4 * Capacity, 64);
  auto **New = static_cast<Page **>(std::calloc(Larger, sizeof(Page *)));
  if (!New)
    return false;
  Page **Old = std::exchange(Table, New);
  size_t OldCapacity = std::exchange(Capacity, Larger);
  for (size_t Slot = 0; Slot < OldCapacity; ++Slot)
    if (Old[Slot])
      slotFor(Old[Slot]->Memory) = Old[Slot];
  std::free(static_cast<void *>(Old));
  return true;
}

/// The rest of the page may be anybody's, which a sanitizer would object to.
[[gnu::no_sanitize("address", "thread")]] static void
copyPage(StoreLog::Page &Own) {
  const auto *From = reinterpret_cast<const volatile uint64_t *>(Own.Memory);
  auto *To = reinterpret_cast<uint64_t *>(Own.Copy.data());
  for (size_t Word = 0; Word < StoreLog::PageBytes / sizeof *To; ++Word)
    To[Word] = From[Word];
}

StoreLog::Page *StoreLog::pageAt(char *Memory) {
  if (2 * Count >= Capacity && !grow())
    return nullptr;
  Page *&Own = slotFor(Memory);
  if (Own)
    return Own;
  Own = static_cast<Page *>(std::calloc(1, sizeof(Page)));
  if (Own) {
    ++Count;
    Own->Memory = Memory;
    copyPage(*Own);
  }
  return Own;
}

/// The tag of \p New in \p Own, or 0 if there is no room for it.
static unsigned tagOf(StoreLog::Page &Own, StoreLog::Writer New) {
  for (unsigned Tag = Own.WriterCount; Tag > 0; --Tag)
    if (StoreLog::Writer &Old = Own.Writers[Tag - 1];
        Old.Store == New.Store && Old.Base == New.Base) {
      Old.Begin = std::min(Old.Begin, New.Begin);
      Old.End = std::max(Old.End, New.End);
      return Tag;
    }
  if (Own.WriterCount >= MostWritersWithRows && New.Base)
    return tagOf(Own, {New.Store, nullptr, -1, New.Begin, New.End});
  if (Own.WriterCount == UINT8_MAX)
    return 0;
  if (Own.WriterCount == Own.Capacity) {
    unsigned Larger = (2 * Own.Capacity) + 2;
    void *Writers = std::realloc(Own.Writers, Larger * sizeof New);
    if (!Writers)
      return 0;
    Own.Writers = static_cast<StoreLog::Writer *>(Writers);
    Own.Capacity = Larger;
  }
  Own.Writers[Own.WriterCount] = New;
  return ++Own.WriterCount;
}

bool StoreLog::add(const WeftStore &Store, char *Address, size_t Bytes,
                   const char *Base, int64_t Row) {
  while (Bytes > 0) {
    size_t Offset = reinterpret_cast<uintptr_t>(Address) % PageBytes;
    size_t Part = std::min(Bytes, PageBytes - Offset);
    Page *Own = pageAt(Address - Offset);
    unsigned Tag =
        Own ? tagOf(*Own, {&Store, Base, Row, Address, Address + Part}) : 0;
    if (Tag == 0)
      return false;
    std::memset(&Own->Tags[Offset], int(Tag), Part);
    Address += Part;
    Bytes -= Part;
  }
  return true;
}

void StoreLog::swap() {
  forEachPage([](Page &Own) {
    for (size_t Offset = 0; Offset < PageBytes; ++Offset)
      if (Own.Tags[Offset])
        std::swap(Own.Memory[Offset], Own.Copy[Offset]);
  });
}
