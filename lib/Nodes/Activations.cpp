//===- Activations.cpp - Names functions of one value ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An activation has too many spellings to list: any bracketing of gelu's cubic,
// any nest of conditions for a clamp. So a formula is evaluated, and compared
// with each known function from 2^-12 to 2^12 and around its own constants.
//
//===----------------------------------------------------------------------===//

#include "Patterns.h"

#include <cmath>

using namespace llvm;
using namespace weft;
using namespace weft::nodes;

/// Finer than the gap between the two forms of gelu, and coarser than the
/// constants that people write.
static constexpr double Tolerance = 5e-5;
/// Stands for a run-time slope.
static constexpr double SomeParameter = 0.2371;
static constexpr size_t LargestFormula = 32;

namespace {
struct Activation {
  StringLiteral Name;
  double (*Value)(double X, double Parameter);
  /// Where the function is its parameter times that for 1, plus that for 0.
  double Probe = 0;
};
} // namespace

static double sigmoid(double X) { return 1 / (1 + std::exp(-X)); }

static const std::array<Activation, 9> Activations = {{
    {"relu", [](double X, double) { return std::max(X, 0.0); }},
    {"abs", [](double X, double) { return std::abs(X); }},
    {"sigmoid", [](double X, double) { return sigmoid(X); }},
    {"silu", [](double X, double) { return X * sigmoid(X); }},
    {"gelu", [](double X,
                double) { return X * (1 + std::erf(X / numbers::sqrt2)) / 2; }},
    {"tanh gelu",
     [](double X, double) {
       double Cubic = X + 0.044715 * X * X * X;
       return X * (1 + std::tanh(std::sqrt(2 / numbers::pi) * Cubic)) / 2;
     }},
    {"leaky relu", [](double X, double A) { return X > 0 ? X : A * X; }, -1},
    {"elu", [](double X, double A) { return X > 0 ? X : A * std::expm1(X); },
     -1},
    {"hard sigmoid",
     [](double X, double A) { return std::clamp(A * X + 0.5, 0.0, 1.0); },
     0.25},
}};

/// Not a number if the operation is none that activations are made of.
static double calculate(StringRef Name, ArrayRef<double> X) {
  using Function = double (*)(ArrayRef<double>);
  using Args = ArrayRef<double>;
  static const StringMap<Function> Functions = {
      {"add", [](Args X) { return X[0] + X[1]; }},
      {"sub", [](Args X) { return X[0] - X[1]; }},
      {"mul", [](Args X) { return X[0] * X[1]; }},
      {"div", [](Args X) { return X[0] / X[1]; }},
      {"neg", [](Args X) { return -X[0]; }},
      {"abs", [](Args X) { return std::abs(X[0]); }},
      {"min", [](Args X) { return std::min(X[0], X[1]); }},
      {"max", [](Args X) { return std::max(X[0], X[1]); }},
      {"pow", [](Args X) { return std::pow(X[0], X[1]); }},
      {"exp", [](Args X) { return std::exp(std::min(X[0], 700.0)); }},
      {"expm1", [](Args X) { return std::expm1(std::min(X[0], 700.0)); }},
      {"erf", [](Args X) { return std::erf(X[0]); }},
      {"erfc", [](Args X) { return std::erfc(X[0]); }},
      {"tanh", [](Args X) { return std::tanh(X[0]); }},
      {"less", [](Args X) { return double(X[0] < X[1]); }},
      {"not", [](Args X) { return double(X[0] == 0); }},
      {"select", [](Args X) { return X[0] != 0 ? X[1] : X[2]; }}};
  Function Found = Functions.lookup(Name);
  return Found ? Found(X) : NAN;
}

static double evaluate(const Term &Root, const Term &Input, double X) {
  SmallDenseMap<const Term *, double, LargestFormula> Known;
  Known[&Input] = X;
  std::function<double(const Term *)> Value = [&](const Term *T) -> double {
    if (auto It = Known.find(T); It != Known.end())
      return It->second;
    if (T->K != Term::Apply)
      return T->K == Term::Constant ? T->Number : SomeParameter;
    SmallVector<double, 3> Operands;
    for (const Term *Operand : T->Operands)
      Operands.push_back(Value(Operand));
    // As in x * (x > 0).
    bool IsTruth = T->is("cast") && T->operand(0).is("less");
    return Known[T] = IsTruth ? Operands[0] : calculate(T->Name, Operands);
  };
  return Value(&Root);
}

/// The points at which to compare \p T, if it is a small function of \p Input
/// alone that has more than arithmetic in it.
static SmallVector<double> samplesFor(const Term &T, const Term &Input) {
  SmallVector<double> Samples = {0.7, 2.7};
  size_t Size = 0;
  bool IsAlone = true, Bends = false;
  walk(T, [&](const Term &Part) {
    if (&Part == &Input)
      return false;
    IsAlone &= ++Size <= LargestFormula &&
               (Part.K == Term::Apply || Part.K == Term::Constant ||
                Part.K == Term::Invariant);
    Bends |= Part.K == Term::Apply && Part.ReadsData &&
             !is_contained({"add", "sub", "mul", "div", "neg"}, Part.Name);
    if (Part.K == Term::Constant && Part.Number != 0 &&
        std::isfinite(Part.Number))
      Samples.append({0.9 * Part.Number, 1.1 * Part.Number});
    return IsAlone;
  });
  for (int Step = -24; Step <= 24; ++Step)
    Samples.push_back(std::exp2(Step / 2.0));
  return IsAlone && Bends ? Samples : SmallVector<double>();
}

static bool computes(const Activation &Known, function_ref<double(double)> F,
                     ArrayRef<double> Samples) {
  double Parameter = 0;
  if (Known.Probe != 0) {
    double Base = Known.Value(Known.Probe, 0);
    Parameter = (F(Known.Probe) - Base) / (Known.Value(Known.Probe, 1) - Base);
    if (!(Parameter > 0) || Parameter > 2)
      return false;
  }
  auto Agrees = [&](double X) {
    double Wanted = Known.Value(X, Parameter);
    return std::abs(F(X) - Wanted) <=
           Tolerance * std::max(std::abs(Wanted), std::min(std::abs(X), 3.0));
  };
  // The identity is no leaky relu.
  return F(-1) != -1 &&
         all_of(Samples, [&](double X) { return Agrees(-X) && Agrees(X); });
}

std::optional<Match> nodes::matchActivation(const Term &T) {
  Terms Candidates;
  walk(T, [&](const Term &Part) {
    if (&Part != &T && Part.ReadsData)
      Candidates.push_back(&Part);
    return Part.K == Term::Apply && Candidates.size() < LargestFormula;
  });
  // The furthest input first, so that the node takes in all that it can.
  for (const Term *Input : reverse(Candidates)) {
    SmallVector<double> Samples = samplesFor(T, *Input);
    auto F = [&](double X) { return evaluate(T, *Input, X); };
    for (const Activation &Known : Activations)
      if (!Samples.empty() && computes(Known, F, Samples))
        return Match{{Known.Name.str(), {}, {}}, {Input}};
  }
  return std::nullopt;
}
