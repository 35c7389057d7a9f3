//===- LoopEmitter.h - Emits the loops of a region ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_LOOPEMITTER_H
#define WEFT_CODEGEN_LOOPEMITTER_H

#include "weft/CodeGen/BoxPlan.h"
#include "weft/CodeGen/ContractionEmitter.h"
#include "weft/CodeGen/LoopAst.h"
#include "weft/CodeGen/OpaqueEmitter.h"
#include "weft/CodeGen/WindowPacker.h"

namespace weft {

/// What isl has worked out for a region, before any IR is made.
struct LoopPlan {
  explicit LoopPlan(const Region &R);
  /// For a region whose loops are planned kernel by kernel.
  explicit LoopPlan(std::vector<TemporaryLayout> Temporaries)
      : Temporaries(std::move(Temporaries)) {}

  bool usesWidestVectors() const {
    return !Contractions.empty() || !Convolutions.empty();
  }
  /// Lets the back end use the registers that the plan counts on.
  void setVectorWidth(llvm::Function &Kernel,
                      const MachineModel &Machine) const;

  isl::ast_node Ast;
  std::vector<TemporaryLayout> Temporaries;
  std::map<const Scope *, ContractionBounds> Contractions;
  std::map<const Scope *, ConvolutionPlan> Convolutions;
  std::map<const Scope *, BoxPlan> Reductions;
  std::map<const Scope *, isl::ast_node> Tiles;
};

/// LoopEmitter.cpp has the loops and register tiles, Threads.cpp the launches,
/// Products.cpp the library nodes, and HostReduction.cpp the reduce scopes.
class LoopEmitter {
public:
  /// Reserves room in \p Memory. With \p AlwaysLaunch, threads are used for any
  /// amount of work.
  LoopEmitter(Emitter &E, const LoopPlan &Plan, Workspace &Memory,
              ErrnoLog &Errors, OpaqueEmitter *Opaque, bool AlwaysLaunch);

  void run(llvm::Value *AvailableWorkers);

  /// Calls \p Body with the temporaries of the whole region in place.
  void withSharedTemporaries(llvm::function_ref<void()> Body) {
    withTemporaries(nullptr, {}, Body);
  }
  /// Emits \p Ast for the given iteration of \p Around. If one of those has
  /// lanes, they are \p LaneStep iterations apart. The first \p Open have their
  /// temporaries already.
  void runInside(llvm::ArrayRef<const Scope *> Around, const Values &Iterators,
                 const isl::ast_node &Ast, int64_t LaneStep = 1,
                 unsigned Open = 0);
  /// See Pointwise.
  void emitFused(const Scope &Node, bool IsAfter, const Values &Iterators,
                 llvm::Value *Count);
  using IterationBody = llvm::function_ref<void(llvm::Value *Iterator)>;
  /// If set, this emits each loop that has staged reads.
  llvm::function_ref<void(const Scope &, const AstLoop &, Span Range,
                          const Values &Iterators, IterationBody)>
      StagedLoop;
  TaskletEmitter &tasklets() { return Tasklets; }

private:
  /// Consecutive iterations of one loop that run together.
  struct Spread {
    unsigned Depth = 0, Count = 1;
    int64_t Step = 1;
  };
  /// Where emission stands.
  struct Position {
    /// By depth; of the first copy and lane.
    Values Iterators;
    llvm::SmallVector<const Scope *> Scopes;
    Spread Copies, Lanes;
    /// The code runs for a few leftover iterations only, so it is kept small.
    bool IsLeftover = false;
  };
  using Part = Spread Position::*;
  using Continuation = llvm::function_ref<void(const Position &)>;

  void emit(const isl::ast_node &N, const Position &P);
  void emitMark(const isl::ast_node &N, Position P);
  void emitIf(const isl::ast_node &N, const Position &P);
  void emitCall(const AstCall &Call, const Position &P);
  void emitFor(const AstLoop &L, const Position &P);
  void emitRagged(const AstLoop &L, const Position &P);
  void emitRange(const AstLoop &L, Span Range, const Position &P);
  void emitIteration(const AstLoop &L, llvm::Value *Iterator, Position P);
  void withPromotion(const AstLoop &L, Span Range, const Position &P,
                     llvm::function_ref<void()> Loop);
  void withTemporaries(const Scope *Home, const Position &P,
                       llvm::function_ref<void()> Body);
  void withTemporariesOf(llvm::ArrayRef<const Scope *> Homes, const Position &P,
                         llvm::function_ref<void()> Body);
  /// Runs \p Each for one copy, or lane, at a time.
  void oneByOne(Part Which, const Position &P, Continuation Each);
  /// The parts of the register tile for which \p Varies holds.
  static llvm::SmallVector<Part, 2>
  partsWhere(const Position &P,
             llvm::function_ref<bool(unsigned Depth)> Varies);
  std::vector<Values> corners(const Position &P, llvm::ArrayRef<Part> Parts);
  Span boundsOf(const AstLoop &L, llvm::ArrayRef<llvm::Value *> Iterators);
  Values argumentsOf(const AstCall &Call,
                     llvm::ArrayRef<llvm::Value *> Iterators);
  bool runsLaneByLane(const AstCall &Call, const Position &P) const;
  Site siteOf(const AstCall &Call, const Position &P, unsigned Copy);

  void launchLoop(const AstLoop &L, Span Range, const Position &P);
  void launchReduction(const AstCall &Call, const Position &P);
  void launchProduct(const AstCall &Call, const Position &P);
  llvm::Value *costOf(const Scope &Node);
  llvm::Value *productCost(const Scope &Node,
                           llvm::ArrayRef<llvm::Value *> Iterators);
  /// Cycles, times CycleFraction, with each inner loop taken at its middle.
  llvm::Value *estimate(const isl::ast_node &N, Values Iterators);
  llvm::Value *launchCycles(llvm::Value *Estimate);

  Emitter &E;
  const LoopPlan &Plan;
  Workspace &Memory;
  OpaqueEmitter *Opaque;
  TaskletEmitter Tasklets;
  bool AlwaysLaunch;
  /// How many a launch from here may use.
  llvm::Value *Workers = nullptr;
  llvm::DenseMap<const Container *, Workspace::Part> Reserved;
  Workspace::Part Packing, PartStates;
  /// The share of a collapsed inner map that the current task runs, by depth.
  std::map<unsigned, Span> Shares;
  std::map<std::pair<const Scope *, const Memlet *>,
           std::vector<const Memlet *>>
      Promotable;
};

} // namespace weft

#endif // WEFT_CODEGEN_LOOPEMITTER_H
