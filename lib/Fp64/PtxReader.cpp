//===- PtxReader.cpp - FP64 instructions in PTX ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only as much of PTX is parsed as tells opcodes from names, strings and
// comments, and a whole file from a truncated one. An instruction counts if
// .f64 is among its opcode's types.
//
//===----------------------------------------------------------------------===//

#include "LineDirectives.h"
#include "Text.h"

#include "llvm/ADT/SmallString.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

static bool isWordCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '.' || C == '$' || C == '%';
}

/// A name, a number, a directive or an opcode, as in ld.shared::cta.f64.
static StringRef consumeWord(StringRef &Rest) {
  skipBlanks(Rest);
  size_t End = 0;
  while (End < Rest.size()) {
    if (isWordCharacter(Rest[End]))
      ++End;
    else if (Rest[End] == ':' && Rest.substr(End + 1).starts_with(":"))
      End += 2;
    else
      break;
  }
  StringRef Word = Rest.take_front(End);
  Rest = Rest.drop_front(End);
  return Word;
}

static bool hasDoubleType(StringRef Opcode) {
  return Opcode.ends_with(".f64") || Opcode.contains(".f64.");
}

static bool isMove(StringRef Opcode) {
  StringRef Name = Opcode.split('.').first;
  return Name == "ld" || Name == "ldu" || Name == "st" || Name == "mov" ||
         Opcode.starts_with("wmma.load.") || Opcode.starts_with("wmma.store.");
}

namespace {
class PtxReader {
public:
  PtxReader(const Input &In, Tally &Counted)
      : Text(In), Source(Text, Counted), Counted(Counted) {}

  Error read();

private:
  enum class State : uint8_t {
    BetweenStatements,
    /// Up to a semicolon.
    Operands,
    /// From .entry or .func to the body or a semicolon.
    Header,
    /// A .section of debug information, up to its closing brace.
    Section,
  };

  Error readLine(StringRef Line);
  Error readStatement();
  Error readDirective(StringRef Name);
  Error readInstruction(StringRef Word);
  Error readOperands();
  Error readHeader();
  Error skipString();
  Error finishModule();
  void enter(State Next) {
    Now = Next;
    StatementLine = Text.number();
  }
  Error unexpected(StringRef What) const {
    return Text.error("unexpected '" + excerpt(What) + "' in PTX");
  }

  Lines Text;
  LineDirectives Source;
  Tally &Counted;

  /// What is left of the current line.
  StringRef Rest;
  State Now = State::BetweenStatements;
  bool HasVersion = false, HasTarget = false;
  /// Where what is still open began; 0 for no comment.
  uint64_t StatementLine = 0, FunctionLine = 0, CommentLine = 0;
  /// Open braces of blocks, and open brackets of the current statement.
  uint64_t Blocks = 0, Brackets = 0;
  StringRef Function;
  /// In a header, the next semicolon ends a .pragma.
  bool InPragma = false;
  /// A declaration has been announced, as by .visible.
  bool AwaitsDeclaration = false;
};
} // namespace

Error PtxReader::skipString() {
  for (size_t At = 1; At < Rest.size(); At += Rest[At] == '\\' ? 2 : 1)
    if (Rest[At] == '"') {
      Rest = Rest.drop_front(At + 1);
      return Error::success();
    }
  return Text.error("a string has no closing quote");
}

Error PtxReader::readOperands() {
  for (size_t At = 0; At < Rest.size(); ++At) {
    char C = Rest[At];
    if (C == '{') {
      ++Brackets;
    } else if (C == '}' && Brackets != 0) {
      --Brackets;
    } else if (C == '}') {
      return Text.errorAt(StatementLine, "the statement has no ';'");
    } else if (C == ';') {
      Now = State::BetweenStatements;
      Rest = Rest.drop_front(At + 1);
      return Error::success();
    } else if (C == '"' || (C == '/' && At != 0)) {
      Rest = Rest.drop_front(At);
      return C == '"' ? skipString() : Error::success();
    } else if (isControl(C)) {
      return unexpected(Rest.drop_front(At));
    }
  }
  Rest = "";
  return Error::success();
}

Error PtxReader::readHeader() {
  if (StringRef Word = consumeWord(Rest); !Word.empty()) {
    InPragma |= Word == ".pragma";
    if (Function.empty() && Brackets == 0 && !Word.starts_with("."))
      Function = Word;
    return Error::success();
  }
  char C = Rest.front();
  if (C == '"')
    return skipString();
  if (!StringRef("()[],;{").contains(C) || (C == ')' && Brackets == 0) ||
      (C == '{' && (Brackets != 0 || Function.empty())))
    return unexpected(Rest);
  Rest = Rest.drop_front();
  if (C == '(' || C == ')') {
    Brackets += C == '(' ? 1 : -1;
  } else if (C == ';' && !std::exchange(InPragma, false)) {
    Now = State::BetweenStatements;
  } else if (C == '{') {
    Now = State::BetweenStatements;
    Blocks = 1;
    Counted.beginFunction(Function);
    Source.beginFunction();
  }
  return Error::success();
}

