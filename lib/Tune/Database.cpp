//===- Database.cpp - The file that keeps the winners ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Database.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;
using namespace weft;

Expected<ScheduleFile> tune::readDatabase(const std::string &Path) {
  if (!sys::fs::exists(Path))
    return ScheduleFile();
  Expected<ScheduleFile> File = ScheduleFile::read(Path);
  if (!File)
    return createStringError(toString(File.takeError()) +
                             "\nThe database is unchanged. Repair or remove "
                             "it, or name another with --database.");
  return File;
}

Error tune::updateDatabase(const std::string &Name,
                           ArrayRef<RegionSchedule> Tuned,
                           ArrayRef<RegionSchedule> Winners) {
  // A link to a shared database must stay one.
  SmallString<256> Real;
  std::string Path = sys::fs::real_path(Name, Real) ? Name : Real.str().str();
  // The file itself is replaced, so the lock is on its folder.
  std::string Folder = sys::path::parent_path(Path).str();
  int Lock = open(Folder.empty() ? "." : Folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (Lock < 0)
    return createFileError(Path, errnoAsErrorCode());
  scope_exit Unlock([&] { close(Lock); });
  flock(Lock, LOCK_EX);

  Expected<ScheduleFile> File = readDatabase(Path);
  if (!File)
    return File.takeError();
  ErrorOr<sys::fs::perms> Permissions = sys::fs::getPermissions(Path);
  if (Permissions && Tuned.empty() && Winners.empty())
    return faccessat(Lock, ".", W_OK, 0) == 0
               ? Error::success()
               : createFileError(Path, errnoAsErrorCode());
  erase_if(File->Regions, [&](const RegionSchedule &Old) {
    return any_of(Tuned, [&](const RegionSchedule &New) {
      return Old.Key == New.Key && Old.Machine == New.Machine;
    });
  });
  append_range(File->Regions, Winners);
  if (Error E = File->write(Path))
    return E;
  if (Permissions)
    std::ignore = sys::fs::setPermissions(Path, *Permissions);
  return Error::success();
}
