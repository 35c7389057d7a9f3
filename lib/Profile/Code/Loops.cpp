//===- Loops.cpp - The loops of a function's machine code -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Loops.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SCCIterator.h"

using namespace llvm;
using namespace weft::profile;

namespace {
struct Node {
  unsigned Block = 0;
  /// Its place in reverse postorder.
  size_t Rank = 0;
  SmallVector<Node *, 2> Next;
};
} // namespace

template <> struct llvm::GraphTraits<Node *> {
  using NodeRef = Node *;
  using ChildIteratorType = Node **;
  static Node *getEntryNode(Node *Root) { return Root; }
  // NOLINTBEGIN(readability-identifier-naming)
  static Node **child_begin(Node *N) { return N->Next.begin(); }
  static Node **child_end(Node *N) { return N->Next.end(); }
  // NOLINTEND(readability-identifier-naming)
};

bool MachineLoop::contains(unsigned Block) const {
  const MachineLoop *L = Function.innermostAt(Block);
  while (L && L != this)
    L = L->Parent;
  return L;
}

bool MachineLoop::owns(unsigned Block) const {
  return Function.innermostAt(Block) == this;
}

LoopForest::LoopForest(Binary &File, const Symbol &Function,
                       const Processor &Cpu)
    : ControlFlow(File, Function, Cpu), Innermost(Blocks.size()) {
  if (Blocks.empty())
    return;
  std::vector<unsigned> All = {Entry};
  for (unsigned Block = 0; Block < Blocks.size(); ++Block)
    if (Block != Entry)
      All.push_back(Block);
  findCycles(All, nullptr);
}

/// The search starts at the first of \p Among, which is the header of
/// \p Parent or the function's entry.
void LoopForest::findCycles(ArrayRef<unsigned> Among, MachineLoop *Parent) {
  std::vector<Node> Nodes(Among.size());
  DenseMap<unsigned, Node *> NodeOf;
  Node Root;
  for (auto [Block, N] : zip_equal(Among, Nodes)) {
    N.Block = Block;
    NodeOf[Block] = &N;
    Root.Next.push_back(&N);
  }
  // Without its back edges, a loop's cycles are those inside it. A header that
  // repeats itself is a loop inside one that jumps straight back to it.
  for (Node &N : Nodes)
    for (unsigned To : Blocks[N.Block].Successors)
      if (NodeOf.contains(To) && (!Parent || To != Parent->header() ||
                                  (To == N.Block && Among.size() > 1)))
        N.Next.push_back(NodeOf[To]);

  size_t Rank = Nodes.size() + 1;
  for (Node *N : post_order(&Root))
    N->Rank = --Rank;
  for (auto Cycle = scc_begin(&Root); !Cycle.isAtEnd(); ++Cycle) {
    if (!Cycle.hasCycle())
      continue;
    std::vector<Node *> Members = *Cycle;
    sort(Members, [](Node *A, Node *B) { return A->Rank < B->Rank; });
    MachineLoop &L = Loops.emplace_back(MachineLoop{*this, Parent, {}});
    for (const Node *N : Members) {
      L.Blocks.push_back(N->Block);
      Innermost[N->Block] = &L;
    }
    if (Parent)
      Parent->HasChildren = true;
    findCycles(L.Blocks, &L);
  }
}
