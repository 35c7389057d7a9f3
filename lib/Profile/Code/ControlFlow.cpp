//===- ControlFlow.cpp - A function's blocks, from its machine code -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"

#include "Binary/Names.h"

#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace weft::profile;

/// Beyond this, it is data or many functions with no bounds between them.
static constexpr uint64_t MaxFunctionBytes = 1 << 20;

unsigned Block::flops() const {
  unsigned Sum = 0;
  for (const Instruction &I : Code)
    Sum += I.Flops;
  return Sum;
}

static std::vector<Instruction>
decodeAll(const ElfFile &File, AddressRange Range, const Processor &Cpu) {
  std::vector<Instruction> Code;
  ArrayRef<uint8_t> Bytes = File.bytesAt(Range.Begin).take_front(Range.size());
  if (Bytes.size() <= MaxFunctionBytes)
    for (size_t At = 0; At < Bytes.size(); At += Code.back().Size)
      Code.push_back(Cpu.decode(Bytes.drop_front(At), Range.Begin + At));
  return Code;
}

static bool isDirectJump(const Instruction &I) {
  return I.Target && I.Goes != Flow::Call;
}

ControlFlow::ControlFlow(Binary &File, const Symbol &Function,
                         const Processor &Cpu)
    : File(File), Parts{Function},
      Instructions(decodeAll(*File.file(), Function.Range, Cpu)) {
  addColdParts(Cpu);
  examineCalls(Cpu);
  formBlocks();
}

/// A tail call goes to a function's start, and never comes back to the middle
/// of its caller.
void ControlFlow::addColdParts(const Processor &Cpu) {
  AddressRange Own = Parts.front().Range;
  std::map<uint64_t, Symbol> Reached;
  for (const Instruction &I : Instructions)
    if (isDirectJump(I) && !Own.contains(*I.Target))
      if (std::optional<Symbol> Other = File.functionAt(*I.Target))
        Reached.emplace(Other->Range.Begin, *Other);
  auto ComesBack = [&](const Instruction &I) {
    return isDirectJump(I) && Own.contains(*I.Target) && *I.Target != Own.Begin;
  };
  for (const Symbol &Other : make_second_range(Reached)) {
    if (Other.Range.Begin < Own.End && Own.Begin < Other.Range.End)
      continue;
    std::vector<Instruction> Code = decodeAll(*File.file(), Other.Range, Cpu);
    // A cold part may be entered at its start, and nowhere else.
    StringRef Name = Parts.front().Name;
    if (any_of(Code, ComesBack) ||
        (Name.contains(".cold") && Name.split(".cold").first == Other.Name)) {
      Parts.push_back(Other);
      append_range(Instructions, Code);
    }
  }
  stable_sort(Parts, [](const Symbol &A, const Symbol &B) {
    return std::pair(!A.Name.contains(".cold"), A.Range.size()) >
           std::pair(!B.Name.contains(".cold"), B.Range.size());
  });
  sort(Instructions, [](const Instruction &A, const Instruction &B) {
    return A.Address < B.Address;
  });
}

/// Falling through such a call would join unrelated code, and make up loops.
static bool neverReturns(StringRef Callee) {
  return is_contained({"abort", "exit", "_exit", "_Exit", "quick_exit",
                       "pthread_exit", "longjmp", "siglongjmp", "__longjmp_chk",
                       "__assert_fail", "__stack_chk_fail", "__cxa_throw",
                       "__cxa_rethrow", "_Unwind_Resume", "_ZSt9terminatev"},
                      Callee) ||
         Callee.contains("__throw_") || Callee.starts_with("_gfortran_stop_") ||
         Callee.starts_with("_gfortran_runtime_error") ||
         Callee.starts_with("_gfortran_os_error") ||
         Callee.starts_with("_FortranAStopStatement") ||
         Callee.starts_with("_FortranAReportFatal");
}

/// The same for a function of this file. Those that end the program are short.
static bool hasNoWayOut(Binary &File, uint64_t Address, const Processor &Cpu) {
  constexpr uint64_t MaxBytes = 512;
  std::optional<Symbol> Callee = File.functionAt(Address);
  if (!Callee || Callee->Range.Begin != Address ||
      Callee->Range.size() > MaxBytes)
    return false;
  std::vector<Instruction> Code = decodeAll(*File.file(), Callee->Range, Cpu);
  return !Code.empty() && Code.back().Goes != Flow::Next &&
         none_of(Code, [&](const Instruction &I) {
           if (I.Goes == Flow::Jump || I.Goes == Flow::Branch)
             return !I.Target || !Callee->Range.contains(*I.Target);
           return I.Mnemonic == "ret" || I.Mnemonic == "(bad)";
         });
}

void ControlFlow::examineCalls(const Processor &Cpu) {
  std::map<uint64_t, bool> Stops;
  for (Instruction &I : Instructions) {
    if (I.Goes != Flow::Call)
      continue;
    bool UsesSlot = I.Memory && I.Memory->IsRipRelative;
    StringRef Callee = I.Target   ? File.calleeAt(*I.Target)
                       : UsesSlot ? File.calleeAt(I.Memory->Displacement)
                                  : "";
    if (!Callee.empty())
      I.Text += " <" + sourceNameOf(Callee) +
                Callee.substr(Callee.find('.', 1)).str() + ">";
    if (I.Target && !Stops.count(*I.Target))
      Stops[*I.Target] = hasNoWayOut(File, *I.Target, Cpu);
    if (neverReturns(Callee) || (I.Target && Stops[*I.Target]))
      I.Goes = Flow::Stop;
  }
}