Error PtxReader::readDirective(StringRef Name) {
  if (Name == ".loc") {
    if (Error E = Source.readLoc(Rest))
      return E;
    if (Rest.consume_front("//"))
      Source.readComment(std::exchange(Rest, ""));
  } else if (Name == ".file") {
    return Source.readFile(Rest);
  } else if (Name == ".version") {
    // Modules may be concatenated.
    if (Error E = HasVersion ? finishModule() : Error::success())
      return E;
    HasVersion = true;
    consumeWord(Rest);
  } else if (Name == ".target" || Name == ".address_size") {
    do {
      if (consumeWord(Rest).empty())
        return Text.error(Name + " has no value");
      skipBlanks(Rest);
    } while (Rest.consume_front(","));
    HasTarget |= Name == ".target";
  } else if (Name == ".visible" || Name == ".extern" || Name == ".weak") {
    StatementLine = Text.number();
    AwaitsDeclaration = true;
  } else if (Name == ".entry" || Name == ".func") {
    if (Blocks != 0)
      return Text.errorAt(FunctionLine, "the function '" + excerpt(Function) +
                                            "' has no closing brace");
    enter(State::Header);
    FunctionLine = Text.number();
    Function = "";
  } else {
    enter(Name == ".section" ? State::Section : State::Operands);
  }
  return Error::success();
}

Error PtxReader::readInstruction(StringRef Word) {
  if (Blocks == 0 || !isAlpha(Word.front()))
    return unexpected(Word);
  // Inline assembly may have blanks between an opcode's parts.
  SmallString<64> Joined;
  while (Rest.starts_with(".")) {
    Joined = (Word + consumeWord(Rest)).str();
    Word = Joined;
    skipBlanks(Rest);
    if (constexpr size_t MaxLength = 1024; Word.size() > MaxLength)
      return unexpected(Word);
  }
  enter(State::Operands);
  return hasDoubleType(Word)
             ? Source.count(Counted.operation(Word, isMove(Word)))
             : Error::success();
}

Error PtxReader::readStatement() {
  Brackets = 0;
  AwaitsDeclaration = false;
  StringRef Word = consumeWord(Rest);
  if (!HasVersion && Word != ".version")
    return Text.error("PTX starts with .version, not with '" +
                      excerpt(Word.empty() ? Rest : Word) + "'");
  if (Word.starts_with("."))
    return readDirective(Word);
  if (!Word.empty()) {
    skipBlanks(Rest);
    bool IsLabel = Rest.consume_front(":");
    return IsLabel ? Error::success() : readInstruction(Word);
  }

  if (Rest.starts_with("@@DWARF")) {
    Rest = "";
  } else if (Rest.consume_front("@")) {
    // A predicate.
    skipBlanks(Rest);
    Rest.consume_front("!");
    consumeWord(Rest);
  } else if (Blocks != 0 && Rest.consume_front("{")) {
    ++Blocks;
  } else if (Blocks != 0 && Rest.consume_front("}")) {
    --Blocks;
  } else if (!Rest.consume_front(";")) {
    return unexpected(Rest);
  }
  return Error::success();
}

Error PtxReader::readLine(StringRef Line) {
  Rest = Line;
  for (skipBlanks(Rest); !Rest.empty(); skipBlanks(Rest)) {
    if (CommentLine != 0) {
      size_t End = Rest.find("*/");
      if (End == StringRef::npos)
        break;
      Rest = Rest.drop_front(End + 2);
      CommentLine = 0;
    } else if (Rest.front() == '/' && Rest.consume_front("/*")) {
      CommentLine = Text.number();
    } else if (Rest.front() == '/' && Rest.starts_with("//")) {
      // Compilers announce a visible function with this comment.
      if (Now == State::BetweenStatements && Rest.starts_with("// .globl")) {
        StatementLine = Text.number();
        AwaitsDeclaration = true;
      }
      break;
    } else if (Now == State::Section) {
      Rest = Rest.drop_until([](char C) { return C == '}' || C == '/'; });
      if (Rest.consume_front("}"))
        Now = State::BetweenStatements;
      else if (!Rest.empty() && !Rest.starts_with("//") &&
               !Rest.starts_with("/*"))
        return unexpected(Rest);
    } else if (Error E = Now == State::Operands ? readOperands()
                         : Now == State::Header ? readHeader()
                                                : readStatement()) {
      return E;
    }
  }
  return Error::success();
}

Error PtxReader::finishModule() {
  auto Truncated = [&](const Twine &What, uint64_t Start) {
    return Text.error("the PTX ends inside " + What +
                      ", which begins at line " + Twine(Start) +
                      "; is the file truncated?");
  };
  if (CommentLine != 0)
    return Truncated("a comment", CommentLine);
  if (Blocks != 0)
    return Truncated("the function '" + excerpt(Function) + "'", FunctionLine);
  if (Now != State::BetweenStatements || AwaitsDeclaration)
    return Truncated(Now == State::Section ? "a section" : "a declaration",
                     StatementLine);
  if (!std::exchange(HasTarget, false))
    return Text.errorAt(std::max<uint64_t>(Text.number(), 1),
                        Twine("the PTX has no ") +
                            (HasVersion ? ".target" : ".version") +
                            "; is the file truncated?");
  return Source.finish();
}

Error PtxReader::read() {
  if (Error E = Text.forEach([&](StringRef Line) { return readLine(Line); }))
    return E;
  if (HasTarget && FunctionLine == 0 && !Text.isLastLineWhole())
    return Text.error("the PTX ends in the middle of a line; is the file "
                      "truncated?");
  return finishModule();
}

Error fp64::readPtx(const Input &In, Tally &Counted) {
  Counted.beginUnit(In.Name);
  return PtxReader(In, Counted).read();
}
