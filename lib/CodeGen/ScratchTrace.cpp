//===- ScratchTrace.cpp - Tracing one iteration's scratch -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The trace touches none of the arrays. It puts them at made-up addresses far
// apart, so that an address says which array a swapped pointer stands for.
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/ScratchTrace.h"
#include "weft/CodeGen/Outline.h"

using namespace llvm;
using namespace weft;

static constexpr unsigned SpacingBits = 44;
/// A larger array is no scratch that each worker should have.
static constexpr int64_t MaxBytes = 64 << 20;

static uint64_t sizeOf(Instruction &Access) {
  return Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
}

ScratchTrace::ScratchTrace(Emitter &E, const Tasklet &T, Workspace &Memory,
                           Value *Iterator, Value *Hit)
    : E(E), T(T), Body(*T.Opaque), Memory(Memory), Iterator(Iterator),
      Hit(Hit) {
  for (const OpaqueBody::Scratch &S : Body.Scratches)
    if (S.IsTraced)
      Arrays.push_back(
          {&S, int64_t(2 * Arrays.size() + 1) << (SpacingBits - 1)});
  for (const IrregularAccess &A : Body.Irregulars)
    if (A.IsTraced && !A.Within.empty())
      Granule =
          std::min(Granule, commonAlignment(getLoadStoreAlignment(A.Access),
                                            sizeOf(*A.Access)));
}

void ScratchTrace::forArraysOf(const IrregularAccess &A, Value *Address,
                               function_ref<void(size_t, Value *)> Each) {
  Value *IsElsewhere = E.B.getFalse();
  for (const Container *Data : A.Within) {
    size_t N =
        find_if(Arrays,
                [&](const Array &Own) { return Own.Scratch->Data == Data; }) -
        Arrays.begin();
    Value *IsHere = Data == A.Within.back()
                        ? E.B.CreateNot(IsElsewhere)
                        : E.B.CreateICmpEQ(E.B.CreateLShr(Address, SpacingBits),
                                           E.constant(int64_t(N)));
    Each(N, IsHere);
    IsElsewhere = E.B.CreateOr(IsHere, IsElsewhere);
  }
}

void ScratchTrace::trace(Observer Observe) {
  IRBuilder<> &B = E.B;
  E.function().addFnAttr(Attribute::OptimizeForSize);
  BodyCopy Copy(E, T, Iterator, [&](const Container &Data, Value *Pointer) {
    for (const Array &Own : Arrays)
      if (Own.Scratch->Data == &Data)
        return B.CreateIntToPtr(
            E.add(E.subtract(toBits(B, Pointer), toBits(B, E.input(Data.Base))),
                  Own.Base),
            B.getPtrTy());
    return Pointer;
  });
  Copy.failAtExits(Hit);
  Copy.endAfterFirstIteration(*Body.TracedLoop);
  for (const IrregularAccess &A : Body.Irregulars)
    if (A.IsTraced)
      Copy.withRangeOf(A, [&](ByteRange Range) { Observe(Copy, A, Range); });
  Copy.drop(Body.Untraced);
}

