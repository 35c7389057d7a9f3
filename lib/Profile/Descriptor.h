//===- Descriptor.h - A file descriptor that closes itself ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_DESCRIPTOR_H
#define WEFT_LIB_PROFILE_DESCRIPTOR_H

#include <unistd.h>
#include <utility>

namespace weft::profile {

class Descriptor {
public:
  explicit Descriptor(int Number = -1) : Number(Number) {}
  Descriptor(Descriptor &&Other) noexcept
      : Number(std::exchange(Other.Number, -1)) {}
  Descriptor &operator=(Descriptor &&Other) noexcept {
    std::swap(Number, Other.Number);
    return *this;
  }
  ~Descriptor() {
    if (Number >= 0)
      close(Number);
  }

  int get() const { return Number; }
  explicit operator bool() const { return Number >= 0; }

private:
  int Number;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_DESCRIPTOR_H
