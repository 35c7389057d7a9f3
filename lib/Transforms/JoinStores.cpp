//===- JoinStores.cpp - One store for the arms of a branch ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   if (u[i] > 0)                    if (u[i] > 0)
//     f[i] = u[i] * q[i - 1];          t = u[i] * q[i - 1];
//   else                      =>     else
//     f[i] = u[i] * q[i];              t = u[i] * q[i];
//                                    f[i] = t;
//
// In vectors, each arm would need a masked store, which takes a dozen cycles or
// more on some processors and stalls the loads that follow it.
//
//===----------------------------------------------------------------------===//

#include "Renumbering.h"
#include "weft/Transforms/Transforms.h"

#include <bitset>

using namespace llvm;
using namespace weft;

namespace {
/// Masks as truth tables over the outcomes of an iteration's branches.
class Outcomes {
public:
  static constexpr unsigned MostBranches = 8;
  using Table = std::bitset<1U << MostBranches>;

  explicit Outcomes(const Region &R) : R(R) {}

  /// Where \p Mask holds; nothing if it has too many branches.
  std::optional<Table> of(const Expr *Mask);

private:
  std::optional<Table> ofBranch(const Container &Test);

  const Region &R;
  SmallVector<const Container *> Tests;
};
} // namespace

std::optional<Outcomes::Table> Outcomes::ofBranch(const Container &Test) {
  size_t Number = find(Tests, &Test) - Tests.begin();
  if (Number == MostBranches || !Test.isTemporary() ||
      count_if(R.memletsOf(Test), std::mem_fn(&Memlet::IsWrite)) != 1)
    return std::nullopt;
  if (Number == Tests.size())
    Tests.push_back(&Test);
  Table Holds;
  for (size_t Case : seq(Holds.size()))
    Holds[Case] = (Case >> Number & 1) != 0;
  return Holds;
}

std::optional<Outcomes::Table> Outcomes::of(const Expr *Mask) {
  if (!Mask)
    return ~Table();
  SmallDenseMap<const Expr *, Table> Tables;
  bool IsKnown = true;
  forEachNode(Mask, [&](const Expr &E) {
    auto Operand = [&](unsigned N) { return Tables.lookup(E.Operands[N]); };
    std::optional<Table> Own;
    if (E.K == Expr::Select)
      Own = (Operand(0) & Operand(1)) | (~Operand(0) & Operand(2));
    else if (E.K == Expr::Read)
      Own = ofBranch(*E.Source->Data);
    else if (E.K == Expr::Input && isa<ConstantInt>(E.Origin))
      Own = cast<ConstantInt>(E.Origin)->isZero() ? Table() : ~Table();
    IsKnown &= Own.has_value();
    Tables[&E] = Own.value_or(Table());
  });
  return IsKnown ? std::optional(Tables.at(Mask)) : std::nullopt;
}

namespace {
/// Tasklets whose stores to one element can all wait for the last.
struct Arms {
  SmallVector<Tasklet *> Writers;
  bool OneAlwaysRuns = false;
};
} // namespace

static Arms findArms(const Region &R, const Tasklet &First) {
  const Memlet &Element = First.write();
  if (Element.Data->isTemporary() || First.depth() == 0 ||
      !R.dependsOn(Element, First.depth() - 1))
    return {};
  auto MayTouch = [&](const Memlet *M) {
    return M->Data == Element.Data ||
           is_contained(Element.Data->Twins, M->Data);
  };
  Arms Found;
  Outcomes Branches(R);
  Outcomes::Table Waiting;
  for (const std::unique_ptr<Tasklet> &T : drop_begin(R.Tasklets, First.Id)) {
    if (commonDepth(*T, First) < First.depth())
      break;
    if (none_of(T->Memlets, MayTouch))
      continue;
    std::optional<Outcomes::Table> Runs = Branches.of(T->Mask);
    bool IsArm = T->write().hasSameAddress(Element) &&
                 T->Loops == First.Loops &&
                 T->Domain.is_equal(First.Domain).is_true();
    // An arm may overwrite a waiting store, but nothing may look at one.
    if (!Runs || ((*Runs & Waiting).any() &&
                  any_of(drop_end(T->Memlets, IsArm), MayTouch)))
      break;
    if (IsArm) {
      Found.Writers.push_back(T.get());
      Waiting |= *Runs;
    }
  }
  Found.OneAlwaysRuns = Waiting.all();
  return Found;
}

static void join(Region &R, const Arms &All) {
  const Tasklet &Last = *All.Writers.back();
  Memlet &Element = Last.write();
  Container &Scalar =
      R.createTemporary("tmp", Element.Data->ElementBytes, Last.depth());
  auto Store = std::make_unique<Tasklet>(Last);
  Store->Memlets.clear();
  Store->Mask = nullptr;
  for (Tasklet *T : All.Writers) {
    Element.Alignment = std::min(Element.Alignment, T->write().Alignment);
    T->Memlets.pop_back();
    R.connectScalar(*T, Scalar, /*IsWrite=*/true, Element.Ty);
    if (All.OneAlwaysRuns)
      continue;
    const Expr *Own = copyExpression(R, *T->Mask, *Store);
    Store->Mask =
        Store->Mask ? selectOf(R, Store->Mask, truthOf(R, true), Own) : Own;
  }
  Expr &Value = R.createExpr(Expr::Read, Element.Ty);
  Value.Source =
      &R.connectScalar(*Store, Scalar, /*IsWrite=*/false, Element.Ty);
  Store->Value = &Value;
  Element.Owner = Store.get();
  Store->Memlets.push_back(&Element);
  R.Tasklets.insert(R.Tasklets.begin() + Last.Id + 1, std::move(Store));
  R.resetSchedule();
}

void weft::joinStores(Region &R) {
  // Tasklets are added on the way.
  for (size_t N = 0; N != R.Tasklets.size() && !R.Tasklets[N]->Opaque; ++N)
    if (Arms All = findArms(R, *R.Tasklets[N]);
        All.Writers.size() > 1 &&
        any_of(All.Writers, [](const Tasklet *T) { return T->Mask; }))
      join(R, All);
}