void ScratchTrace::measure(FootprintMap &Footprints) {
  IRBuilder<> &B = E.B;
  // The arrays come first, and then the families that are only read.
  size_t Count = Arrays.size() + Body.Families.size();
  Type *Integer = B.getInt64Ty();
  auto MakeHulls = [&] {
    Values Slots;
    while (Slots.size() < 2 * Count) {
      Value *Empty = E.constant(Slots.size() % 2 ? 0 : INT64_MAX);
      B.CreateStore(Empty, Slots.emplace_back(E.stackSlot(Integer)));
    }
    return Slots;
  };
  Values Hulls = MakeHulls();
  E.ifThen(B.CreateNot(isSet(E, Hit)), [&] {
    emitOutlinedCall(
        E, E.function().getName() + ".measure", B.getVoidTy(), [&] {
          Values Own = MakeHulls();
          trace([&](BodyCopy &, const IrregularAccess &A, ByteRange Range) {
            auto Include = [&](size_t N, Value *Does) {
              Value *Begin = B.CreateLoad(Integer, Own[2 * N]),
                    *End = B.CreateLoad(Integer, Own[2 * N + 1]);
              B.CreateStore(
                  B.CreateSelect(Does, E.min(Begin, Range.Begin), Begin),
                  Own[2 * N]);
              B.CreateStore(B.CreateSelect(Does, E.max(End, Range.End), End),
                            Own[2 * N + 1]);
            };
            if (A.Within.empty())
              Include(Arrays.size() + A.Family, B.getTrue());
            forArraysOf(A, Range.Begin, Include);
          });
          for (auto [From, To] : zip_equal(Own, Hulls))
            B.CreateStore(B.CreateLoad(Integer, From), To);
          B.CreateRetVoid();
        });
  });
  auto HullOf = [&](size_t N) -> ByteRange {
    Value *End = B.CreateLoad(Integer, Hulls[2 * N + 1]);
    return {E.min(B.CreateLoad(Integer, Hulls[2 * N]), End), End};
  };

  Value *Fails = B.getFalse();
  auto FailIf = [&](Value *Condition) { Fails = B.CreateOr(Condition, Fails); };
  auto Avoid = [&](ByteRange X, ByteRange Y) {
    FailIf(B.CreateICmpSLT(E.max(X.Begin, Y.Begin), E.min(X.End, Y.End)));
  };
  for (auto [N, Own] : enumerate(Arrays)) {
    Own.Touched = HullOf(N);
    Value *Bytes = E.subtract(Own.Touched.End, Own.Touched.Begin);
    Value *IsTooBig = B.CreateICmpUGT(Bytes, E.constant(MaxBytes));
    FailIf(IsTooBig);
    Bytes = B.CreateSelect(IsTooBig, E.constant(0), Bytes);
    const Container &Data = *Own.Scratch->Data;
    Value *Begin = E.add(toBits(B, E.input(Data.Base)),
                         E.add(Own.Touched.Begin, -Own.Base));
    Footprints[&Data] = {Begin, E.add(Begin, Bytes)};
    Own.ShadowBytes = B.CreateLShr(Bytes, Log2(Granule));
    Own.Shadow = Memory.reserve(Own.ShadowBytes, /*IsPerWorker=*/false);
  }
  for (const Array &Own : Arrays)
    for (const Container *Other : Own.Scratch->Avoids)
      Avoid(Footprints.at(Own.Scratch->Data), Footprints.at(Other));
  DenseSet<std::pair<unsigned, const Container *>> Tested;
  for (const IrregularAccess &A : Body.Irregulars)
    for (const Container *Other : A.MayHit)
      if (A.IsTraced && Tested.insert({A.Family, Other}).second)
        Avoid(HullOf(Arrays.size() + A.Family), Footprints.at(Other));
  setIf(E, Fails, Hit);
}

void ScratchTrace::check() {
  IRBuilder<> &B = E.B;
  Values Shadows;
  for (const Array &Own : Arrays) {
    Value *Shadow = Memory.addressOf(Own.Shadow, nullptr);
    B.CreateMemSet(Shadow, B.getInt8(0), Own.ShadowBytes, Align(1));
    // Where the shadow of address zero would be.
    Shadows.push_back(E.byteOffset(
        Shadow, B.CreateNeg(B.CreateLShr(Own.Touched.Begin, Log2(Granule)))));
  }
  emitOutlinedCall(E, E.function().getName() + ".check", B.getVoidTy(), [&] {
    trace([&](BodyCopy &Copy, const IrregularAccess &A, ByteRange Range) {
      Value *Shadow = nullptr;
      forArraysOf(A, Range.Begin, [&](size_t N, Value *IsHere) {
        Shadow =
            Shadow ? B.CreateSelect(IsHere, Shadows[N], Shadow) : Shadows[N];
      });
      if (!Shadow)
        return;
      Shadow = E.byteOffset(Shadow, B.CreateLShr(Range.Begin, Log2(Granule)));
      Constant *Written = Constant::getAllOnesValue(
          B.getIntNTy(8 * (sizeOf(*A.Access) >> Log2(Granule))));
      if (isa<StoreInst>(A.Access))
        B.CreateAlignedStore(Written, Shadow, Align(1));
      else
        Copy.failIf(B.CreateICmpNE(B.CreateAlignedLoad(Written->getType(),
                                                       Shadow, Align(1)),
                                   Written),
                    Hit);
    });
    B.CreateRetVoid();
  });
}
