//===- SourceLoop.h - The source that a machine loop came from ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_CODE_SOURCELOOP_H
#define WEFT_LIB_PROFILE_CODE_SOURCELOOP_H

#include "Loops.h"
#include "weft/Profile/Profile.h"

namespace weft::profile {

/// Code in a loop may be inlined from anywhere, and so may the loop itself. It
/// belongs to the deepest function that holds all the branches which end it.
class SourceLoop {
public:
  explicit SourceLoop(const MachineLoop &L);

  /// Those of the loop's test, down to the function that it is written in.
  /// Empty without debug information.
  std::vector<SourceFrame> Frames;
  std::optional<SourceRange> Range;

  /// The line of that function which \p I is on or is inlined at, or zero.
  unsigned lineOf(const Instruction &I) const;

private:
  void findFrames(llvm::ArrayRef<const Instruction *> Controls);
  void findRange(const MachineLoop &L);

  DebugInfo &Debug;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_CODE_SOURCELOOP_H
