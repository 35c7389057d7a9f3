//===- Windows.cpp - Finds the axes along which a window slides -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In in[(y * stride + r * dilation) * w + ...], the strides of y and r share
// the factor w. So do those of a row and its elements in any matrix, which is
// told apart by its rows being as long as the loop that walks them.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include "llvm/ADT/SetOperations.h"

#include <numeric>

using namespace llvm;
using namespace weft;
using namespace weft::nodes;

/// A larger constant is taken for the length of a row.
static constexpr int64_t LongestStep = 8;

namespace {
/// An axis of the output and one of the fold that may make a window.
struct Slide {
  Axis Output, Tap;
  Polynomial Stride, Dilation;
  /// The one axis just fills the steps of the other.
  bool IsTiling = false;

  bool isConstant() const {
    return Stride.asConstant() && Dilation.asConstant();
  }
};
} // namespace

/// \p Large over \p Unit, if that is a small number or one parameter.
static std::optional<Polynomial> stepOf(const Polynomial &Large,
                                        const Polynomial &Unit) {
  auto [Step, Rest] = Large.divide(Unit);
  if (!Rest.isZero() || Step.terms().size() != 1)
    return std::nullopt;
  const auto &[M, Coefficient] = *Step.terms().begin();
  if (M.size() > 1 || std::abs(Coefficient) > (M.empty() ? LongestStep : 1))
    return std::nullopt;
  return Polynomial(M, std::abs(Coefficient));
}

static unsigned dimOf(const Term &Fold, Axis A) {
  return find(Fold.Loops, A) - Fold.Loops.begin();
}

/// Whether windows would leave gaps, as only the rows of an array do.
static bool leavesGaps(const Term &Fold, Axis Tap, const Polynomial &Stride,
                       const Polynomial &Dilation) {
  int64_t Taps =
      Fold.By->Loops[dimOf(Fold, Tap)]->MaxTrips.value_or(LongestStep);
  return Taps > 1 && Stride.asConstant().value_or(0) >
                         std::min(Taps, LongestStep) *
                             Dilation.asConstant().value_or(LongestStep);
}

/// Whether \p A runs from zero to just below \p Length.
static bool fills(const Region &R, const Term &Fold, Axis A,
                  const Polynomial &Length) {
  unsigned Dim = dimOf(Fold, A);
  const Tasklet &T = *Fold.By;
  if (std::optional<int64_t> Constant = Length.asConstant())
    return *Constant > 1 && T.Loops[Dim]->MaxTrips == Constant;
  std::optional<isl::pw_aff> Limit = R.findAffine(Length, T.depth());
  isl::pw_aff Counter = dimensionOf(T.Domain.get_space(), Dim);
  return Limit && T.Domain.is_subset(Counter.lt_set(*Limit)).is_true();
}

static std::optional<Slide> slideOf(const Region &R, const Term &Fold,
                                    const Term &Element, Axis Output,
                                    Axis Tap) {
  Polynomial Across = Element.stride(Output), Within = Element.stride(Tap);
  // What the two share is the second without its constant, and perhaps without
  // a parameter.
  Polynomial Whole = Within.divide(Within.content()).first *
                     std::gcd(Across.content(), Within.content());
  SmallVector<Polynomial> Units = {Whole};
  for (Symbol Parameter : Whole.terms().rbegin()->first)
    Units.push_back(Whole.divide(Parameter).first);
  for (const Polynomial &Unit : Units) {
    std::optional<Polynomial> Stride = stepOf(Across, Unit),
                              Dilation = stepOf(Within, Unit);
    if (Stride && Dilation && !leavesGaps(Fold, Tap, *Stride, *Dilation))
      return Slide{Output, Tap, *Stride, *Dilation,
                   (*Dilation == 1 && fills(R, Fold, Tap, *Stride)) ||
                       (*Stride == 1 && fills(R, Fold, Output, *Dilation))};
  }
  return std::nullopt;
}

/// The likeliest of \p All that share no axis.
static std::vector<Slide> choose(const std::vector<Slide> &All,
                                 bool TrustsRunTimeSteps) {
  auto IsRepeated = [&](const Slide &S) {
    return any_of(All, [&](const Slide &O) {
      return O.Output != S.Output && O.Tap != S.Tap && O.Stride == S.Stride &&
             O.Dilation == S.Dilation;
    });
  };
  std::vector<Slide> Sorted = All, Chosen;
  auto Likelihood = [&](const Slide &S) {
    return std::tuple(!S.IsTiling && S.isConstant(), IsRepeated(S),
                      S.Dilation == 1);
  };
  stable_sort(Sorted, [&](const Slide &A, const Slide &B) {
    return Likelihood(A) > Likelihood(B);
  });
  for (const Slide &S : Sorted)
    if ((IsRepeated(S) ||
         (!S.IsTiling && (S.isConstant() || TrustsRunTimeSteps))) &&
        none_of(Chosen, [&](const Slide &O) {
          return O.Output == S.Output || O.Tap == S.Tap;
        }))
      Chosen.push_back(S);
  return Chosen;
}

static void describeSteps(ArrayRef<Slide> Slides, Polynomial Slide::*Step,
                          StringRef Noun, StringRef Adjective, Window &W) {
  const Polynomial &First = Slides.front().*Step;
  std::optional<int64_t> Common = First.asConstant();
  if (!Common ||
      any_of(Slides, [&](const Slide &S) { return S.*Step != First; }))
    W.Traits.push_back(Adjective.str());
  else if (*Common != 1)
    W.Traits.push_back((Noun + " " + Twine(*Common)).str());
}

std::optional<Window> nodes::findWindow(const Region &R, const Term &Fold,
                                        const Term &Element,
                                        const Term *Weights) {
  if (Element.K != Term::Element)
    return std::nullopt;
  std::vector<Slide> All;
  for (Axis Output : set_difference(Element.Free, Fold.Folded))
    for (Axis Tap : set_intersection(Element.Free, Fold.Folded))
      if (!Weights ||
          (!Weights->Free.count(Output) && Weights->Free.count(Tap)))
        if (std::optional<Slide> S = slideOf(R, Fold, Element, Output, Tap))
          All.push_back(*S);
  // On its own, a[i * p + k] is a matrix with a leading dimension.
  std::vector<Slide> Slides =
      choose(All, Fold.IsGuarded || (Weights && Fold.Folded.size() > 1));
  if (Slides.empty())
    return std::nullopt;

  Window W;
  for (const Slide &S : Slides) {
    W.Outputs.insert(S.Output);
    W.Taps.insert(S.Tap);
  }
  W.Traits.push_back(std::to_string(Slides.size()) + "-D");
  describeSteps(Slides, &Slide::Stride, "stride", "strided", W);
  describeSteps(Slides, &Slide::Dilation, "dilation", "dilated", W);
  if (Fold.IsGuarded || !isBox(Fold.By->Domain))
    W.Traits.emplace_back("padded");
  for (Axis Other :
       set_difference(set_difference(Element.Free, W.Outputs), W.Taps))
    if (W.Layout.empty() || Element.stride(Other) == 1)
      W.Layout =
          Element.stride(Other) == 1 ? "channels last" : "channels first";
  return W;
}
