//===- Residency.cpp - What a device holds for a thread -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/Residency.h"

using namespace weft::rt;

/// Each run searches the boxes, so unrelated ones must not pile up for ever.
static constexpr size_t MostBoxes = 8192;

Status Residency::placeArrays(const AccessList &Accesses) {
  // Arrays that overlap are joined first, which saves copies on the device.
  Vector<Range> Wanted;
  for (const Access &Each : Accesses)
    if (Each.isMirrored() && !Each.Whole.empty())
      Wanted.append(Each.Whole);
  std::sort(Wanted.begin(), Wanted.end(),
            [](Range Left, Range Right) { return Left.Begin < Right.Begin; });
  for (const Range *Next = Wanted.begin(); Next != Wanted.end();) {
    Range Joined = *Next;
    for (; Next != Wanted.end() && Next->Begin < Joined.End; ++Next)
      Joined.End = std::max(Joined.End, Next->End);
    if (Status Result = Places.cover(Joined); !Result.ok())
      return Result;
  }

  for (const Access &Each : Accesses)
    if (Each.isMirrored())
      Each.Array->DeviceAddress = Each.Whole.empty()
                                      ? getMisalignment(Each.Whole.Begin)
                                      : Places.translate(Each.Whole.Begin);
  return {};
}

void Residency::upload(Range Host) {
  Valid.forEachGap(
      Host, [&](Range Gap) { Places.upload(Gap, toPointer(Gap.Begin)); });
  Valid.add(Host);
}

Status Residency::prepare(const AccessList &Accesses) {
  if (Dirty.countBoxes() > MostBoxes)
    Dirty.bringHome(Range::everything());
  Status Result = placeArrays(Accesses);
  if (!Result.ok())
    return Result;

  // Snapshots go first, so that no byte is uploaded both ways.
  RangeSet Unwatched;
  for (const Access &Each : Accesses)
    if (Each.isMirrored() && !Each.IsExact)
      Dirty.collectUnwatched(Each.Write, Unwatched);
  Unwatched.forEachPart([&](Range Part) {
    if (Result.ok())
      Result = Dirty.watch(Part);
    if (Result.ok())
      Valid.add(Part);
  });
  if (!Result.ok())
    return Result;

  for (const Access &Each : Accesses) {
    if (!Each.isMirrored())
      continue;
    upload(Each.Read);
    if (!Each.writesAll())
      upload(Each.Write);
  }
  return {};
}

void Residency::commit(const AccessList &Accesses) {
  for (const Access &Each : Accesses) {
    if (!Each.isMirrored())
      continue;
    Valid.add(Each.Write);
    Dirty.record(Each);
    Found.forget(Each.Write);
  }
}

void Residency::forget(Range Host) {
  Work.waitForUploadsFrom(Host);
  Valid.remove(Host);
  Dirty.forget(Host);
  Found.forget(Host);
}

void Residency::writeBack() {
  Dirty.writeBack();
  if (!Work.hasFailed())
    clear();
}

void Residency::clear() {
  Places.clear();
  Work.wait();
  Valid.clear();
  Dirty.clear();
  Found.clear();
}

Traffic weft::rt::estimateTraffic(const AccessList &Accesses,
                                  const Residency *Resident) {
  RangeSet Uploads;
  RangeSet Downloads;
  Traffic Result;
  for (const Access &Each : Accesses) {
    if (Each.has(WeftResult)) {
      ++Result.Results;
      continue;
    }
    Uploads.add(Each.Read);
    if (!Each.writesAll())
      Uploads.add(Each.Write);
    Downloads.add(Each.Write);
  }

  if (Resident) {
    RangeSet Owed;
    Resident->getChanges().collectHulls(Owed);
    Owed.forEachPart([&](Range Part) { Downloads.remove(Part); });
    Resident->getValid().forEachPart([&](Range Part) { Uploads.remove(Part); });
    for (const Access &Each : Accesses)
      if (Each.isMirrored() && !Each.IsExact)
        Resident->getChanges().collectUnwatched(Each.Write, Uploads);
    Result.HeldBytes = Resident->getValid().countBytes() + Owed.countBytes();
  }
  auto Count = [&](Range Part) {
    Result.Bytes += Part.size();
    ++Result.Copies;
  };
  Uploads.forEachPart(Count);
  Downloads.forEachPart(Count);
  return Result;
}
