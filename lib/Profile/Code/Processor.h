//===- Processor.h - LLVM's disassembler and scheduling model -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_PROCESSOR_H
#define WEFT_LIB_PROFILE_CODE_PROCESSOR_H

#include "Instruction.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace weft::profile {

class Processor {
public:
  /// \p Name is as for -march; empty for this machine's.
  static llvm::Expected<Processor> create(llvm::StringRef Name);
  Processor(Processor &&) noexcept;
  ~Processor();

  llvm::StringRef name() const;
  unsigned widestVectorBits() const;
  unsigned issueWidth() const;

  /// Bytes that are no instruction come out one at a time, as "(bad)".
  Instruction decode(llvm::ArrayRef<uint8_t> Bytes, uint64_t Address) const;

  /// The cost of the arithmetic of \p I on the widest vectors, or null if no
  /// one instruction does that.
  const Cost *packedCostOf(const Instruction &I) const;
  const Cost &accessCost(bool IsStore, bool IsPacked) const;

private:
  struct Parts;
  explicit Processor(std::unique_ptr<Parts> MC);
  std::unique_ptr<Parts> MC;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_PROCESSOR_H
