//===- ElfFile.cpp - The code, sections and symbols of a file -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ElfFile.h"

#include "llvm/Object/BuildID.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::object;
using namespace weft::profile;

template <class T> static T orEmpty(Expected<T> Value) {
  return expectedToOptional(std::move(Value)).value_or(T());
}

ElfFile::~ElfFile() = default;

Expected<std::unique_ptr<ElfFile>>
ElfFile::create(std::unique_ptr<MemoryBuffer> Contents) {
  auto Object = ObjectFile::createELFObjectFile(*Contents);
  if (!Object)
    return Object.takeError();
  const auto *Elf = dyn_cast<ELF64LEObjectFile>(Object->get());
  if (!Elf || (*Object)->getArch() != Triple::x86_64)
    return createStringError("it is not x86-64 code");
  auto Headers = Elf->getELFFile().program_headers();
  if (!Headers)
    return Headers.takeError();

  std::unique_ptr<ElfFile> File(new ElfFile);
  for (const SectionRef &Section : (*Object)->sections())
    if (Section.isText())
      File->CodeSections.push_back(
          {Section.getAddress(), Section.getAddress() + Section.getSize()});
  bool HasSections = !File->CodeSections.empty();
  uint64_t Size = Contents->getBufferSize();
  for (const ELF64LE::Phdr &Header : *Headers) {
    if (Header.p_type != ELF::PT_LOAD || Header.p_offset > Size ||
        Header.p_filesz > Size - Header.p_offset)
      continue;
    File->Segments.push_back(
        {Header.p_vaddr, Header.p_offset, Header.p_filesz});
    if (!HasSections && Header.p_flags & ELF::PF_X)
      File->CodeSections.push_back(
          {Header.p_vaddr, Header.p_vaddr + Header.p_filesz});
  }
  File->Contents = std::move(Contents);
  File->Object = std::move(*Object);
  return File;
}

std::optional<uint64_t> ElfFile::addressOfOffset(uint64_t Offset) const {
  for (const Segment &S : Segments)
    if (Offset - S.Offset < S.Size)
      return Offset - S.Offset + S.Address;
  return std::nullopt;
}

std::optional<uint64_t> ElfFile::offsetOfAddress(uint64_t Address) const {
  for (const Segment &S : Segments)
    if (Address - S.Address < S.Size)
      return Address - S.Address + S.Offset;
  return std::nullopt;
}

ArrayRef<uint8_t> ElfFile::bytesAt(uint64_t Address) const {
  for (const Segment &S : Segments)
    if (Address - S.Address < S.Size)
      return arrayRefFromStringRef(Contents->getBuffer())
          .slice(S.Offset, S.Size)
          .drop_front(Address - S.Address);
  return {};
}

std::optional<AddressRange> ElfFile::codeSectionAt(uint64_t Address) const {
  for (const AddressRange &Section : CodeSections)
    if (Section.contains(Address))
      return Section;
  return std::nullopt;
}

StringRef ElfFile::section(StringRef Name) const {
  for (const SectionRef &Section : Object->sections())
    if (orEmpty(Section.getName()) == Name)
      return orEmpty(Section.getContents());
  return "";
}

std::vector<Symbol> ElfFile::readSymbols() const {
  const auto &Elf = cast<ELFObjectFileBase>(*Object);
  std::vector<Symbol> Functions;
  StringRef Unit;
  for (const ELFSymbolRef &S : Elf.symbols().empty()
                                   ? Elf.getDynamicSymbolIterators()
                                   : Elf.symbols()) {
    StringRef Name = orEmpty(S.getName()).split('@').first;
    uint64_t Address = orEmpty(S.getAddress());
    bool IsLocal = S.getBinding() == ELF::STB_LOCAL;
    uint8_t Type = S.getELFType();
    if (Type == ELF::STT_FILE)
      Unit = Name;
    // A label of an assembly file is a function only if others can call it.
    bool IsFunction = Type == ELF::STT_FUNC || Type == ELF::STT_GNU_IFUNC ||
                      (Type == ELF::STT_NOTYPE && !IsLocal);
    if (IsFunction && !Name.empty() && codeSectionAt(Address))
      Functions.push_back(
          {{Address, Address + S.getSize()}, Name, IsLocal ? Unit : ""});
  }
  // Of a function's aliases, the shortest is the one that people know.
  auto Rank = [](const Symbol &S) {
    return std::tuple(S.Range.Begin, S.Range.size() == 0, S.Name.size(),
                      S.Name);
  };
  sort(Functions,
       [&](const auto &A, const auto &B) { return Rank(A) < Rank(B); });
  Functions.erase(unique(Functions,
                         [](const Symbol &A, const Symbol &B) {
                           return A.Range.Begin == B.Range.Begin;
                         }),
                  Functions.end());
  return Functions;
}

std::map<uint64_t, StringRef> ElfFile::readImports() const {
  std::map<uint64_t, StringRef> Imports;
  for (const SectionRef &Section : Object->sections())
    if (StringRef Name = orEmpty(Section.getName());
        Name == ".rela.plt" || Name == ".rela.dyn")
      for (const RelocationRef &Slot : Section.relocations())
        if (is_contained({ELF::R_X86_64_JUMP_SLOT, ELF::R_X86_64_GLOB_DAT},
                         Slot.getType()) &&
            Slot.getSymbol() != Object->symbol_end())
          Imports[Slot.getOffset()] = orEmpty(Slot.getSymbol()->getName());
  return Imports;
}

static std::unique_ptr<ElfFile> tryToOpen(const Twine &Path) {
  auto Contents = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  return Contents ? expectedToOptional(ElfFile::create(std::move(*Contents)))
                        .value_or(nullptr)
                  : nullptr;
}

std::unique_ptr<ElfFile> ElfFile::openDebugFile() const {
  if (BuildIDRef Id = getBuildID(Object.get()); !Id.empty())
    if (std::optional<std::string> Path = BuildIDFetcher({}).fetch(Id))
      return tryToOpen(*Path);

  // A name, padding and a checksum.
  StringRef Link = section(".gnu_debuglink");
  if (Link.size() < 8)
    return nullptr;
  std::string Home = sys::path::parent_path(Object->getFileName()).str();
  for (const std::string &Directory :
       {Home, Home + "/.debug", "/usr/lib/debug" + Home})
    if (auto File = tryToOpen(Directory + "/" + Link.split('\0').first);
        File && crc32(arrayRefFromStringRef(File->Contents->getBuffer())) ==
                    support::endian::read32le(Link.take_back(4).data()))
      return File;
  return nullptr;
}
