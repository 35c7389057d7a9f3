//===- RegionCounts.cpp - Guard outcomes, region by region ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/RegionCounts.h"

#include "weft/Runtime/Abi.h"
#include "weft/Runtime/ErrnoKeeper.h"
#include "weft/Runtime/SystemCall.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace weft::rt;
using Site = RegionCountTable::Site;

/// Shared with forks, whose code is at the same addresses.
static RegionCountTable *Table = nullptr;

// Failure is silent: under mpirun, the directory exists on one node only.
void weft::rt::startRegionCounts(const char *Directory) {
  std::array<char, PATH_MAX> Path;
  std::snprintf(Path.data(), Path.size(), "%s/XXXXXX", Directory);
  int File = mkostemp(Path.data(), O_CLOEXEC);
  if (File < 0)
    return;
  void *Memory = posix_fallocate(File, 0, sizeof *Table) == 0
                     ? mmap(nullptr, sizeof *Table, PROT_READ | PROT_WRITE,
                            MAP_SHARED, File, 0)
                     : MAP_FAILED;
  callSystem(SYS_close, File);
  if (Memory == MAP_FAILED)
    return;
  Table = static_cast<RegionCountTable *>(Memory);
  Table->Version = RegionCountTable::CurrentVersion;
}

static int locateIn(dl_phdr_info *Module, size_t /*Size*/, void *Context) {
  Site &New = *static_cast<Site *>(Context);
  uint64_t Address = New.ReturnAddress - Module->dlpi_addr;
  for (int I = 0; I < Module->dlpi_phnum; ++I) {
    const auto &Segment = Module->dlpi_phdr[I];
    if (Segment.p_type != PT_LOAD ||
        Address - Segment.p_vaddr >= Segment.p_memsz)
      continue;
    const char *Name = Module->dlpi_name;
    if (struct stat File;
        fstatat(AT_FDCWD, *Name ? Name : "/proc/self/exe", &File, 0) == 0) {
      New.Device = File.st_dev;
      New.Inode = File.st_ino;
      New.Address = Address;
    }
    return 1;
  }
  return 0;
}

void weft::rt::countForRegion(uintptr_t ReturnAddress, int64_t Event) {
  if (!Table || (Event != WeftRegionRun && Event != WeftGuardFailure))
    return;
  for (size_t Probe = 0; Probe < Table->Sites.size(); ++Probe) {
    Site &Entry = Table->Sites[(ReturnAddress + Probe) % Table->Sites.size()];
    uintptr_t Owner = Entry.ReturnAddress.load(std::memory_order_relaxed);
    if (Owner == 0 &&
        Entry.ReturnAddress.compare_exchange_strong(Owner, ReturnAddress)) {
      ErrnoKeeper Errno;
      dl_iterate_phdr(locateIn, &Entry);
    } else if (Owner != ReturnAddress) {
      continue;
    }
    (Event == WeftRegionRun ? Entry.Runs : Entry.Failures)
        .fetch_add(1, std::memory_order_relaxed);
    return;
  }
}
