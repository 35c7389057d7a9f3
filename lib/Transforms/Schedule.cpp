//===- Schedule.cpp - What the steps have in common -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Transforms/Transforms.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace weft;

static std::string namesOf(const Scope &S) {
  std::string Text;
  for (const Tasklet *T : S.tasklets()) {
    Text += " " + T->name();
    if (S.K == Scope::Loop)
      Text += ":i" + std::to_string(S.Rows.at(T->Id).Dim);
  }
  return Text;
}

void Schedule::record(StringRef Step, const Scope &S, const Twine &Detail) {
  R.Steps.push_back((Step + namesOf(S) + Detail).str());
}

Error Schedule::illegal(StringRef Step, const Scope &S) const {
  return createStringError(Step + " does not suit the loops of" + namesOf(S));
}

Error Schedule::checkIsMap(StringRef Step, const Scope &S) const {
  return S.K == Scope::Loop ? Deps.liveAt(S).checkIndependence(S.Rows)
                            : illegal(Step, S);
}

/// Whether all of \p Inner's tasklets get its iterator from \p Outer alike.
static bool fixes(const Scope &Outer, const Scope &Inner) {
  const auto &[FirstId, FirstRow] = *Inner.Rows.begin();
  const Row &Fixed = Outer.Rows.at(FirstId);
  return !Fixed.isTile() && Fixed.Dim == FirstRow.Dim &&
         all_of(Inner.Rows, [&, &FirstRow = FirstRow](const auto &Entry) {
           return Outer.Rows.at(Entry.first) == Fixed &&
                  Entry.second == FirstRow;
         });
}

static void dropFixed(Schedule::Slot &S, std::vector<const Scope *> Around) {
  while (S->K == Scope::Loop &&
         any_of(Around, [&](const Scope *Outer) { return fixes(*Outer, *S); }))
    S = std::move(S->Children.front());
  if (S->K == Scope::Loop)
    Around.push_back(S.get());
  for (Schedule::Slot &Child : S->Children)
    dropFixed(Child, Around);
}

void Schedule::dropFixedLoops(Slot &S) {
  dropFixed(S, R.Root->loopsAround(*S));
}
