//===- GuardLog.cpp - Collects what Weft's runtime counts -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GuardLog.h"

#include "weft/Runtime/RegionCounts.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace weft::profile;
using weft::rt::RegionCountTable;

GuardLog::GuardLog() {
  if (SmallString<128> Path;
      !sys::fs::createUniqueDirectory("weft-profile", Path) &&
      !sys::fs::make_absolute(Path))
    Directory = Path.str();
}

GuardLog::~GuardLog() {
  if (!Directory.empty())
    std::ignore = sys::fs::remove_directories(Directory);
}

std::optional<std::map<Location, GuardCounts>>
GuardLog::read(const Binaries &Files) const {
  std::optional<std::map<Location, GuardCounts>> Counts;
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry(Directory, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure)) {
    auto File = MemoryBuffer::getFile(Entry->path());
    if (!File || (*File)->getBufferSize() != sizeof(RegionCountTable))
      continue;
    const auto &Table =
        *reinterpret_cast<const RegionCountTable *>((*File)->getBufferStart());
    if (Table.Version != RegionCountTable::CurrentVersion)
      continue;
    if (!Counts)
      Counts.emplace();
    for (const RegionCountTable::Site &Site : Table.Sites)
      if (Binary *Code = Site.Inode != 0 ? Files.find({Site.Device, Site.Inode})
                                         : nullptr) {
        GuardCounts &Own = (*Counts)[{Code, Site.Address - 1}];
        Own.Passed += Site.Runs;
        Own.Failed += Site.Failures;
      }
  }
  return Counts;
}
