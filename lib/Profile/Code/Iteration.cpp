//===- Iteration.cpp - One pass through a loop, symbolically --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Iteration.h"

using namespace llvm;
using namespace weft::profile;

Sum &Sum::add(const Sum &Other, int64_t Factor) {
  auto MultiplyAdd = [&](int64_t &To, int64_t X) {
    To = int64_t(uint64_t(To) + uint64_t(X) * uint64_t(Factor));
  };
  for (auto [Term, Own] : Other.Terms) {
    MultiplyAdd(Terms[Term], Own);
    if (Terms[Term] == 0)
      Terms.erase(Term);
  }
  MultiplyAdd(Constant, Other.Constant);
  return *this;
}

Iteration::Value Iteration::newTerm(Term::Kind K, std::vector<Value> Inputs) {
  Terms.push_back({K, std::move(Inputs)});
  return intern({{{unsigned(Terms.size() - 1), 1}}, 0});
}

Iteration::Value Iteration::sharedTerm(Term::Kind K, StringRef Name,
                                       const std::vector<Value> &Inputs) {
  Value &Known = Shared[{Name, Inputs}];
  return Known ? Known : Known = newTerm(K, Inputs);
}

Iteration::Value Iteration::contentsOf(Value Address, const State &S) {
  auto It = S.Stored.find(Address);
  return It != S.Stored.end() ? It->second
                              : sharedTerm(Term::Load, "", {Address});
}

Iteration::Value Iteration::addressOf(const MemoryOperand &M, const State &S) {
  Sum Address{{}, M.Displacement};
  if (M.Base)
    Address.add(*S.Registers[*M.Base]);
  if (M.Index)
    Address.add(*S.Registers[*M.Index], M.Scale);
  return intern(Address);
}

Iteration::Value Iteration::resultOf(const Instruction &I, const Step &Done) {
  ArrayRef<Value> In = Done.Inputs;
  if (I.Goes == Flow::Call || I.StackChange != 0)
    return newTerm(Term::Unknown, {});
  if (I.Computes == Operation::Copy && In.size() == 1)
    return In[0];
  if (In.size() == 2 && I.Computes == Operation::Add)
    return intern(Sum(*In[0]).add(*In[1]));
  if (In.size() == 2 && I.Computes == Operation::Subtract)
    return intern(Sum(*In[0]).add(*In[1], -1));
  if (In.size() == 2 && In[1]->Terms.empty()) {
    if (I.Computes == Operation::Multiply)
      return intern(Sum().add(*In[0], In[1]->Constant));
    if (I.Computes == Operation::ShiftLeft)
      return intern(Sum().add(*In[0], uint64_t(1) << (In[1]->Constant & 63)));
  }
  return sharedTerm(Term::Result, I.Mnemonic, Done.Inputs);
}

void Iteration::execute(const Instruction &I, bool IsOwn, State &S) {
  Value Address = I.Memory ? addressOf(*I.Memory, S) : nullptr;
  Step Done{&I, I.Memory && I.Memory->isAccess() ? Address : nullptr, {}};
  for (Operand Source : I.Sources)
    Done.Inputs.push_back(
        Source.K == Operand::InRegister ? S.Registers[Source.Value]
        : Source.K == Operand::InMemory ? contentsOf(Address, S)
                                        : intern({{}, Source.Value}));
  Value Result =
      I.Computes == Operation::LoadAddress ? Address : resultOf(I, Done);
  for (Register R = 0; R < RegisterCount; ++R)
    if (I.Writes & setOf(R))
      S.Registers[R] = Result;
  if (I.Memory && I.Memory->IsStore)
    S.Stored[Address] = IsOwn ? Result : newTerm(Term::Unknown, {Result});
  if (Value &Top = S.Registers[StackRegister]; I.StackChange != 0)
    Top = intern(Sum{{}, I.StackChange}.add(*Top));
  if (IsOwn)
    Steps.push_back(std::move(Done));
}

void Iteration::merge(const State &From, std::optional<State> &Into) {
  if (!Into) {
    Into = From;
    return;
  }
  auto Join = [&](Value &Own, Value Other) {
    if (Own != Other)
      Own = newTerm(Term::Unknown, {Own, Other});
  };
  for (auto [Own, Other] : zip_equal(Into->Registers, From.Registers))
    Join(Own, Other);
  for (Value Address : make_first_range(From.Stored))
    Into->Stored.emplace(Address, contentsOf(Address, *Into));
  for (auto &[Address, Own] : Into->Stored)
    Join(Own, contentsOf(Address, From));
}

