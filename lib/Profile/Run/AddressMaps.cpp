//===- AddressMaps.cpp - Which file's code is where in a process ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AddressMaps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace weft::profile;

void AddressMap::add(const Mapping &New) {
  auto It = Mappings.upper_bound(New.Range.Begin);
  while (It != Mappings.end() && It->second.Range.Begin < New.Range.End) {
    Mapping Old = It->second;
    It = Mappings.erase(It);
    if (Old.Range.Begin < New.Range.Begin)
      Mappings[New.Range.Begin] = {
          {Old.Range.Begin, New.Range.Begin}, Old.FileOffset, Old.File};
    if (New.Range.End < Old.Range.End)
      Mappings[Old.Range.End] = {{New.Range.End, Old.Range.End},
                                 Old.FileOffset + New.Range.End -
                                     Old.Range.Begin,
                                 Old.File};
  }
  Mappings[New.Range.End] = New;
}

Location AddressMap::locate(uint64_t Address) const {
  auto It = Mappings.upper_bound(Address);
  if (It == Mappings.end() || !It->second.Range.contains(Address))
    return {};
  const Mapping &M = It->second;
  const ElfFile *Elf = M.File ? M.File->file() : nullptr;
  uint64_t Offset = Address - M.Range.Begin + M.FileOffset;
  return {M.File, Elf ? Elf->addressOfOffset(Offset).value_or(0) : 0};
}

std::string weft::profile::readProcFile(pid_t Thread, const Twine &Name) {
  auto File =
      MemoryBuffer::getFileAsStream("/proc/" + Twine(Thread) + "/" + Name);
  return File ? (*File)->getBuffer().str() : "";
}

std::vector<Mapping> weft::profile::readMappings(pid_t Thread,
                                                 Binaries &Files) {
  std::vector<Mapping> Mappings;
  std::string Text = readProcFile(Thread, "maps");
  for (StringRef Line : split(Text, '\n')) {
    // Range, permissions, offset, device, inode, and a path that may have
    // spaces.
    SmallVector<StringRef, 6> Fields;
    Line.split(Fields, ' ', /*MaxSplit=*/5);
    Mapping M;
    auto [Begin, End] = Fields.front().split('-');
    if (Fields.size() < 5 || !to_integer(Begin, M.Range.Begin, 16) ||
        !to_integer(End, M.Range.End, 16) ||
        !to_integer(Fields[2], M.FileOffset, 16))
      continue;
    StringRef Path = Fields.size() > 5 ? Fields[5].ltrim() : "";
    Path.consume_back(" (deleted)");
    if (Fields[1].contains('x'))
      M.File = &Files.open(Path.empty() ? "[anonymous]" : Path);
    Mappings.push_back(M);
  }
  return Mappings;
}
