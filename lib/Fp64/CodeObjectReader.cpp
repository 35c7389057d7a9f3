//===- CodeObjectReader.cpp - FP64 instructions in AMDGPU ELF -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Readers.h"
#include "Text.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace llvm::object;
using namespace weft;
using namespace weft::fp64;

/// LLVM asserts this when asked for a processor's name.
static bool isKnownProcessor(const ELFObjectFileBase &Object) {
  using namespace ELF;
  unsigned Number = Object.getPlatformFlags() & EF_AMDGPU_MACH;
  return Number == EF_AMDGPU_MACH_AMDGCN_GFX9_4_GENERIC ||
         (Number >= EF_AMDGPU_MACH_AMDGCN_FIRST &&
          Number <= EF_AMDGPU_MACH_AMDGCN_GFX1251 &&
          !is_contained({EF_AMDGPU_MACH_AMDGCN_RESERVED_0X27,
                         EF_AMDGPU_MACH_AMDGCN_RESERVED_0X40,
                         EF_AMDGPU_MACH_AMDGCN_RESERVED_0X4B,
                         EF_AMDGPU_MACH_AMDGCN_RESERVED_0X4D,
                         EF_AMDGPU_MACH_AMDGCN_RESERVED_0X50,
                         EF_AMDGPU_MACH_AMDGCN_RESERVED_0X56,
                         EF_AMDGPU_MACH_AMDGCN_RESERVED_0X57},
                        Number));
}

namespace {
/// Tells which instructions of one processor are FP64.
class Decoder {
public:
  Decoder(const Target &T, const Triple &Name, StringRef Processor)
      : Registers(T.createMCRegInfo(Name)),
        Syntax(T.createMCAsmInfo(*Registers, Name, MCTargetOptions())),
        Subtarget(T.createMCSubtargetInfo(Name, Processor, "")),
        Instructions(T.createMCInstrInfo()),
        Context(Name, Syntax.get(), Registers.get(), Subtarget.get()),
        Printer(T.createMCInstPrinter(Name, 0, *Syntax, *Instructions,
                                      *Registers)) {
    // LLVM cannot disassemble the generations before gfx8.
    if (!Processor.starts_with("gfx6") && !Processor.starts_with("gfx7"))
      Disassembler.reset(T.createMCDisassembler(*Subtarget, Context));
  }

  bool isAvailable() const { return Disassembler != nullptr; }

  /// The size of the first instruction of \p Code, or 0 if it is none, and its
  /// operation, or NoId if it is not FP64.
  std::pair<uint64_t, Id> decode(StringRef Code, Tally &Counted) {
    MCInst I;
    uint64_t Size = 0;
    if (Disassembler->getInstruction(I, Size, arrayRefFromStringRef(Code), 0,
                                     nulls()) == MCDisassembler::Fail)
      return {0, NoId};
    auto [It, IsNew] = Operations.try_emplace(I.getOpcode());
    if (IsNew) {
      std::string Text;
      raw_string_ostream OS(Text);
      Printer->printInst(&I, 0, "", *Subtarget, OS);
      It->second = amdgpuOperation(getToken(Text).first, Counted);
    }
    return {Size, It->second};
  }

private:
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  std::unique_ptr<MCInstrInfo> Instructions;
  MCContext Context;
  std::unique_ptr<MCInstPrinter> Printer;
  std::unique_ptr<MCDisassembler> Disassembler;
  DenseMap<unsigned, Id> Operations;
};

struct FunctionSymbol {
  StringRef Name;
  uint64_t Size;
};
using FunctionsByAddress = std::map<uint64_t, FunctionSymbol>;
} // namespace

static Expected<std::map<SectionRef, FunctionsByAddress>>
functionsOf(const ELFObjectFileBase &Object) {
  std::map<SectionRef, FunctionsByAddress> Functions;
  for (auto Table : {Object.symbols(), Object.getDynamicSymbolIterators()})
    for (ELFSymbolRef Symbol : Table) {
      if (Symbol.getELFType() != ELF::STT_FUNC)
        continue;
      Expected<section_iterator> Section = Symbol.getSection();
      Expected<uint64_t> Address = Symbol.getAddress();
      Expected<StringRef> Name = Symbol.getName();
      if (Error E =
              joinErrors(joinErrors(Section.takeError(), Address.takeError()),
                         Name.takeError()))
        return E;
      if (*Section != Object.section_end())
        Functions[**Section].insert({*Address, {*Name, Symbol.getSize()}});
    }
  return Functions;
}

