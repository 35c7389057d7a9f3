//===- Fingerprint.cpp - What a region computes, as a key -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The key leaves out names, sizes, cheap operators, and the order of operands
// and of a tasklet's loops. Two computations may share a key, which is
// harmless: every stored step is checked again.
//
//===----------------------------------------------------------------------===//

#include "Script.h"
#include "weft/Analysis/Operations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace weft;

/// A loop that is no longer than this calls for another schedule.
static constexpr int64_t ShortLoop = 16;

/// The iterators as the output's subscripts use them, and then the others.
static SmallVector<unsigned> canonicalOrder(const Region &R, const Tasklet &T) {
  SetVector<unsigned> Dims;
  if (!T.Opaque)
    for (const Polynomial &P : T.write().Subscripts)
      Dims.insert_range(make_filter_range(
          seq(T.depth()), [&](unsigned Dim) { return R.dependsOn(P, Dim); }));
  Dims.insert_range(seq(T.depth()));
  return to_vector(Dims);
}

static std::string describe(const Memlet &M, ArrayRef<unsigned> Order) {
  std::string Text = M.IsWrite ? "w" : "r";
  Text += utostr(M.Data->ElementBytes);
  for (const Polynomial &P : M.Subscripts) {
    std::string Steps;
    for (unsigned Dim : Order) {
      std::optional<int64_t> Step =
          P.coefficient({Symbol::Iterator, Dim}).asConstant();
      Steps += (Step ? itostr(*Step) : "n") + ",";
    }
    // Constants depend on the language's first index.
    Text += P.varies() ? "[" + Steps + "]" : "";
  }
  return Text;
}

/// What tells a recurrence from a map: the first tasklet that writes the array,
/// and how far \p M lies from its own tasklet's write.
static std::string describeSharing(const Region &R, const Memlet &M) {
  auto FindWrite = [&](const Tasklet *T) -> const Memlet * {
    for (const Memlet *Other : T->Memlets)
      if (Other->IsWrite && Other->Data == M.Data)
        return Other;
    return nullptr;
  };
  auto Tasklets = R.allTasklets();
  auto *Writer = find_if(Tasklets, FindWrite);
  if (Writer == Tasklets.end())
    return "";
  std::string Text = "@" + utostr(Writer - Tasklets.begin());
  if (const Memlet *Write = FindWrite(M.Owner))
    for (auto [Own, Written] : zip(M.Subscripts, Write->Subscripts))
      if (std::optional<int64_t> Distance = (Own - Written).asConstant();
          Distance && Own.varies())
        Text += "," + itostr(*Distance);
  return Text;
}

static std::string describe(const Region &R, const Tasklet &T,
                            ArrayRef<unsigned> Order) {
  std::vector<std::string> Parts;
  Parts.reserve(T.Memlets.size());
  for (const Memlet *M : T.Memlets)
    Parts.push_back(describe(*M, Order) + describeSharing(R, *M));
  for (const Expr *Root : {T.Value, T.Mask})
    forEachNode(Root, [&](const Expr &E) {
      if (E.K == Expr::Operation && E.Ty->isFloatingPointTy() &&
          isSlowOperation(*cast<Instruction>(E.Origin)))
        Parts.emplace_back("slow");
    });
  forEachConstraint(T.Domain, [&](ArrayRef<int64_t> Row) {
    if (count(Row, 0) + 1 < int(Row.size()))
      Parts.push_back(
          join(map_range(Order, [&](unsigned Dim) { return itostr(Row[Dim]); }),
               "*"));
  });
  sort(Parts);
  for (unsigned Dim : Order)
    Parts.push_back(T.Loops[Dim]->runsAtMost(ShortLoop)
                        ? itostr(*T.Loops[Dim]->MaxTrips)
                        : "long");
  Parts.emplace_back(T.Opaque                           ? "opaque"
                     : T.Value->Ty->isFloatingPointTy() ? "real"
                                                        : "integer");
  Parts.emplace_back(T.Mask ? "masked" : "");
  return join(Parts, " ");
}

void weft::fingerprint(const Region &R, RegionSchedule &Entry) {
  std::string Text;
  Entry.Loops.clear();
  for (const Tasklet *T : R.allTasklets()) {
    SmallVector<unsigned> Order = canonicalOrder(R, *T);
    Text += describe(R, *T, Order) + "\n";
    Entry.Loops.push_back(
        Order.empty()
            ? "-"
            : join(map_range(Order, [](unsigned Dim) { return utostr(Dim); }),
                   ","));
  }
  Entry.Key = utohexstr(xxh3_64bits(Text), /*LowerCase=*/true, /*Width=*/16);
}

std::optional<std::vector<ScheduleStep>>
weft::translate(std::vector<ScheduleStep> Steps, ArrayRef<std::string> From,
                ArrayRef<std::string> To) {
  if (From.empty() || From == To)
    return Steps;
  for (ScheduleStep &Step : Steps)
    for (std::vector<StepOperand> &Group : Step.Groups)
      for (StepOperand &Own : Group) {
        // Blocking numbers the tasklets afresh.
        if (Step.Name == "block" || From.size() != To.size() ||
            Own.Tasklet >= From.size())
          return std::nullopt;
        if (!Own.Dim)
          continue;
        SmallVector<StringRef> Old, New;
        StringRef(From[Own.Tasklet]).split(Old, ',');
        StringRef(To[Own.Tasklet]).split(New, ',');
        size_t Place = find(Old, utostr(*Own.Dim)) - Old.begin();
        if (Old.size() != New.size() || Place == Old.size() ||
            New[Place].getAsInteger(10, *Own.Dim))
          return std::nullopt;
      }
  return Steps;
}
