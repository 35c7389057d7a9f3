//===- EntryConditions.cpp - What the guard must establish ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EntryConditions.h"

#include "Delinearize.h"
#include "RowConditions.h"
#include "weft/Analysis/ColdExits.h"
#include "weft/Analysis/Refusal.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace weft;

static constexpr unsigned MaxOverlapChecks = 400;

namespace {
class Collector {
public:
  Collector(Region &R, const FunctionAnalyses &FA, ControlFlow &Flow,
            MemoryAccesses &Memory)
      : R(R), FA(FA), Flow(Flow), Memory(Memory) {}

  void assumeNoWrap();
  Error hoistInputs();
  Error assumeNoOverlap();

private:
  isl::set representable();
  isl::set surelyRuns(const BasicBlock *BB);
  Error hoist(Value *V);
  void addParameters(const isl::set &Points, SmallVectorImpl<Value *> &Needs);
  bool mayPrecede(const StoreInst &Store, LoadInst &Load);
  Error listHazards(Hoisted &H, LoadInst &Load);
  bool mayBeStale(Value *V, LoadInst &User, bool IsAddress,
                  SmallPtrSetImpl<Value *> &Seen);

  Region &R;
  const FunctionAnalyses &FA;
  ControlFlow &Flow;
  MemoryAccesses &Memory;
  /// For each block, the parameters for which the model of it is wrong.
  std::vector<std::pair<const BasicBlock *, isl::set>> Violations;
  SmallPtrSet<const Value *, 16> Started, Finished;
  DenseSet<std::pair<const Container *, const StoreInst *>> Checked;
};
} // namespace

/// The values that parameters can have, given their types.
isl::set Collector::representable() {
  isl::set Context = universe(R.Isl.get(), 0);
  for (const auto &[Name, Product] : R.islParameters()) {
    unsigned Bits =
        R.Inputs[Product.front().Index]->getType()->getIntegerBitWidth();
    if (Product.size() > 1 || Bits > Region::ParameterBits)
      continue;
    isl::pw_aff P = R.toAffine(Product.front(), 0);
    Context =
        Context.intersect(P.ge_set(R.toAffine(Bits > 1 ? minIntN(Bits) : 0, 0)))
            .intersect(P.le_set(R.toAffine(Bits > 1 ? maxIntN(Bits) : 1, 0)));
  }
  return Context.params();
}

void Collector::assumeNoWrap() {
  for (const auto &[Entry, Never] : Flow.Excluded)
    Violations.emplace_back(Entry,
                            Never.intersect(Flow.facts(Entry).Domain).params());

  ArrayRef<RangeAssumption> All = Flow.Values.Assumptions;
  for (auto [Index, A] : enumerate(All)) {
    const isl::set &Domain = Flow.facts(A.Block).Domain;
    if (any_of(All.take_front(Index), [&, &A = A](const RangeAssumption &B) {
          return std::tie(A.Value, A.Bits, A.IsSigned) ==
                     std::tie(B.Value, B.Bits, B.IsSigned) &&
                 Flow.facts(B.Block).Domain.get() == Domain.get() &&
                 (A.Block == B.Block || A.Value.isAffine() ||
                  !Flow.facts(B.Block).IsMasked);
        }))
      continue;
    int64_t Min = A.IsSigned ? minIntN(A.Bits) : 0;
    int64_t Max = A.IsSigned || A.Bits == 64 ? maxIntN(A.Bits)
                                             : int64_t(maxUIntN(A.Bits));
    unsigned Rank = rankOf(Domain);
    if (!A.Value.isAffine()) {
      Shape Parts = delinearize(R, FlatAccess{A.Value, Domain, {}});
      isl::map Values = isl::map::from_domain(Domain);
      for (const Polynomial &Part : Parts.Subscripts.front())
        Values = Values.flat_range_product(
            isl::map::from_pw_aff(R.toAffine(Part, Rank)));
      R.Assumed.Indices.push_back(
          {{Parts.Strides, {boundingBox(Values.range())}},
           Min,
           Max,
           A.Value,
           Flow.facts(A.Block).IsMasked ? A.Block : nullptr});
      continue;
    }
    // Bounded parameters keep an affine value far from the ends of 64 bits.
    isl::pw_aff Value = R.toAffine(A.Value, Rank);
    auto Violate = [&, Block = A.Block](const isl::set &Outside) {
      Violations.emplace_back(Block, Outside.intersect(Domain).params());
    };
    if (A.Bits < 60 || !A.IsSigned)
      Violate(Value.lt_set(R.toAffine(Min, Rank)));
    if (A.Bits < 60)
      Violate(Value.gt_set(R.toAffine(Max, Rank)));
  }

  isl::set Context =
      Violations.empty() ? universe(R.Isl.get(), 0).params() : representable();
  erase_if(Violations,
           [&](auto &V) { return isEmpty(V.second.intersect(Context)); });
  isl::set Violated = isl::set::empty(Context.get_space());
  for (auto &[Block, Parameters] : Violations) {
    Parameters = Parameters.gist(Context);
    Violated = Violated.unite(Parameters);
  }
  R.Assumed.Violated = Violated.coalesce();
}

