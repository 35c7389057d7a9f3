//===- Dataflow.cpp - Containers, memlets and tasklets --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Dataflow.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace llvm;
using namespace weft;

static void visitOnce(const Expr *E, SmallPtrSetImpl<const Expr *> &Seen,
                      function_ref<void(const Expr &)> Visit) {
  if (!E || !Seen.insert(E).second)
    return;
  for (const Expr *Operand : E->Operands)
    visitOnce(Operand, Seen, Visit);
  Visit(*E);
}

void weft::forEachNode(const Expr *Root,
                       function_ref<void(const Expr &)> Visit) {
  SmallPtrSet<const Expr *, 16> Seen;
  visitOnce(Root, Seen, Visit);
}

unsigned weft::commonDepth(const Tasklet &A, const Tasklet &B) {
  return std::mismatch(A.Loops.begin(), A.Loops.end(), B.Loops.begin(),
                       B.Loops.end())
             .first -
         A.Loops.begin();
}
