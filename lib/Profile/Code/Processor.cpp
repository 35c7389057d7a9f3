//===- Processor.cpp - LLVM's disassembler and scheduling model -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Processor.h"

#include "Classify.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;
using namespace weft::profile;

namespace {
struct RegisterPart {
  std::optional<Register> Whole;
  unsigned Bits = 0;
};
} // namespace

struct Processor::Parts {
  std::string Name;
  unsigned WidestBits = 128;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Syntax;
  std::unique_ptr<MCInstrInfo> Opcodes;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  std::unique_ptr<MCContext> Context;
  std::unique_ptr<MCDisassembler> Disassembler;
  std::unique_ptr<MCInstPrinter> Printer;
  std::unique_ptr<MCInstrAnalysis> Analysis;
  /// By LLVM's number.
  std::vector<RegisterPart> RegisterParts;
  StringMap<unsigned> OpcodesByName;
  /// By scheduling class.
  std::map<unsigned, Cost> Costs;

  const Cost *costOf(const MCInst &Inst);
  const Cost *costOf(const Twine &Opcode);
  StringRef widthSuffix() const;
  void readText(const MCInst &Inst, Instruction &I) const;
  void readFlow(const MCInst &Inst, Instruction &I) const;
  void readMemory(const MCInst &Inst, unsigned First, Instruction &I) const;
  void readOperands(const MCInst &Inst, Instruction &I) const;
};

Processor::Processor(std::unique_ptr<Parts> MC) : MC(std::move(MC)) {}
Processor::Processor(Processor &&) noexcept = default;
Processor::~Processor() = default;

StringRef Processor::name() const { return MC->Name; }
unsigned Processor::widestVectorBits() const { return MC->WidestBits; }
unsigned Processor::issueWidth() const {
  return MC->Subtarget->getSchedModel().IssueWidth;
}

static RegisterPart partOf(MCRegister Reg, const MCRegisterInfo &Info) {
  StringRef Own = Info.getName(Reg);
  unsigned Number = Info.getEncodingValue(Reg);
  if (Own.substr(1).starts_with("MM") && Own.front() >= 'X')
    return {FirstVector + Number, 128U << (Own.front() - 'X')};
  if (Own.size() == 2 && Own.front() == 'K')
    return {FirstMask + Number};
  if (Own == "EFLAGS")
    return {Flags};
  if (Own.starts_with("ST") || Own == "FPSW")
    return {X87Stack};
  for (const MCRegisterClass &Class : Info.regclasses()) {
    if (!is_contained({"GR8", "GR16", "GR32", "GR64"},
                      StringRef(Info.getRegClassName(&Class))) ||
        !Class.contains(Reg) || Own == "RIP")
      continue;
    // ah is a part of rax, though it has the number of rsp.
    for (MCRegister Whole : Info.superregs(Reg))
      Number = Info.getEncodingValue(Whole);
    if (Number < FirstVector)
      return {Number, Class.getSizeInBits()};
  }
  return {};
}

static unsigned widestBitsOf(const MCSubtargetInfo &Subtarget, bool IsHost) {
  // A virtual machine may hide some of its processor's features.
  auto Has = [&](StringRef Feature) {
    return IsHost ? sys::getHostCPUFeatures().lookup(Feature)
                  : Subtarget.checkFeatures(("+" + Feature).str());
  };
  return Has("avx512f") ? 512 : Has("avx") ? 256 : 128;
}

Expected<Processor> Processor::create(StringRef Name) {
  InitializeAllTargetInfos();
  InitializeAllTargetMCs();
  InitializeAllDisassemblers();
  Triple X86("x86_64-linux-gnu");
  std::string Problem;
  const Target *T = TargetRegistry::lookupTarget(X86, Problem);
  if (!T)
    return createStringError(Problem);

  bool IsHost = Name.empty() || Name == "native";
  if (IsHost)
    Name = sys::getHostCPUName();
  SmallVector<StringRef> Valid;
  X86::fillValidCPUArchList(Valid, /*Only64Bit=*/true);
  if (!is_contained(Valid, Name) && !IsHost)
    return createStringError("unknown processor '" + Name +
                             "'; valid ones are " + join(Valid, ", "));

  auto MC = std::make_unique<Parts>();
  MC->Name = is_contained(Valid, Name) ? Name : "x86-64";
  MC->Registers.reset(T->createMCRegInfo(X86));
  MC->Syntax.reset(T->createMCAsmInfo(*MC->Registers, X86, {}));
  MC->Opcodes.reset(T->createMCInstrInfo());
  MC->Subtarget.reset(T->createMCSubtargetInfo(X86, MC->Name, ""));
  MC->Context = std::make_unique<MCContext>(
      X86, MC->Syntax.get(), MC->Registers.get(), MC->Subtarget.get());
  MC->Disassembler.reset(T->createMCDisassembler(*MC->Subtarget, *MC->Context));
  MC->Printer.reset(T->createMCInstPrinter(
      X86, /*SyntaxVariant=*/1, *MC->Syntax, *MC->Opcodes, *MC->Registers));
  MC->Printer->setPrintBranchImmAsAddress(true);
  MC->Analysis.reset(T->createMCInstrAnalysis(MC->Opcodes.get()));
  MC->WidestBits = widestBitsOf(*MC->Subtarget, IsHost);
  MC->RegisterParts.resize(MC->Registers->getNumRegs());
  for (unsigned Reg = 1; Reg < MC->Registers->getNumRegs(); ++Reg)
    MC->RegisterParts[Reg] = partOf(Reg, *MC->Registers);
  for (unsigned Opcode = 0; Opcode < MC->Opcodes->getNumOpcodes(); ++Opcode)
    MC->OpcodesByName[MC->Opcodes->getName(Opcode)] = Opcode;
  return Processor(std::move(MC));
}

