//===- Target.h - What the parsers' fuzz targets share --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TEST_FUZZ_PARSERS_TARGET_H
#define WEFT_TEST_FUZZ_PARSERS_TARGET_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>

namespace weft::test {

/// Each target defines this.
void fuzz(std::string_view Input);

inline void require(bool Holds, const char *Property) {
  if (Holds)
    return;
  std::fprintf(stderr, "it is not true that %s\n", Property);
  std::abort();
}

/// For a parser that takes a path. The file lasts until the next call.
inline std::string asFile(std::string_view Bytes) {
  static const int File = memfd_create("input", 0);
  require(ftruncate(File, 0) == 0 && pwrite(File, Bytes.data(), Bytes.size(),
                                            0) == ssize_t(Bytes.size()),
          "the input can be written");
  return "/proc/self/fd/" + std::to_string(File);
}

} // namespace weft::test

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  weft::test::fuzz({reinterpret_cast<const char *>(Data), Size});
  return 0;
}

#endif // WEFT_TEST_FUZZ_PARSERS_TARGET_H
