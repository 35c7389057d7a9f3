//===- StoreLog.h - The bytes that loops store to -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each page that is stored to gets a copy, and a tag for each of its bytes. So
// the log's size depends on the output, and not on how often that is updated.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_CHECK_STORELOG_H
#define WEFT_RUNTIME_CHECK_STORELOG_H

#include "weft/Runtime/WatchAbi.h"

#include <array>
#include <cstddef>

namespace weft::rt {

class StoreLog {
public:
  static constexpr size_t PageBytes = 4096;

  /// A store instruction, while it works on one array or row.
  struct Writer {
    const WeftStore *Store;
    const char *Base;
    int64_t Row;
    /// Around its stores to one page.
    const char *Begin, *End;
  };

  struct Page {
    char *Memory;
    Writer *Writers;
    unsigned WriterCount, Capacity;
    /// The last writer of each byte, counted from 1; 0 if there is none.
    std::array<uint8_t, PageBytes> Tags;
    /// The page as it was. After swap(), what the writers left of it.
    alignas(16) std::array<char, PageBytes> Copy;

    const Writer *writerAt(size_t Offset) const {
      return Tags[Offset] ? &Writers[Tags[Offset] - 1] : nullptr;
    }
  };

  StoreLog() = default;
  StoreLog(const StoreLog &) = delete;
  StoreLog &operator=(const StoreLog &) = delete;
  ~StoreLog();

  /// Call before the store. False if memory is short.
  bool add(const WeftStore &Store, char *Address, size_t Bytes,
           const char *Base, int64_t Row);
  /// Exchanges the bytes that were stored to with their copies.
  void swap();

  /// In no particular order.
  template <typename Visitor> void forEachPage(Visitor Visit) const {
    for (size_t Slot = 0; Slot < Capacity; ++Slot)
      if (Table[Slot])
        Visit(*Table[Slot]);
  }

private:
  Page *&slotFor(const char *Memory) const;
  Page *pageAt(char *Memory);
  bool grow();

  /// Open addressing; Capacity is a power of two.
  Page **Table = nullptr;
  size_t Capacity = 0, Count = 0;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_CHECK_STORELOG_H
