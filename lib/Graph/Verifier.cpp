//===- Verifier.cpp - Checks that a graph is well formed ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Verifier.h"

#include "weft/Graph/Region.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace weft;

namespace {
class Verifier {
public:
  explicit Verifier(const Region &R) : R(R) {}

  Error run() {
    for (auto [Id, T] : enumerate(R.Tasklets)) {
      check(T->Id == Id, *T, "is out of source order");
      verifyTasklet(*T);
    }
    if (R.Root->tasklets() != R.allTasklets())
      return createStringError("the scopes do not run each tasklet once");
    verifyScope(*R.Root, Placement());
    return Problem.empty() ? Error::success() : createStringError(Problem);
  }

private:
  void check(bool Holds, const Tasklet &T, StringRef Otherwise) {
    if (!Holds && Problem.empty())
      Problem = (T.name() + " " + Otherwise).str();
  }

  void verifyMemlet(const Tasklet &T, const Memlet &M) {
    check(M.Owner == &T, T, "holds another tasklet's memlet");
    check(countOf(M.Relation.domain_tuple_dim()) == T.depth() &&
              countOf(M.Relation.range_tuple_dim()) == M.Subscripts.size(),
          T, "has a memlet whose relation has the wrong rank");
    if (M.Data->isTemporary()) {
      for (unsigned Dim = 0; Dim < M.Data->PrivateDepth; ++Dim)
        check(Dim < M.Subscripts.size() &&
                  M.Subscripts[Dim] == Polynomial::iterator(Dim),
              T, "uses another iteration's temporary");
      return;
    }
    check(M.Subscripts.size() == M.Data->Strides.size(), T,
          "has a memlet whose rank is not its container's");
    check(M.Data->Tables.empty() ||
              (!T.Opaque && M.Data->Tables.size() < M.Subscripts.size()),
          T, "goes through a table that it cannot follow");
    Polynomial Offset;
    for (auto [Subscript, Stride] : zip(M.Subscripts, M.Data->Strides))
      Offset = Offset + Subscript * Stride;
    check(Offset == M.Offset, T, "has subscripts that are not its address");
  }

  void verifyTasklet(const Tasklet &T) {
    check(rankOf(T.Domain) == T.depth(), T, "has a domain of the wrong rank");
    check(T.Domain.is_bounded().is_true(), T, "has an unbounded domain");
    for (const Memlet *M : T.Memlets)
      verifyMemlet(T, *M);
    if (T.Opaque)
      return;
    bool WritesOnce =
        count_if(T.Memlets, [](const Memlet *M) { return M->IsWrite; }) == 1;
    check(WritesOnce && T.Value && T.write().IsWrite &&
              T.write().Ty == T.Value->Ty,
          T, "does not write its value once");
    check(!T.Mask || T.Mask->Ty->isIntegerTy(1), T, "has a non-boolean mask");
    for (const Expr *Root : {T.Value, T.Mask})
      forEachNode(Root, [&](const Expr &E) {
        check(E.K != Expr::Read || is_contained(T.Memlets, E.Source), T,
              "reads through a memlet that it does not hold");
        check(E.K != Expr::Input || isa<Constant>(E.Origin) ||
                  R.Inputs.contains(E.Origin),
              T, "uses a value that is no input of the region");
      });
  }

  void verifyLoop(const Scope &S, Placement &Outer) {
    Group Inside = S.tasklets();
    const Tasklet &First = *Inside.front();
    check(S.Rows.size() == Inside.size(), First,
          "is in a loop with stray rows");
    for (const Tasklet *T : Inside)
      check(S.Rows.count(T->Id) && S.Rows.at(T->Id).Dim < T->depth(), *T,
            "has no valid row in one of its loops");
    check(S.IsMap || !((S.Place.Threads && !S.Place.InTurn) || S.Place.Grid ||
                       S.Place.isVector()),
          First, "is on threads or vectors in a loop that is no map");
    check(!S.Place.Collapse || (S.body().K == Scope::Loop && S.body().IsMap),
          First, "is in a collapsed map that holds no map");
    check(!S.Place.Collapse || !S.Place.InTurn, First,
          "is in a collapsed map whose threads take turns");
    check(!(Outer.isVector() && S.Place.isVector()) &&
              (Outer.Copies == 1 || S.Place.Copies == 1) &&
              !(S.Place.isVector() && S.Place.Copies > 1),
          First, "is vectorised or jammed twice");
    Outer.Lanes *= S.Place.Lanes;
    Outer.Copies *= S.Place.Copies;
  }

  void verifyScope(const Scope &S, Placement Outer) {
    if (S.Place.Threads)
      check((!Outer.Threads || S.K == Scope::Library) && Outer.grain() == 1,
            *S.tasklets().front(),
            "is on threads inside threads or a register tile");
    Outer.Threads |= S.Place.Threads;
    if (S.K == Scope::Library)
      check(Outer.grain() == 1, *S.Task,
            "is a library node in a register tile");
    if (S.K == Scope::Loop)
      verifyLoop(S, Outer);
    check(!S.Place.Grid || Outer.Grid, *S.tasklets().front(),
          "is in a grid map that is not at the top of a kernel");
    Outer.Grid = S.Place.Grid || S.K == Scope::Kernel;
    for (const std::unique_ptr<Scope> &Child : S.Children)
      verifyScope(*Child, Outer);
  }

  const Region &R;
  std::string Problem;
};
} // namespace

Error weft::verifyRegion(const Region &R) { return Verifier(R).run(); }
