//===- Transforms.h - The steps, from graph to graph ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A step checks that it is legal, changes nothing if it is not, and otherwise
// records itself in Region::Steps. Each file in lib/Transforms shows its step
// on a small loop.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_TRANSFORMS_TRANSFORMS_H
#define WEFT_TRANSFORMS_TRANSFORMS_H

#include "weft/Analysis/Dependences.h"

#include "llvm/Support/Error.h"

namespace weft {

// These change the dataflow, so they come before dependences are used.
/// Makes a true region of what liftTiledNest() returns. If that fails, \p R is
/// of no further use.
bool removeTileLoops(Region &R);
void joinStores(Region &R);
/// With \p MayGuardReads, a read may get a condition of its own.
void inlineConditions(Region &R, bool MayGuardReads);
/// With \p PacksWindows, also for the masked sums of convolutions.
void undoScalarPromotion(Region &R, bool PacksWindows = false);
/// Returns whether any were fused.
bool fuseNests(Region &R);
void undoBlocking(Region &R);
void mergeLoops(Region &R);
void privatizeArrays(Region &R);
void sinkUpdates(Region &R);
// These return whether any loop was split.
bool splitAtPivots(Region &R);
bool peelBoundaries(Region &R);

/// A region whose dataflow is final, and whose scopes the steps rewrite.
class Schedule {
public:
  /// Where a scope hangs in the tree.
  using Slot = std::unique_ptr<Scope>;

  explicit Schedule(Region &R) : R(R), Deps(R) {}

  /// Runs \p Parts one after another, each in its own copy of the loops. They
  /// are the children of the resulting sequence.
  llvm::Error distribute(Slot &S, llvm::ArrayRef<Group> Parts);
  /// Joins the loops at \p First and after it in the sequence \p S.
  llvm::Error fuse(Scope &S, unsigned First);
  /// Makes \p Rows the outermost loop of \p S.
  llvm::Error interchange(Slot &S, const Band &Rows);
  /// Shifts the loop \p S by \p Factor times the iterator \p Dim.
  llvm::Error skew(Scope &S, unsigned Dim, int Factor);
  /// Makes the skewed \p Rows the outermost loop of \p S.
  llvm::Error wavefront(Slot &S, const Band &Rows);
  /// Puts a loop over blocks of \p Size iterations of \p Rows around \p S.
  llvm::Error tile(Slot &S, Band Rows, int Size);
  /// Puts waves of tiles around the loop \p S. \p Sizes has its steps, and then
  /// the outer axes of its arrays. The tiles of a wave are a map.
  llvm::Error tileInTime(Slot &S, llvm::ArrayRef<int> Sizes, bool OnThreads);
  llvm::Error unrollAndJam(Scope &S, unsigned Copies);
  llvm::Error vectorize(Scope &S, unsigned Lanes, unsigned Registers);
  /// Replaces the loops \p S, around one tasklet, by the library node \p C.
  void contract(Slot &S, const Contraction &C);
  /// Moves \p Neighbour, which is next to the library node \p Product in the
  /// sequence \p S, into that node.
  llvm::Error fuseIntoProduct(Scope &S, unsigned Product, unsigned Neighbour);
  llvm::Error parallelize(Scope &S);
  /// Lets the threads run their shares of the loop \p S one after another.
  llvm::Error takeTurns(Scope &S);
  /// Shares out the threaded map \p S together with the map inside it.
  llvm::Error collapse(Scope &S);
  /// Lets the iterations of the nest \p S run in any order.
  void reduce(Slot &S, Reduction Accumulators);
  /// Makes \p S a kernel, with its outermost \p Maps loops on the grid.
  llvm::Error offload(Slot &S, unsigned Maps);
  /// Makes \p Loop, in \p Kernel, take \p Reads from shared memory.
  llvm::Error stage(Scope &Kernel, Scope &Loop,
                    std::vector<const Memlet *> Reads);

  Region &R;
  const Dependences Deps;

private:
  /// Removes the loops of \p S whose iterator an outer loop now fixes.
  void dropFixedLoops(Slot &S);
  llvm::Error checkIsMap(llvm::StringRef Step, const Scope &S) const;
  llvm::Error illegal(llvm::StringRef Step, const Scope &S) const;
  void record(llvm::StringRef Step, const Scope &S,
              const llvm::Twine &Detail = "");
};

class Sizes;
struct MachineModel;

struct TimeTiles {
  llvm::SmallVector<int> Sizes;
  /// They then save memory traffic. Others only bring threads.
  bool AreDiamonds;
};

/// The sizes for Schedule::tileInTime(), if that would pay for the loop \p
/// Time. With \p Small, all are that, and it need not pay.
std::optional<TimeTiles> chooseTimeTiles(const Schedule &S, const Scope &Time,
                                         const Sizes &Guess,
                                         const MachineModel &Machine,
                                         int Small);

} // namespace weft

#endif // WEFT_TRANSFORMS_TRANSFORMS_H
