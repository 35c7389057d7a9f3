//===- PanelPacker.h - Packs a contraction's operands ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_CODEGEN_PANELPACKER_H
#define WEFT_LIB_CODEGEN_PANELPACKER_H

#include "weft/CodeGen/ContractionEmitter.h"

namespace weft {

/// Copies blocks of the operands into panels, in the order in which the
/// micro-kernel reads them, and says where an operand is there.
class PanelPacker {
public:
  static constexpr int64_t LineBytes = 64;

  static int64_t bytesOf(const Expr &Operand) {
    return Operand.Ty->getScalarSizeInBits() / 8;
  }

  PanelPacker(Emitter &E, TaskletEmitter &Tasklets, const Scope &Node,
              const ContractionBounds &Bounds, const Values &Iterators,
              llvm::Value *Scratch);

protected:
  /// The rows or the columns, with their operands.
  struct Side {
    unsigned Dim, PanelWidth;
    llvm::ArrayRef<const Expr *> Operands;
    const std::optional<Interval> &Terms;
    /// For each operand: by panel, then by term, then across the panel.
    Values Buffers;
    /// The block that is packed now.
    Span Block;
    /// So many terms of a row or column lie together in a panel.
    int64_t Run = 1;
  };

  /// What all, and what any, of a panel's rows or columns reach.
  struct Reach {
    Span All, Any;
  };

  using Setting = std::pair<unsigned, llvm::Value *>;

  Site site(llvm::ArrayRef<Setting> Settings) const;
  Span spanOf(const Interval &Range, llvm::ArrayRef<Setting> Settings = {});
  Span intersect(Span X, Span Y) {
    return {E.max(X.Begin, Y.Begin), E.min(X.End, Y.End)};
  }
  llvm::Value *length(Span X) { return E.subtract(X.End, X.Begin); }
  llvm::Value *stepOf(llvm::Value *Term) {
    return E.subtract(Term, Terms.Begin);
  }
  llvm::Value *isNonEmpty(Span X) { return B.CreateICmpSLT(X.Begin, X.End); }
  Reach reach(const std::optional<Interval> &Range, unsigned Dim, Span Panel,
              Span Within);
  llvm::Value *packed(const Side &S, unsigned Operand, llvm::Value *PanelBegin,
                      llvm::Value *Step, llvm::Value *Across);
  llvm::Value *loadPacked(const Side &S, unsigned Operand,
                          llvm::Value *PanelBegin, llvm::Value *Step,
                          llvm::Value *Across, unsigned Width);
  void pack(Side &S, Span Block);
  void forParts(const Side &S, Span Panel,
                llvm::function_ref<void(Span, unsigned Width)> Each);

  Emitter &E;
  llvm::IRBuilder<> &B;
  TaskletEmitter &Tasklets;
  const Tasklet &T;
  const Contraction &C;
  const ContractionBounds &Bounds;
  const Values &Outer;
  Side Rows, Columns;
  /// The block of terms that is packed now.
  Span Terms = {};

private:
  bool isDenseAlong(const Side &S, unsigned Dim) const;
  void packPanel(const Side &S, llvm::Value *Start, Span Panel, unsigned Width,
                 Span Some);
};

} // namespace weft

#endif // WEFT_LIB_CODEGEN_PANELPACKER_H
