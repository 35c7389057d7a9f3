//===- FuseIntoProduct.cpp - Gives a product its neighbours ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   for (i, j)  c[i][j] = bias[j];        for each block of c
//   contraction into c              =>      c = bias, on the block
//   for (i, j)  y[i][j] = f(c[i][j]);       the contraction, on the block
//                                           y = f(c), on the block
//
// The block is still in the cache then. The neighbours become further children
// of the library node, with a loop for each of its output dimensions.
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Convolution.h"
#include "weft/Transforms/Transforms.h"

using namespace llvm;
using namespace weft;

/// The dimension of \p Own that walks their container as \p Dim of \p Known.
static std::optional<unsigned> findLike(const Memlet &Own, const Memlet &Known,
                                        unsigned Dim) {
  auto StepsOf = [](const Memlet &M, unsigned Along) {
    return to_vector(map_range(M.Subscripts, [&](const Polynomial &P) {
      return P.coefficient({Symbol::Iterator, Along});
    }));
  };
  for (unsigned Candidate : seq(Own.Owner->depth()))
    if (StepsOf(Own, Candidate) == StepsOf(Known, Dim) &&
        !all_of(StepsOf(Known, Dim), std::mem_fn(&Polynomial::isZero)))
      return Candidate;
  return std::nullopt;
}

/// Adds a row for \p T, from a tasklet in its loops or one that it shares data
/// with.
static void addRow(const Region &R, const Tasklet &T, Band &Rows) {
  for (auto [Id, Known] : Rows) {
    const Tasklet &Other = *R.Tasklets[Id];
    if (Other.Loops == T.Loops)
      return void(Rows.try_emplace(T.Id, Known));
    for (const Memlet *Own : T.Memlets)
      for (const Memlet *M : Other.Memlets)
        if (std::optional<unsigned> Dim =
                Own->Data == M->Data && (Own->IsWrite || M->IsWrite)
                    ? findLike(*Own, *M, Known.Dim)
                    : std::nullopt)
          return void(Rows.try_emplace(T.Id, Row{*Dim}));
  }
}

/// The outputs for which \p T runs.
static isl::set pointsOf(const Tasklet &T, ArrayRef<Band> Bands) {
  isl::map Points = isl::map::from_domain(T.Domain);
  for (const Band &Rows : Bands)
    Points = Points.flat_range_product(
        isl::map::from_aff(Rows.at(T.Id).on(T.Domain.get_space())));
  return Points.range().coalesce();
}

static bool hasOneRowEach(const Tasklet &T, const Tasklet &Product,
                          ArrayRef<Band> Bands) {
  unsigned Dims = 0;
  for (const Band &Rows : Bands) {
    auto It = Rows.find(T.Id);
    if (It == Rows.end() || It->second.isTile() || It->second.Skew != 0 ||
        It->second.Sign != Rows.at(Product.Id).Sign)
      return false;
    Dims |= 1U << It->second.Dim;
  }
  return Bands.size() == T.depth() && popcount(Dims) == int(T.depth());
}

/// Unlike a triangle's, all its rows have the same columns.
static bool hasWholeRows(const Scope &Library, ArrayRef<Band> Bands) {
  isl::set Outputs = pointsOf(*Library.Task, Bands);
  return Library.Product.Windows ||
         Outputs.eliminate(isl::dim::set, Bands.size() - 1, 1)
             .intersect(Outputs.eliminate(isl::dim::set, Bands.size() - 2, 1))
             .is_subset(Outputs)
             .is_true();
}

/// The parameters for which \p T runs, but not for just the product's outputs.
/// Null if that is more than a corner case, such as a sum without terms.
static isl::set findMismatch(const Tasklet &T, const Scope &Library,
                             ArrayRef<Band> Bands) {
  isl::set Own = pointsOf(T, Bands),
           Outputs =
               pointsOf(*Library.Task, Bands).intersect_params(Own.params());
  isl::set Mismatch = Own.subtract(Outputs).params().coalesce(),
           Both = Outputs.params();
  bool MayLackTerms =
      Library.Product.Windows && Library.Product.Windows->skipsTerms();
  return Outputs.is_subset(Own).is_true() &&
                 !isEmpty(Both.subtract(Mismatch)) &&
                 (MayLackTerms || isEmpty(Both.intersect(Mismatch)))
             ? Mismatch
             : isl::set();
}

Error Schedule::fuseIntoProduct(Scope &S, unsigned Product,
                                unsigned Neighbour) {
  Scope &Library = *S.Children[Product], &Side = *S.Children[Neighbour];
  const Tasklet &Sum = *Library.Task;
  Group Added = Side.tasklets(), All = Library.tasklets();
  append_range(All, Added);

  // 1. Find which of the neighbour's loops is which.
  std::vector<Band> Bands = outputBandsOf(Library), Points;
  for (const Tasklet *T : concat<const Tasklet *const>(Added, Added))
    for (Band &Rows : Bands)
      addRow(R, *T, Rows);
  for (const Scope *Loop : R.Root->loopsAround(S))
    Points.push_back(Loop->Rows);
  append_range(Points, Bands);

  // 2. Check that each point needs only itself.
  isl::set Violated = R.Assumed.Violated;
  for (const Tasklet *T : Added) {
    isl::set Mismatch = (T->Id > Sum.Id) == (Neighbour > Product) &&
                                hasOneRowEach(*T, Sum, Points)
                            ? findMismatch(*T, Library, Points)
                            : isl::set();
    if (Mismatch.is_null())
      return illegal("fuse", S);
    Violated = Violated.unite(Mismatch);
  }
  DependenceSet Live = Deps.liveAt(S).among(All);
  if (Library.Product.RowsInOrder || !hasWholeRows(Library, Points) ||
      !all_of(Bands,
              [&](const Band &Rows) { return Live.isIndependentAlong(Rows); }))
    return illegal("fuse", S);

  // 3. Move it.
  R.Assumed.Violated = Violated.coalesce();
  std::vector<Slot> Leaves;
  for (const Tasklet *T : Added)
    Leaves.push_back(Scope::leaf(*T));
  Slot Nest = Scope::sequence(std::move(Leaves));
  for (const Band &Rows : reverse(Bands)) {
    Band Own;
    for (const Tasklet *T : Added)
      Own[T->Id] = Rows.at(T->Id);
    Nest = Scope::loop(Own, std::move(Nest));
    Nest->IsMap = true;
    Nest->Place.Lanes = &Rows == &Bands.back() ? Library.Product.Lanes : 1;
  }
  record(Neighbour > Product ? "epilogue" : "prologue", *Nest);
  Library.Children.insert(Neighbour > Product ? Library.Children.end()
                                              : Library.Children.begin() + 1,
                          std::move(Nest));
  S.Children.erase(S.Children.begin() + Neighbour);
  return Error::success();
}
