//===- BlockPivots.cpp - Block a sweep over pivot rows --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (k...)                      for (b...) {
//     for (i...)                      for (k in b) {
//       for (j...)             =>       before[k] = a[k];
//         a[i][j] = f(a[i][j],          update the rows in b;
//           a[i][k], a[k][j]);          after[k] = a[k];
//                                     }
//                                     for (k in b, i above b) from before[k];
//                                     for (k in b, i below b) from after[k];
//                                   }
//
// Each row outside the block can then take all its pivots while it is in the
// cache. The textbook's blocking needs no copies, but reads later values of
// the pivot rows, which is only right for shortest paths without negative
// cycles.
//
//===----------------------------------------------------------------------===//

#include "Block.h"
#include "Renumbering.h"
#include "weft/Analysis/Dependences.h"

using namespace llvm;
using namespace weft;

/// Whether \p M reads what \p T writes in the row that is its pivot.
static bool readsPivotRow(const Tasklet &T, const Memlet &M) {
  unsigned Pivot = T.depth() - 3;
  return M.Data == T.write().Data && M.Ty == T.write().Ty &&
         !M.hasSameAddress(T.write()) &&
         llvm::equal(M.Subscripts, T.write().Subscripts,
                     [&](const Polynomial &Read, const Polynomial &Written) {
                       return Read ==
                              Written.substitute({Symbol::Iterator, Pivot + 1},
                                                 Polynomial::iterator(Pivot));
                     });
}

bool weft::isPivotSweep(const Scope &Sweep) {
  Group All = Sweep.tasklets();
  const Tasklet &T = *All.front();
  unsigned Pivot = Sweep.Rows.at(T.Id).Dim, Line = Pivot + 1;
  if (All.size() != 1 || T.Opaque || T.depth() != Pivot + 3 ||
      T.write().Data->isTemporary() || T.Loops[Pivot]->Direction < 0 ||
      T.Loops[Line]->Direction < 0 ||
      none_of(T.Memlets, [&](Memlet *M) { return readsPivotRow(T, *M); }))
    return false;
  return isBox(T.Domain) && all_of(T.Memlets, [&](const Memlet *M) {
           if (!mayShareMemory(*M, T.write()))
             return true;
           isl::map Pairs = withEqualPrefix(conflicts(*M, T.write()), Pivot);
           unsigned Row = readsPivotRow(T, *M) ? Pivot : Line;
           return Pairs
               .is_subset(Pairs.equate(isl::dim::in, int(Row), isl::dim::out,
                                       int(Line)))
               .is_true();
         });
}

/// Points \p M at the copy of its pivot row.
static void redirect(Region &R, Memlet &M, Container &Copies, int Size) {
  unsigned Pivot = Copies.PrivateDepth;
  M.Subscripts = {Polynomial::iterator(Pivot) -
                      Polynomial::iterator(Pivot - 1) * Size,
                  Polynomial::iterator(M.Owner->depth() - 1)};
  R.redirectToPrivate(M, Copies);
}

/// A tasklet that fills \p Copies, in \p T's loop over pivots.
static std::unique_ptr<Tasklet> saveRow(Region &R, const Tasklet &T,
                                        Container &Copies, int Size) {
  const Expr *Read = nullptr;
  forEachNode(T.Value, [&](const Expr &E) {
    if (E.Source && readsPivotRow(T, *E.Source))
      Read = &E;
  });
  auto Copy = std::make_unique<Tasklet>(T);
  Copy->Memlets.clear();
  Copy->SetsErrno = false;
  Copy->Value = copyExpression(R, *Read, *Copy);
  Copy->Loops.back() = &R.Loops.emplace_back(*T.Loops.back());
  unsigned Line = T.depth() - 2;
  removeLoop(R, *Copy, Line, 0, T.Domain.project_out(isl::dim::set, Line, 1));
  redirect(R, R.createMemlet(*Copy, Copies, /*IsWrite=*/true, Read->Ty), Copies,
           Size);
  return Copy;
}

void weft::blockPivotSweep(Region &R, const Scope &Sweep, int Size) {
  unsigned Id = Sweep.Rows.begin()->first;
  unsigned Block = Sweep.Rows.at(Id).Dim, Pivot = Block + 1, Line = Block + 2;
  insertBlockLoop(R, Sweep.Rows, Block, Size);
  Tasklet &T = *R.Tasklets[Id];
  auto Shortened = [&](const SourceLoop &Old) {
    SourceLoop &New = R.Loops.emplace_back(Old);
    New.MaxTrips = Size;
    return &New;
  };
  T.Loops[Pivot] = Shortened(*T.Loops[Pivot]);

  isl::pw_aff Row = R.toAffine(Polynomial::iterator(Line), T.depth());
  isl::pw_aff Begin = R.toAffine(Polynomial::iterator(Block) * Size, T.depth());
  isl::set Above = Row.lt_set(Begin),
           Below = Row.ge_set(Begin.add_constant(Size));
  std::vector<std::unique_ptr<Tasklet>> Inside, Outside;
  for (const isl::set &Side : {Above, Below}) {
    Container &Copies = R.createTemporary(T.write().Data->Name + ".pivots",
                                          T.write().Data->ElementBytes, Pivot);
    Inside.push_back(saveRow(R, T, Copies, Size));
    Tasklet &Far = *Outside.emplace_back(copyInto(R, T, *T.Loops.back(), Side));
    for (unsigned Dim : seq(Pivot, T.depth()))
      Far.Loops[Dim] = &R.Loops.emplace_back(*T.Loops[Dim]);
    for (Memlet *M : Far.Memlets)
      if (readsPivotRow(Far, *M))
        redirect(R, *M, Copies, Size);
  }
  std::unique_ptr<Tasklet> Near =
      copyInto(R, T, *T.Loops.back(), Above.unite(Below).complement());
  Near->Loops[Line] = Shortened(*T.Loops[Line]);
  Inside.insert(Inside.begin() + 1, std::move(Near));
  llvm::move(Outside, std::back_inserter(Inside));

  // A side may have no rows, where the ranges of rows and pivots differ.
  erase_if(Inside, [](const auto &Piece) { return isEmpty(Piece->Domain); });
  R.Tasklets.insert(R.Tasklets.erase(R.Tasklets.begin() + Id),
                    std::make_move_iterator(Inside.begin()),
                    std::make_move_iterator(Inside.end()));
  R.resetSchedule();
}
