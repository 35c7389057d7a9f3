//===- Readers.h - One reader for each kind of input ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_READERS_H
#define WEFT_LIB_FP64_READERS_H

#include "weft/Fp64/Tally.h"

#include "llvm/Support/Error.h"

namespace weft::fp64 {

constexpr llvm::StringLiteral ElfMagic = "\177ELF";
constexpr llvm::StringLiteral BitcodeMagic = "BC\xC0\xDE";
constexpr llvm::StringLiteral BundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr llvm::StringLiteral CompressedBundleMagic = "CCOB";

struct Input {
  Unit Name;
  llvm::StringRef Bytes;
  /// The bytes are a read-only mapping of a file, whose pages can be let go.
  bool IsMapped = false;
  /// The user named a folder or an archive that holds it, and not the file.
  bool IsIncidental = false;
  /// It lies inside a file that may hold code for several architectures.
  bool IsImage = false;

  Input image(llvm::StringRef Inner) const {
    return {Name, Inner, IsMapped, /*IsIncidental=*/false, /*IsImage=*/true};
  }
  Unit nameFor(llvm::StringRef Architecture) const {
    return {Name.Path,
            IsImage ? Name.Part + " [" + Architecture.str() + "]" : Name.Part};
  }
};

/// A sound file with nothing to audit. That is an error only if the user has
/// named it.
class Unsuitable : public llvm::ErrorInfo<Unsuitable> {
public:
  static char ID;
  enum Reason : uint8_t { NoGpuCode, UnreadableGpuCode };

  Unsuitable(Reason Why, llvm::Error Message)
      : Why(Why), Message(llvm::toString(std::move(Message))) {}
  void log(llvm::raw_ostream &OS) const override { OS << Message; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  Reason Why;

private:
  std::string Message;
};

// The two kinds of Unsuitable. \p What is as in "NVIDIA machine code".
llvm::Error noGpuCode(const Input &In);
llvm::Error unreadable(const Input &In, const llvm::Twine &What);

/// Picks one of the readers below by the input's first bytes.
llvm::Error readAnyKind(const Input &In, Tally &Counted);

llvm::Error readPtx(const Input &In, Tally &Counted);
llvm::Error readAmdgpuAssembly(const Input &In, Tally &Counted);
/// Text or bitcode.
llvm::Error readIr(const Input &In, Tally &Counted);
/// An AMDGPU code object, or a host's ELF file with GPU code in it.
llvm::Error readElf(const Input &In, Tally &Counted);
llvm::Error readCodeObject(const Input &In, Tally &Counted);
/// Reads whatever PTX and AMDGPU code objects lie among other bytes.
llvm::Error readEmbeddedImages(const Input &In, Tally &Counted);
/// What clang makes of HIP's device code.
llvm::Error readOffloadBundle(const Input &In, Tally &Counted);

/// The operation for an AMDGPU mnemonic, or NoId if it is not FP64.
Id amdgpuOperation(llvm::StringRef Mnemonic, Tally &Counted);

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_READERS_H
