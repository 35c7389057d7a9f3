//===- AmdgpuReader.cpp - FP64 instructions in AMDGPU assembly ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM's own assembler would refuse the directives of older and newer ROCm
// releases, and only mnemonics, labels and lines matter here.
//
//===----------------------------------------------------------------------===//

#include "LineDirectives.h"
#include "Text.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

Id fp64::amdgpuOperation(StringRef Mnemonic, Tally &Counted) {
  // Assemblers may or may not spell out the encoding.
  if (!Mnemonic.consume_back("_e32"))
    Mnemonic.consume_back("_e64");
  // gfx10 has global_atomic_fmin_x2 for what others call min_f64.
  bool IsDouble = Mnemonic.ends_with("_f64") || Mnemonic.contains("_f64_") ||
                  (Mnemonic.contains("_atomic_f") && Mnemonic.ends_with("_x2"));
  return IsDouble ? Counted.operation(Mnemonic, /*IsMove=*/false) : NoId;
}

/// A mnemonic, a directive or a symbol, which may be quoted.
static StringRef consumeWord(StringRef &Rest) {
  skipBlanks(Rest);
  StringRef Word;
  if (Rest.consume_front("\"")) {
    std::tie(Word, Rest) = Rest.split('"');
  } else {
    Word = Rest.take_while([](char C) {
      return isAlnum(C) || C == '_' || C == '.' || C == '$' || !isASCII(C);
    });
    Rest = Rest.drop_front(Word.size());
  }
  skipBlanks(Rest);
  return Word;
}

/// The directive that closes a block with no instructions in it, if \p Name
/// opens one.
static StringRef endOfBlock(StringRef Name) {
  for (StringRef End :
       {".end_amdhsa_kernel", ".end_amdgpu_metadata",
        ".end_amdgpu_pal_metadata", ".end_amd_amdgpu_hsa_metadata",
        ".end_amd_kernel_code_t"})
    if (End.drop_front(StringRef(".end_").size()) == Name.drop_front())
      return End;
  return "";
}

namespace {
class AmdgpuReader {
public:
  AmdgpuReader(const Input &In, Tally &Counted)
      : Text(In), Source(Text, Counted), Counted(Counted) {}

  Error read();

private:
  Error readLine(StringRef Line);
  Error readDirective(StringRef Name, StringRef Rest);
  void readLabel(StringRef Name);
  void skipComments(StringRef &Rest);
  void noteOpenComment(StringRef Operands);
  Error finishModule();

  Lines Text;
  LineDirectives Source;
  Tally &Counted;

  /// The symbols that .type has called functions.
  StringSet<> Declared;
  StringRef Function, BlockEnd;
  /// Where what is still open began, or 0.
  uint64_t FunctionLine = 0, BlockLine = 0, CommentLine = 0;
  /// Control can run past the last instruction.
  bool FallsThrough = false;
  bool HasTarget = false, IsForHsa = false;
  bool IsGenerated = false, HasMetadata = false;
};
} // namespace

void AmdgpuReader::skipComments(StringRef &Rest) {
  for (skipBlanks(Rest); CommentLine != 0 || Rest.consume_front("/*");
       skipBlanks(Rest)) {
    if (!Rest.contains("*/")) {
      CommentLine = CommentLine ? CommentLine : Text.number();
      Rest = "";
      return;
    }
    Rest = Rest.split("*/").second;
    CommentLine = 0;
  }
  if (Rest.starts_with(";") || Rest.starts_with("#") || Rest.starts_with("//"))
    Rest = "";
}

void AmdgpuReader::noteOpenComment(StringRef Operands) {
  while (!Operands.empty()) {
    Operands = Operands.drop_until(
        [](char C) { return C == '/' || C == ';' || C == '"'; });
    if (Operands.starts_with("\""))
      return;
    if (Operands.starts_with("/") && !Operands.starts_with("/*") &&
        !Operands.starts_with("//"))
      Operands = Operands.drop_front();
    else
      skipComments(Operands);
  }
}

