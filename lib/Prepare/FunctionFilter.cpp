//===- FunctionFilter.cpp - Functions that Weft must leave alone ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/FunctionFilter.h"

#include "weft/Analysis/MachineModel.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/Analysis/Sweeps.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace weft;

void FunctionFilter::findCalleesWithoutFma(const Module &M) {
  SmallVector<std::pair<const Function *, const Function *>> Pending;
  for (const Function &F : M)
    if (!F.empty() && hasFma(F))
      Pending.emplace_back(&F, &F);
  if (Pending.size() ==
      size_t(count_if(M, [](const Function &F) { return !F.empty(); })))
    return;
  while (!Pending.empty()) {
    auto [Caller, Outermost] = Pending.pop_back_val();
    // An operand may also be a body that is passed to a loop's template.
    for (const Instruction &I : instructions(Caller))
      for (const Value *Operand : I.operand_values())
        if (const auto *Callee = dyn_cast<Function>(Operand);
            Callee && !Callee->empty() && !hasFma(*Callee) &&
            !Callee->hasFnAttribute(Attribute::NoInline) &&
            CallerWithFma.try_emplace(Callee, Outermost).second)
          Pending.emplace_back(Callee, Outermost);
  }
}

void FunctionFilter::findResolvers(const Module &M) {
  for (const GlobalIFunc &Indirect : M.ifuncs())
    if (const Function *Resolver = Indirect.getResolverFunction())
      RunByLoader.insert(Resolver);
  for (size_t Next = 0; Next < RunByLoader.size(); ++Next)
    for (const Instruction &I : instructions(RunByLoader[Next]))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction())
        RunByLoader.insert(Call->getCalledFunction());
}

FunctionFilter::FunctionFilter(const Module &M, const Options &Opts,
                               bool IsOptimizing)
    : Opts(Opts), IsOptimizing(IsOptimizing) {
  findCalleesWithoutFma(M);
  findResolvers(M);
  const GlobalVariable *Table = M.getNamedGlobal("llvm.global.annotations");
  if (!Table || !Table->hasInitializer())
    return;
  for (const Value *Operand : Table->getInitializer()->operands())
    if (const auto *Entry = dyn_cast<ConstantStruct>(Operand))
      if (StringRef Text; getConstantStringInfo(Entry->getOperand(1), Text) &&
                          Text == "weft-off")
        Annotated.insert(Entry->getOperand(0)->stripPointerCasts());
}

/// As in ns::Grid::relax, without the arguments of templates.
static std::string qualifiedNameOf(StringRef Symbol) {
  std::string Mangled = Symbol.str();
  ItaniumPartialDemangler Parts;
  if (Parts.partialDemangle(Mangled.c_str()) || !Parts.isFunction())
    return Mangled;
  std::unique_ptr<char, void (*)(void *)> Full(
      Parts.getFunctionName(nullptr, nullptr), std::free);
  std::string Name;
  int Depth = 0;
  for (char C : StringRef(Full.get())) {
    Depth += C == '<';
    if (Depth == 0)
      Name += C;
    Depth -= C == '>' && Depth > 0;
  }
  return Name;
}

/// A function goes by its symbol, or by its name with any of its scopes.
bool FunctionFilter::isSkipped(const Function &F) const {
  if (Opts.SkippedFunctions.empty())
    return false;
  StringRef Symbol = F.getName();
  std::string Qualified = "::" + qualifiedNameOf(Symbol);
  // flang writes name_, or _QMmodulePname.
  StringRef Fortran =
      Symbol.starts_with("_Q") ? Symbol.rsplit('P').second : Symbol;
  if (Fortran == Symbol)
    Fortran.consume_back("_");
  return any_of(Opts.SkippedFunctions, [&](StringRef Name) {
    return Name == Symbol || Name == Fortran ||
           StringRef(Qualified).ends_with(("::" + Name).str());
  });
}

std::optional<Refusal> FunctionFilter::refusalFor(const Function &F) const {
  auto Unsupported = [](const char *Why) {
    return Refusal(Reason::UnsupportedFunction, {}, Why);
  };
  if (!IsOptimizing || F.hasOptNone())
    return Refusal(Reason::OptNone);
  if (Annotated.contains(&F) || isSkipped(F))
    return Refusal(Reason::OptedOut, {}, "the function");
  if (F.hasOptSize())
    return Refusal(Reason::OptimizedForSize);
  if (F.hasFnAttribute(Attribute::StrictFP))
    return Refusal(Reason::StrictFloatingPoint);
  for (Attribute::AttrKind Kind :
       {Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
        Attribute::SanitizeMemory, Attribute::SanitizeThread,
        Attribute::SanitizeMemTag, Attribute::SanitizeType,
        Attribute::SanitizeNumericalStability, Attribute::SanitizeRealtime})
    if (F.hasFnAttribute(Kind))
      return Refusal(Reason::Sanitizer);
  const Triple &Target = F.getParent()->getTargetTriple();
  if (Target.isGPU() || F.getDataLayout().getPointerSizeInBits() != 64)
    return Refusal(Reason::UnsupportedOperation, {},
                   "targets other than 64-bit hosts");
  if (F.isPresplitCoroutine())
    return Unsupported("is a coroutine");
  if (F.callsFunctionThatReturnsTwice())
    return Unsupported("calls setjmp");
  if (any_of(F, std::mem_fn(&BasicBlock::hasAddressTaken)))
    return Unsupported("takes the address of a label");
  return std::nullopt;
}

std::optional<Refusal>
FunctionFilter::refusalForLoopsOf(const Function &F) const {
  if (std::optional<Refusal> Why = refusalFor(F))
    return Why;
  if (RunByLoader.contains(&F))
    return Refusal(Reason::UnsupportedFunction, {},
                   "resolves an ifunc, before the runtime can be called");
  // Its kernels would keep their own target, and not fuse.
  if (const Function *Caller = CallerWithFma.lookup(&F))
    return Refusal(Reason::InlinedRounding, {}, sourceNameOf(*Caller));
  return std::nullopt;
}

/// \p Given is the file's path, as from the compiler's directory, or its end.
static bool namesFile(StringRef Given, const DILocation &Where) {
  auto Resolve = [](StringRef Directory, StringRef Path) {
    SmallString<128> Full(Path);
    sys::path::make_absolute(Directory, Full);
    std::ignore = sys::fs::make_absolute(Full);
    sys::path::remove_dots(Full, /*remove_dot_dot=*/true);
    return Full;
  };
  SmallString<128> Path = Resolve(Where.getDirectory(), Where.getFilename());
  return Path == Resolve(".", Given) || Path.ends_with(("/" + Given).str());
}

static bool isSkipped(const Loop &L, const Options &Opts) {
  DebugLoc Start = isSequence(L) ? DebugLoc() : L.getStartLoc();
  return Start && any_of(Opts.SkippedLoops, [&](const SourcePlace &Place) {
           return Place.Line == Start.getLine() &&
                  namesFile(Place.File, *Start.get());
         });
}

Error weft::screenSkippedLoops(const Loop &Nest, const Options &Opts) {
  if (Opts.SkippedLoops.empty())
    return Error::success();
  for (const Loop *L : Nest.getOutermostLoop()->getLoopsInPreorder())
    if ((L->contains(&Nest) || Nest.contains(L)) && isSkipped(*L, Opts)) {
      Refusal Why(Reason::OptedOut, {},
                  "the loop at line " +
                      std::to_string(L->getStartLoc().getLine()));
      Why.IsAboutOuterLoop = !L->contains(&Nest);
      return make_error<Refusal>(Why);
    }
  return Error::success();
}
