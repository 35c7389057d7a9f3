//===- LoopAst.h - The scope tree as isl's syntax tree of loops -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_LOOPAST_H
#define WEFT_CODEGEN_LOOPAST_H

#include "weft/Graph/Region.h"

namespace weft {

/// Whether \p S is what a tile through time runs. The region's loops call it as
/// one statement, and it has an AST of its own.
bool fillsTile(const Region &R, const Scope &S);

/// Each loop scope is a mark whose id points to it, above zero or more `for`
/// nodes. Each leaf and library node is a call whose id points to it, with the
/// tasklet's iterators as arguments. So is a reduce scope, with the iterators
/// of the loops around it. Null if the budget runs out.
isl::ast_node buildLoopAst(const Region &R);

/// The same for \p S alone, where the iterators of the loops around it are
/// known, and satisfy \p Context.
isl::ast_node buildLoopAst(const Region &R, const Scope &S,
                           const isl::set &Context);

/// \p Points with its first \p Count dimensions as parameters, which stand for
/// the iterators at those depths in any expression that is made from it.
isl::set bindIterators(isl::set Points, unsigned Count);
/// From the instances of \p T to the iterations of \p Loops that run them.
isl::map iterationsOf(const Tasklet &T, llvm::ArrayRef<const Scope *> Loops);

/// Whether the parameters lie in \p Parameters.
isl::ast_expr toAstExpr(const isl::set &Parameters);
/// \p A, with its dimensions as iterators.
isl::ast_expr toAstExpr(const isl::pw_aff &A);

/// The depth of the iterator that \p X names, if it is one.
std::optional<unsigned> iteratorDepthOf(const isl::ast_expr &X);
/// A constant beyond 62 bits compares alike with every bounded parameter.
int64_t saturatedValueOf(const isl::ast_expr &X);
llvm::SmallVector<isl::ast_expr> operandsOf(const isl::ast_expr &X);
bool isOperation(const isl::ast_expr &X, isl_ast_expr_op_type Kind);
bool involves(const isl::ast_expr &X, unsigned Depth);
/// The factor of the iterator at \p Depth in \p X, if \p X is linear in it.
std::optional<int64_t> slopeOf(const isl::ast_expr &X, unsigned Depth);

/// for (c = Lower; c <= Upper - IsStrict; c += Step) Body
struct AstLoop {
  explicit AstLoop(const isl::ast_node &For);

  unsigned Depth;
  isl::ast_expr Lower, Upper;
  bool IsStrict = false;
  int64_t Step = 1;
  isl::ast_node Body;

  bool boundsInvolve(unsigned Other) const {
    return involves(Lower, Other) || involves(Upper, Other);
  }
};

struct AstCall {
  explicit AstCall(const isl::ast_node &User);

  const Scope *Node;
  llvm::SmallVector<isl::ast_expr> Arguments;
};

inline isl_ast_node_type kindOf(const isl::ast_node &N) {
  return isl_ast_node_get_type(N.get());
}
const Scope &markedScope(const isl::ast_node &Mark);
/// A block's statements, the two arms of an `if`, or the one body of the rest.
llvm::SmallVector<isl::ast_node> childrenOf(const isl::ast_node &N);
isl::ast_expr conditionOf(const isl::ast_node &If);

} // namespace weft

#endif // WEFT_CODEGEN_LOOPAST_H
