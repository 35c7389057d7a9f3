//===- WorkerMemory.cpp - A worker's copy of rank 0's data ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/WorkerMemory.h"

#include <cinttypes>
#include <sys/mman.h>
#include <unistd.h>

using namespace weft::rt;

/// A multiple of any page size, and so large that mirrors seldom grow.
static constexpr int64_t Granule = int64_t(1) << 24;

static int64_t reserve(int64_t Bytes, void *Place = nullptr) {
  void *Begin = mmap(Place, Bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE |
                         (Place ? MAP_FIXED : 0),
                     -1, 0);
  if (Begin == MAP_FAILED)
    fatal("a rank cannot reserve %" PRId64 " bytes of address space", Bytes);
  return toAddress(Begin);
}

/// Moves the pages themselves, one mapping at a time as mremap demands.
void WorkerMemory::move(const Mirror &Old, int64_t Offset) const {
  for (int64_t Begin = Old.Host.Begin; Begin < Old.Host.End;) {
    int64_t End = *std::upper_bound(Seams.begin(), Seams.end(), Begin);
    char *From = toPointer(Begin + Old.Offset), *To = toPointer(Begin + Offset);
    int64_t Bytes = End - std::exchange(Begin, End);
    if (mremap(From, Bytes, Bytes, MREMAP_MAYMOVE | MREMAP_FIXED, To) !=
        MAP_FAILED)
      continue;
    // An MPI that pins pages may have split the mapping, and a failed mremap
    // may have unmapped its target.
    reserve(Bytes, To);
    std::memcpy(To, From, Bytes);
    munmap(From, Bytes);
  }
}

void WorkerMemory::cover(Range Host) {
  Range Whole = {Host.Begin & -Granule, (Host.End + Granule - 1) & -Granule};
  Mirror *First = findPiece(Mirrors, Whole.Begin), *Last = First;
  if (Host.empty() || (First != Mirrors.end() && First->Host.contains(Whole)))
    return;
  for (; Last != Mirrors.end() && Last->Host.Begin < Whole.End; ++Last)
    Whole = {std::min(Whole.Begin, Last->Host.Begin),
             std::max(Whole.End, Last->Host.End)};
  int64_t Offset = reserve(Whole.size()) - Whole.Begin;
  for (const Mirror *Old = First; Old != Last; ++Old)
    move(*Old, Offset);
  Mirrors.erase(First, Last);
  Mirrors.insert(First, Whole, Offset);
  addSeams(Whole);
}

void WorkerMemory::addSeams(Range Host) {
  for (int64_t Seam : {Host.Begin, Host.End})
    if (int64_t *Place = std::lower_bound(Seams.begin(), Seams.end(), Seam);
        Place == Seams.end() || *Place != Seam)
      Seams.insert(Place, Seam);
}

void WorkerMemory::expect(Range Host) {
  forEachPiece(Mirrors, Host, [&](const Mirror &Own, Range Part) {
    Range Pages = {(Part.Begin + Own.Offset + HugePageBytes - 1) &
                       -HugePageBytes,
                   (Part.End + Own.Offset) & -HugePageBytes};
    if (!Pages.empty() &&
        madvise(toPointer(Pages.Begin), Pages.size(), MADV_HUGEPAGE) == 0)
      addSeams({Pages.Begin - Own.Offset, Pages.End - Own.Offset});
  });
}

const WorkerMemory::Mirror &WorkerMemory::find(int64_t Address) const {
  const Mirror *Own = findPiece(Mirrors, Address);
  if (Own == Mirrors.end() || Address < Own->Host.Begin)
    fatal("a rank is to use memory outside its arrays; please report this");
  return *Own;
}

void WorkerMemory::translate(const Subarray &Host,
                             Vector<Subarray> &Local) const {
  const Mirror &First = find(Host.Address);
  if (Host.Address + ((Host.Count - 1) * Host.Pitch) + Host.Length <=
      First.Host.End)
    return Local.push(
        {Host.Address + First.Offset, Host.Length, Host.Count, Host.Pitch});
  // Rows of different arrays may happen to touch, or to be evenly spaced.
  for (int64_t Row = 0; Row < Host.Count; ++Row) {
    int64_t Begin = Host.Address + (Row * Host.Pitch);
    for (Range Left = {Begin, Begin + Host.Length}; !Left.empty();) {
      const Mirror &Own = find(Left.Begin);
      int64_t Length = (Left & Own.Host).size();
      Local.push({Left.Begin + Own.Offset, Length, 1, Length});
      Left.Begin += Length;
    }
  }
}

int64_t WorkerMemory::countResidentBytes() const {
  int64_t PageBytes = sysconf(_SC_PAGESIZE), Bytes = 0;
  Vector<unsigned char> Pages;
  for (const Mirror &Own : Mirrors) {
    Pages.resize(Own.Host.size() / PageBytes);
    if (mincore(toPointer(Own.Host.Begin + Own.Offset), Own.Host.size(),
                Pages.begin()) == 0)
      for (unsigned char Page : Pages)
        Bytes += (Page & 1U) * PageBytes;
  }
  return Bytes;
}

void WorkerMemory::release() {
  for (const Mirror &Own : Mirrors)
    munmap(toPointer(Own.Host.Begin + Own.Offset), Own.Host.size());
  Mirrors.clear();
  Seams.clear();
}
