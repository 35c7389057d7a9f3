//===- Mappings.cpp - What other processes can write ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Check/Mappings.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>

bool weft::rt::isInPrivateMapping(const void *Address) {
  std::FILE *Maps = std::fopen("/proc/self/maps", "re");
  if (!Maps)
    return false;
  auto Wanted = reinterpret_cast<uintptr_t>(Address);
  bool IsPrivate = false;
  char *Line = nullptr;
  // Each line starts as in "7f00-7f80 rw-p".
  for (size_t Room = 0; getdelim(&Line, &Room, '\n', Maps) > 0;) {
    char *Rest = Line;
    uintptr_t Begin = std::strtoull(Rest, &Rest, 16);
    uintptr_t End = std::strtoull(Rest + 1, &Rest, 16);
    IsPrivate |= Begin <= Wanted && Wanted < End && Rest[4] == 'p';
  }
  std::free(Line);
  std::fclose(Maps);
  return IsPrivate;
}
