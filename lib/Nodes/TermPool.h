//===- TermPool.h - Makes terms in normal form ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_NODES_TERMPOOL_H
#define WEFT_LIB_NODES_TERMPOOL_H

#include "Term.h"

namespace weft::nodes {

class TermPool {
public:
  /// Derives what follows from the operands, and returns the one such term.
  const Term *get(Term T);
  const Term *leaf(Term::Kind K);
  /// Like get(), for an operation that may have a simpler form.
  const Term *apply(Term T);

private:
  const Term *select(Term T);

  using Key = std::tuple<Term::Kind, std::string, Terms, const void *, uint64_t,
                         Polynomial::TermMap>;
  std::map<Key, Term> All;
};

/// The name of the operation \p E, alike for all types, intrinsics and libm.
std::string operationOf(const Expr &E);

} // namespace weft::nodes

#endif // WEFT_LIB_NODES_TERMPOOL_H
