//===- LoopAst.cpp - The scope tree as isl's syntax tree of loops ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/CodeGen/LoopAst.h"

#include "weft/Graph/Convolution.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace weft;

/// isl's own name for its iterators.
static constexpr StringLiteral IteratorPrefix = "c";

static isl::id idOf(const Region &R, const Scope &S) {
  return isl::id::alloc(R.Isl.get(), S.Task ? S.Task->name() : "loop",
                        const_cast<Scope *>(&S));
}

static isl::id iteratorId(isl::ctx Ctx, unsigned Depth) {
  return isl::id::alloc(Ctx, (IteratorPrefix + Twine(Depth)).str(), nullptr);
}

isl::set weft::bindIterators(isl::set Points, unsigned Count) {
  if (Points.is_null())
    return Points;
  for (unsigned Dim : seq(Count))
    Points =
        Points.set_dim_id(isl::dim::set, Dim, iteratorId(Points.ctx(), Dim));
  return isl::manage(isl_set_move_dims(Points.release(), isl_dim_param, 0,
                                       isl_dim_set, 0, Count));
}

isl::map weft::iterationsOf(const Tasklet &T, ArrayRef<const Scope *> Loops) {
  isl::map Iterations = isl::map::from_domain(T.Domain);
  for (const Scope *Loop : Loops)
    Iterations = Iterations.flat_range_product(
        isl::map::from_aff(Loop->Rows.at(T.Id).on(T.Domain.get_space())));
  return Iterations;
}

/// A library node has one instance for all the points of its own loops.
static isl::set instancesOf(const Region &R, const Scope &S,
                            ArrayRef<const Scope *> Known) {
  isl::set Domain = S.Task->Domain;
  if (!Known.empty())
    Domain = bindIterators(
        iterationsOf(*S.Task, Known).reverse().wrap().flatten(), Known.size());
  if (S.K == Scope::Library)
    for (unsigned Dim :
         concat<unsigned>(outputDimsOf(S.Product), summedDimsOf(S.Product)))
      Domain =
          Domain.eliminate(isl::dim::set, Dim, 1).fix_si(isl::dim::set, Dim, 0);
  return Domain.set_tuple_id(idOf(R, S));
}

bool weft::fillsTile(const Region &R, const Scope &S) {
  if (S.K != Scope::Loop || S.isSlanted())
    return false;
  std::vector<const Scope *> Around = R.Root->loopsAround(S);
  return !Around.empty() && Around.back()->isSlanted();
}

/// A reduce scope, or a tile, has one instance for each iteration of the loops
/// around it. Which tiles at an edge are empty would take isl minutes to say.
static isl::set runsOf(const Region &R, const Scope &S) {
  isl::set Runs;
  for (const Tasklet *T : S.tasklets()) {
    isl::set Own = iterationsOf(*T, R.Root->loopsAround(S)).range();
    if (S.K == Scope::Loop)
      Own = Own.remove_divs();
    Runs = Runs.is_null() ? Own : Runs.unite(Own);
  }
  return Runs.coalesce().set_tuple_id(idOf(R, S));
}

/// The iteration of \p Loop in which each statement in \p S runs.
static isl::union_pw_aff rowsOf(const Region &R, const Scope &Loop,
                                const Scope &S) {
  if (S.K == Scope::Reduce || (&S != &Loop && fillsTile(R, S)))
    return isl::pw_aff(dimensionOf(runsOf(R, S).get_space(),
                                   R.Root->loopsAround(Loop).size()));
  if (S.Task)
    return isl::pw_aff(Loop.Rows.at(S.Task->Id)
                           .on(S.Task->Domain.get_space().set_tuple_id(
                               isl::dim::set, idOf(R, S))));
  isl::union_pw_aff Rows = rowsOf(R, Loop, S.body());
  for (const std::unique_ptr<Scope> &Next : drop_begin(S.Children))
    Rows = Rows.union_add(rowsOf(R, Loop, *Next));
  return Rows;
}

