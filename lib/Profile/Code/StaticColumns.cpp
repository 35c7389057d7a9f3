//===- StaticColumns.cpp - What a loop's code says by itself --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StaticColumns.h"

#include "Cycles.h"
#include "Streams.h"

using namespace llvm;
using namespace weft::profile;

static constexpr const char *NothingToPack =
    "no instruction of its own could be packed";

namespace {
enum class Scenario : uint8_t {
  AsItIs,
  NoScalarInteger,
  FloatVectorised,
  AllVectorised
};

class LoopBody {
public:
  LoopBody(const MachineLoop &L, const Processor &Cpu);

  void addVectorColumns(Figures &Out) const;
  void addSpeedups(Figures &Out) const;

  Iteration Pass;

private:
  using Step = Iteration::Step;
  bool staysInPlace(const Step &S) const {
    return S.Address && Pass.variationOf(*S.Address) == Variation::None;
  }
  bool worksOnData(const Step &S) const;
  /// The part of the widest vector that \p I uses.
  double widthOf(const Instruction &I) const {
    return std::min(1.0, double(I.UsedBits) / Cpu.widestVectorBits());
  }
  Issue issueOf(const Step &S) const;
  void addPacked(const Step &S, bool PacksAccess,
                 std::vector<Issue> &Body) const;
  double cyclesIf(Scenario What) const;

  const Processor &Cpu;
  bool HasInnerLoops;
  std::set<const Instruction *> Packable;
  /// The instructions whose flags decide a branch.
  std::set<const Instruction *> Tests;
};
} // namespace

bool LoopBody::worksOnData(const Step &S) const {
  if (S.Address)
    return !staysInPlace(S);
  return any_of(S.Inputs, [&](const Sum *In) {
    return Pass.variationOf(*In) == Variation::Loaded;
  });
}

LoopBody::LoopBody(const MachineLoop &L, const Processor &Cpu)
    : Pass(L), Cpu(Cpu), HasInnerLoops(L.HasChildren) {
  const Instruction *SetsFlags = nullptr;
  for (const Step &S : Pass.steps()) {
    const Instruction &I = *S.Code;
    // Spills and constants are the same in a vector loop.
    if (I.Does == Work::FloatArithmetic || I.Does == Work::VectorInteger ||
        (I.Does == Work::VectorAccess && !staysInPlace(S)))
      Packable.insert(&I);
    if (I.Writes & setOf(Flags))
      SetsFlags = &I;
    if (I.Goes == Flow::Branch)
      Tests.insert(SetsFlags);
  }
  // Beside such work, integer instructions are taken for addressing.
  if (Packable.empty())
    for (const Step &S : Pass.steps())
      if (S.Code->Does == Work::ScalarInteger && S.Code->UsedBits > 0 &&
          worksOnData(S))
        Packable.insert(S.Code);
}

void LoopBody::addVectorColumns(Figures &Out) const {
  if (Packable.empty()) {
    Out[Column::VectorRatio] = Out[Column::VectorLength] =
        Figure::absent(NothingToPack);
    return;
  }
  double Packed = 0, Width = 0;
  for (const Instruction *I : Packable) {
    Packed += I->IsPacked;
    Width += widthOf(*I);
  }
  Out[Column::VectorRatio] = Figure::of(100 * Packed / Packable.size());
  Out[Column::VectorLength] = Figure::of(100 * Width / Packable.size());
}

Issue LoopBody::issueOf(const Step &S) const {
  const Instruction &I = *S.Code;
  Issue Own{I.Timing, 1, I.Reads, I.Memory ? I.Memory->registers() : 0,
            I.Writes};
  if (staysInPlace(S)) {
    Own.Loads = I.Memory->IsLoad ? S.Address : nullptr;
    Own.Stores = I.Memory->IsStore ? S.Address : nullptr;
  }
  return Own;
}

/// Adds this iteration's share of the packed instruction that would do \p S.
void LoopBody::addPacked(const Step &S, bool PacksAccess,
                         std::vector<Issue> &Body) const {
  const Instruction &I = *S.Code;
  Issue Packed = issueOf(S);
  Packed.Share = widthOf(I);
  if (Packed.Share < 1 && I.Does == Work::VectorAccess) {
    Packed.Timing = &Cpu.accessCost(I.Memory->IsStore, /*IsPacked=*/true);
  } else if (const Cost *Wide = Cpu.packedCostOf(I); Wide && Packed.Share < 1) {
    Packed.Timing = Wide;
    if (S.Address)
      Body.push_back({&Cpu.accessCost(/*IsStore=*/false, PacksAccess),
                      PacksAccess ? Packed.Share : 1});
  }
  Body.push_back(Packed);
}

double LoopBody::cyclesIf(Scenario What) const {
  // A vector iteration holds as many as its widest data allow.
  double LoopShare = 1;
  if (What == Scenario::AllVectorised && !Packable.empty()) {
    LoopShare = 0;
    for (const Instruction *I : Packable)
      LoopShare = std::max(LoopShare, widthOf(*I));
  }
  std::vector<Issue> Body;
  for (const Step &S : Pass.steps()) {
    const Instruction &I = *S.Code;
    bool IsPackable = Packable.count(&I);
    if (I.isPadding() || (What == Scenario::NoScalarInteger && !IsPackable &&
                          I.Does == Work::ScalarInteger && !Tests.count(&I)))
      continue;
    if (What == Scenario::AllVectorised ? IsPackable
                                        : What == Scenario::FloatVectorised &&
                                              I.Does == Work::FloatArithmetic) {
      addPacked(S, What == Scenario::AllVectorised, Body);
      continue;
    }
    Body.push_back(issueOf(S));
    Body.back().Share = LoopShare;
  }
  // No loop goes round more than once a cycle.
  return std::max(cyclesPerIteration(Body, Cpu.issueWidth()), LoopShare);
}

void LoopBody::addSpeedups(Figures &Out) const {
  // Such a loop only steers those inside it.
  std::string WhyAbsent =
      HasInnerLoops && Packable.empty() ? NothingToPack : "";
  for (const Step &S : Pass.steps())
    if (S.Code->Goes == Flow::Call)
      WhyAbsent = "the loop calls a function, whose cost is unknown";
    else if (!S.Code->Timing && !S.Code->isPadding() && WhyAbsent.empty())
      WhyAbsent =
          "LLVM's model of " + Cpu.name().str() + " has no " + S.Code->Mnemonic;
  double Now = WhyAbsent.empty() ? cyclesIf(Scenario::AsItIs) : 0;
  for (auto [Which, What] :
       {std::pair(Column::IfNoScalarInteger, Scenario::NoScalarInteger),
        std::pair(Column::IfFloatVectorised, Scenario::FloatVectorised),
        std::pair(Column::IfAllVectorised, Scenario::AllVectorised)})
    Out[Which] = WhyAbsent.empty()
                     ? Figure::estimate(std::max(1.0, Now / cyclesIf(What)))
                     : Figure::absent(WhyAbsent);
}

void weft::profile::addStaticColumns(const MachineLoop &L, const Processor &Cpu,
                                     Figures &Out) {
  LoopBody Body(L, Cpu);
  Body.addVectorColumns(Out);
  Body.addSpeedups(Out);
  countStreams(Body.Pass, Out);
}
