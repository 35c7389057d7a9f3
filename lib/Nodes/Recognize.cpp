//===- Recognize.cpp - Names what a region computes -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The term of each output is covered from the top with the largest patterns
// that fit. What is left between them is a chain of elementwise operations.
//
//===----------------------------------------------------------------------===//

#include "weft/Nodes/Recognize.h"

#include "Patterns.h"
#include "Unfolder.h"

using namespace llvm;
using namespace weft;
using namespace weft::nodes;

namespace {
class Recognizer {
public:
  explicit Recognizer(const Region &R) : R(R), Source(R) {}
  std::vector<LibraryNode> run();

private:
  void nameOutput(const Tasklet &T);
  void cover(const Term &T, const Memlet &Output, LibraryNode *Chain);
  bool claim(const Term &T, LibraryNode &Node);
  void claim(const Term &Root, Match &Found);

  const Region &R;
  Unfolder Source;
  std::vector<LibraryNode> Nodes;
  SmallPtrSet<const Term *, 32> Covered;
  /// Several tasklets may each hold a copy of one instruction.
  std::set<std::pair<const void *, std::string>> Claimed;
};
} // namespace

static void addTasklet(LibraryNode &Node, const Tasklet *T) {
  if (T && !is_contained(Node.Tasklets, T))
    Node.Tasklets.push_back(T);
}

static std::pair<const void *, std::string> identityOf(const Term &T) {
  if (T.K == Term::Fold)
    return {T.By, ""};
  return {T.Origin ? static_cast<const void *>(T.Origin) : &T, T.Name};
}

/// Returns whether no other node has \p T.
bool Recognizer::claim(const Term &T, LibraryNode &Node) {
  if (!Claimed.insert(identityOf(T)).second)
    return false;
  addTasklet(Node, T.By);
  return true;
}

void Recognizer::claim(const Term &Root, Match &Found) {
  walk(Root, [&](const Term &Part) {
    // A fold holds an input under other axes.
    if (any_of(Found.Inputs, [&](const Term *Input) {
          return Input == &Part || (Input->K == Part.K && Input->ReadsData &&
                                    identityOf(*Input) == identityOf(Part));
        }))
      return false;
    claim(Part, Found.Node);
    return true;
  });
}

/// Elementwise operations go to \p Chain, if there is one.
void Recognizer::cover(const Term &T, const Memlet &Output,
                       LibraryNode *Chain) {
  if (!T.ReadsData || Claimed.count(identityOf(T)) ||
      !Covered.insert(&T).second)
    return;
  std::optional<Match> Found = matchSoftmax(T);
  if (!Found)
    Found = matchNormalization(T);
  if (!Found)
    Found = matchFold(R, T, Output);
  if (Found) {
    claim(T, *Found);
    // What is done to each term of a fold is part of it.
    for (const Term *Input : Found->Inputs)
      cover(*Input, Output, nullptr);
    addTasklet(Found->Node, T.By);
    return Nodes.push_back(std::move(Found->Node));
  }

  if (Chain && T.K == Term::Apply)
    Found = matchActivation(T);
  for (const Term *Operand : Found ? Found->Inputs : T.Operands)
    cover(*Operand, Output, Chain);
  if (Found) {
    claim(T, *Found);
    Chain->Traits.push_back(Found->Node.Name);
    for (const Tasklet *Own : Found->Node.Tasklets)
      addTasklet(*Chain, Own);
  } else if (Chain && T.K == Term::Apply && claim(T, *Chain) &&
             !T.Ty->isIntegerTy(1)) {
    Chain->Traits.push_back(T.Name);
  }
}

/// Whether two axes move \p Offset alike, as in a[i + j].
static bool mixesAxes(const Polynomial &Offset) {
  std::set<std::pair<Monomial, int64_t>> Strides;
  return any_of(Offset.terms(), [&](const auto &Entry) {
    const auto &[M, Coefficient] = Entry;
    return !M.empty() && M.back().varies() &&
           !Strides
                .emplace(Monomial(M.begin(), M.end() - 1),
                         std::abs(Coefficient))
                .second;
  });
}