static isl::schedule toSchedule(const Region &R, const Scope &S,
                                ArrayRef<const Scope *> Known) {
  if (S.Task)
    return isl::schedule::from_domain(instancesOf(R, S, Known));
  if (S.K == Scope::Reduce || (Known.empty() && fillsTile(R, S)))
    return isl::schedule::from_domain(runsOf(R, S));
  isl::schedule Inner = toSchedule(R, S.body(), Known);
  for (const std::unique_ptr<Scope> &Next : drop_begin(S.Children))
    Inner = Inner.sequence(toSchedule(R, *Next, Known));
  if (S.K != Scope::Loop)
    return Inner;

  isl::schedule_node Loop =
      Inner.insert_partial_schedule(isl::multi_union_pw_aff(rowsOf(R, S, S)))
          .get_root()
          .child(0);
  // Each shape of tile at an edge would get code of its own.
  if (S.isSlanted() || fillsTile(R, S))
    Loop = isl::manage(isl_schedule_node_band_member_set_ast_loop_type(
        Loop.release(), 0, isl_ast_loop_atomic));
  return Loop.insert_mark(idOf(R, S)).get_schedule();
}

/// isl adds a loop level of its own around tasklets whose strides differ in
/// phase, unless something inside refers to the levels as they are.
static isl_schedule_node *anchorLeaf(isl_schedule_node *Node, void * /*User*/) {
  if (isl_schedule_node_get_type(Node) != isl_schedule_node_leaf)
    return Node;
  isl::set All = universe(isl_schedule_node_get_ctx(Node),
                          isl_schedule_node_get_schedule_depth(Node));
  return isl_schedule_node_insert_guard(Node, All.release());
}

isl::ast_node weft::buildLoopAst(const Region &R, const Scope &S,
                                 const isl::set &Context) {
  std::vector<const Scope *> Known = R.Root->loopsAround(S);
  isl_id_list *Names = isl_id_list_alloc(R.Isl.get().get(), 0);
  size_t Depth = Known.size();
  S.forEach([&](const Scope &Inner) {
    if (Inner.K == Scope::Loop)
      Names =
          isl_id_list_add(Names, iteratorId(R.Isl.get(), Depth++).release());
  });
  isl::ast_build Build = isl::manage(isl_ast_build_set_iterators(
      isl_ast_build_from_context(Context.copy()), Names));
  return Build.node_from(isl::manage(isl_schedule_map_schedule_node_bottom_up(
      toSchedule(R, S, Known).release(), anchorLeaf, nullptr)));
}

isl::ast_node weft::buildLoopAst(const Region &R) {
  return buildLoopAst(R, *R.Root, universe(R.Isl.get(), 0).params());
}

isl::ast_expr weft::toAstExpr(const isl::set &Parameters) {
  isl::set All = isl::set::universe(Parameters.get_space());
  return isl::ast_build::from_context(All).expr_from(Parameters);
}

isl::ast_expr weft::toAstExpr(const isl::pw_aff &A) {
  isl::ctx Ctx = A.ctx();
  if (isl_pw_aff_n_piece(A.get()) == 0)
    return isl::ast_expr::from_val(isl::val::zero(Ctx));
  isl_pw_aff *Bound = A.copy();
  unsigned Rank = countOf(A.dim(isl::dim::in));
  for (unsigned Dim : seq(Rank))
    Bound = isl_pw_aff_set_dim_id(Bound, isl_dim_in, Dim,
                                  iteratorId(Ctx, Dim).release());
  Bound = isl_pw_aff_move_dims(Bound, isl_dim_param, 0, isl_dim_in, 0, Rank);
  isl::pw_aff OfParameters =
      isl::manage(isl_pw_aff_project_domain_on_params(Bound));
  // The context only simplifies, and one of many parts takes seconds to.
  constexpr int MostParts = 6;
  isl::set Context = OfParameters.domain();
  Context = isl_set_n_basic_set(Context.get()) > MostParts
                ? isl::set::universe(Context.get_space())
                : Context.coalesce();
  return isl::ast_build::from_context(Context).expr_from(OfParameters);
}

std::optional<unsigned> weft::iteratorDepthOf(const isl::ast_expr &X) {
  if (isl_ast_expr_get_type(X.get()) != isl_ast_expr_id)
    return std::nullopt;
  StringRef Name = isl_id_get_name(X.get_id().get());
  unsigned Depth;
  if (!Name.consume_front(IteratorPrefix) || Name.getAsInteger(10, Depth))
    return std::nullopt;
  return Depth;
}

