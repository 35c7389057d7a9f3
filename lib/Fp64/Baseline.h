//===- Baseline.h - Findings that are known already -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_FP64_BASELINE_H
#define WEFT_LIB_FP64_BASELINE_H

#include "weft/Fp64/Findings.h"

#include "llvm/Support/Error.h"

namespace weft::fp64 {

/// A finding is known by its file and the text of its line, so it may move.
/// Without the source, it is known by its file, function and opcodes. An entry
/// excuses one finding, so a copy of a known line is new.
class Baseline {
public:
  struct Entry {
    std::string File, Function, Text;
    uint64_t Line = 0;
    /// The most in any one unit, which more units do not change.
    std::map<std::string, uint64_t> Opcodes;
  };

  Baseline() = default;
  explicit Baseline(const Findings &Found);

  static llvm::Expected<Baseline> read(llvm::StringRef Path);
  /// Refuses to replace a file that is not a baseline.
  static llvm::Error checkReplaceable(llvm::StringRef Path);
  void print(llvm::raw_ostream &OS) const;

  size_t size() const { return Entries.size(); }

  /// Takes the known findings out of \p Found, and returns how many they were.
  size_t subtractFrom(Findings &Found) const;

private:
  std::vector<Entry> Entries;
};

} // namespace weft::fp64

#endif // WEFT_LIB_FP64_BASELINE_H
