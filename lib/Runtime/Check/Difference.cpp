//===- Difference.cpp - Two runs compared ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Check/Difference.h"

#include "weft/Runtime/Check/Mappings.h"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <tuple>
#include <utility>

using namespace weft::rt;

using Page = StoreLog::Page;
using Writer = StoreLog::Writer;

template <typename T> static T load(const char *Bytes) {
  T Value;
  std::memcpy(&Value, Bytes, sizeof Value);
  return Value;
}

static long double realAt(const WeftStore &Store, const char *Bytes) {
  if (Store.Element == WeftFloat)
    return load<float>(Bytes);
  return Store.Element == WeftDouble ? load<double>(Bytes)
                                     : load<long double>(Bytes);
}

std::array<char, 48> weft::rt::formatValue(const WeftStore &Store,
                                           const char *Value) {
  std::array<char, 48> Text;
  if (Store.Element != WeftBits) {
    constexpr std::array Digits = {0, 9, 17, 21};
    std::snprintf(Text.data(), Text.size(), "%.*Lg", Digits[Store.Element],
                  realAt(Store, Value));
    return Text;
  }
  // Only bytes are taken to be unsigned.
  int64_t Number = Store.ElementBytes == 1   ? load<uint8_t>(Value)
                   : Store.ElementBytes == 2 ? load<int16_t>(Value)
                   : Store.ElementBytes == 4 ? load<int32_t>(Value)
                                             : load<int64_t>(Value);
  std::snprintf(Text.data(), Text.size(), "%" PRId64, Number);
  return Text;
}

int64_t Difference::Element::index() const {
  return By.Base ? (Address - By.Base) / By.Store->ElementBytes : 0;
}

namespace {
class Comparison {
public:
  void compareStored(const Page &Own);
  void compareGaps(const Page &Own);
  Difference finish();

private:
  struct Array {
    long double Largest = 0, LargestDifference = 0;
    /// Around all stores from its fixed base, if it has one.
    Writer Hull = {};
  };

  /// Arrays past the last share it, which only blurs the tolerance.
  Array &arrayOf(const WeftStore &Store) {
    return Arrays[std::min<size_t>(Store.ArrayNumber, Arrays.size() - 1)];
  }
  void growHull(const Writer &By);
  void compare(const Page &Own, size_t Offset, const Writer &By, bool IsStray);

  std::array<Array, 32> Arrays;
  Difference Result;
  /// The last page with a changed gap, and whether only this process has it.
  const Page *LastStray = nullptr;
  bool IsPrivate = false;
};
} // namespace

static auto orderOf(const Difference::Element &Own) {
  return std::tuple(Own.By.Store->ArrayNumber, Own.By.Row, Own.Address);
}

/// Takes the element that starts at \p Offset. Only the bytes that are stored
/// to, or with \p IsStray those that are not, belong to it.
void Comparison::compare(const Page &Own, size_t Offset, const Writer &By,
                         bool IsStray) {
  const WeftStore &Store = *By.Store;
  Difference::Element New = {By, Own.Memory + Offset, IsStray, {}, {}};
  size_t Bytes =
      std::min<size_t>(Store.ElementBytes, StoreLog::PageBytes - Offset);
  for (size_t At = Offset; At < Offset + Bytes; ++At)
    if (IsStray == (Own.Tags[At] == 0)) {
      New.Expected[At - Offset] = Own.Copy[At];
      New.Found[At - Offset] = Own.Memory[At];
      // A gap may be somebody else's after all.
      if (!IsStray && Own.Memory[At] != Own.Copy[At])
        Own.Memory[At] = Own.Copy[At];
    }

  bool IsReal = Store.Element != WeftBits && !IsStray;
  long double Expected = IsReal ? realAt(Store, New.Expected.data()) : 0;
  long double Found = IsReal ? realAt(Store, New.Found.data()) : 0;
  Array &Whole = arrayOf(Store);
  if (std::isfinite(Expected))
    Whole.Largest = std::max(Whole.Largest, std::fabs(Expected));
  // A NaN's sign and payload are not promised.
  if (New.Expected == New.Found || (std::isnan(Expected) && std::isnan(Found)))
    return;

  if (IsStray && std::exchange(LastStray, &Own) != &Own)
    IsPrivate = isInPrivateMapping(Own.Memory);
  if (IsStray && !IsPrivate)
    return;

  if (Result.Count++ == 0 || orderOf(New) < orderOf(Result.First))
    Result.First = New;
  Result.AreAllReal &= IsReal && std::isfinite(Expected - Found);
  if (Result.AreAllReal)
    Whole.LargestDifference =
        std::max(Whole.LargestDifference, std::fabs(Expected - Found));
}

void Comparison::growHull(const Writer &By) {
  Writer &Hull = arrayOf(*By.Store).Hull;
  if ((By.Store->Flags & (WeftHasFixedBase | WeftIsDead)) != WeftHasFixedBase)
    return;
  if (!Hull.Base)
    Hull = By;
  if (By.Base && Hull.Base == By.Base) {
    Hull.Begin = std::min(Hull.Begin, By.Begin);
    Hull.End = std::max(Hull.End, By.End);
  }
}

void Comparison::compareStored(const Page &Own) {
  std::for_each(Own.Writers, Own.Writers + Own.WriterCount,
                [&](const Writer &By) { growHull(By); });
  for (size_t Offset = 0; Offset < StoreLog::PageBytes;) {
    const Writer *By = Own.writerAt(Offset);
    if (By && (By->Store->Flags & WeftIsDead) == 0)
      compare(Own, Offset, *By, /*IsStray=*/false);
    Offset += By ? By->Store->ElementBytes : 1;
  }
}

void Comparison::compareGaps(const Page &Own) {
  for (const Array &Each : Arrays) {
    const Writer &Hull = Each.Hull;
    if (!Hull.Base || Hull.End <= Own.Memory)
      continue;
    size_t Step = Hull.Store->ElementBytes;
    for (const char *At = std::max<const char *>(Hull.Begin, Own.Memory);
         At <
         std::min<const char *>(Hull.End, Own.Memory + StoreLog::PageBytes);
         At += Step)
      compare(Own, At - Own.Memory, Hull, /*IsStray=*/true);
  }
}

Difference Comparison::finish() {
  for (const Array &Each : Arrays)
    if (Each.LargestDifference != 0)
      Result.Relative = std::max(Result.Relative,
                                 double(Each.LargestDifference / Each.Largest));
  return Result;
}

Difference Difference::repair(const StoreLog &Log, bool OwnsGaps) {
  Comparison Both;
  Log.forEachPage([&](const Page &Own) { Both.compareStored(Own); });
  if (OwnsGaps)
    Log.forEachPage([&](const Page &Own) { Both.compareGaps(Own); });
  return Both.finish();
}
