//===- MemoryAccesses.cpp - Groups loads and stores into containers -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MemoryAccesses.h"

#include "Delinearize.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Analysis/SourceNames.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace weft;

RowTables &MemoryAccesses::tables() {
  if (!Tables)
    Tables.emplace(R, Flow);
  return *Tables;
}

Container &MemoryAccesses::createContainer(const RowPath &Path,
                                           unsigned ElementBytes) {
  std::string Name = arrayNameOf(Path.Root);
  if (Name.empty())
    Name = "array";
  // The user means the rows by the name, though the table is met first.
  for (Container &Table : R.Containers)
    if (Table.Name == Name && Table.Base == Path.Root &&
        Table.Tables.size() < Path.Tables.size())
      Table.Name = R.uniqueName(Name + ".table");
  Container &Data = R.createTemporary(Name, ElementBytes, 0);
  Data.Base = Path.Root;
  Data.Tables = Path.Tables;
  R.Inputs.insert(Path.Root);
  return Data;
}

Container &MemoryAccesses::createTable(const RowPath &Path) {
  Container &Data = createContainer(Path, 1);
  if (std::string Name = arrayNameOf(Path.Root); !Name.empty())
    Data.Name = Name;
  return Data;
}

void MemoryAccesses::noteEntries(const Container &Data, const RowPath &Path) {
  for (auto [Level, Load] : enumerate(Path.Loads))
    EntryLoads[{&Data, Level}].push_back(Load);
}

bool MemoryAccesses::add(Instruction &I) {
  std::optional<Address> Where =
      Flow.Values.address(getLoadStorePointerOperand(&I), I.getParent());
  Type *Ty = getLoadStoreType(&I);
  TypeSize Size = I.getDataLayout().getTypeAllocSize(Ty);
  if (!Where || Size.isScalable() || Size.isZero())
    return false;
  // The rest of a bit-field's element may be another member.
  if (I.getDataLayout().getTypeStoreSize(Ty) != Size && !Ty->isX86_FP80Ty())
    return false;
  std::optional<Polynomial> Offset = Flow.Values.Strides.inElements(
      Where->Bytes, int64_t(Size), Where->Base, I.getParent());
  if (!Offset)
    return false;

  std::optional<RowPath> Path = tables().follow(Where->Base, I.getParent());
  if (!Path)
    return false;

  auto It = find_if(R.Containers, [&](const Container &C) {
    return C.Base == Path->Root && C.Tables == Path->Tables &&
           C.ElementBytes == Size;
  });
  Container &Data =
      It != R.Containers.end() ? *It : createContainer(*Path, Size);
  noteEntries(Data, *Path);
  Accesses[&I] = {&Data, *Offset, {}, *Path};
  return true;
}

std::vector<const Instruction *>
MemoryAccesses::accessesTo(const Container &C) const {
  std::vector<const Instruction *> Found;
  for (const auto &[I, A] : Accesses)
    if (A.Data == &C)
      Found.push_back(I);
  return Found;
}

std::vector<MemoryAccesses::Probe>
MemoryAccesses::probesOf(const Assumptions::Layer &Layer) const {
  const Container &C = *Layer.Data;
  std::vector<Probe> Kept;
  // Accesses with the same alias tags give the same answers.
  auto Keep = [&](const Value *Object, const Instruction *I) {
    if (none_of(Kept, [&](Probe Other) {
          return !R.IsSequence && Other.first == Object &&
                 Other.second->getAAMetadata() == I->getAAMetadata();
        }))
      Kept.emplace_back(Object, I);
  };
  if (Layer.Level < C.Tables.size()) {
    for (const LoadInst *Load : EntryLoads.at({&C, Layer.Level}))
      Keep(Load->getPointerOperand(), Load);
    return Kept;
  }
  for (const auto &[I, A] : Accesses)
    if (A.Data == &C)
      Keep(C.Tables.empty() ? C.Base : A.Path.Loads.back(), I);
  if (Kept.empty())
    Kept.emplace_back(C.Base, C.HoistedLoad);
  return Kept;
}

