//===- ElfFile.h - The code, sections and symbols of a file ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_BINARY_ELFFILE_H
#define WEFT_LIB_PROFILE_BINARY_ELFFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <memory>

namespace llvm {
class MemoryBuffer;
namespace object {
class ObjectFile;
} // namespace object
} // namespace llvm

namespace weft::profile {

struct AddressRange {
  uint64_t Begin = 0, End = 0;

  bool contains(uint64_t Address) const {
    return Begin <= Address && Address < End;
  }
  uint64_t size() const { return End - Begin; }
};

struct Symbol {
  /// Empty if the assembler was given no size.
  AddressRange Range;
  llvm::StringRef Name;
  /// The source file's name, for a local symbol.
  llvm::StringRef Unit;
};

/// Addresses are those in the file, wherever it was loaded.
class ElfFile {
public:
  static llvm::Expected<std::unique_ptr<ElfFile>>
  create(std::unique_ptr<llvm::MemoryBuffer> Contents);
  ~ElfFile();

  const llvm::object::ObjectFile &object() const { return *Object; }

  std::optional<uint64_t> addressOfOffset(uint64_t Offset) const;
  std::optional<uint64_t> offsetOfAddress(uint64_t Address) const;
  /// Up to the end of the segment; empty if there is none.
  llvm::ArrayRef<uint8_t> bytesAt(uint64_t Address) const;
  std::optional<AddressRange> codeSectionAt(uint64_t Address) const;
  llvm::StringRef section(llvm::StringRef Name) const;

  /// The functions, in order of address.
  std::vector<Symbol> readSymbols() const;
  /// The names that the loader looks up, by the address of their slot.
  std::map<uint64_t, llvm::StringRef> readImports() const;
  /// The file that this one's debug information has been moved to, or null.
  std::unique_ptr<ElfFile> openDebugFile() const;

private:
  ElfFile() = default;

  struct Segment {
    uint64_t Address, Offset, Size;
  };

  std::unique_ptr<llvm::MemoryBuffer> Contents;
  std::unique_ptr<llvm::object::ObjectFile> Object;
  std::vector<Segment> Segments;
  std::vector<AddressRange> CodeSections;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_BINARY_ELFFILE_H
