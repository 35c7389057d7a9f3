//===- AffineForms.cpp - From isl's functions back to polynomials ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Analysis/AffineForms.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace weft;

std::optional<Polynomial> weft::toPolynomial(const Region &R,
                                             const isl::aff &Form) {
  std::optional<int64_t> Constant = asInteger(Form.constant_val());
  if (!Constant || isl_aff_involves_locals(Form.get()) != isl_bool_false)
    return std::nullopt;
  Polynomial Sum = *Constant;
  isl::space Space = isl::manage(isl_aff_get_domain_space(Form.get()));
  for (unsigned N : seq(countOf(Space.dim(isl::dim::param)))) {
    std::optional<int64_t> Factor = asInteger(isl::manage(
        isl_aff_get_coefficient_val(Form.get(), isl_dim_param, int(N))));
    isl::id Id = Space.get_dim_id(isl::dim::param, N);
    if (!Factor || Id.is_null())
      return std::nullopt;
    Sum = Sum + Polynomial(R.monomialOf(Id), *Factor);
  }
  for (unsigned Dim : seq(countOf(Space.dim(isl::dim::set)))) {
    std::optional<int64_t> Factor = asInteger(isl::manage(
        isl_aff_get_coefficient_val(Form.get(), isl_dim_in, int(Dim))));
    if (!Factor)
      return std::nullopt;
    Sum = Sum + Polynomial::iterator(Dim) * *Factor;
  }
  return Sum;
}

std::vector<Polynomial> weft::piecesOf(const Region &R,
                                       const isl::pw_aff &Value) {
  std::vector<Polynomial> Pieces;
  isl::stat Outcome = Value.coalesce().foreach_piece(
      [&](const isl::set &, const isl::aff &Form) {
        std::optional<Polynomial> Piece = toPolynomial(R, Form);
        if (Piece)
          Pieces.push_back(*Piece);
        return Piece ? isl::stat::ok() : isl::stat::error();
      });
  return Outcome.is_ok() ? Pieces : std::vector<Polynomial>();
}

bool weft::isSignedCounter(const PHINode &Phi, const Loop &L) {
  const auto *Next = dyn_cast<OverflowingBinaryOperator>(
      Phi.getIncomingValueForBlock(L.getLoopLatch()));
  return Next && Next->hasNoSignedWrap() &&
         Phi.getType()->getScalarSizeInBits() < 64;
}
