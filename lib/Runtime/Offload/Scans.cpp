//===- Scans.cpp - What scans of resident data have found -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Offload/Scans.h"

using namespace weft::rt;

/// Every run searches them. A multigrid cycle needs a few for each level.
static constexpr size_t MostScans = 256;

bool Scans::recall(const WeftSite &Site, WeftScan &Scan) const {
  for (const Entry &Each : Kept)
    if (Each.Site == &Site &&
        std::equal(Scan.Key, Scan.Key + Scan.KeyCount, Each.Words.begin())) {
      std::copy_n(&Each.Words[Scan.KeyCount], Scan.FindingCount, Scan.Findings);
      return true;
    }
  return false;
}

void Scans::keep(const WeftSite &Site, const WeftScan &Scan,
                 const AccessList &Accesses) {
  if (Kept.size() == MostScans)
    Kept.erase(Kept.begin());
  Entry &New = Kept.append(&Site);
  New.Words.resize(Scan.KeyCount + Scan.FindingCount);
  std::copy_n(Scan.Findings, Scan.FindingCount,
              std::copy_n(Scan.Key, Scan.KeyCount, New.Words.begin()));
  for (const Access &Each : Accesses)
    if (Each.has(WeftSteersScan))
      New.Steering.add(Each.Read);
}

void Scans::forget(Range Host) {
  Kept.eraseIf([&](const Entry &Each) { return Each.Steering.overlaps(Host); });
}