const Instruction *ControlFlow::instructionAt(uint64_t Address) const {
  auto It = partition_point(
      Instructions, [&](const Instruction &I) { return I.Address < Address; });
  return It != Instructions.end() && It->Address == Address ? &*It : nullptr;
}

/// Entries are addresses, or 32-bit offsets from the table.
std::vector<uint64_t> ControlFlow::readTable(uint64_t Table,
                                             unsigned EntryBytes) const {
  ArrayRef<uint8_t> Bytes = File.file()->bytesAt(Table);
  // It ends where the function's next constant starts, at the latest.
  for (const Instruction &I : Instructions)
    if (I.Memory && !I.Memory->Base && uint64_t(I.Memory->Displacement) > Table)
      Bytes = Bytes.take_front(I.Memory->Displacement - Table);
  std::vector<uint64_t> Targets;
  for (; Bytes.size() >= EntryBytes; Bytes = Bytes.drop_front(EntryBytes)) {
    uint64_t Target =
        EntryBytes == 8
            ? support::endian::read64le(Bytes.data())
            : Table + int32_t(support::endian::read32le(Bytes.data()));
    if (!File.file()->codeSectionAt(Target))
      break;
    if (instructionAt(Target))
      Targets.push_back(Target);
  }
  return Targets;
}

std::vector<uint64_t> ControlFlow::targetsOf(const Instruction &Jump) const {
  if (Jump.Target)
    return {*Jump.Target};
  // A switch loads from its table shortly before it jumps.
  constexpr size_t Window = 8;
  std::vector<uint64_t> Targets;
  for (const Instruction &Load :
       reverse(ArrayRef(Instructions.data(), &Jump + 1).take_back(Window))) {
    if (!Load.Memory || !Load.Memory->IsLoad || !Load.Memory->Index)
      continue;
    const MemoryOperand &M = *Load.Memory;
    if (!M.Base)
      return readTable(M.Displacement, 8);
    for (const Instruction &Lea : Instructions)
      if (Lea.Computes == Operation::LoadAddress && Lea.Memory->IsRipRelative &&
          Lea.Writes & M.registers() && M.Bytes == 4)
        append_range(Targets, readTable(Lea.Memory->Displacement, 4));
    break;
  }
  return Targets;
}

std::optional<unsigned> ControlFlow::blockAt(uint64_t Address) const {
  auto It = partition_point(
      Blocks, [&](const Block &B) { return B.Code.back().end() <= Address; });
  if (It == Blocks.end() || Address < It->Code.front().Address)
    return std::nullopt;
  return It - Blocks.begin();
}

void ControlFlow::formBlocks() {
  std::map<const Instruction *, std::vector<uint64_t>> Jumps;
  std::set<uint64_t> Starts;
  for (const Symbol &Part : Parts)
    Starts.insert(Part.Range.Begin);
  for (const Instruction &I : Instructions) {
    HasUnknownTargets |= I.Mnemonic == "(bad)";
    if (I.Goes != Flow::Next && I.Goes != Flow::Call)
      Starts.insert(I.end());
    if (I.Goes == Flow::Branch || I.Goes == Flow::Jump)
      for (uint64_t Target : Jumps[&I] = targetsOf(I))
        Starts.insert(Target);
  }
  for (const Instruction &I : Instructions)
    if (Blocks.empty() || Starts.count(I.Address))
      Blocks.push_back({ArrayRef(I), {}, {}});
    else
      Blocks.back().Code = {Blocks.back().Code.begin(), &I + 1};
  Entry = blockAt(Parts.front().Range.Begin).value_or(0);

  auto Connect = [&](unsigned From, uint64_t Target) {
    std::optional<unsigned> To = blockAt(Target);
    HasUnknownTargets |= To && !instructionAt(Target);
    if (To && !is_contained(Blocks[From].Successors, *To)) {
      Blocks[From].Successors.push_back(*To);
      Blocks[*To].Predecessors.push_back(From);
    }
  };
  std::vector<unsigned> Unresolved;
  for (auto [Index, B] : enumerate(Blocks)) {
    const Instruction &Last = B.Code.back();
    if (Last.Goes != Flow::Jump && Last.Goes != Flow::Stop)
      Connect(Index, Last.end());
    for (uint64_t Target : Jumps[&Last])
      Connect(Index, Target);
    if (Last.Goes == Flow::Jump && Jumps[&Last].empty() &&
        !(Last.Memory && Last.Memory->IsRipRelative))
      Unresolved.push_back(Index);
  }

  // A computed goto is taken to reach whatever nothing else does.
  std::vector<uint64_t> Orphans;
  for (auto [Index, B] : enumerate(Blocks))
    if (Index != Entry && B.Predecessors.empty() &&
        !all_of(B.Code, std::mem_fn(&Instruction::isPadding)))
      Orphans.push_back(B.Code.front().Address);
  HasUnknownTargets |= !Unresolved.empty();
  for (unsigned From : Unresolved)
    for (uint64_t Target : Orphans)
      Connect(From, Target);
}
