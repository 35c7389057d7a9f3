//===- Region.cpp - One loop nest as a dataflow graph ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Region.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;
using namespace weft;

Symbol Region::parameter(Value *V) {
  Inputs.insert(V);
  return {Symbol::Parameter, unsigned(find(Inputs, V) - Inputs.begin())};
}

Symbol Region::rowPitch() {
  return parameter(
      PoisonValue::get(Type::getInt64Ty(Nest.getHeader()->getContext())));
}

Symbol Region::piecewise(const isl::pw_aff &Value) {
  Piecewise.push_back(Value);
  return {Symbol::Piecewise, unsigned(Piecewise.size() - 1)};
}

Expr &Region::createExpr(Expr::Kind K, Type *Ty) {
  Expr &E = Exprs.emplace_back();
  E.K = K;
  E.Ty = Ty;
  return E;
}

Memlet &Region::createMemlet(Tasklet &T, Container &Data, bool IsWrite,
                             Type *Ty) {
  Memlet &M = Memlets.emplace_back();
  M.Data = &Data;
  M.Owner = &T;
  M.IsWrite = IsWrite;
  M.Ty = Ty;
  T.Memlets.push_back(&M);
  return M;
}

Memlet &Region::connectScalar(Tasklet &T, Container &Scalar, bool IsWrite,
                              Type *Ty) {
  Memlet &M = createMemlet(T, Scalar, IsWrite, Ty);
  for (unsigned Dim : seq(Scalar.PrivateDepth))
    M.Subscripts.push_back(Polynomial::iterator(Dim));
  updateRelation(M);
  return M;
}

std::string Region::uniqueName(StringRef Name) const {
  std::string Candidate = Name.str();
  auto IsTaken = [&](const Container &C) { return C.Name == Candidate; };
  for (unsigned Suffix = 2; any_of(Containers, IsTaken); ++Suffix)
    Candidate = (Name + "." + Twine(Suffix)).str();
  return Candidate;
}

Container &Region::createTemporary(StringRef Name, unsigned ElementBytes,
                                   unsigned PrivateDepth) {
  Container Temporary;
  Temporary.Name = uniqueName(Name);
  Temporary.ElementBytes = ElementBytes;
  Temporary.PrivateDepth = PrivateDepth;
  return Containers.emplace_back(std::move(Temporary));
}

static std::string islNameOf(const Region &R, const Monomial &M) {
  return join(map_range(M, [&](Symbol S) { return R.nameOf(S); }), "_");
}

isl::pw_aff Region::toAffine(const Polynomial &P, unsigned Rank) {
  for (const Monomial &M : make_first_range(P.terms())) {
    if (M.empty() || M.back().K != Symbol::Parameter)
      continue;
    assert(
        none_of(M,
                [&](Symbol S) { return isa<PoisonValue>(Inputs[S.Index]); }) &&
        "the guard cannot evaluate the pitch of a table");
    IslParameters.try_emplace(islNameOf(*this, M), M);
  }
  return *findAffine(P, Rank);
}

std::optional<isl::pw_aff> Region::findAffine(const Polynomial &P,
                                              unsigned Rank) const {
  assert(P.isAffine() && "isl has no products of variables");
  isl::set All = universe(Isl.get(), Rank);
  isl::pw_aff Sum = constantOn(All.get_space(), P.constantTerm());
  for (const auto &[M, Coefficient] : P.terms()) {
    if (M.empty())
      continue;
    isl::pw_aff Term;
    if (M.back().K == Symbol::Iterator) {
      Term = dimensionOf(All.get_space(), M.back().Index);
    } else if (M.back().K == Symbol::Piecewise) {
      Term = Piecewise[M.back().Index];
      Term =
          Term.add_dims(isl::dim::in, Rank - countOf(Term.dim(isl::dim::in)));
    } else {
      std::string Name = islNameOf(*this, M);
      if (!IslParameters.count(Name))
        return std::nullopt;
      Term = isl::pw_aff::param_on_domain(
          All, isl::id::alloc(Isl.get(), Name, nullptr));
    }
    Sum = Sum.add(Term.scale(isl::val(Isl.get(), Coefficient)));
  }
  return Sum;
}

const Monomial &Region::monomialOf(const isl::id &Id) const {
  return IslParameters.at(Id.get_name());
}

