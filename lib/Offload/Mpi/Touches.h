//===- Touches.h - The bytes that a share reads and writes ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime moves what these say. Reads may be overstated. Writes must be
// exact, since a rank that writes a byte becomes the only one that has it.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_OFFLOAD_MPI_TOUCHES_H
#define WEFT_LIB_OFFLOAD_MPI_TOUCHES_H

#include "weft/CodeGen/Extremes.h"

namespace weft {

class Touches {
public:
  /// \p R is a share that has not been scheduled yet. An error is a Refusal.
  static llvm::Expected<Touches> find(const Region &R);

  /// Calls weft_rt_ranks_touch for each.
  void emit(Emitter &E, llvm::Value *Sink) const;

  /// One of the user's arrays.
  struct Array {
    const Container *Data;
    StridedRange Elements;
    /// WeftRankArrayFlags.
    int64_t Flags = 0;
  };
  std::vector<Array> Arrays;

private:
  /// The hull of some reads that lie close together.
  struct Read {
    const Container *Data;
    StridedRange Elements;
    /// For a scalar, the parameters for which it is read.
    isl::set When;
    /// Those along which all ranks read it, as bits.
    int64_t Axes;
  };
  /// For each point of Outer, a box of iterations of the remaining Dims.
  struct Write {
    const Container *Data;
    Polynomial Offset;
    unsigned Depth;
    llvm::SmallVector<unsigned> Dims;
    std::vector<Interval> Outer, Inner;
    isl::set When;
  };

  void addReads(const Region &R, const Container &Data);
  llvm::Error addWrite(const Region &R, const Memlet &M);
  static void emit(Emitter &E, llvm::Value *Sink, const Write &W,
                   const Values &Outer);

  std::vector<Read> Reads;
  std::vector<Write> Writes;
};

} // namespace weft

#endif // WEFT_LIB_OFFLOAD_MPI_TOUCHES_H