/// Domains are exact only while nothing has wrapped on the way to the block.
isl::set Collector::surelyRuns(const BasicBlock *BB) {
  isl::set Diverted = Flow.divertedBefore(BB);
  // What comes before a loop's exit test runs as soon as the loop is entered.
  for (const Loop *L = FA.LI.getLoopFor(BB);
       R.Nest.contains(BB) && !(R.IsSequence && L == &R.Nest) &&
       FA.DT.dominates(BB, exitTestOf(*L));
       L = L->getParentLoop())
    BB = L->getLoopPreheader();
  isl::set When = Flow.facts(BB).Domain.params().subtract(Diverted);
  ArrayRef<BasicBlock *> Earlier =
      Flow.blocks().take_until([&](const BasicBlock *B) { return B == BB; });
  for (const auto &[Block, Parameters] : Violations)
    if (is_contained(Earlier, Block))
      When = When.subtract(Parameters);
  return When.coalesce();
}

void Collector::addParameters(const isl::set &Points,
                              SmallVectorImpl<Value *> &Needs) {
  isl::set Used = isl::manage(isl_set_drop_unused_params(Points.copy()));
  for (unsigned N : seq(countOf(Used.dim(isl::dim::param))))
    if (isl::id Id = Used.get_dim_id(isl::dim::param, N); !Id.is_null())
      for (Symbol S : R.monomialOf(Id))
        Needs.push_back(R.Inputs[S.Index]);
}

bool Collector::mayPrecede(const StoreInst &Store, LoadInst &Load) {
  return none_of(Flow.Fixed.spellingsOf(&Load), [&](const LoadInst *Same) {
    return FA.DT.dominates(Same, &Store);
  });
}

/// Whether a store might change a load behind \p V before the loops get to
/// \p User. The guard would notice, but only after the prologue has loaded
/// through the old value.
bool Collector::mayBeStale(Value *V, LoadInst &User, bool IsAddress,
                           SmallPtrSetImpl<Value *> &Seen) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !R.Nest.contains(I) || !Seen.insert(I).second)
    return false;
  auto *Load = dyn_cast<LoadInst>(I);
  // One field of an object vouches for the others.
  if (Load && (IsAddress || getUnderlyingObject(Load->getPointerOperand()) !=
                                getUnderlyingObject(User.getPointerOperand())))
    for (const StoreInst *Store : Flow.Fixed.stores())
      if (mayPrecede(*Store, User) &&
          Flow.Fixed.mayAlias(Load->getPointerOperand(), Load,
                              Store->getPointerOperand(), Store))
        return true;
  return any_of(I->operands(), [&](Value *Operand) {
    return mayBeStale(Operand, User, IsAddress, Seen);
  });
}

/// Has the prologue check, in front of \p Load, that the stores which may come
/// before it miss all that has been loaded so far. That includes what says
/// where they go, so none of them can be the first to stray.
Error Collector::listHazards(Hoisted &H, LoadInst &Load) {
  auto Refuse = [&] {
    return refuse(Reason::UnsupportedOperation, &Load,
                  "a chain of loads that the nest might overwrite");
  };
  std::vector<const StoreInst *> Stores;
  for (const StoreInst *Store : Flow.Fixed.stores()) {
    if (!Flow.runs(Store->getParent()) || !mayPrecede(*Store, Load))
      continue;
    const Container *Data = Memory.containerOf(*Store);
    if (!Data || !Data->Tables.empty())
      return Refuse();
    std::vector<Memlet *> Writes = R.memletsOf(*Data);
    erase_if(Writes, [&](const Memlet *M) { return M->Origin != Store; });
    if (Writes.empty() || Data->isTemporary())
      continue;
    isl::set Elements = isl::manage(
        isl_set_drop_unused_params(touchedElements(Writes).release()));
    SmallVector<Value *> Needs = {Data->Base};
    addParameters(Elements, Needs);
    for (const Polynomial &Stride : Data->Strides)
      for (const auto &[Product, Unused] : Stride.terms())
        for (Symbol S : Product)
          Needs.push_back(R.Inputs[S.Index]);
    for (Value *Need : Needs)
      if (errorToBool(hoist(Need)))
        return Refuse();
    Stores.push_back(Store);
    H.Hazards.push_back({Data, {Data->Strides, {boundingBox(Elements)}}, {}});
  }
  for (auto [Store, Hazard] : zip_equal(Stores, H.Hazards))
    for (const Container &Cell : R.Containers)
      if (Cell.HoistedLoad && Finished.contains(Cell.HoistedLoad) &&
          Flow.Fixed.mayAlias(Cell.Base, Cell.HoistedLoad, Hazard.Data->Base,
                              Store) &&
          Checked.insert({&Cell, Store}).second)
        Hazard.Cells.push_back(&Cell);
  erase_if(H.Hazards, [](const auto &Hazard) { return Hazard.Cells.empty(); });
  return Error::success();
}