const Cost *Processor::Parts::costOf(const MCInst &Inst) {
  const MCSchedModel &Model = Subtarget->getSchedModel();
  if (!Model.hasInstrSchedModel())
    return nullptr;
  unsigned Id = Opcodes->get(Inst.getOpcode()).getSchedClass();
  while (Id != 0 && Model.getSchedClassDesc(Id)->isVariant())
    Id = Subtarget->resolveVariantSchedClass(Id, &Inst, Opcodes.get(),
                                             Model.getProcessorID());
  const MCSchedClassDesc &Class = *Model.getSchedClassDesc(Id);
  if (!Class.isValid())
    return nullptr;
  auto [It, IsNew] = Costs.try_emplace(Id);
  Cost &C = It->second;
  if (!IsNew)
    return &C;
  C.MicroOps = Class.NumMicroOps;
  C.Latency = std::max(0, MCSchedModel::computeInstrLatency(*Subtarget, Class));
  for (const MCReadAdvanceEntry &Read : Subtarget->getReadAdvanceEntries(Class))
    C.ReadAdvance = std::clamp<double>(Read.Cycles, C.ReadAdvance, C.Latency);
  for (const MCWriteProcResEntry &Use :
       make_range(Subtarget->getWriteProcResBegin(&Class),
                  Subtarget->getWriteProcResEnd(&Class)))
    C.Pressure.emplace_back(
        Use.ProcResourceIdx,
        double(Use.ReleaseAtCycle - Use.AcquireAtCycle) /
            Model.getProcResource(Use.ProcResourceIdx)->NumUnits);
  return &C;
}

const Cost *Processor::Parts::costOf(const Twine &Opcode) {
  auto It = OpcodesByName.find(Opcode.str());
  if (It == OpcodesByName.end())
    return nullptr;
  // With registers that all differ, no model takes it for an idiom.
  MCInst Inst;
  Inst.setOpcode(It->second);
  for (const MCOperandInfo &Info : Opcodes->get(It->second).operands())
    Inst.addOperand(Info.RegClass < 0
                        ? MCOperand::createImm(0)
                        : MCOperand::createReg(Inst.getNumOperands() + 1));
  return costOf(Inst);
}

StringRef Processor::Parts::widthSuffix() const {
  return WidestBits == 512 ? "Z" : WidestBits == 256 ? "Y" : "";
}

const Cost *Processor::packedCostOf(const Instruction &I) const {
  std::string Name = StringRef(packedMnemonicOf(I)).upper();
  for (StringRef Form : {"rr", "r"})
    if (const Cost *C = MC->costOf(Name + MC->widthSuffix() + Form))
      return C;
  return nullptr;
}

const Cost &Processor::accessCost(bool IsStore, bool IsPacked) const {
  static const Cost Unknown = {1, 1, 0, {}};
  const Cost *C =
      MC->costOf((IsPacked ? "VMOVUPS" + MC->widthSuffix().str() : "MOVSD") +
                 (IsStore ? "mr" : "rm"));
  return C ? *C : Unknown;
}

void Processor::Parts::readText(const MCInst &Inst, Instruction &I) const {
  std::string Printed;
  raw_string_ostream OS(Printed);
  Printer->printInst(&Inst, I.end(), "", *Subtarget, OS);
  SmallVector<StringRef> Words;
  SplitString(Printed, Words);
  I.Text += join(Words, " ");
  for (StringRef Word : Words)
    if (!Word.starts_with("{") &&
        !is_contained({"lock", "rep", "repne", "notrack", "addr32"}, Word)) {
      I.Mnemonic = Word;
      break;
    }
}

void Processor::Parts::readFlow(const MCInst &Inst, Instruction &I) const {
  const MCInstrDesc &Desc = Opcodes->get(Inst.getOpcode());
  if (Desc.isCall())
    I.Goes = Flow::Call;
  else if (Desc.isConditionalBranch())
    I.Goes = Flow::Branch;
  else if (Desc.isBranch())
    I.Goes = Flow::Jump;
  else if (Desc.isReturn() || is_contained({"ud2", "hlt", "int3"}, I.Mnemonic))
    I.Goes = Flow::Stop;
  if (uint64_t Target = 0;
      Analysis->evaluateBranch(Inst, I.Address, I.Size, Target))
    I.Target = Target;
}

