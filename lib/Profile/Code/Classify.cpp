//===- Classify.cpp - The kind of work that an instruction does -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Classify.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/Twine.h"

using namespace llvm;
using namespace weft::profile;

static bool startsWithAny(StringRef Text, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Text.starts_with(P); });
}

static bool readsOneRegisterTwice(const Instruction &I) {
  return I.Sources.size() == 2 && I.Sources[0].K == Operand::InRegister &&
         I.Sources[1].K == Operand::InRegister &&
         I.Sources[0].Value == I.Sources[1].Value;
}

static void makeZero(Instruction &I) {
  I.Reads = 0;
  I.Computes = Operation::Copy;
  I.Sources = {{Operand::Immediate, 0}};
}

/// Widths are ignored: an index that wraps is not worth a column.
static void classifyInteger(Instruction &I) {
  StringRef Name = I.Mnemonic;
  I.Does = Work::ScalarInteger;
  I.UsedBits =
      I.Memory && I.Memory->isAccess() ? 8 * I.Memory->Bytes : I.RegisterBits;
  if ((Name == "xor" || Name == "sub") && readsOneRegisterTwice(I))
    return makeZero(I);
  if (Name == "neg")
    I.Sources.push_back({Operand::Immediate, -1});
  else if (I.Sources.size() == 1 && is_contained({"inc", "dec", "shl"}, Name))
    I.Sources.push_back({Operand::Immediate, 1});
  // Unrolled loops add to a counter whose low bits are clear in this way.
  bool Adds = Name == "or" && I.Sources.back().K == Operand::Immediate;
  I.Computes =
      StringSwitch<Operation>(Name)
          .Cases({"mov", "movabs", "movsx", "movsxd", "cdqe"}, Operation::Copy)
          .Cases({"add", "inc"}, Operation::Add)
          .Cases({"sub", "dec"}, Operation::Subtract)
          .Cases({"imul", "neg"}, Operation::Multiply)
          .Cases({"shl", "shlx"}, Operation::ShiftLeft)
          .Case("lea", Operation::LoadAddress)
          .Default(Adds ? Operation::Add : Operation::Other);
}

static unsigned flopsPerElement(StringRef Name) {
  if (startsWithAny(Name, {"fmadd", "fmsub", "fnmadd", "fnmsub", "dp"}))
    return 2;
  return startsWithAny(Name, {"add", "sub", "mul", "div", "sqrt", "rcp",
                              "rsqrt", "min", "max", "hadd", "hsub"});
}

/// \p Format is a suffix such as "sd" or "ps".
static void classifyFloat(Instruction &I, StringRef Format, unsigned Flops) {
  unsigned ElementBits = StringSwitch<unsigned>(Format.take_back())
                             .Case("d", 64)
                             .Case("h", 16)
                             .Default(32);
  I.Does = Work::FloatArithmetic;
  I.IsPacked = !Format.starts_with("s");
  I.UsedBits = I.IsPacked ? I.RegisterBits : ElementBits;
  I.Flops = Flops * I.UsedBits / ElementBits;
}

static void classifyVector(Instruction &I) {
  StringRef Name = I.Mnemonic;
  Name.consume_front("v");
  if (startsWithAny(Name, {"xorp", "pxor", "psub"}) && readsOneRegisterTwice(I))
    return makeZero(I);

  if (Name.starts_with("cvt")) {
    for (StringRef Format : {"sd", "ss", "sh"})
      if (Name.contains((Format + "2").str()) || Name.ends_with(Format))
        return classifyFloat(I, Format, 0);
    return classifyFloat(I, "ps", 0);
  }
  if (unsigned Flops = flopsPerElement(Name);
      Flops > 0 || startsWithAny(Name, {"cmp", "comi", "ucomi", "round", "rnd",
                                        "get", "scalef", "reduce", "range"}))
    return classifyFloat(I, Name.take_back(2), Flops);

  bool IsIndexed = I.Memory && I.Memory->Index && isVector(*I.Memory->Index);
  if (Name.starts_with("p") && !IsIndexed &&
      !startsWithAny(Name, {"pshuf", "punpck", "perm", "pblend", "pbroadcast",
                            "pinsr", "pextr", "palignr", "pack", "pslldq",
                            "psrldq", "pmovmsk", "pmaskmov"})) {
    I.Does = Work::VectorInteger;
    I.IsPacked = true;
    I.UsedBits = I.RegisterBits;
    return;
  }
  // Scalar code has the packed forms of moves, masks and shuffles too, so they
  // count only by what they load or store. Vector code broadcasts scalars.
  if (!I.Memory || Name.contains("broadcast") || Name == "movddup")
    return;
  I.Does = Work::VectorAccess;
  I.UsedBits = IsIndexed ? I.RegisterBits : 8 * I.Memory->Bytes;
  I.IsPacked = I.UsedBits >= 128;
}

void weft::profile::classify(Instruction &I) {
  StringRef Name = I.Mnemonic;
  if (I.HasVectorOperand)
    classifyVector(I);
  else if (Name.consume_front("fi") || Name.consume_front("f"))
    I.Flops = startsWithAny(Name, {"add", "sub", "mul", "div", "sqrt"});
  else if (I.Goes == Flow::Next && (I.Writes != 0 || I.Memory) &&
           !startsWithAny(Name, {"nop", "prefetch", "v", "k"}))
    classifyInteger(I);
}

std::string weft::profile::packedMnemonicOf(const Instruction &I) {
  std::string Name = (I.Mnemonic.front() == 'v' ? "" : "v") + I.Mnemonic;
  if (I.Does == Work::FloatArithmetic && !I.IsPacked)
    Name[Name.size() - 2] = 'p';
  return Name;
}
