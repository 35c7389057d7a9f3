//===- Probe.cpp - Machine code that counts a block's runs ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Probe.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace weft::profile;

static constexpr unsigned JumpBytes = 5;
static constexpr uint8_t JumpOpcode = 0xE9, TrapOpcode = 0xCC;

/// The condition of a plain conditional jump, in either of its encodings.
static std::optional<uint8_t> conditionOf(ArrayRef<uint8_t> Bytes) {
  if (Bytes.size() == 2 && Bytes[0] >> 4 == 7)
    return Bytes[0] & 15;
  if (Bytes.size() == 6 && Bytes[0] == 0x0F && Bytes[1] >> 4 == 8)
    return Bytes[1] & 15;
  return std::nullopt;
}

/// Where the displacement from the instruction's end is among its bytes.
static std::optional<size_t> displacementIn(const Instruction &I,
                                            ArrayRef<uint8_t> Bytes) {
  std::optional<size_t> Found;
  for (size_t At = 2; At + 4 <= Bytes.size(); ++At)
    if (support::endian::read32le(&Bytes[At]) ==
            uint32_t(I.Memory->Displacement - I.end()) &&
        std::exchange(Found, At))
      return std::nullopt;
  return Found;
}

static bool canMove(const Instruction &I, ArrayRef<uint8_t> Bytes) {
  if (I.Goes == Flow::Branch)
    return conditionOf(Bytes).has_value();
  if (I.Goes == Flow::Jump)
    return I.Target.has_value();
  // Padding in front of a landing pad is in its block, but does not run.
  if (I.Goes != Flow::Next || I.isPadding() || I.Mnemonic == "endbr64" ||
      I.Mnemonic == "syscall")
    return false;
  return !I.Memory || !I.Memory->IsRipRelative || displacementIn(I, Bytes);
}

std::optional<Probe> Probe::plan(const ControlFlow &Function, const Block &B) {
  const ElfFile &File = *Function.File.file();
  // A single instruction is safe even if a jump lands somewhere unforeseen.
  size_t MostMoved = Function.HasUnknownTargets ? 1 : JumpBytes;
  for (size_t Count = 1; Count <= MostMoved; ++Count)
    for (size_t First = 0; First + Count <= B.Code.size(); ++First) {
      ArrayRef<Instruction> Moved = B.Code.slice(First, Count);
      uint64_t Size = Moved.back().end() - Moved.front().Address;
      if (Size >= JumpBytes && all_of(Moved, [&](const Instruction &I) {
            return canMove(I, File.bytesAt(I.Address).take_front(I.Size));
          }))
        return Probe(Moved,
                     File.bytesAt(Moved.front().Address).take_front(Size));
    }
  return std::nullopt;
}

namespace {
struct Assembler {
  uint64_t Start;
  std::vector<uint8_t> Bytes = {};
  bool Reaches = true;

  void emit(ArrayRef<uint8_t> Code) { append_range(Bytes, Code); }
  void emit(ArrayRef<uint8_t> Code, uint32_t Operand) {
    emit(Code);
    Bytes.resize(Bytes.size() + 4);
    support::endian::write32le(&Bytes[Bytes.size() - 4], Operand);
  }
  /// Makes the displacement at \p At, in the last instruction, lead to
  /// \p Target.
  void aim(size_t At, uint64_t Target) {
    auto Distance = int64_t(Target - Start - Bytes.size());
    Reaches &= isInt<32>(Distance);
    support::endian::write32le(&Bytes[At], Distance);
  }
  void jump(ArrayRef<uint8_t> Opcode, uint64_t Target) {
    emit(Opcode, 0);
    aim(Bytes.size() - 4, Target);
  }
};
} // namespace

std::optional<Probe::Patch> Probe::encode(uint64_t SiteAddress,
                                          uint64_t StubAddress,
                                          uint32_t CounterOffset) const {
  Assembler Stub{StubAddress}, Jump{SiteAddress};
  // The function may keep data in the 128 bytes below its stack pointer.
  Stub.emit({0x48, 0x8D, 0x64, 0x24, 0x80}); // lea rsp, [rsp-128]
  Stub.emit({0x50});                         // push rax
  Stub.emit({0x65, 0x48, 0x8B, 0x04, 0x25}, CounterOffset); // mov rax, gs:[n]
  Stub.emit({0x48, 0x8D, 0x40, 0x01});                      // lea rax, [rax+1]
  Stub.emit({0x65, 0x48, 0x89, 0x04, 0x25}, CounterOffset); // mov gs:[n], rax
  Stub.emit({0x58});                                        // pop rax
  Stub.emit({0x48, 0x8D, 0xA4, 0x24}, 128); // lea rsp, [rsp+128]

  uint64_t Bias = SiteAddress - address();
  for (const Instruction &I : Moved) {
    ArrayRef<uint8_t> Bytes = Original.slice(I.Address - address(), I.Size);
    size_t Begin = Stub.Bytes.size();
    if (I.Goes == Flow::Branch)
      Stub.jump({0x0F, uint8_t(0x80 | *conditionOf(Bytes))}, *I.Target + Bias);
    else if (I.Goes == Flow::Jump)
      Stub.jump({JumpOpcode}, *I.Target + Bias);
    else
      Stub.emit(Bytes);
    if (I.Memory && I.Memory->IsRipRelative)
      Stub.aim(Begin + *displacementIn(I, Bytes),
               I.Memory->Displacement + Bias);
  }
  Stub.jump({JumpOpcode}, SiteAddress + Original.size());
  Jump.jump({JumpOpcode}, StubAddress);
  Jump.Bytes.resize(Original.size(), TrapOpcode);
  if (!Stub.Reaches || !Jump.Reaches)
    return std::nullopt;
  return Patch{std::move(Jump.Bytes), std::move(Stub.Bytes)};
}
