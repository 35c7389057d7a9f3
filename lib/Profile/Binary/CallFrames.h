//===- CallFrames.h - Unwinding by a file's .eh_frame ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_BINARY_CALLFRAMES_H
#define WEFT_LIB_PROFILE_BINARY_CALLFRAMES_H

#include "ElfFile.h"

#include <array>
#include <unordered_map>

namespace llvm {
class DWARFContext;
namespace dwarf {
class FDE;
} // namespace dwarf
} // namespace llvm

namespace weft::profile {

/// A thread's registers, by their DWARF numbers.
struct Registers {
  static constexpr unsigned StackPointer = 7, ProgramCounter = 16, Count = 17;
  std::array<uint64_t, Count> Values = {};

  uint64_t sp() const { return Values[StackPointer]; }
  uint64_t pc() const { return Values[ProgramCounter]; }
};

/// A copy of the top of a stack.
struct StackCopy {
  static constexpr size_t MaxBytes = 8192;
  uint64_t Address;
  llvm::ArrayRef<uint8_t> Bytes;
};

class CallFrames {
public:
  explicit CallFrames(const ElfFile &File);
  ~CallFrames();

  /// In order of address. Even a stripped file has these.
  llvm::ArrayRef<AddressRange> functions() const { return Functions; }

  enum class Outcome : uint8_t { Unwound, Outermost, Failed };
  /// Turns \p State, which is at \p Address, into its caller's.
  Outcome unwind(uint64_t Address, const StackCopy &Stack, Registers &State);

private:
  /// Base + Offset, loaded from memory so many times.
  struct Rule {
    static constexpr uint8_t FrameAddress = Registers::Count;
    uint8_t Register, Base, Loads;
    int64_t Offset;
  };
  struct Recipe {
    Outcome Result = Outcome::Failed;
    /// The first is for the frame's address.
    std::vector<Rule> Rules;
  };
  Recipe recipeAt(uint64_t Address) const;

  std::unique_ptr<llvm::DWARFContext> Dwarf;
  std::vector<AddressRange> Functions;
  std::vector<const llvm::dwarf::FDE *> Entries;
  std::unordered_map<uint64_t, Recipe> Recipes;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_BINARY_CALLFRAMES_H
