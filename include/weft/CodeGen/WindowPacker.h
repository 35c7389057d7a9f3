//===- WindowPacker.h - Gathers a block of a convolution's operand --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A side's dimensions are numbered as one, and so are the terms. An address is
// then a part for the row or column, which a table holds, plus a part for the
// term. Only a block that fits the cache is ever copied.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_WINDOWPACKER_H
#define WEFT_CODEGEN_WINDOWPACKER_H

#include "weft/CodeGen/BoxPlan.h"
#include "weft/CodeGen/TaskletEmitter.h"
#include "weft/Graph/Convolution.h"

namespace weft {

/// What isl works out for a convolution.
struct ConvolutionPlan {
  ConvolutionPlan(const Tasklet &T, const Convolution &C);

  /// For each of the tasklet's dimensions.
  std::vector<Interval> Box;
  isl::ast_expr IsInside;
};

/// Some dimensions of a tasklet, numbered in the order in which they run.
struct Axis {
  Axis(Emitter &E, const Tasklet &T, const ConvolutionPlan &Plan,
       llvm::ArrayRef<unsigned> Dims, bool IsOrdered);

  /// \p Iterators, at the point with this \p Number.
  Values at(Emitter &E, llvm::Value *Number, Values Iterators) const;

  Convolution::Dimensions Dims;
  IterationBox Box;
  llvm::Value *Size;
  /// The dimensions that count down, as bits.
  unsigned Falling = 0;
};

/// An array in a worker's scratch memory.
struct Table {
  llvm::Value *address(Emitter &E, llvm::Value *Index) const {
    return E.B.CreateGEP(Ty, Start, Index);
  }
  llvm::Value *load(Emitter &E, llvm::Value *Index, unsigned Width = 1) const;
  void store(Emitter &E, llvm::Value *Index, llvm::Value *V) const;

  llvm::Type *Ty = nullptr;
  llvm::Value *Start = nullptr;
};

class WindowPacker {
public:
  /// What both sides share.
  struct Context {
    Emitter &E;
    TaskletEmitter &Tasklets;
    const Scope &Node;
    const ConvolutionPlan &Plan;
    /// The taps are the terms without RunDim.
    Axis Rows, Columns, Terms, Taps;
    /// Of the current batch, at its first row, column and term.
    Values Origin = {};
    /// The current block of terms.
    Span Block = {};
  };
  using Allocator = llvm::function_ref<Table(llvm::Type *, int64_t Count)>;

  WindowPacker(Context &Shared, bool IsColumns, Allocator Allocate);

  /// The most rows or columns in a block, if it has few terms.
  static int64_t capacity(const Contraction &C, bool IsColumns);
  static int64_t scratchBytes(const Contraction &C, bool IsColumns);

  /// Fills the tables for the rows or columns \p Numbers. The last is repeated
  /// to the end of its panel.
  void select(Span Numbers);
  void pack();
  /// Fills Present, unless that has been done since pack().
  void packPresence();
  /// Where the first row's terms are, if all rows can be read in place, and
  /// otherwise null.
  llvm::Value *findInPlace();
  /// The index in Packed and Present of an operand in the block.
  llvm::Value *indexOf(llvm::Value *Element, llvm::Value *Term);
  Values iteratorsOf(llvm::Value *Element, Values Iterators);

  /// The number of rows or columns that were selected.
  llvm::Value *Count = nullptr;
  /// In bytes from the origin's element, for each row or column.
  Table Inputs, Outputs;
  /// Whether the outputs of the panel that starts here are consecutive.
  Table HasDenseOutputs;
  /// On the side that skips terms: whether it has any at all, without which its
  /// outputs need not exist, and whether it skips any of the block.
  Table HasOutputs, IsPadded;
  Table Packed, Present;

private:
  /// Terms that differ only in the dimension RunDim.
  struct Run {
    Values Iterators;
    /// The first one's place in the block, and the distance to the next.
    llvm::Value *First, *Step, *Count;
  };
  using Loader = llvm::function_ref<llvm::Value *(llvm::Value *Element,
                                                  llvm::Value *Step)>;

  void forEachRun(llvm::function_ref<void(const Run &)> Each);
  llvm::Value *hasTerm(const Values &Iterators);
  llvm::Value *hasTermAlong(const Axis &Free, const Values &Iterators);
  llvm::Value *isUsed(const Run &Terms);
  llvm::Value *classify(const Run &Terms);
  llvm::Value *isConsecutive(const Table &Offsets, llvm::Value *First,
                             unsigned Width, int64_t Bytes);
  llvm::Value *loadVector(llvm::Value *Source, llvm::Value *Element);
  llvm::Value *operandFrom(llvm::Value *Read, llvm::Value *Element);
  void fill(const Table &Block, const Run &Terms, Loader Load);

  Context &Shared;
  Emitter &E;
  llvm::IRBuilder<> &B;
  const Tasklet &T;
  const Convolution &Windows;
  const Convolution::Side &Side;
  const Axis &Own;
  bool IsColumns;
  /// Of a panel, and of what is packed at once.
  unsigned PanelWidth, Lanes;
  llvm::Value *Padded = nullptr, *HasPresence;
  std::vector<Table> Iterators;
  /// For the current run: whether an element has the terms, whether it reads
  /// them, and an offset that is safe to read in any case.
  Table HasTerms, Reads, SafeInputs;
  Table HasDenseInputs;
};

} // namespace weft

#endif // WEFT_CODEGEN_WINDOWPACKER_H
