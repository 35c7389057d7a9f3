//===- Changes.cpp - Bytes that are newer on a device ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/Changes.h"

#include <cinttypes>

using namespace weft::rt;

static constexpr int64_t StagingBytes = int64_t{4} << 20U,
                         SmallestStaging = 1024;
/// Downloading a gap of this size takes about as long as starting another copy.
static constexpr int64_t WidestCopiedGap = int64_t{64} << 10U;

bool Changes::overlaps(Range Host) const {
  return Dense.overlaps(Host) || Suspect.overlaps(Host) ||
         std::any_of(Boxes.begin(), Boxes.end(), [&](const SparseWrite &Each) {
           return Each.Pending.overlaps(Host);
         });
}

void Changes::collectHulls(RangeSet &Hulls) const {
  auto Add = [&](Range Part) { Hulls.add(Part); };
  Dense.forEachPart(Add);
  Suspect.forEachPart(Add);
  for (const SparseWrite &Each : Boxes)
    Each.Pending.forEachPart(Add);
}

void Changes::collectUnwatched(Range Host, RangeSet &Unwatched) const {
  // What comes home in any case needs no snapshot.
  Watched.forEachGap(Host, [&](Range Gap) {
    Dense.forEachGap(Gap, [&](Range Part) { Unwatched.add(Part); });
  });
}

Status Changes::watch(Range Host) {
  if (!Originals.reserve(Host))
    return formatStatus(Status::NoMemory,
                        "out of host memory for a copy of %" PRId64 " bytes",
                        Host.size());
  bringHome(Host);
  Originals.forEach(Host, [&](Range Part, char *Copy) {
    Work.waitForUploadsFrom(Range::between(Copy, Copy + Part.size()));
    std::memcpy(Copy, toPointer(Part.Begin), Part.size());
    Places.upload(Part, Copy);
  });
  Watched.add(Host);
  return {};
}

void Changes::record(const Access &Made) {
  if (Made.writesAll())
    Dense.add(Made.Write);
  else if (Made.IsExact)
    recordSparse(Made.Written);
  else
    Watched.forEachPart(Made.Write, [&](Range Part) { Suspect.add(Part); });
}

void Changes::recordSparse(Box Written) {
  if (Dense.covers(Written.getHull()))
    return;
  for (const SparseWrite &Old : Boxes)
    if (Old.Written.contains(Written) && Old.Pending.covers(Written.getHull()))
      return;
  Boxes.eraseIf([&](const SparseWrite &Old) {
    return Written.contains(Old.Written) ||
           (Old.Pending.covers(Old.Written.getHull()) &&
            Written.absorb(Old.Written));
  });
  if (Written.isDense())
    Dense.add(Written.getHull());
  else
    Boxes.append(Written).Pending.add(Written.getHull());
}

/// Adds the runs of \p Written within \p Window, and the small gaps between.
static void coverRuns(const Box &Written, Range Window, RangeSet &Cover) {
  Range Joined;
  Written.forEachRun(Window, [&](Range Run) {
    if (!Joined.empty() && Run.Begin >= Joined.Begin &&
        Run.Begin - Joined.End <= WidestCopiedGap) {
      Joined.End = std::max(Joined.End, Run.End);
      return;
    }
    Cover.add(Joined);
    Joined = Run;
  });
  Cover.add(Joined);
}

void Changes::collectStaged(Range Host, RangeSet &Staged) const {
  Suspect.forEachPart(Host, [&](Range Part) { Staged.add(Part); });
  for (const SparseWrite &Each : Boxes)
    Each.Pending.forEachPart(
        Host, [&](Range Part) { coverRuns(Each.Written, Part, Staged); });
  Dense.forEachPart(Host, [&](Range Part) { Staged.remove(Part); });
}

void Changes::downloadStaged(const RangeSet &Staged) {
  int64_t Capacity = std::min(Staged.countBytes(), StagingBytes);
  // Results must come home even when memory is short.
  while (Capacity > SmallestStaging && !Staging.tryResize(Capacity))
    Capacity /= 2;
  Staging.resize(Capacity);
  // Small parts lie back to back in the buffer, and share one wait.
  Vector<Range> Batch;
  int64_t Used = 0;
  auto ScatterBatch = [&] {
    const char *Values = Staging.begin();
    if (Work.wait()) {
      for (Range Part : Batch) {
        scatter(Part, Values);
        Values += Part.size();
      }
    }
    Batch.clear();
    Used = 0;
  };
  Staged.forEachPart([&](Range Rest) {
    while (!Rest.empty()) {
      if (Used == Capacity)
        ScatterBatch();
      Range Part = Rest & Range{Rest.Begin, Rest.Begin + Capacity - Used};
      Places.download(Part, &Staging[Used]);
      Batch.append(Part);
      Used += Part.size();
      Rest.Begin = Part.End;
    }
  });
  ScatterBatch();
}

void Changes::scatter(Range Host, const char *Values) {
  auto GetValues = [&](Range Part) {
    return Values + (Part.Begin - Host.Begin);
  };
  for (const SparseWrite &Each : Boxes)
    Each.Pending.forEachPart(Host, [&](Range Part) {
      Each.Written.forEachRun(Part, [&](Range Run) {
        std::memcpy(toPointer(Run.Begin), GetValues(Run), Run.size());
      });
    });
  Suspect.forEachPart(Host, [&](Range Window) {
    Originals.forEach(Window, [&](Range Part, const char *Copy) {
      storeDifferences(toPointer(Part.Begin), Copy, GetValues(Part),
                       Part.size());
    });
  });
  updateSnapshots(Host, Values);
}

void Changes::updateSnapshots(Range Host, const char *Values) {
  Watched.forEachPart(Host, [&](Range Window) {
    Originals.forEach(Window, [&](Range Part, char *Copy) {
      std::memcpy(Copy, Values + (Part.Begin - Host.Begin), Part.size());
    });
  });
}

void Changes::bringHome(Range Host) {
  if (!overlaps(Host))
    return;
  RangeSet Staged;
  collectStaged(Host, Staged);
  if (Dense.overlaps(Host) || !Staged.empty()) {
    Dense.forEachPart(Host, [&](Range Part) {
      Places.download(Part, toPointer(Part.Begin));
    });
    downloadStaged(Staged);
  }
  if (Work.hasFailed())
    return;
  Dense.forEachPart(
      Host, [&](Range Part) { updateSnapshots(Part, toPointer(Part.Begin)); });
  markClean(Host);
}

void Changes::writeBack() {
  // No snapshot will be needed again, so none is worth updating.
  Watched.clear();
  bringHome(Range::everything());
}

void Changes::markClean(Range Host) {
  Dense.remove(Host);
  Suspect.remove(Host);
  Boxes.eraseIf([&](SparseWrite &Each) {
    Each.Pending.remove(Host);
    return Each.Pending.empty();
  });
}

void Changes::forget(Range Host) {
  markClean(Host);
  Watched.remove(Host);
}

void Changes::clear() {
  forget(Range::everything());
  Originals.clear();
}
