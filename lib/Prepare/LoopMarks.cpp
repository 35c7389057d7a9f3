//===- LoopMarks.cpp - Notes on loops that outlast the compile step -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Prepare/LoopMarks.h"

using namespace llvm;
using namespace weft;

static constexpr StringLiteral WaitingMark = "weft.waiting",
                               DoneMark = "weft.done";

static void mark(Loop &L, StringRef Name, ArrayRef<std::string> Details) {
  LLVMContext &Ctx = L.getHeader()->getContext();
  SmallVector<Metadata *> Parts = {MDString::get(Ctx, Name)};
  for (const std::string &Detail : Details)
    Parts.push_back(MDString::get(Ctx, Detail));
  L.setLoopID(makePostTransformationMetadata(Ctx, L.getLoopID(), {"weft."},
                                             MDNode::get(Ctx, Parts)));
}

void weft::markWaiting(Loop &L, ArrayRef<std::string> Options) {
  mark(L, WaitingMark, Options);
}

std::optional<std::vector<std::string>> weft::waitingOptions(const Loop &L) {
  const MDNode *Mark = findOptionMDForLoop(&L, WaitingMark);
  if (!Mark)
    return std::nullopt;
  std::vector<std::string> Options;
  for (const MDOperand &Operand : drop_begin(Mark->operands()))
    if (const auto *Text = dyn_cast_or_null<MDString>(Operand))
      Options.push_back(Text->getString().str());
  return Options;
}

void weft::markDone(Loop &L) { mark(L, DoneMark, {}); }

bool weft::isDone(const Loop &L) { return findOptionMDForLoop(&L, DoneMark); }
