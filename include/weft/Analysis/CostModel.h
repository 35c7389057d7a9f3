//===- CostModel.h - Estimated cycles -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A plan's time is what its innermost bodies take in an out-of-order core, plus
// the bytes that its loops pull through each cache. The original loops are
// costed by the same functions, so only ratios need to be right.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_ANALYSIS_COSTMODEL_H
#define WEFT_ANALYSIS_COSTMODEL_H

#include "weft/Analysis/MachineModel.h"
#include "weft/Analysis/Sizes.h"

namespace weft {

/// The iterations of enclosing loops that run together.
struct RegisterTile {
  const Band *Vector = nullptr, *Jam = nullptr;
  unsigned Lanes = 1, Registers = 1, Copies = 1;

  unsigned width() const { return Lanes * Registers; }
  unsigned grain() const { return width() * Copies; }
};

/// How many iterations of each dimension of a tasklet are meant.
using ExtentFunction =
    llvm::function_ref<double(const Tasklet &, unsigned Dim)>;

class CostModel {
public:
  CostModel(const Region &R, const MachineModel &Machine)
      : Guess(R), Machine(Machine), R(R) {}

  /// The lanes of one register for \p Tasklets; 1 if they cannot be widened.
  unsigned lanesFor(const Group &Tasklets) const;

  /// One run of \p Tasklets for all of \p Tile. \p Innermost is the loop
  /// directly around them, if they are all that it holds; \p IsRecurrent says
  /// that each of its iterations waits for the one before.
  double body(const Group &Tasklets, const RegisterTile &Tile,
              const Band *Innermost, bool IsRecurrent) const;

  struct Footprint {
    double Bytes = 0;
    /// Bytes, with written ones counted twice.
    double Traffic = 0;
    /// The number of separate contiguous runs.
    double Runs = 0;
  };
  Footprint footprint(const Group &Tasklets, ExtentFunction Extent) const;

  /// Whether \p Data stays in the cache \p Level while other data passes.
  bool fits(const Footprint &Data, unsigned Level) const;
  /// The cycles to bring \p Whole into the cache \p Level, when each iteration
  /// of a loop touches \p Step of it.
  double transfer(const Footprint &Whole, const Footprint &Step,
                  unsigned Level) const;

  /// One instance of the contraction \p C, at the speed of its micro-kernel.
  double perProduct(const Tasklet &T, const Contraction &C) const;

  const Sizes Guess;
  const MachineModel &Machine;

private:
  struct Demand;
  void addAccess(Demand &D, const Memlet &M, const Group &Tasklets,
                 const RegisterTile &Tile, const Band *Innermost) const;
  void addOperation(Demand &D, const Expr &E, double Scalars,
                    double Registers) const;
  bool feeds(const Memlet &Write, const Memlet &Read,
             const Band &Innermost) const;
  double recurrence(const Tasklet &T, const Group &Tasklets,
                    const Band &Innermost) const;
  bool staysInside(const Container &C, const Group &Tasklets) const;

  const Region &R;
};

} // namespace weft

#endif // WEFT_ANALYSIS_COSTMODEL_H
