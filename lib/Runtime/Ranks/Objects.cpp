//===- Objects.cpp - The program's files, on every rank -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/Objects.h"

#include "weft/Runtime/Offload/RangeSet.h"

#include <link.h>

using namespace weft::rt;

/// The addresses of each file that asks for ranks. Never destroyed.
static Vector<Range> *Objects = nullptr;

static void readNotes(const char *Next, const char *End, size_t Alignment,
                      Requests &Found) {
  auto Pad = [=](size_t Bytes) { return (Bytes + Alignment - 1) & -Alignment; };
  for (ElfW(Nhdr) Note; Next + sizeof(Note) <= End;
       Next += Pad(Pad(sizeof(Note) + Note.n_namesz) + Note.n_descsz)) {
    std::memcpy(&Note, Next, sizeof(Note));
    if (Note.n_namesz != sizeof("Weft") ||
        std::memcmp(Next + sizeof(Note), "Weft", sizeof("Weft")) != 0)
      continue;
    Found.AsksForRanks |= Note.n_type == WeftAsksForRanks;
    Found.CallsMpi |= Note.n_type == WeftCallsMpi;
  }
}

static int readObject(dl_phdr_info *Object, size_t /*Size*/, void *Argument) {
  Requests Own, &All = *static_cast<Requests *>(Argument);
  Range Whole = {INT64_MAX, 0};
  for (int Index = 0; Index < Object->dlpi_phnum; ++Index) {
    const ElfW(Phdr) &Segment = Object->dlpi_phdr[Index];
    auto Begin = static_cast<int64_t>(Object->dlpi_addr + Segment.p_vaddr);
    int64_t End = Begin + static_cast<int64_t>(Segment.p_memsz);
    if (Segment.p_type == PT_LOAD)
      Whole = {std::min(Whole.Begin, Begin), std::max(Whole.End, End)};
    if (Segment.p_type == PT_NOTE)
      readNotes(toPointer(Begin), toPointer(End), Segment.p_align == 8 ? 8 : 4,
                Own);
  }
  if (Own.AsksForRanks && !Objects)
    Objects = create<Vector<Range>>();
  if (Own.AsksForRanks)
    Objects->push(Whole);
  All.AsksForRanks |= Own.AsksForRanks;
  All.CallsMpi |= Own.CallsMpi;
  return 0;
}

Requests weft::rt::readObjects() {
  Requests All;
  dl_iterate_phdr(readObject, &All);
  return All;
}

std::optional<SiteId> weft::rt::identifySite(const WeftRankSite &Site) {
  Range Own = Range::between(&Site, &Site + 1);
  for (const Range &Object : *Objects)
    if (Object.contains(Own))
      return SiteId{&Object - Objects->begin(), Own.Begin - Object.Begin};
  return std::nullopt;
}

const WeftRankSite &weft::rt::findSite(SiteId Id) {
  if (Id.Object >= static_cast<int64_t>(Objects->size()) ||
      Id.Offset >= (*Objects)[Id.Object].size())
    fatal("the ranks are not all running the same program");
  return *reinterpret_cast<const WeftRankSite *>(
      toPointer((*Objects)[Id.Object].Begin + Id.Offset));
}