void AmdgpuReader::readLabel(StringRef Name) {
  // Code that is written by hand may not declare its functions.
  if (!Declared.contains(Name) &&
      (FunctionLine != 0 || FallsThrough || Name.starts_with(".")))
    return;
  Function = Name;
  FunctionLine = Declared.contains(Name) ? Text.number() : 0;
  Counted.beginFunction(Name);
  Source.beginFunction();
}

Error AmdgpuReader::readDirective(StringRef Name, StringRef Rest) {
  if (Name == ".loc") {
    if (Error E = Source.readLoc(Rest))
      return E;
    Source.readComment(Rest.split(';').second);
    return Error::success();
  }
  if (Name == ".file")
    return Source.readFile(Rest);
  if (is_contained<StringRef>({".macro", ".rept", ".irp", ".irpc", ".include"},
                              Name) ||
      Name.starts_with(".if"))
    return Text.error(Name + " is not expanded here; assemble the file, and "
                             "audit the object");
  noteOpenComment(Rest);
  if (Name == ".type") {
    if (StringRef Symbol = consumeWord(Rest); Rest.contains("function"))
      Declared.insert(Symbol);
  } else if (Name == ".size") {
    if (consumeWord(Rest) == Function) {
      FunctionLine = 0;
      FallsThrough = false;
    }
  } else if (Name == ".amdgcn_target") {
    // A bundle holds a module for each architecture.
    if (Error E = HasTarget ? finishModule() : Error::success())
      return E;
    HasTarget = true;
    IsForHsa = Rest.contains("amdhsa");
  } else if (Name.starts_with(".amd")) {
    BlockEnd = endOfBlock(Name);
    BlockLine = Text.number();
    HasMetadata |= BlockEnd.ends_with("metadata");
  }
  return Error::success();
}

Error AmdgpuReader::readLine(StringRef Line) {
  if (!BlockEnd.empty()) {
    if (Line.ltrim().starts_with(BlockEnd))
      BlockEnd = "";
    return Error::success();
  }
  IsGenerated = IsGenerated || Line.contains("; -- Begin function ");
  for (skipComments(Line); !Line.empty(); skipComments(Line)) {
    StringRef Start = Line, Word = consumeWord(Line);
    if (!Word.empty() && Line.consume_front(":")) {
      readLabel(Word);
      continue;
    }
    if (!Word.empty() && Line.starts_with("="))
      break;
    if (Word.starts_with("."))
      return readDirective(Word, Line);
    bool IsMnemonic = Word.contains('_') || Word == "exp" || Word == "export";
    if (!IsMnemonic || any_of(Line, isControl))
      return Text.error("unexpected '" + excerpt(Start) +
                        "' in AMDGPU assembly");
    bool IsPadding = Word == "s_nop" || Word == "s_code_end";
    if (!IsPadding)
      FallsThrough = !is_contained<StringRef>(
          {"s_endpgm", "s_branch", "s_setpc_b64", "s_set_pc_i64"}, Word);
    noteOpenComment(Line);
    Id Operation = amdgpuOperation(Word.lower(), Counted);
    return Operation == NoId ? Error::success() : Source.count(Operation);
  }
  return Error::success();
}

Error AmdgpuReader::finishModule() {
  auto Truncated = [&](const Twine &What) {
    return Text.error("the assembly ends " + What + "; is the file truncated?");
  };
  if (CommentLine != 0)
    return Truncated("inside a comment, which begins at line " +
                     Twine(CommentLine));
  if (!BlockEnd.empty())
    return Truncated("without the " + BlockEnd + " for line " +
                     Twine(BlockLine));
  if (FallsThrough || (IsGenerated && FunctionLine != 0))
    return Truncated("inside the function '" + excerpt(Function) + "'");
  // LLVM writes it last, and always.
  if (IsGenerated && IsForHsa && !HasMetadata)
    return Truncated("before its .amdgpu_metadata");
  IsGenerated = HasMetadata = false;
  return Source.finish();
}

Error AmdgpuReader::read() {
  Counted.beginFunction("(no symbol)");
  if (Error E = Text.forEach([&](StringRef Line) { return readLine(Line); }))
    return E;
  return finishModule();
}

Error fp64::readAmdgpuAssembly(const Input &In, Tally &Counted) {
  Counted.beginUnit(In.Name);
  return AmdgpuReader(In, Counted).read();
}