void Iteration::forgetWrittenBy(const MachineLoop &Inner, State &S) {
  RegisterSet Written = 0;
  for (unsigned Block : Inner.Blocks)
    for (const Instruction &I : Inner.Function.Blocks[Block].Code)
      Written |= I.Writes;
  // A loop that moves the stack pointer puts it back.
  for (Register R = 0; R < RegisterCount; ++R)
    if (Written & setOf(R) && R != StackRegister)
      S.Registers[R] = newTerm(Term::Unknown, {S.Registers[R]});
}

Iteration::Iteration(const MachineLoop &L) {
  const LoopForest &F = L.Function;
  std::map<unsigned, std::optional<State>> Waiting;
  State Start;
  // So each register's term has the register's number.
  for (Value &Initial : Start.Registers)
    Initial = newTerm(Term::Start, {});
  Waiting[L.header()] = Start;

  std::optional<State> End;
  std::set<unsigned> Passed;
  for (unsigned Block : L.Blocks) {
    State S = std::move(Waiting[Block]).value_or(Start);
    Waiting.erase(Block);
    Passed.insert(Block);
    if (const MachineLoop &Inner = *F.innermostAt(Block);
        &Inner != &L && Inner.header() == Block)
      forgetWrittenBy(Inner, S);
    for (const Instruction &I : F.Blocks[Block].Code)
      execute(I, L.owns(Block), S);
    for (unsigned Next : F.Blocks[Block].Successors)
      if (Next == L.header() && (Next != Block || L.owns(Block)))
        merge(S, End);
      else if (L.contains(Next) && !Passed.count(Next))
        merge(S, Waiting[Next]);
  }
  closeLoop(End.value_or(Start));
}

bool Iteration::dependsOn(Value V, unsigned Wanted,
                          std::set<unsigned> &Seen) const {
  for (unsigned Index : make_first_range(V->Terms))
    if (Index == Wanted || (Index > Wanted && Seen.insert(Index).second &&
                            any_of(Terms[Index].Inputs, [&](Value In) {
                              return dependsOn(In, Wanted, Seen);
                            })))
      return true;
  return false;
}

void Iteration::closeLoop(const State &End) {
  for (unsigned Index = 0; Index < Terms.size(); ++Index) {
    Term &T = Terms[Index];
    if (T.K == Term::Start)
      T.Next = End.Registers[Index];
    else if (T.K == Term::Load && End.Stored.count(T.Inputs.front()))
      T.Next = End.Stored.at(T.Inputs.front());
    std::set<unsigned> Seen;
    T.FeedsItself = T.Next && dependsOn(T.Next, Index, Seen);
  }
  for (bool Changed = true; std::exchange(Changed, false);)
    for (unsigned Index = 0; Index < Terms.size(); ++Index)
      if (Variation Now = judge(Index); Now > Terms[Index].Varies) {
        Terms[Index].Varies = Now;
        Changed = true;
      }
}

static Sum without(Sum S, unsigned Term) {
  S.Terms.erase(Term);
  return S;
}

Variation Iteration::judge(unsigned Index) const {
  const Term &T = Terms[Index];
  Variation OfInputs = Variation::None;
  for (Value In : T.Inputs)
    OfInputs = std::max(OfInputs, variationOf(*In));
  if (T.K == Term::Load && OfInputs != Variation::None)
    return Variation::Loaded;
  if (T.K == Term::Unknown || OfInputs != Variation::None)
    return std::max(OfInputs, Variation::Irregular);
  if (!T.Next)
    return Variation::None;
  if (!T.FeedsItself)
    return variationOf(*T.Next);

  Sum Gain = without(*T.Next, Index);
  auto Own = T.Next->Terms.find(Index);
  if (Own == T.Next->Terms.end() || Own->second != 1 ||
      variationOf(Gain) != Variation::None)
    return std::max(variationOf(Gain), Variation::Irregular);
  return Gain.Terms.empty() && Gain.Constant == 0 ? Variation::None
                                                  : Variation::Linear;
}

Variation Iteration::variationOf(const Sum &S) const {
  Variation Most = Variation::None;
  for (unsigned Index : make_first_range(S.Terms))
    Most = std::max(Most, Terms[Index].Varies);
  return Most;
}

Sum Iteration::strideOf(const Sum &S, unsigned Depth) const {
  // Registers that are copies of each other in a ring would lead nowhere.
  constexpr unsigned MaxDepth = 4;
  Sum Stride;
  for (auto [Index, Factor] : S.Terms)
    if (const Term &T = Terms[Index]; T.Varies == Variation::Linear)
      Stride.add(T.FeedsItself      ? without(*T.Next, Index)
                 : Depth < MaxDepth ? strideOf(*T.Next, Depth + 1)
                                    : *T.Next,
                 Factor);
  return Stride;
}
