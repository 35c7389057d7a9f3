//===- Binary.cpp - A program or library that a process ran ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Binary.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

using namespace llvm;
using namespace weft::profile;

static int64_t modificationTimeIn(const struct stat &Status) {
  return Status.st_mtim.tv_sec * 1'000'000'000 + Status.st_mtim.tv_nsec;
}

std::optional<int64_t>
weft::profile::modificationTimeOf(const std::string &Path) {
  struct stat Status;
  if (stat(Path.c_str(), &Status) != 0 || !S_ISREG(Status.st_mode))
    return std::nullopt;
  return modificationTimeIn(Status);
}

static Expected<std::unique_ptr<ElfFile>> load(const std::string &Path) {
  // The kernel gives every process the same one.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto *Vdso = reinterpret_cast<Elf64_Ehdr *>(getauxval(AT_SYSINFO_EHDR));
  if (Path == "[vdso]" && Vdso)
    return ElfFile::create(MemoryBuffer::getMemBufferCopy(
        {reinterpret_cast<const char *>(Vdso),
         Vdso->e_shoff + Vdso->e_shnum * sizeof(Elf64_Shdr)}));
  if (!modificationTimeOf(Path))
    return createStringError("the code is in no file, or in one that is gone");
  auto Contents = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  if (!Contents)
    return errorCodeToError(Contents.getError());
  return ElfFile::create(std::move(*Contents));
}

Binary::Binary(std::string Name)
    : Path(std::move(Name)), Handle(open(Path.c_str(), O_PATH | O_CLOEXEC)) {
  if (struct stat Status; stat(Path.c_str(), &Status) == 0) {
    Id = {Status.st_dev, Status.st_ino};
    Modified = modificationTimeIn(Status);
  }
  if (Error E = load(Path).moveInto(File))
    Problem = toString(std::move(E));
}

void Binary::checkForChange() {
  if (struct stat Status; File && fstat(Handle.get(), &Status) == 0 &&
                          modificationTimeIn(Status) != Modified)
    Problem = "the file changed during the run";
}

const ElfFile &Binary::debugFile() {
  if (!Separate)
    Separate =
        File->section(".debug_info").empty() ? File->openDebugFile() : nullptr;
  return *Separate ? **Separate : *File;
}

CallFrames &Binary::callFrames() {
  return Frames ? *Frames : Frames.emplace(*File);
}

DebugInfo &Binary::debugInfo() {
  return Lines ? *Lines : Lines.emplace(debugFile());
}

StringRef Binary::section(StringRef Name) {
  StringRef Own = File->section(Name);
  return Own.empty() ? debugFile().section(Name) : Own;
}

ArrayRef<Symbol> Binary::symbols() {
  if (!Symbols)
    Symbols =
        (File->section(".symtab").empty() ? debugFile() : *File).readSymbols();
  return *Symbols;
}

std::optional<Symbol> Binary::functionAt(uint64_t Address) {
  std::optional<AddressRange> Gap = File->codeSectionAt(Address);
  if (!Gap)
    return std::nullopt;
  const Symbol *Next = partition_point(
      symbols(), [&](const Symbol &S) { return S.Range.Begin <= Address; });
  const Symbol *Named = Next == symbols().begin() ? nullptr : Next - 1;
  if (Named && Named->Range.contains(Address))
    return *Named;

  // Otherwise take the unwinder's bounds, or else all that lies between the
  // neighbours.
  ArrayRef<AddressRange> Unnamed = callFrames().functions();
  const AddressRange *After = partition_point(
      Unnamed, [&](const AddressRange &F) { return F.Begin <= Address; });
  if (After != Unnamed.begin() && After[-1].contains(Address)) {
    Gap = After[-1];
  } else {
    if (After != Unnamed.begin())
      Gap->Begin = std::max(Gap->Begin, After[-1].End);
    if (After != Unnamed.end())
      Gap->End = std::min(Gap->End, After->Begin);
  }
  if (Named)
    Gap->Begin = std::max(Gap->Begin, Named->Range.End);
  if (Next != symbols().end())
    Gap->End = std::min(Gap->End, Next->Range.Begin);
  return Named && Named->Range.Begin == Gap->Begin
             ? Symbol{*Gap, Named->Name, Named->Unit}
             : Symbol{*Gap, "", ""};
}

StringRef Binary::calleeAt(uint64_t Address) {
  const Symbol *Own = partition_point(
      symbols(), [&](const Symbol &S) { return S.Range.Begin < Address; });
  if (Own != symbols().end() && Own->Range.Begin == Address)
    return Own->Name;
  if (!Imports)
    Imports = File->readImports();

  // An entry of the PLT is "endbr64; bnd jmp [rip + slot]", or its last part.
  ArrayRef<uint8_t> Bytes = File->bytesAt(Address);
  StringRef Code(reinterpret_cast<const char *>(Bytes.data()), Bytes.size());
  Code.consume_front("\xf3\x0f\x1e\xfa");
  Code.consume_front("\xf2");
  if (Code.consume_front("\xff\x25") && Code.size() >= 4)
    Address += Bytes.size() - Code.size() + 4 +
               int32_t(support::endian::read32le(Code.data()));
  auto It = Imports->find(Address);
  return It == Imports->end() ? "" : It->second;
}

Binary &Binaries::open(StringRef Path) {
  auto [First, End] = Opened.equal_range(Path);
  if (First != End) {
    Binary &Latest = *std::prev(End)->second;
    std::optional<int64_t> Now = modificationTimeOf(Latest.path());
    if (!Now || *Now == Latest.modificationTime())
      return Latest;
  }
  return *Opened.emplace(Path, std::make_unique<Binary>(Path.str()))->second;
}

Binary *Binaries::find(sys::fs::UniqueID Id) const {
  for (const auto &[Path, Each] : Opened)
    if (Each->file() && Each->id() == Id)
      return Each.get();
  return nullptr;
}

void Binaries::checkForChanges() {
  for (const auto &[Path, Each] : Opened)
    Each->checkForChange();
}
