//===- Inputs.cpp - Files and folders to audit ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Inputs.h"
#include "Readers.h"
#include "Text.h"

#include "llvm/Object/Archive.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

static bool mayHoldGpuCode(StringRef Path) {
  if (Path.rtrim(".0123456789").ends_with(".so"))
    return true;
  return is_contained<StringRef>({".ptx", ".s", ".ll", ".bc", ".o", ".a", ".so",
                                  ".hsaco", ".co", ".hipfb", ".cubin",
                                  ".fatbin"},
                                 sys::path::extension(Path).lower());
}

/// -save-temps leaves a.bc beside a.s. It is not yet optimised, and holds all
/// of the device's libraries.
static bool isIntermediate(StringRef Path) {
  return Path.consume_back(".bc") && sys::fs::exists(Path + ".s");
}

static bool isArchive(StringRef Bytes) {
  return Bytes.starts_with(object::ArchiveMagic) ||
         Bytes.starts_with(object::ThinArchiveMagic);
}

/// LLVM's readers trust their input, and give up on some damage by crashing.
static Error readSafely(const Input &In, Tally &Counted) {
  static std::string Cause;
  Cause = "it crashed LLVM's reader";
  ScopedFatalErrorHandler Handler([](void *, const char *Reason, bool) {
    Cause = Reason;
    CrashRecoveryContext::GetCurrent()->HandleExit(1);
  });
  CrashRecoveryContext::Enable();
  std::optional<Error> Result;
  CrashRecoveryContext().RunSafely([&] { Result = readAnyKind(In, Counted); });
  CrashRecoveryContext::Disable();
  return Result ? std::move(*Result)
                : errorAt(In.Name.name(), 0, "the file is damaged: " + Cause);
}

static Error readMember(const Input &Archive,
                        const object::Archive::Child &Child, Tally &Counted) {
  Expected<MemoryBufferRef> Member = Child.getMemoryBufferRef();
  if (!Member)
    return errorAt(Archive.Name.name(), 0, toString(Member.takeError()));
  // The iterator reports this, but only as it moves on.
  if (!Child.getParent()->isThin() &&
      Member->getBufferEnd() > Archive.Bytes.end())
    return Error::success();
  Unit Name = {Archive.Name.Path,
               "(" + Member->getBufferIdentifier().str() + ")"};
  return readSafely(
      {Name, Member->getBuffer(), /*IsMapped=*/false, /*IsIncidental=*/true},
      Counted);
}

namespace {
class InputReader {
public:
  InputReader(StringRef Output, Tally &Counted, raw_ostream &Warnings)
      : Output(Output), Counted(Counted), Warnings(Warnings) {}

  Error readPath(const std::string &Path);

private:
  Error readFolder(const std::string &Path);
  Error readFile(const std::string &Path, bool IsIncidental);
  Error readArchive(const Input &In);
  Error skipIfUnsuitable(Error E);

  StringRef Output;
  Tally &Counted;
  raw_ostream &Warnings;
  /// A file counts once, however many names it has.
  std::set<sys::fs::UniqueID> Read;
  /// Files with GPU code that were met, for the first time or again.
  size_t Audited = 0;
};
} // namespace

Error InputReader::skipIfUnsuitable(Error E) {
  return handleErrors(std::move(E), [&](const Unsuitable &Skipped) {
    if (Skipped.Why == Unsuitable::UnreadableGpuCode)
      Warnings << "weft: warning: skipping " << Skipped.message() << '\n';
  });
}

Error InputReader::readArchive(const Input &In) {
  auto Damaged = [&](Error E) {
    return errorAt(In.Name.name(), 0, toString(std::move(E)));
  };
  auto Archive = object::Archive::create({In.Bytes, In.Name.Path});
  if (!Archive)
    return Damaged(Archive.takeError());
  size_t UnitsBefore = Counted.units().size();
  Error Problems = Error::success(), Unread = Error::success();
  for (const object::Archive::Child &Child : (*Archive)->children(Unread)) {
    Error E = skipIfUnsuitable(readMember(In, Child, Counted));
    Problems = joinErrors(std::move(Problems), std::move(E));
  }
  if (Unread)
    return joinErrors(std::move(Problems), Damaged(std::move(Unread)));
  if (Problems)
    return Problems;
  return Counted.units().size() == UnitsBefore ? noGpuCode(In)
                                               : Error::success();
}

Error InputReader::readFile(const std::string &Path, bool IsIncidental) {
  if (sys::fs::equivalent(Path, Output))
    return errorAt(Path, 0, "it is both an input and the output");
  sys::fs::UniqueID Identity = {};
  bool HasIdentity = Path != "-" && !sys::fs::getUniqueID(Path, Identity);
  if (HasIdentity && Read.count(Identity)) {
    ++Audited;
    return Error::success();
  }
  auto File = MemoryBuffer::getFileOrSTDIN(Path, /*IsText=*/false,
                                           /*RequiresNullTerminator=*/false);
  if (!File)
    return errorAt(Path, 0, "cannot read it: " + File.getError().message());
  Input In = {{Path == "-" ? "<stdin>" : Path, ""},
              (*File)->getBuffer(),
              (*File)->getBufferKind() == MemoryBuffer::MemoryBuffer_MMap,
              IsIncidental};
  if (Error E = isArchive(In.Bytes) ? readArchive(In) : readSafely(In, Counted))
    return E;
  ++Audited;
  if (HasIdentity)
    Read.insert(Identity);
  return Error::success();
}

Error InputReader::readFolder(const std::string &Path) {
  // Links to folders are not followed, so there are no cycles.
  std::set<std::string> Files;
  std::error_code Code;
  std::string Last = Path;
  for (sys::fs::recursive_directory_iterator It(Path, Code, false), End;
       It != End && !Code; It.increment(Code)) {
    Last = It->path();
    if (mayHoldGpuCode(Last) && !isIntermediate(Last) &&
        sys::fs::is_regular_file(Last))
      Files.insert(Last);
  }
  if (Code)
    return errorAt(Last, 0, "cannot read the folder: " + Code.message());

  size_t AuditedBefore = Audited;
  Error Problems = Error::success();
  for (const std::string &File : Files)
    Problems =
        joinErrors(std::move(Problems),
                   skipIfUnsuitable(readFile(File, /*IsIncidental=*/true)));
  if (Problems || Audited != AuditedBefore)
    return Problems;
  return errorAt(Path, 0,
                 "the folder has no GPU code that can be read; keep the PTX "
                 "with nvcc --keep or clang -save-temps");
}

Error InputReader::readPath(const std::string &Path) {
  sys::fs::file_type Type = Path == "-" ? sys::fs::file_type::fifo_file
                                        : sys::fs::get_file_type(Path);
  if (Type == sys::fs::file_type::directory_file)
    return readFolder(Path);
  if (Type == sys::fs::file_type::character_file ||
      Type == sys::fs::file_type::block_file)
    return errorAt(Path, 0, "it is a device, not a file");
  return readFile(Path, /*IsIncidental=*/false);
}

Error fp64::readInputs(ArrayRef<std::string> Paths, StringRef Output,
                       Tally &Counted, raw_ostream &Warnings) {
  InputReader Reader(Output, Counted, Warnings);
  Error Problems = Error::success();
  for (const std::string &Path : Paths)
    Problems = joinErrors(std::move(Problems), Reader.readPath(Path));
  return Problems;
}