void Region::updateRelation(Memlet &M) {
  M.Relation = isl::map::from_domain(M.Owner->Domain);
  for (const Polynomial &Subscript : M.Subscripts)
    M.Relation = M.Relation.flat_range_product(
        isl::map::from_pw_aff(toAffine(Subscript, M.Owner->depth())));
}

void Region::redirectToPrivate(Memlet &M, Container &Private) {
  M.Data = &Private;
  M.Offset = 0;
  for (unsigned Dim = 0; Dim < Private.PrivateDepth; ++Dim)
    M.Subscripts.insert(M.Subscripts.begin() + Dim, Polynomial::iterator(Dim));
  updateRelation(M);
}

void Region::resetSchedule() {
  for (auto [Id, T] : enumerate(Tasklets))
    T->Id = Id;
  Root = Scope::inSourceOrder(allTasklets());
}

bool Region::dependsOn(const Polynomial &P, unsigned Dim) const {
  return P.any([&](Symbol S) {
    if (S.K != Symbol::Piecewise)
      return S.K == Symbol::Iterator && S.Index == Dim;
    const isl::pw_aff &Value = Piecewise[S.Index];
    return Dim < countOf(Value.dim(isl::dim::in)) &&
           isl_pw_aff_involves_dims(Value.get(), isl_dim_in, Dim, 1) !=
               isl_bool_false;
  });
}

bool Region::dependsOn(const Memlet &M, unsigned Dim) const {
  return any_of(M.Subscripts,
                [&](const Polynomial &P) { return dependsOn(P, Dim); });
}

bool Region::dependsOn(const Expr &E, unsigned Dim) const {
  bool Found = false;
  forEachNode(&E, [&](const Expr &Node) {
    Found |= Node.K == Expr::Read ? dependsOn(*Node.Source, Dim)
                                  : dependsOn(Node.Position, Dim);
  });
  return Found;
}

Group Region::allTasklets() const {
  Group All;
  for (const std::unique_ptr<Tasklet> &T : Tasklets)
    All.push_back(T.get());
  return All;
}

std::vector<Memlet *> Region::memletsOf(const Container &Data) const {
  std::vector<Memlet *> Found;
  for (const std::unique_ptr<Tasklet> &T : Tasklets)
    copy_if(T->Memlets, std::back_inserter(Found),
            [&](const Memlet *M) { return M->Data == &Data; });
  return Found;
}

bool Region::setsErrno() const {
  return any_of(Tasklets, [](const auto &T) { return T->SetsErrno; });
}

bool Region::isWritten(const Container &Data) const {
  return any_of(memletsOf(Data), [](const Memlet *M) { return M->IsWrite; });
}

std::string Region::nameOf(Symbol S) const {
  static constexpr std::array<const char *, 3> Prefixes = {"p", "i", "q"};
  return Prefixes[S.K] + std::to_string(S.Index);
}

std::string Region::toString(const Polynomial &P) const {
  std::string Text;
  for (const auto &[M, Coefficient] : reverse(P.terms())) {
    if (!Text.empty())
      Text += Coefficient < 0 ? " - " : " + ";
    else if (Coefficient < 0)
      Text += "-";
    SmallVector<std::string> Factors;
    if (M.empty() || std::abs(Coefficient) != 1)
      Factors.push_back(std::to_string(std::abs(Coefficient)));
    for (Symbol S : M)
      Factors.push_back(nameOf(S));
    Text += join(Factors, "*");
  }
  return Text.empty() ? "0" : Text;
}

std::vector<Interval> weft::boundingBox(const isl::set &Points) {
  std::vector<Interval> Box;
  isl::set Empty = Points.params().complement();
  auto Complete = [&](const isl::pw_aff &Bound, int64_t Otherwise) {
    isl::pw_aff Rest = constantOn(Empty.get_space(), Otherwise);
    return Bound.union_add(Rest.intersect_params(Empty)).coalesce();
  };
  for (int Dim = 0, Rank = int(rankOf(Points)); Dim < Rank; ++Dim)
    Box.push_back(
        {Complete(Points.dim_min(Dim), 0), Complete(Points.dim_max(Dim), -1)});
  return Box;
}

isl::set weft::touchedElements(ArrayRef<Memlet *> Accesses) {
  isl::set Elements = Accesses.front()->Relation.range();
  for (const Memlet *M : Accesses.drop_front())
    Elements = Elements.unite(M->Relation.range());
  return Elements.coalesce();
}
