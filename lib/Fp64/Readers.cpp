//===- Readers.cpp - Which reader an input needs --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Readers.h"
#include "Text.h"

#include "llvm/Support/Path.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

char Unsuitable::ID;

Error fp64::noGpuCode(const Input &In) {
  return make_error<Unsuitable>(
      Unsuitable::NoGpuCode,
      errorAt(In.Name.name(), 0,
              "it holds no GPU code; name its folder to skip such files"));
}

Error fp64::unreadable(const Input &In, const Twine &What) {
  return make_error<Unsuitable>(
      Unsuitable::UnreadableGpuCode,
      errorAt(In.Name.name(), 0,
              "it holds " + What +
                  ", which cannot be read; audit the PTX or assembly from "
                  "nvcc -ptx, nvcc --keep or clang -save-temps"));
}

/// \p Text from its first line that is neither blank nor a comment.
static StringRef afterComments(StringRef Text) {
  for (Text = Text.ltrim();; Text = Text.ltrim()) {
    if (Text.consume_front("/*"))
      Text = Text.split("*/").second;
    else if (Text.starts_with("//") || Text.starts_with(";") ||
             Text.starts_with("# "))
      Text = Text.split('\n').second;
    else
      return Text;
  }
}

static bool startsWithAny(StringRef Text, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Text.starts_with(P); });
}

static bool looksLikeAmdgpu(StringRef Code) {
  if (!startsWithAny(Code, {".", "s_", "v_"}) &&
      !Code.split('\n').first.contains(':'))
    return false;
  for (StringRef Line : split(Code, '\n'))
    if (startsWithAny(Line.ltrim(),
                      {".amdgcn_target", ".amdhsa_", ".amdgpu_", ".hsa_code_",
                       "s_endpgm", "s_waitcnt", "s_setpc_b64"}))
      return true;
  return false;
}

static Error readText(const Input &In, Tally &Counted) {
  constexpr size_t HeadBytes = 1U << 20U;
  StringRef Head = withoutByteOrderMark(In.Bytes).take_front(HeadBytes);
  StringRef Code = afterComments(Head);
  std::string Name = In.Name.name();
  std::string Extension = sys::path::extension(Name).lower();
  if (startsWithAny(Head, {"\xFF\xFE", "\xFE\xFF"}))
    return errorAt(Name, 1, "the file is in UTF-16; save it as UTF-8");
  if (Head.rtrim().contains('\r') && !Head.contains('\n') &&
      none_of(Head, isControl))
    return errorAt(Name, 1, "lines end in CR alone; save it with LF or CRLF");

  if (Code.starts_with(".version") &&
      !Code.drop_front(8).ltrim().starts_with("\""))
    return readPtx(In, Counted);
  if (startsWithAny(Code, {"source_filename", "target datalayout",
                           "target triple", "define ", "declare "}))
    return readIr(In, Counted);
  if (looksLikeAmdgpu(Code))
    return readAmdgpuAssembly(In, Counted);
  // These readers can say best what is wrong.
  if (Extension == ".ptx" && !Head.empty())
    return readPtx(In, Counted);
  if (Extension == ".ll" && !Code.empty())
    return readIr(In, Counted);

  Error Unknown =
      Code.empty()
          ? errorAt(Name, 1, "the file is empty, or has only comments")
          : errorAt(Name, Head.drop_back(Code.size()).count('\n') + 1,
                    "expected PTX, AMDGPU assembly, LLVM IR or an object file, "
                    "but found '" +
                        excerpt(Code.split('\n').first.rtrim()) + "'");
  if (is_contained<StringRef>({".ptx", ".ll", ".bc", ".hsaco", ".hipfb"},
                              Extension))
    return Unknown;
  return make_error<Unsuitable>(Unsuitable::NoGpuCode, std::move(Unknown));
}

Error fp64::readAnyKind(const Input &In, Tally &Counted) {
  if (In.Bytes.starts_with(ElfMagic))
    return readElf(In, Counted);
  if (In.Bytes.starts_with(BitcodeMagic))
    return readIr(In, Counted);
  if (In.Bytes.starts_with(BundleMagic))
    return readOffloadBundle(In, Counted);
  if (In.Bytes.starts_with(CompressedBundleMagic))
    return unreadable(In, "a compressed offload bundle");
  if (In.Bytes.starts_with("\x50\xED\x55\xBA"))
    return unreadable(In, "an NVIDIA fat binary");
  return readText(In, Counted);
}
