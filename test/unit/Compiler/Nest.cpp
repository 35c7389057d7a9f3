//===- Nest.cpp - Small loop nests, lifted --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Nest.h"

#include "weft/Analysis/Lifter.h"
#include "weft/Graph/Printer.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace weft;
using namespace weft::test;

static constexpr int64_t First = 2, Last = 49, Extent = 64;

namespace {
/// Writes the IR of a nest as it reads the words.
class NestWriter {
public:
  NestWriter(Function &F, StringRef Source)
      : F(F), B(BasicBlock::Create(F.getContext(), "entry", &F)), Rest(Source) {
  }

  void run() {
    writeStatements();
    B.CreateRetVoid();
  }

private:
  StringRef takeWord() {
    auto [Word, After] = getToken(Rest);
    Rest = After.ltrim();
    return Word;
  }

  Value *addressOf(StringRef Element) {
    SmallVector<StringRef> Parts;
    SplitString(Element, Parts, "[]");
    Type *Ty = B.getDoubleTy();
    SmallVector<Value *> Indices = {B.getInt64(0)};
    for (StringRef Subscript : drop_begin(Parts)) {
      StringRef Name = Subscript.take_while(isAlpha);
      Value *Index = ConstantInt::getSigned(
          B.getInt64Ty(),
          std::stol(Name == Subscript
                        ? "0"
                        : Subscript.drop_front(Name.size()).str()));
      Indices.push_back(
          Name.empty() ? Index : B.CreateNSWAdd(Counters.at(Name), Index));
      Ty = ArrayType::get(Ty, Extent);
    }
    return B.CreateInBoundsGEP(
        Ty, F.getParent()->getOrInsertGlobal(Parts.front(), Ty), Indices);
  }

  void writeAssignment(StringRef Target) {
    takeWord();
    Value *Sum = B.CreateLoad(B.getDoubleTy(), addressOf(takeWord()));
    while (Rest.consume_front("+"))
      Sum = B.CreateFAdd(Sum,
                         B.CreateLoad(B.getDoubleTy(), addressOf(takeWord())));
    B.CreateStore(Sum, addressOf(Target));
  }

  void writeLoop(bool Up) {
    StringRef Name = takeWord();
    takeWord();
    BasicBlock *Before = B.GetInsertBlock();
    auto *Head = BasicBlock::Create(F.getContext(), "head", &F);
    auto *Body = BasicBlock::Create(F.getContext(), "body", &F);
    auto *After = BasicBlock::Create(F.getContext(), "after", &F);
    B.CreateBr(Head);
    B.SetInsertPoint(Head);
    PHINode *Counter = B.CreatePHI(B.getInt64Ty(), 2, Name);
    Counters[Name] = Counter;
    B.CreateCondBr(Up ? B.CreateICmpSLE(Counter, B.getInt64(Last))
                      : B.CreateICmpSGE(Counter, B.getInt64(First)),
                   Body, After);
    B.SetInsertPoint(Body);
    writeStatements();
    Value *Next = B.CreateNSWAdd(Counter, B.getInt64(Up ? 1 : -1));
    Counter->addIncoming(B.getInt64(Up ? First : Last), Before);
    Counter->addIncoming(Next, B.GetInsertBlock());
    B.CreateBr(Head);
    B.SetInsertPoint(After);
  }

  void writeStatements() {
    for (StringRef Word = takeWord(); !Word.empty() && Word != "}";
         Word = takeWord())
      if (Word == "for" || Word == "down")
        writeLoop(Word == "for");
      else
        writeAssignment(Word);
  }

  Function &F;
  IRBuilder<> B;
  StringRef Rest;
  StringMap<Value *> Counters;
};
} // namespace

Nest::Nest(StringRef Source) : Code("nest", Context) {
  Function &F = *Function::Create(
      FunctionType::get(Type::getVoidTy(Context), /*isVarArg=*/false),
      Function::ExternalLinkage, "nest", Code);
  NestWriter(F, Source).run();

  DominatorTree DT(F);
  Loops.analyze(DT);
  TargetLibraryInfoImpl Library(Code.getTargetTriple());
  TargetLibraryInfo TLI(Library);
  AssumptionCache Assumed(F);
  BasicAAResult Basic(Code.getDataLayout(), F, TLI, Assumed, &DT);
  AAResults AA(TLI);
  AA.addAAResult(Basic);
  constexpr uint64_t Budget = 10000000;
  Lifted = ExitOnError("cannot lift the nest: ")(
      liftNest(**Loops.begin(), {Loops, DT, AA, TLI}, Budget));
}

std::string Nest::print() const {
  std::string Text;
  raw_string_ostream OS(Text);
  printText(*Lifted, OS);
  return Text;
}

static std::string describe(const Row &Iteration) {
  std::string Text = (Iteration.Sign < 0 ? "-i" : "i") + utostr(Iteration.Dim);
  if (Iteration.Skew != 0)
    Text += "+" + itostr(Iteration.Skew) + "i" + utostr(Iteration.SkewDim);
  return Iteration.isTile() ? Text + "/" + itostr(Iteration.TileSize) : Text;
}

std::string test::shapeOf(const Scope &S) {
  if (S.K == Scope::Leaf)
    return S.Task->name();
  std::string Inside = join(
      map_range(S.Children, [](const auto &C) { return shapeOf(*C); }), " ");
  if (S.K == Scope::Sequence)
    return Inside;
  if (S.K == Scope::Library)
    return "contraction { " + Inside + " }";
  return (S.IsMap ? "map " : "loop ") + describe(S.Rows.begin()->second) +
         " { " + Inside + " }";
}