int64_t weft::saturatedValueOf(const isl::ast_expr &X) {
  constexpr int64_t Limit = int64_t(1) << 62;
  isl::val V = X.get_val();
  return std::clamp(asInteger(V).value_or(V.sgn() * Limit), -Limit, Limit);
}

SmallVector<isl::ast_expr> weft::operandsOf(const isl::ast_expr &X) {
  SmallVector<isl::ast_expr> Operands;
  if (isl_ast_expr_get_type(X.get()) == isl_ast_expr_op)
    for (int N : seq(isl_ast_expr_op_get_n_arg(X.get())))
      Operands.push_back(X.get_op_arg(N));
  return Operands;
}

bool weft::isOperation(const isl::ast_expr &X, isl_ast_expr_op_type Kind) {
  return isl_ast_expr_get_type(X.get()) == isl_ast_expr_op &&
         isl_ast_expr_op_get_type(X.get()) == Kind;
}

bool weft::involves(const isl::ast_expr &X, unsigned Depth) {
  return iteratorDepthOf(X) == Depth ||
         any_of(operandsOf(X),
                [&](const isl::ast_expr &Op) { return involves(Op, Depth); });
}

std::optional<int64_t> weft::slopeOf(const isl::ast_expr &X, unsigned Depth) {
  if (!involves(X, Depth))
    return 0;
  SmallVector<isl::ast_expr> Operands = operandsOf(X);
  if (Operands.empty())
    return 1;
  std::optional<int64_t> First = slopeOf(Operands.front(), Depth);
  std::optional<int64_t> Last = slopeOf(Operands.back(), Depth);
  if (!First || !Last)
    return std::nullopt;
  if (isOperation(X, isl_ast_expr_op_minus))
    return -*First;
  if (isOperation(X, isl_ast_expr_op_add))
    return *First + *Last;
  if (isOperation(X, isl_ast_expr_op_sub))
    return *First - *Last;
  if (isOperation(X, isl_ast_expr_op_mul) &&
      isl_ast_expr_get_type(Operands.front().get()) == isl_ast_expr_int)
    return saturatedValueOf(Operands.front()) * *Last;
  return std::nullopt;
}

AstLoop::AstLoop(const isl::ast_node &For) {
  auto Node = For.as<isl::ast_node_for>();
  Depth = iteratorDepthOf(Node.iterator()).value_or(0);
  Lower = Upper = Node.init();
  Body = Node.body();
  if (Node.is_degenerate().is_true())
    return;
  // By default isl gathers all upper bounds into one comparison.
  IsStrict = isOperation(Node.cond(), isl_ast_expr_op_lt);
  assert(IsStrict || isOperation(Node.cond(), isl_ast_expr_op_le));
  Upper = Node.cond().get_op_arg(1);
  Step = saturatedValueOf(Node.inc());
}

AstCall::AstCall(const isl::ast_node &User)
    : Arguments(operandsOf(User.as<isl::ast_node_user>().expr())) {
  Node = static_cast<const Scope *>(Arguments.front().get_id().get_user());
  Arguments.erase(Arguments.begin());
}

const Scope &weft::markedScope(const isl::ast_node &Mark) {
  return *static_cast<const Scope *>(
      Mark.as<isl::ast_node_mark>().id().get_user());
}

SmallVector<isl::ast_node> weft::childrenOf(const isl::ast_node &N) {
  switch (kindOf(N)) {
  case isl_ast_node_for:
    return {N.as<isl::ast_node_for>().body()};
  case isl_ast_node_mark:
    return {N.as<isl::ast_node_mark>().node()};
  case isl_ast_node_if: {
    auto If = N.as<isl::ast_node_if>();
    if (If.has_else_node().is_true())
      return {If.then_node(), If.else_node()};
    return {If.then_node()};
  }
  case isl_ast_node_block: {
    isl::ast_node_list List = N.as<isl::ast_node_block>().children();
    return to_vector(map_range(seq(int(countOf(List.size()))),
                               [&](int I) { return List.at(I); }));
  }
  default:
    return {};
  }
}

isl::ast_expr weft::conditionOf(const isl::ast_node &If) {
  return If.as<isl::ast_node_if>().cond();
}