bool MemoryAccesses::mayOverlap(const Assumptions::Layer &A,
                                const Assumptions::Layer &B) const {
  std::vector<Probe> Others = probesOf(B);
  for (auto [BaseX, X] : probesOf(A))
    for (auto [BaseY, Y] : Others)
      if (Flow.Fixed.mayAlias(BaseX, X, BaseY, Y))
        return true;
  return false;
}

/// Whether the type-based tag of \p I is that of a C array of numbers.
static bool isPlainNumber(const Instruction *I) {
  const MDNode *Tag = I->getMetadata(LLVMContext::MD_tbaa);
  if (!Tag || Tag->getOperand(0) != Tag->getOperand(1))
    return false;
  const auto *Name =
      dyn_cast<MDString>(cast<MDNode>(Tag->getOperand(1))->getOperand(0));
  return Name && is_contained({"short", "int", "long", "long long", "_Float16",
                               "float", "double", "long double"},
                              Name->getString());
}

/// A store gives allocated memory its own type, so a loop may convert an array
/// where it lies.
bool MemoryAccesses::mayConvertInPlace(const Container &A,
                                       const Container &B) const {
  auto IsPlain = [&](const Container &C) {
    return !C.HoistedLoad && C.Tables.empty() &&
           all_of(accessesTo(C), isPlainNumber);
  };
  return IsPlain(A) && IsPlain(B) &&
         Flow.Fixed.mayAlias(A.Base, nullptr, B.Base, nullptr);
}

bool MemoryAccesses::mayOverlap(const Container &A, const Container &B) const {
  return mayConvertInPlace(A, B) ||
         mayOverlap({&A, unsigned(A.Tables.size()), 0, {}},
                    {&B, unsigned(B.Tables.size()), 0, {}});
}

bool MemoryAccesses::areTwins(const Container &A, const Container &B) const {
  std::vector<const Instruction *> All = accessesTo(A);
  append_range(All, accessesTo(B));
  const Polynomial &Offset = Accesses.find(All.front())->second.Offset;
  std::vector<const SourceLoop *> Loops =
      Flow.loopsAround(All.front()->getParent());
  // The guard keeps rows apart only where they are written.
  const isl::set &Domain = Flow.facts(All.front()->getParent()).Domain;
  // Twins that are swept again and again would tie other statements to them.
  bool TiesNothing =
      all_of(seq<unsigned>(Loops.size()),
             [&](unsigned Dim) { return R.dependsOn(Offset, Dim); }) ||
      all_of(Flow.Fixed.stores(),
             [&](const StoreInst *Store) { return is_contained(All, Store); });
  auto InSameLoops = [&](const Instruction *I) {
    std::vector<const SourceLoop *> Own = Flow.loopsAround(I->getParent());
    return R.IsSequence ? Own.size() == Loops.size() : Own == Loops;
  };
  // A table of pointers is never the same array as one of numbers.
  auto HoldsPointers = [&](const Instruction *I) {
    return getLoadStoreType(I)->isPointerTy();
  };
  return A.Tables == B.Tables && all_equal(map_range(All, HoldsPointers)) &&
         A.ElementBytes == B.ElementBytes && any_of(All, IsaPred<StoreInst>) &&
         TiesNothing && !Loops.empty() &&
         R.dependsOn(Offset, Loops.size() - 1) &&
         all_of(All,
                [&](const Instruction *I) {
                  return Accesses.find(I)->second.Offset == Offset &&
                         InSameLoops(I) &&
                         (A.Strides.size() == 1 || Flow.facts(I->getParent())
                                                       .Domain.is_equal(Domain)
                                                       .is_true());
                }) &&
         A.Strides == B.Strides && mayOverlap(A, B);
}

