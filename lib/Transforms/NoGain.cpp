//===- NoGain.cpp - Why no schedule helps ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NoGain.h"

#include "weft/Analysis/Operations.h"
#include "weft/Analysis/Refusal.h"
#include "weft/Graph/Printer.h"

using namespace llvm;
using namespace weft;

Error weft::explainNoGain(const Schedule &S) {
  const Scope *Outermost = nullptr;
  S.R.Root->forEach([&](const Scope &Node) {
    if (!Outermost && Node.K == Scope::Loop)
      Outermost = &Node;
  });
  if (!Outermost)
    return refuse(Reason::TooLittleWork);
  DependenceSet Carried = S.Deps.liveAt(*Outermost).carriedBy(Outermost->Rows);
  if (Carried.Edges.empty())
    return refuse(Reason::NoGain, nullptr, describeNodes(S.R));
  const Dependence &D = *Carried.Edges.front();
  // The lifter makes up these names where the IR has none.
  StringRef Stem = StringRef(D.Data.Name).split('.').first;
  std::string Subject = Stem == "tmp"     ? "a scalar"
                        : Stem == "array" ? "an array"
                                          : "'" + D.Data.Name + "'";
  return make_error<Refusal>(isOrderedSum(D.Sink) ? Reason::OrderedSum
                                                  : Reason::Recurrence,
                             D.Sink.Location, Subject);
}