/// Reads the base, scale, index, displacement and segment.
void Processor::Parts::readMemory(const MCInst &Inst, unsigned First,
                                  Instruction &I) const {
  const MCInstrDesc &Desc = Opcodes->get(Inst.getOpcode());
  MemoryOperand &M = I.Memory.emplace();
  MCRegister Base = Inst.getOperand(First).getReg();
  M.Base = RegisterParts[Base].Whole;
  M.Scale = Inst.getOperand(First + 1).getImm();
  M.Index = RegisterParts[Inst.getOperand(First + 2).getReg()].Whole;
  M.IsRipRelative = Base == Registers->getProgramCounter();
  M.Displacement =
      Inst.getOperand(First + 3).getImm() + (M.IsRipRelative ? I.end() : 0);
  if (I.Mnemonic == "lea" || I.Mnemonic == "nop" ||
      StringRef(I.Mnemonic).starts_with("prefetch"))
    return;
  M.IsLoad = Desc.mayLoad();
  M.IsStore = Desc.mayStore() && I.Mnemonic != "push";
  // Only the printer knows the operand's size.
  M.Bytes = StringSwitch<unsigned>(StringRef(I.Text).split(" ptr").first)
                .EndsWith("zmmword", 64)
                .EndsWith("ymmword", 32)
                .EndsWith("xmmword", 16)
                .EndsWith("tbyte", 16)
                .EndsWith("qword", 8)
                .EndsWith("dword", 4)
                .EndsWith("word", 2)
                .Default(1);
  if (M.IsLoad)
    I.Sources.push_back({Operand::InMemory, 0});
}

static bool startsAddress(const MCInst &Inst, const MCInstrDesc &Desc,
                          unsigned First, StringRef Mnemonic) {
  if (First + 5 > std::min<unsigned>(Inst.size(), Desc.getNumOperands()))
    return false;
  return (Mnemonic == "lea" ||
          Desc.operands()[First].OperandType == MCOI::OPERAND_MEMORY) &&
         Inst.getOperand(First).isReg() && Inst.getOperand(First + 1).isImm() &&
         Inst.getOperand(First + 2).isReg() &&
         Inst.getOperand(First + 3).isImm();
}

void Processor::Parts::readOperands(const MCInst &Inst, Instruction &I) const {
  const MCInstrDesc &Desc = Opcodes->get(Inst.getOpcode());
  auto Add = [&](MCRegister Reg, bool IsWritten) {
    auto [Whole, Bits] = RegisterParts[Reg];
    if (!Whole)
      return;
    (IsWritten ? I.Writes : I.Reads) |= setOf(*Whole);
    if (!IsWritten)
      I.Sources.push_back({Operand::InRegister, *Whole});
    I.HasVectorOperand |= isVector(*Whole);
    I.RegisterBits = std::max(I.RegisterBits, Bits);
  };
  for (MCPhysReg Reg : Desc.implicit_uses())
    Add(Reg, /*IsWritten=*/false);
  for (unsigned N = 0; N < Inst.size(); ++N) {
    const MCOperand &Op = Inst.getOperand(N);
    if (N >= Desc.getNumDefs() && startsAddress(Inst, Desc, N, I.Mnemonic)) {
      readMemory(Inst, N, I);
      N += 4;
    } else if (Op.isReg()) {
      Add(Op.getReg(), N < Desc.getNumDefs());
    } else if (Op.isImm()) {
      I.Sources.push_back({Operand::Immediate, Op.getImm()});
    }
  }
  // It keeps the lower halves, which are what is in use.
  if (I.Mnemonic != "vzeroupper")
    for (MCPhysReg Reg : Desc.implicit_defs())
      Add(Reg, /*IsWritten=*/true);

  I.StackChange = I.Mnemonic == "push" ? -8 : I.Mnemonic == "pop" ? 8 : 0;
  if (I.StackChange != 0)
    I.Writes &= ~setOf(StackRegister);
  // All but rbx, rsp, rbp and r12 to r15.
  if (I.Goes == Flow::Call)
    I.Writes = (setOf(RegisterCount) - 1) & ~RegisterSet(0xF038);
}

weft::profile::Instruction Processor::decode(ArrayRef<uint8_t> Bytes,
                                             uint64_t Address) const {
  Instruction I;
  I.Address = Address;
  MCInst Inst;
  // LLVM takes some prefixes for instructions of their own.
  do {
    uint64_t Size = 0;
    Inst = MCInst();
    if (MC->Disassembler->getInstruction(Inst, Size, Bytes.drop_front(I.Size),
                                         I.end(),
                                         nulls()) != MCDisassembler::Success) {
      I.Size = 1;
      I.Mnemonic = I.Text = "(bad)";
      I.Goes = Flow::Stop;
      return I;
    }
    I.Text += I.Size > 0 ? " " : "";
    I.Size += Size;
    MC->readText(Inst, I);
  } while (MC->Opcodes->getName(Inst.getOpcode()).ends_with("_PREFIX"));
  MC->readFlow(Inst, I);
  MC->readOperands(Inst, I);
  I.Timing = MC->costOf(Inst);
  classify(I);
  return I;
}
