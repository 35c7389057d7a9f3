//===- Scope.cpp - The order in which tasklets run ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Scope.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace weft;

isl::aff Row::on(const isl::space &Space) const {
  if (Space.is_null())
    return {};
  if (!Slanted.is_null())
    return isl_space_has_tuple_id(Space.get(), isl_dim_set) == isl_bool_true
               ? isl::manage(isl_aff_set_tuple_id(
                     Slanted.copy(), isl_dim_in,
                     isl_space_get_tuple_id(Space.get(), isl_dim_set)))
               : Slanted;
  isl::aff A = dimensionOf(Space, Dim).scale(isl::val(Space.ctx(), Sign));
  if (Skew)
    A = A.add(dimensionOf(Space, SkewDim).scale(isl::val(Space.ctx(), Skew)));
  return isTile() ? A.scale_down(isl::val(Space.ctx(), TileSize)).floor() : A;
}

Band weft::sourceBand(const Group &Tasklets, unsigned Depth) {
  Band Rows;
  for (const Tasklet *T : Tasklets)
    Rows[T->Id] = Row{Depth, T->Loops[Depth]->Direction};
  return Rows;
}

std::unique_ptr<Scope> Scope::leaf(const Tasklet &T) {
  auto S = std::make_unique<Scope>();
  S->K = Leaf;
  S->Task = &T;
  return S;
}

std::unique_ptr<Scope> Scope::around(Kind K, std::unique_ptr<Scope> Body) {
  auto S = std::make_unique<Scope>();
  S->K = K;
  S->Children.push_back(std::move(Body));
  return S;
}

std::unique_ptr<Scope> Scope::loop(Band Rows, std::unique_ptr<Scope> Body) {
  std::unique_ptr<Scope> S = around(Loop, std::move(Body));
  S->Rows = std::move(Rows);
  return S;
}

std::unique_ptr<Scope>
Scope::sequence(std::vector<std::unique_ptr<Scope>> Parts) {
  auto S = std::make_unique<Scope>();
  for (std::unique_ptr<Scope> &Part : Parts) {
    if (Part->K == Sequence)
      llvm::move(Part->Children, std::back_inserter(S->Children));
    else
      S->Children.push_back(std::move(Part));
  }
  return std::move(S->Children.size() == 1 ? S->Children.front() : S);
}

std::unique_ptr<Scope> Scope::inSourceOrder(const Group &Tasklets,
                                            unsigned Depth) {
  std::vector<std::unique_ptr<Scope>> Parts;
  for (const auto *It = Tasklets.begin(); It != Tasklets.end();) {
    const Tasklet &First = **It;
    if (First.depth() <= Depth) {
      Parts.push_back(leaf(**It++));
      continue;
    }
    Group Inner;
    while (It != Tasklets.end() && commonDepth(First, **It) > Depth)
      Inner.push_back(*It++);
    Parts.push_back(
        loop(sourceBand(Inner, Depth), inSourceOrder(Inner, Depth + 1)));
  }
  return sequence(std::move(Parts));
}

void Scope::forEach(function_ref<void(const Scope &)> Visit) const {
  Visit(*this);
  for (const std::unique_ptr<Scope> &Child : drop_begin(Children, K == Library))
    Child->forEach(Visit);
}

Group Scope::tasklets() const {
  Group Result;
  forEach([&](const Scope &S) {
    if (S.Task)
      Result.push_back(S.Task);
  });
  sort(Result,
       [](const Tasklet *A, const Tasklet *B) { return A->Id < B->Id; });
  return Result;
}

std::unique_ptr<Scope> Scope::restrictedTo(const Group &Kept) const {
  if (K == Leaf)
    return is_contained(Kept, Task) ? leaf(*Task) : nullptr;
  std::vector<std::unique_ptr<Scope>> Parts;
  for (const std::unique_ptr<Scope> &Child : Children)
    if (std::unique_ptr<Scope> Part = Child->restrictedTo(Kept))
      Parts.push_back(std::move(Part));
  if (Parts.empty())
    return nullptr;
  if (K == Sequence)
    return sequence(std::move(Parts));

  auto Copy = std::make_unique<Scope>();
  Copy->K = K;
  Copy->Children = std::move(Parts);
  Copy->Task = Task;
  Copy->IsMap = IsMap;
  Copy->Place = Place;
  Copy->Product = Product;
  Copy->Accumulators = Accumulators;
  if (K == Loop)
    for (const Tasklet *T : Copy->tasklets())
      Copy->Rows[T->Id] = Rows.at(T->Id);
  return Copy;
}

static bool findPath(const Scope &S, const Scope &Target,
                     std::vector<const Scope *> &Path) {
  if (&S == &Target)
    return true;
  if (S.K == Scope::Loop)
    Path.push_back(&S);
  for (const std::unique_ptr<Scope> &Child : S.Children)
    if (findPath(*Child, Target, Path))
      return true;
  if (S.K == Scope::Loop)
    Path.pop_back();
  return false;
}

std::vector<const Scope *> Scope::loopsAround(const Scope &Target) const {
  std::vector<const Scope *> Path;
  findPath(*this, Target, Path);
  return Path;
}

const Scope *Scope::threadsOf(const Scope &Node) const {
  const Scope *Found = nullptr;
  forEach([&](const Scope &S) {
    if (std::vector<const Scope *> Path;
        !Found && S.Place.Threads && findPath(S, Node, Path))
      Found = &S;
  });
  return Found;
}

const Scope &Scope::nodeOf(const Tasklet &T) const {
  const Scope *Found = nullptr;
  forEach([&](const Scope &S) {
    if (S.Task == &T)
      Found = &S;
  });
  assert(Found && "tasklet is not in this scope");
  return *Found;
}
