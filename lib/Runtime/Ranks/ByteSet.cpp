//===- ByteSet.cpp - Sets of addresses, as values -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Ranks/ByteSet.h"

using namespace weft::rt;

static bool beginsFirst(Range A, Range B) { return A.Begin < B.Begin; }

ByteSet::ByteSet(Vector<Range> Ranges) {
  if (!std::is_sorted(Ranges.begin(), Ranges.end(), beginsFirst))
    std::sort(Ranges.begin(), Ranges.end(), beginsFirst);
  for (Range Next : Ranges)
    append(Next);
}

void ByteSet::append(Range Next) {
  if (Next.empty())
    return;
  if (Range *Last = empty() ? nullptr : Runs.end() - 1;
      Last && Next.Begin <= Last->End) {
    Last->End = std::max(Last->End, Next.End);
    return;
  }
  Runs.push(Next);
}

const Range *ByteSet::seek(const Range *From, int64_t Address) const {
  // Two sets of one array's rows advance together.
  for (int Near = 0; Near < 4; ++Near, ++From)
    if (From == end() || From->End > Address)
      return From;
  return std::partition_point(From, end(),
                              [=](Range Run) { return Run.End <= Address; });
}

ByteSet ByteSet::copy() const {
  ByteSet Copy;
  Copy.Runs.resize(Runs.size());
  std::copy(begin(), end(), Copy.Runs.begin());
  return Copy;
}

int64_t ByteSet::countBytes() const {
  int64_t Bytes = 0;
  for (Range Run : Runs)
    Bytes += Run.size();
  return Bytes;
}

Range ByteSet::getHull() const {
  return empty() ? Range() : Range{begin()->Begin, end()[-1].End};
}

bool ByteSet::overlaps(Range Bytes) const {
  const Range *Run = seek(begin(), Bytes.Begin);
  return Run != end() && !(*Run & Bytes).empty();
}

bool ByteSet::covers(Range Bytes) const {
  const Range *Run = seek(begin(), Bytes.Begin);
  return Bytes.empty() || (Run != end() && Run->contains(Bytes));
}

ByteSet ByteSet::operator|(const ByteSet &Other) const {
  ByteSet Union;
  for (const Range *A = begin(), *B = Other.begin();
       A != end() || B != Other.end();)
    Union.append(
        B == Other.end() || (A != end() && beginsFirst(*A, *B)) ? *A++ : *B++);
  return Union;
}

ByteSet ByteSet::operator&(const ByteSet &Other) const {
  ByteSet Common;
  for (const Range *A = begin(), *B = Other.begin();
       A != end() && B != Other.end();) {
    Common.append(*A & *B);
    if (A->End <= B->End)
      A = seek(A + 1, B->Begin);
    else
      B = Other.seek(B + 1, A->Begin);
  }
  return Common;
}

ByteSet ByteSet::operator-(const ByteSet &Other) const {
  ByteSet Rest;
  const Range *Hole = Other.begin();
  for (Range Run : Runs) {
    for (Hole = Other.seek(Hole, Run.Begin);
         Hole != Other.end() && Hole->Begin < Run.End; ++Hole) {
      Rest.append({Run.Begin, Hole->Begin});
      Run.Begin = Hole->End;
      // The hole may reach into the next run.
      if (Run.empty())
        break;
    }
    Rest.append(Run);
  }
  return Rest;
}

bool ByteSet::operator==(const ByteSet &Other) const {
  return std::equal(
      begin(), end(), Other.begin(), Other.end(),
      [](Range A, Range B) { return A.Begin == B.Begin && A.End == B.End; });
}

ByteSet ByteSet::takeFirst(int64_t Bytes) {
  ByteSet First;
  for (const Range *Run = begin(); Run != end() && Bytes > 0; ++Run) {
    First.append({Run->Begin, Run->Begin + std::min(Run->size(), Bytes)});
    Bytes -= Run->size();
  }
  *this = *this - First;
  return First;
}