/// Whether \p Root, outside its folds, takes one element of each array.
static bool isPointwise(const Term &Root) {
  DenseMap<const Container *, const Term *> Elements;
  bool Holds = !Root.IsCarried;
  walk(Root, [&](const Term &T) {
    Holds &=
        T.K != Term::Unknown &&
        (T.K != Term::Element ||
         (!mixesAxes(T.Offset) && Elements.try_emplace(T.Data, &T).second));
    return T.K == Term::Apply;
  });
  return Holds;
}

/// The name of a tasklet that only moves \p Value to \p Output.
static LibraryNode nameMove(const Term &Value, const Memlet &Output) {
  if (Value.isFixed())
    return {"elementwise", {"fill"}, {}};
  Term Target;
  Target.Offset = Output.Offset;
  for (Axis A : seq(Output.Owner->depth()))
    if (!Target.stride(A).isZero() && !Value.Free.count(A))
      return {"broadcast", {}, {}};
  for (Axis A : Value.Free)
    for (Axis B : Value.Free)
      if (isCoarser(Value.stride(A), Value.stride(B)) &&
          isCoarser(Target.stride(B), Target.stride(A)))
        return {"transpose", {}, {}};
  return {"elementwise", {Value.Ty == Output.Ty ? "copy" : "cast"}, {}};
}

void Recognizer::nameOutput(const Tasklet &T) {
  const Memlet &Output = T.write();
  if (Output.Offset.hasPiecewise() || mixesAxes(Output.Offset))
    return;
  const Term &Value = Source.resultOf(T);
  bool IsPointwise = Output.Offset.varies() && isPointwise(Value);
  LibraryNode Chain{"elementwise", {}, {}};
  if (IsPointwise && (Value.K == Term::Element || Value.isFixed()))
    Chain = nameMove(Value, Output);
  else
    cover(Value, Output, IsPointwise ? &Chain : nullptr);
  addTasklet(Chain, &T);
  if (Chain.Name != "elementwise" || !Chain.Traits.empty())
    Nodes.push_back(std::move(Chain));
}

/// Whether a later tasklet writes the elements that \p T does.
static bool isOverwritten(const Region &R, const Tasklet &T) {
  return any_of(R.memletsOf(*T.write().Data), [&](const Memlet *M) {
    SmallVector<Axis> Loops, Own = to_vector(seq(T.depth()));
    return M->IsWrite && M->Owner->Id > T.Id &&
           alignLoops(*M, Loops, T.write(), Own);
  });
}

std::vector<LibraryNode> Recognizer::run() {
  Group Outputs;
  for (const Tasklet *T : R.allTasklets())
    if (!T->write().Data->isTemporary() && !isOverwritten(R, *T))
      Outputs.push_back(T);
  // The statistics that a normalisation saves are part of it, so it goes first.
  auto Precedence = [](const Tasklet *T) {
    return std::pair(T->write().Offset.terms().size(), T->Id);
  };
  sort(Outputs,
       [&](auto *A, auto *B) { return Precedence(A) > Precedence(B); });
  for (const Tasklet *T : Outputs)
    nameOutput(*T);

  for (LibraryNode &Node : Nodes)
    sort(Node.Tasklets, [](auto *A, auto *B) { return A->Id < B->Id; });
  stable_sort(Nodes, [](const LibraryNode &A, const LibraryNode &B) {
    return A.Tasklets.back()->Id < B.Tasklets.back()->Id;
  });
  return std::move(Nodes);
}

std::vector<LibraryNode> weft::recognizeNodes(const Region &R) {
  if (R.Tasklets.empty() || R.Tasklets.front()->Opaque)
    return {};
  return Recognizer(R).run();
}