static Frame frameAt(SectionedAddress Address, DWARFContext &Debug,
                     Tally &Counted) {
  DIInliningInfo Chain = Debug.getInliningInfoForAddress(
      Address, {DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
                DINameKind::None});
  Frame At;
  for (unsigned N = std::min(Chain.getNumberOfFrames(), MaxInlineDepth); N--;) {
    const DILineInfo &Line = Chain.getFrame(N);
    At = {Counted.file(Line.FileName), Line.Line, Counted.caller(At)};
  }
  return At;
}

static Error readSection(SectionRef Section,
                         const FunctionsByAddress &Functions, Decoder &Machine,
                         DWARFContext &Debug, Tally &Counted) {
  Expected<StringRef> Code = Section.getContents();
  if (!Code)
    return Code.takeError();
  auto Next = Functions.begin();
  // Of the function being read; 0 between functions.
  uint64_t End = 0;
  Counted.beginFunction("(no symbol)");
  for (uint64_t Offset = 0; Offset < Code->size();) {
    uint64_t Address = Section.getAddress() + Offset;
    if (End != 0 && Address >= End) {
      End = 0;
      Counted.beginFunction("(no symbol)");
    }
    for (; Next != Functions.end() && Next->first <= Address; ++Next) {
      End = Next->second.Size ? Next->first + Next->second.Size : 0;
      Counted.beginFunction(Next->second.Name);
    }
    // Padding must not swallow the start of a function.
    uint64_t Room =
        Next == Functions.end() ? UINT64_MAX : Next->first - Address;
    auto [Size, Operation] =
        Machine.decode(Code->substr(Offset, Room), Counted);
    if (Size == 0 && End != 0)
      return createStringError("no valid instruction at address 0x" +
                               utohexstr(Address) + " in '" +
                               excerpt(std::prev(Next)->second.Name) + "'");
    if (Operation != NoId)
      Counted.count(frameAt({Address, Section.getIndex()}, Debug, Counted),
                    Operation);
    Offset += Size ? Size : sizeof(uint32_t);
  }
  return Error::success();
}

static Error readSections(const ELFObjectFileBase &Object, Decoder &Machine,
                          Tally &Counted) {
  auto Functions = functionsOf(Object);
  if (!Functions)
    return Functions.takeError();
  std::string Damage;
  auto NoteDamage = [&](Error E) { Damage = toString(std::move(E)); };
  std::unique_ptr<DWARFContext> Debug = DWARFContext::create(
      Object, DWARFContext::ProcessDebugRelocations::Process, nullptr, "",
      NoteDamage, NoteDamage);
  for (SectionRef Section : Object.sections())
    if (Section.isText())
      if (Error E = readSection(Section, (*Functions)[Section], Machine, *Debug,
                                Counted))
        return E;
  return Damage.empty()
             ? Error::success()
             : createStringError("damaged debug information: " + Damage);
}

Error fp64::readCodeObject(const Input &In, Tally &Counted) {
  auto Fail = [&](const Twine &Cause) {
    return errorAt(In.Name.name(), 0, Cause);
  };
  auto Object = ELF64LEObjectFile::create({In.Bytes, ""});
  if (!Object)
    return Fail("a truncated or damaged code object: " +
                toString(Object.takeError()));
  if (!isKnownProcessor(*Object))
    return Fail("the code object is for a processor that LLVM does not know");
  const ELFObjectFileBase &Base = *Object;
  if (Base.getOS() == Triple::AMDHSA &&
      Base.getEIdentABIVersion() == ELF::ELFABIVERSION_AMDGPU_HSA_V2)
    return Fail("code objects of version 2 are too old; audit the assembly");
  if (Base.sections().empty())
    return Fail("the code object has no sections");

  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllDisassemblers();
  StringRef Processor = *Base.tryGetCPUName();
  Triple Name("amdgcn-amd-amdhsa");
  std::string Problem;
  const Target *Amdgpu = TargetRegistry::lookupTarget(Name, Problem);
  if (!Amdgpu)
    return Fail(Problem);
  Decoder Machine(*Amdgpu, Name, Processor);
  if (!Machine.isAvailable())
    return Fail("LLVM cannot disassemble " + Processor +
                "; audit the assembly");

  Counted.beginUnit(In.nameFor(Processor));
  if (Error E = readSections(Base, Machine, Counted))
    return Fail(toString(std::move(E)));
  return Error::success();
}
