//===- SourceLoop.cpp - The source that a machine loop came from ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SourceLoop.h"

using namespace llvm;
using namespace weft::profile;

/// How many frames, from the outermost, are in the same call of one function.
static size_t commonDepth(ArrayRef<SourceFrame> A, ArrayRef<SourceFrame> B) {
  size_t Depth = 0;
  for (auto [X, Y] : zip(A, B)) {
    if (X.Function != Y.Function)
      break;
    ++Depth;
    if (X.Line != Y.Line)
      break;
  }
  return Depth;
}

SourceLoop::SourceLoop(const MachineLoop &L)
    : Debug(L.Function.File.debugInfo()) {
  // Each list serves only if those before it have no lines.
  std::vector<const Instruction *> Exits, Latches, All;
  for (unsigned Index : L.Blocks) {
    const Block &B = L.Function.Blocks[Index];
    if (!L.owns(Index))
      continue;
    if (any_of(B.Successors, [&](unsigned To) { return !L.contains(To); }))
      Exits.push_back(&B.Code.back());
    if (is_contained(B.Successors, L.header()))
      Latches.push_back(&B.Code.back());
    append_range(All, make_pointer_range(B.Code));
  }
  for (const auto *Controls : {&Exits, &Latches, &All})
    if (Frames.empty())
      findFrames(*Controls);
  if (!Frames.empty())
    findRange(L);
}

void SourceLoop::findFrames(ArrayRef<const Instruction *> Controls) {
  for (const Instruction *I : Controls) {
    ArrayRef<SourceFrame> Own = Debug.framesAt(I->Address);
    if (Own.empty() || Own.back().Line == 0)
      continue;
    if (Frames.empty())
      Frames = Own;
    size_t Depth = commonDepth(Frames, Own);
    if (Depth == 0)
      continue;
    Frames.resize(Depth);
    if (const SourceFrame &Other = Own[Depth - 1];
        Other.Line != 0 && Other.Line < Frames.back().Line)
      Frames.back() = Other;
  }
}

unsigned SourceLoop::lineOf(const Instruction &I) const {
  ArrayRef<SourceFrame> Own = Debug.framesAt(I.Address);
  if (Frames.empty() || commonDepth(Frames, Own) < Frames.size())
    return 0;
  const SourceFrame &Here = Own[Frames.size() - 1];
  return Here.File == Frames.back().File ? Here.Line : 0;
}

void SourceLoop::findRange(const MachineLoop &L) {
  const SourceFrame &Test = Frames.back();
  unsigned First = Test.Line, Last = Test.Line, FirstTest = Test.Line;
  bool HasWorkAtTest = false;
  for (unsigned Index : L.Blocks)
    for (const Instruction &I : L.Function.Blocks[Index].Code) {
      // Moves and spills keep the lines of declarations and other loops.
      bool IsWork =
          I.Does == Work::FloatArithmetic || I.Does == Work::VectorInteger ||
          I.Goes != Flow::Next ||
          (I.Memory && I.Memory->IsStore && I.Memory->Base != StackRegister) ||
          (I.Does == Work::ScalarInteger && I.Computes != Operation::Copy);
      unsigned Line = IsWork ? lineOf(I) : 0;
      if (Line <= Test.FunctionLine)
        continue;
      First = std::min(First, Line);
      Last = std::max(Last, Line);
      if (I.Goes == Flow::Branch && !L.owns(Index))
        FirstTest = std::min(FirstTest, Line);
      HasWorkAtTest |= Line == Test.Line && I.Does != Work::ScalarInteger &&
                       I.Does != Work::Other;
    }
  // The test is on the first line, except in a do-while loop. But gcc gives an
  // OpenMP loop's the line of its last statement, after the loops inside it.
  bool TestsLast = Last == Test.Line && !HasWorkAtTest;
  Range = {Test.File.str(), TestsLast ? First : FirstTest, Last};
}