/// Lists the loads that \p V needs, each after those that it depends on.
Error Collector::hoist(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !R.Nest.contains(I) || Finished.contains(I))
    return Error::success();
  if (!Started.insert(I).second)
    return refuse(Reason::UnknownTripCount, I);
  Hoisted H{I, {}, {}, {}};
  for (Value *Operand : I->operands())
    H.Operands.push_back(Flow.Fixed.get(Operand));
  SmallVector<Value *> Needs = H.Operands;
  bool IsAtRisk = false;

  if (auto *Load = dyn_cast<LoadInst>(I)) {
    H.When = universe(R.Isl.get(), 0).params();
    if (!isSafeToSpeculativelyExecute(Load)) {
      H.When = H.When.complement();
      ArrayRef<LoadInst *> Spellings = Flow.Fixed.spellingsOf(Load);
      for (const LoadInst *Same : Spellings)
        if (none_of(Spellings, [&](const LoadInst *Other) {
              return FA.DT.dominates(Other, Same);
            }))
          H.When = H.When.unite(surelyRuns(Same->getParent())).coalesce();
      H.When = isl::manage(isl_set_drop_unused_params(H.When.release()));
    }
    addParameters(H.When, Needs);

    SmallPtrSet<Value *, 8> Seen;
    IsAtRisk =
        !isSafeToSpeculativelyExecute(Load) && any_of(Needs, [&](Value *Need) {
          return mayBeStale(Need, *Load, Need == H.Operands.front(), Seen);
        });

    Container &Cell = R.createTemporary("invariant", 0, 0);
    Cell.Base = H.Operands.front();
    Cell.ElementBytes = I->getDataLayout().getTypeStoreSize(I->getType());
    Cell.HoistedLoad = Load;
  }
  for (Value *Need : Needs)
    if (Error E = hoist(Need))
      return E;
  if (Error E =
          IsAtRisk ? listHazards(H, *cast<LoadInst>(I)) : Error::success())
    return E;
  Finished.insert(I);
  R.Prologue.push_back(std::move(H));
  return Error::success();
}

Error Collector::hoistInputs() {
  for (Value *Input : R.Inputs)
    if (Error E = hoist(Input))
      return E;
  return Error::success();
}

Error Collector::assumeNoOverlap() {
  std::vector<const Container *> Arrays;
  for (const Container &C : R.Containers)
    if (!C.isTemporary() && (C.HoistedLoad || !R.memletsOf(C).empty()) &&
        none_of(R.Results,
                [&](const Result &Out) { return Out.Slot == C.Base; }))
      Arrays.push_back(&C);
  for (auto [Index, A] : enumerate(Arrays))
    for (const Container *B : drop_begin(Arrays, Index + 1))
      if (A->Tables.empty() && B->Tables.empty() &&
          (R.isWritten(*A) || R.isWritten(*B)) && Memory.mayOverlap(*A, *B)) {
        R.Assumed.Disjoint.emplace_back(A, B);
        R.Inputs.insert(A->Base);
        R.Inputs.insert(B->Base);
      }
  if (R.Assumed.Disjoint.size() > MaxOverlapChecks)
    return refuse(Reason::TooLarge, nullptr,
                  std::to_string(MaxOverlapChecks) + " overlap checks");
  if (Error E = assumeRowsApart(R, Memory, Arrays))
    return E;

  for (const Container *C : Arrays) {
    bool IsWritten = R.isWritten(*C);
    bool MayBeErrno = R.setsErrno() && C->ElementBytes <= sizeof(int);
    if (MayBeErrno)
      R.Inputs.insert(C->Base);
    auto Involves = [&](const Assumptions::Layer &L) {
      return L.Data == C || is_contained(L.Cells, C);
    };
    if (!IsWritten && !MayBeErrno && none_of(R.Assumed.Layers, Involves) &&
        none_of(R.Assumed.Disjoint,
                [&](auto Pair) { return Pair.first == C || Pair.second == C; }))
      continue;
    R.Assumed.Footprints.push_back(
        {C, C->HoistedLoad ? isl::set() : touchedElements(R.memletsOf(*C)),
         IsWritten && C->Strides.size() > C->Tables.size() + 1});
  }
  return Error::success();
}

Error weft::collectEntryConditions(Region &R, const FunctionAnalyses &FA,
                                   ControlFlow &Flow, MemoryAccesses &Memory) {
  if (Error E = assumeEvenRows(R, FA, Flow, Memory))
    return E;
  Collector C(R, FA, Flow, Memory);
  C.assumeNoWrap();
  if (Error E = C.hoistInputs())
    return E;
  if (Error E = checkPrologueForEvenRows(R, Flow, Memory))
    return E;
  return C.assumeNoOverlap();
}
