//===- CallFrames.cpp - Unwinding by a file's .eh_frame -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CallFrames.h"

#include "DebugInfo.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugFrame.h"

using namespace llvm;
using namespace weft::profile;
using dwarf::UnwindLocation;

CallFrames::~CallFrames() = default;

CallFrames::CallFrames(const ElfFile &File) : Dwarf(openDwarf(File)) {
  const DWARFDebugFrame *Table =
      expectedToOptional(Dwarf->getEHFrame()).value_or(nullptr);
  if (!Table)
    return;
  for (const dwarf::FrameEntry &Entry : Table->entries())
    if (const auto *Function = dyn_cast<dwarf::FDE>(&Entry))
      Entries.push_back(Function);
  sort(Entries, [](const dwarf::FDE *A, const dwarf::FDE *B) {
    return A->getInitialLocation() < B->getInitialLocation();
  });
  for (const dwarf::FDE *Entry : Entries)
    Functions.push_back(
        {Entry->getInitialLocation(),
         Entry->getInitialLocation() + Entry->getAddressRange()});
}

/// Understands a register plus an offset, and loads from there, which is what
/// realigned stacks and signal frames need.
template <class Rule>
static bool readExpression(const DWARFExpression &Expression, Rule &Out) {
  bool HasBase = false;
  for (const DWARFExpression::Operation &Op : Expression) {
    unsigned Base = Op.getCode() - dwarf::DW_OP_breg0;
    if (Op.isError())
      return false;
    if (HasBase && Op.getCode() == dwarf::DW_OP_deref) {
      ++Out.Loads;
    } else if (!HasBase && Base < Registers::Count) {
      Out.Base = Base;
      Out.Offset = Op.getRawOperand(0);
      HasBase = true;
    } else {
      return false;
    }
  }
  return HasBase;
}

template <class Rule>
static bool readLocation(const UnwindLocation &Where, Rule &Out) {
  Out.Loads = Where.getDereference();
  Out.Offset = Where.getOffset();
  switch (Where.getLocation()) {
  case UnwindLocation::CFAPlusOffset:
    Out.Base = Rule::FrameAddress;
    return true;
  case UnwindLocation::RegPlusOffset:
    Out.Base = Where.getRegister();
    return Where.getRegister() < Registers::Count;
  case UnwindLocation::DWARFExpr:
    return readExpression(*Where.getDWARFExpressionBytes(), Out);
  default:
    return false;
  }
}

CallFrames::Recipe CallFrames::recipeAt(uint64_t Address) const {
  auto After = partition_point(
      Functions, [&](const AddressRange &F) { return F.Begin <= Address; });
  if (After == Functions.begin() || !After[-1].contains(Address))
    return {};
  auto Table = expectedToOptional(
      dwarf::createUnwindTable(Entries[After - Functions.begin() - 1]));
  if (!Table)
    return {};
  const dwarf::UnwindRow *Row = nullptr;
  for (const dwarf::UnwindRow &Each : *Table)
    if (Each.hasAddress() && Each.getAddress() <= Address)
      Row = &Each;
  Rule Frame{Rule::FrameAddress, 0, 0, 0};
  if (!Row || !readLocation(Row->getCFAValue(), Frame))
    return {};

  Recipe Found{Outcome::Outermost, {Frame}};
  for (uint8_t Number = 0; Number < Registers::Count; ++Number)
    if (auto Where = Row->getRegisterLocations().getRegisterLocation(Number))
      if (Rule Saved{Number, 0, 0, 0}; readLocation(*Where, Saved)) {
        Found.Rules.push_back(Saved);
        if (Number == Registers::ProgramCounter)
          Found.Result = Outcome::Unwound;
      }
  return Found;
}

CallFrames::Outcome CallFrames::unwind(uint64_t Address, const StackCopy &Stack,
                                       Registers &State) {
  auto [It, IsNew] = Recipes.try_emplace(Address);
  if (IsNew)
    It->second = recipeAt(Address);
  if (It->second.Result != Outcome::Unwound)
    return It->second.Result;

  Registers Caller = State;
  uint64_t Frame = 0;
  for (const Rule &R : It->second.Rules) {
    uint64_t Value =
        (R.Base == Rule::FrameAddress ? Frame : State.Values[R.Base]) +
        R.Offset;
    unsigned Loads = R.Loads;
    for (; Loads > 0 && Value - Stack.Address < Stack.Bytes.size() / 8 * 8 &&
           Value % 8 == Stack.Address % 8;
         --Loads)
      Value = support::endian::read64le(&Stack.Bytes[Value - Stack.Address]);
    // In an epilogue, a register that is restored is still listed as saved.
    if (Loads > 0 && R.Register < Registers::ProgramCounter)
      continue;
    if (Loads > 0)
      return Outcome::Failed;
    if (R.Register == Rule::FrameAddress)
      Frame = Caller.Values[Registers::StackPointer] = Value;
    else
      Caller.Values[R.Register] = Value;
  }
  if (Caller.sp() <= State.sp())
    return Outcome::Failed;
  State = Caller;
  return Outcome::Unwound;
}
