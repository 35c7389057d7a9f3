//===- CpuQuota.cpp - The CPU time that control groups allow --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A container or a batch job often sees all of its host's CPUs but has the time
// of only a few.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/CpuQuota.h"

#include "weft/Runtime/ReadFile.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

using namespace weft::rt;

/// Version 2 has the quota and its period in one file, and version 1 in two.
static int64_t countInGroup(const char *Mounts, const char *Group,
                            bool IsUnified) {
  std::array<char, 64> Text;
  auto Read = [&](const char *Name) {
    std::array<char, 1024> Path;
    std::snprintf(Path.data(), Path.size(), "%s%s%s/%s", Mounts,
                  IsUnified ? "" : "/cpu", Group, Name);
    readFile(Path.data(), Text);
    return Text.data();
  };
  char *Rest = nullptr;
  int64_t Quota =
      std::strtoll(Read(IsUnified ? "cpu.max" : "cpu.cfs_quota_us"), &Rest, 10);
  if (Quota <= 0)
    return INT64_MAX;
  int64_t Period =
      std::strtoll(IsUnified ? Rest : Read("cpu.cfs_period_us"), nullptr, 10);
  return Period > 0 ? (Quota - 1) / Period + 1 : INT64_MAX;
}

static bool listsCpu(char *Controllers) {
  while (const char *Name = strsep(&Controllers, ","))
    if (std::strcmp(Name, "cpu") == 0)
      return true;
  return false;
}

int64_t weft::rt::countCpusInQuota(const char *Membership, const char *Mounts) {
  static std::array<char, 4096> Text;
  readFile(Membership, Text);
  int64_t Fewest = INT64_MAX;
  char *Lines = Text.data();
  // Each line is "number:controllers:group".
  while (char *Group = strsep(&Lines, "\n")) {
    strsep(&Group, ":");
    char *Controllers = strsep(&Group, ":");
    if (!Group)
      continue;
    bool IsUnified = *Controllers == '\0';
    if (!IsUnified && !listsCpu(Controllers))
      continue;
    // A container may see its own group as the root, whatever the line says.
    for (char *End = std::strchr(Group, '\0'); End;
         End = std::strrchr(Group, '/')) {
      *End = '\0';
      Fewest = std::min(Fewest, countInGroup(Mounts, Group, IsUnified));
    }
  }
  return Fewest;
}
