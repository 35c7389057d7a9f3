//===- Probe.h - Machine code that counts a block's runs ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A few of the block's instructions give way to a jump to this:
//
//   add 1 to gs:[counter], keeping the flags and all registers
//   the instructions that gave way
//   jump back
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_PROBE_H
#define WEFT_LIB_PROFILE_RUN_PROBE_H

#include "Code/ControlFlow.h"

namespace weft::profile {

class Probe {
public:
  /// Nothing, if the block has no room for a jump.
  static std::optional<Probe> plan(const ControlFlow &Function, const Block &B);

  static constexpr size_t MaxStubBytes = 96;

  uint64_t address() const { return Moved.front().Address; }
  /// What the jump replaces.
  llvm::ArrayRef<uint8_t> original() const { return Original; }

  struct Patch {
    std::vector<uint8_t> Jump, Stub;
  };
  /// For code that is loaded at \p SiteAddress. Nothing, if the stub is out of
  /// reach of something that it refers to.
  std::optional<Patch> encode(uint64_t SiteAddress, uint64_t StubAddress,
                              uint32_t CounterOffset) const;

private:
  Probe(llvm::ArrayRef<Instruction> Moved, llvm::ArrayRef<uint8_t> Original)
      : Moved(Moved), Original(Original) {}

  llvm::ArrayRef<Instruction> Moved;
  llvm::ArrayRef<uint8_t> Original;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_PROBE_H
