//===- Folds.cpp - Names products, pooling and reductions -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using namespace weft;
using namespace weft::nodes;

static const Term &withoutCast(const Term *T) {
  return T->is("cast") ? T->operand(0) : *T;
}

static bool runsAlong(const Term &T, const Axes &Along) {
  return !set_intersection(T.Free, Along).empty();
}

static bool isKnown(const Term &T) {
  bool IsKnown = true;
  walk(T, [&](const Term &Part) { return IsKnown &= Part.K != Term::Unknown; });
  return IsKnown;
}

/// The one value that \p T is a function of, as x is for x - zeroPoint.
static const Term *sourceOf(const Term &T) {
  Terms Sources;
  walk(T, [&](const Term &Part) {
    if (Part.K != Term::Apply && !Part.isFixed())
      Sources.push_back(&Part);
    return Part.K == Term::Apply;
  });
  return Sources.size() == 1 ? Sources.front() : &T;
}

static std::string nameOf(const Type &Ty) {
  std::string Name;
  raw_string_ostream(Name) << Ty;
  return Ty.isIntegerTy() ? "int" + Name.substr(1) : Name;
}

static void addWindow(LibraryNode &Node, const Window &W, StringRef Grouping) {
  Node.Traits = W.Traits;
  for (StringRef Trait : {Grouping, StringRef(W.Layout)})
    if (!Trait.empty())
      Node.Traits.push_back(Trait.str());
}

static std::optional<LibraryNode> asConvolution(const Region &R,
                                                const Term &Sum,
                                                const Term &Image,
                                                const Term &Weights) {
  std::optional<Window> W = findWindow(R, Sum, *sourceOf(Image), &Weights);
  if (!W)
    return std::nullopt;
  bool HasGroups = runsAlong(Image, set_difference(Weights.Free, Sum.Folded));
  LibraryNode Node{"convolution", {}, {}};
  addWindow(Node, *W,
            !HasGroups              ? ""
            : W->Taps == Sum.Folded ? "depthwise"
                                    : "grouped");
  return Node;
}

/// Whether the sum walks \p Matrix along its rows.
static bool isSummedDensely(const Term &Sum, const Term &Matrix) {
  std::optional<Axis> Densest = densestAxis(Matrix.Offset);
  return Densest && Sum.Folded.count(*Densest);
}

static LibraryNode asProduct(const Term &Sum, const Term *A, const Term *B,
                             const Memlet &Output) {
  auto OwnAxes = [&](const Term *Own, const Term *Other) {
    return set_difference(set_difference(Own->Free, Other->Free), Sum.Folded);
  };
  // A gets the rows, and B the columns if there are any.
  std::optional<Axis> Column = densestAxis(Output.Offset);
  if (OwnAxes(A, B).empty() ||
      (!OwnAxes(B, A).empty() && Column && OwnAxes(A, B).count(*Column)))
    std::swap(A, B);
  Axes Rows = OwnAxes(A, B), Columns = OwnAxes(B, A);
  bool AreElements = A->K == Term::Element && B->K == Term::Element;
  bool IsSymmetric = AreElements && !Columns.empty() && isAlike(*A, *B, Rows);

  LibraryNode Node;
  Node.Name = Rows.empty()      ? "dot"
              : Columns.empty() ? "gemv"
              : IsSymmetric     ? "syrk"
                                : "matmul";
  Node.Traits = {A->Ty == Sum.Ty || !AreElements
                     ? nameOf(*Sum.Ty)
                     : nameOf(*A->Ty) + " into " + nameOf(*Sum.Ty)};
  if (runsAlong(*A, set_difference(B->Free, Sum.Folded)))
    Node.Traits.emplace_back("batched");
  if (AreElements && !Rows.empty() &&
      (!isSummedDensely(Sum, *A) ||
       (Node.Name == "matmul" && isSummedDensely(Sum, *B))))
    Node.Traits.emplace_back("transposed");
  return Node;
}

static bool isBias(const Term &T, const Memlet &Output) {
  return T.is("select")
             ? any_of(drop_begin(T.Operands),
                      [&](const Term *Arm) { return isBias(*Arm, Output); })
             : T.K == Term::Element && T.Data != Output.Data &&
                   T.Free.size() == 1;
}

static std::optional<Match> matchProduct(const Region &R, const Term &Sum,
                                         const Memlet &Output, bool HasBias) {
  if (!Sum.folds("add") || baseOfSquare(Sum.each()))
    return std::nullopt;
  Chain C = factorsOf(Sum.each()).varying();
  if (!C.hasShape(2, 0))
    return std::nullopt;
  const Term &A = withoutCast(C.Direct[0]), &B = withoutCast(C.Direct[1]);
  if (!A.ReadsData || !B.ReadsData ||
      !runsAlong(A, set_intersection(B.Free, Sum.Folded)))
    return std::nullopt;
  std::optional<LibraryNode> Node = asConvolution(R, Sum, A, B);
  if (!Node)
    Node = asConvolution(R, Sum, B, A);
  Match Found{Node ? *Node : asProduct(Sum, &A, &B, Output), {&A, &B}};
  if (HasBias || isBias(Sum.start(), Output))
    Found.Node.Traits.emplace_back("with bias");
  else if (Sum.start().K == Term::Fold)
    Found.Inputs.push_back(&Sum.start());
  return Found;
}

static Match matchReduction(const Region &R, const Term &Fold, bool IsMean) {
  std::string Kind = IsMean ? "mean"
                            : StringSwitch<std::string>(Fold.Name)
                                  .Case("add", "sum")
                                  .Case("mul", "product")
                                  .Default(Fold.Name);
  Match Found{{"reduction", {Kind}, {}}, {&Fold.start(), &Fold.each()}};
  if (auto W = findWindow(R, Fold, withoutCast(&Fold.each()), nullptr)) {
    Found.Node.Name = (IsMean ? "average" : Kind) + " pooling";
    addWindow(Found.Node, *W, "");
  } else if (const Term *Base = baseOfSquare(Fold.each());
             Base && Fold.folds("add")) {
    bool IsVariance =
        IsMean && Base->is("sub") && !runsAlong(Base->operand(1), Fold.Folded);
    Found.Node.Traits = {IsVariance ? "variance" : Kind + " of squares"};
    Found.Inputs = IsVariance ? Base->Operands : Terms{Base};
  }
  return Found;
}

std::optional<Match> nodes::matchFold(const Region &R, const Term &T,
                                      const Memlet &Output) {
  for (unsigned Side = 0; Side < 2 && T.is("add"); ++Side)
    if (isBias(T.operand(Side), Output))
      if (auto Found = matchProduct(R, T.operand(1 - Side), Output, true))
        return Found;
  const Term *Mean = sumOfMean(T);
  const Term &Fold = Mean ? *Mean : T;
  if (Fold.K != Term::Fold || !runsAlong(Fold.each(), Fold.Folded) ||
      !isKnown(Fold.each()))
    return std::nullopt;
  // The division of a product is named on its own.
  if (std::optional<Match> Found = matchProduct(R, Fold, Output, false))
    return Mean ? std::nullopt : Found;
  return matchReduction(R, Fold, Mean);
}
