//===- WorkerMemory.h - A worker's copy of rank 0's data ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A worker reserves address space for whole arrays, and touches only the pages
// of its share. So subscripts mean the same on every rank, and arrays that
// overlap on rank 0 overlap here.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_RANKS_WORKERMEMORY_H
#define WEFT_RUNTIME_RANKS_WORKERMEMORY_H

#include "weft/Runtime/Offload/RangeSet.h"
#include "weft/Runtime/Ranks/Transport.h"

namespace weft::rt {

class WorkerMemory {
public:
  static constexpr int64_t HugePageBytes = int64_t(1) << 21;

  /// Makes room for \p Host, which may move what is here already.
  void cover(Range Host);
  /// All of \p Host will be used, so huge pages waste nothing there.
  void expect(Range Host);
  /// What to add to an address of rank 0's that is covered.
  int64_t getOffset(int64_t Address) const { return find(Address).Offset; }
  /// Adds \p Host to \p Local, in pieces if it spans several mirrors.
  void translate(const Subarray &Host, Vector<Subarray> &Local) const;
  int64_t countResidentBytes() const;
  void release();

private:
  struct Mirror {
    Range Host;
    int64_t Offset;
  };

  const Mirror &find(int64_t Address) const;
  void addSeams(Range Host);
  void move(const Mirror &Old, int64_t Offset) const;

  /// Sorted and disjoint.
  Vector<Mirror> Mirrors;
  /// Where one mapping may end and the next begin, in order.
  Vector<int64_t> Seams;
};

} // namespace weft::rt

#endif // WEFT_RUNTIME_RANKS_WORKERMEMORY_H