/// Whether the guard can check the rows of \p I, and at a cost that can pay.
Error MemoryAccesses::checkRows(const Instruction &I, const RowPath &Path) {
  auto NotAffine = [&] {
    return refuse(isa<LoadInst>(I) ? Reason::NonAffineRead
                                   : Reason::NonAffineWrite,
                  &I, describeArrayOf(I));
  };
  // A table that the nest fills holds nothing yet that the guard may follow.
  for (const StoreInst *Store : Flow.Fixed.stores())
    for (const LoadInst *Load : Path.Loads)
      if (Store->getValueOperand()->getType()->isPointerTy() &&
          Flow.Fixed.mayAlias(Load->getPointerOperand(), Load,
                              Store->getPointerOperand(), Store))
        return NotAffine();

  // With a new row in every iteration, the check costs more than the loops.
  unsigned Choosing =
      count_if(seq(Flow.Values.depthOf(I.getParent())), [&](unsigned Dim) {
        return any_of(Path.Entries, [&](const Polynomial &Entry) {
          return R.dependsOn(Entry, Dim);
        });
      });
  if (all_of(Flow.blocks(), [&](const BasicBlock *BB) {
        return Flow.Values.depthOf(BB) <=
               std::min<size_t>(Choosing, Path.Entries.size());
      }))
    return NotAffine();

  const ControlFlow::BlockFacts &Facts = Flow.facts(I.getParent());
  if (Facts.IsMasked && !tables().areSurelyLoaded(Path, Facts.Domain))
    return refuse(Reason::ConditionalRow, &I, describeArrayOf(I));
  return Error::success();
}

/// Extends the shape of a row to that of the whole of \p C.
void MemoryAccesses::putRowsFirst(Container &C) {
  Polynomial Stride = 1;
  for (size_t Level : reverse(seq(C.Tables.size()))) {
    Stride = Stride * R.rowPitch();
    C.Strides.insert(C.Strides.begin(), Stride);
    for (auto &[I, A] : Accesses)
      if (A.Data == &C) {
        A.Subscripts.insert(A.Subscripts.begin(), A.Path.Entries[Level]);
        A.Offset = A.Offset + A.Path.Entries[Level] * Stride;
      }
  }
}

Error MemoryAccesses::finish() {
  for (const auto &[I, A] : Accesses)
    if (!A.Path.Tables.empty())
      if (Error E = checkRows(*I, A.Path))
        return E;
  for (Container &C : R.Containers) {
    std::vector<const Instruction *> Users = accessesTo(C);
    // Workers have an errno of their own.
    if (const auto *Call = dyn_cast<CallBase>(C.Base);
        Call && Call->getCalledOperand()->getName() == "__errno_location")
      return refuse(Reason::UnsupportedOperation, Users.front(),
                    "using errno inside a loop");
    SmallVector<FlatAccess> Flat;
    for (const Instruction *I : Users)
      Flat.push_back({Accesses[I].Offset, Flow.facts(I->getParent()).Domain,
                      Flow.loopsAround(I->getParent())});
    Shape Found = delinearize(R, Flat);
    C.Strides = Found.Strides;
    for (auto [I, Subscripts] : zip(Users, Found.Subscripts))
      Accesses[I].Subscripts = Subscripts;
    putRowsFirst(C);
  }
  for (auto A = R.Containers.begin(); A != R.Containers.end(); ++A)
    for (auto B = std::next(A); B != R.Containers.end(); ++B)
      if (areTwins(*A, *B)) {
        A->Twins.push_back(&*B);
        B->Twins.push_back(&*A);
      }
  return Error::success();
}

Container *MemoryAccesses::containerOf(const Instruction &I) const {
  const auto *It = Accesses.find(&I);
  return It == Accesses.end() ? nullptr : It->second.Data;
}

Memlet &MemoryAccesses::connect(Tasklet &T, const Instruction &I) {
  const Access &A = Accesses.find(&I)->second;
  Memlet &M =
      R.createMemlet(T, *A.Data, isa<StoreInst>(I), getLoadStoreType(&I));
  M.Alignment = getLoadStoreAlignment(&I);
  M.Origin = &I;
  M.Offset = A.Offset;
  M.Subscripts = A.Subscripts;
  R.updateRelation(M);
  return M;
}
