//===- Findings.h - FP64 instructions by source line ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FP64_FINDINGS_H
#define WEFT_FP64_FINDINGS_H

#include "weft/Fp64/Paths.h"
#include "weft/Fp64/Tally.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>
#include <set>

namespace weft::fp64 {

class AllowList;

struct SourceLine {
  llvm::StringRef File;
  unsigned Line = 0;

  bool operator<(const SourceLine &O) const {
    return std::tie(File, Line) < std::tie(O.File, O.Line);
  }
  /// As in "a.cu:7".
  std::string str() const;
};

using OpcodeCounts = std::map<llvm::StringRef, uint64_t>;

/// The FP64 instructions of one source line, or those of one function that
/// have no line. It points into its Findings and their Tally.
struct Finding {
  /// The innermost line that is not a library's. Line 0 if there is none.
  SourceLine At;
  /// The file's path as the compiler recorded it.
  llvm::StringRef RecordedPath;
  /// Summed over the units.
  OpcodeCounts Opcodes;
  /// By the unit's name.
  std::map<llvm::StringRef, OpcodeCounts> Units;
  /// The input that holds the first unit.
  llvm::StringRef FirstInput;
  /// Of the functions, sorted.
  std::vector<llvm::StringRef> Symbols;
  /// The library lines, inlined at this one, that hold the instructions.
  std::set<SourceLine> Through;
  /// Each chain of calls that this line is inlined at, innermost first.
  std::set<std::vector<SourceLine>> InlinedAt;
  std::set<Cause> Causes;

  bool hasLine() const { return At.Line != 0; }
  uint64_t instructions() const;
};

/// The findings of a Tally by file and line, and then those without a line by
/// symbol. Each is put together on demand, since there may be millions.
class Findings {
public:
  Findings(const Tally &Counted, const PathMap &Paths, const AllowList &Allowed,
           bool CountMoves);
  Findings(const Findings &) = delete;

  size_t size() const { return Groups.size(); }
  Finding operator[](size_t Number) const;

  /// How many instructions the allow-list has taken out.
  uint64_t allowedInstructions() const { return AllowedCount; }

  void eraseIf(llvm::function_ref<bool(size_t Number)> Unwanted);

private:
  struct File {
    std::string Path;
    /// The place of Path in alphabetical order.
    uint32_t Rank = 0;
    bool IsLibrary = false, IsAllowed = false;
  };
  struct Entry {
    /// Of the file, or past all files and of the symbol.
    uint32_t Rank, Line;
    Id Record;
  };

  void mapFiles(const PathMap &Paths, const AllowList &Allowed);
  void sortIntoGroups();
  SourceLine lineOf(const Frame &F) const {
    return {Files[F.File].Path, F.Line};
  }
  const Frame *innermost(const Frame *At) const;
  const Frame &reported(const Frame &At) const;
  bool isAllowed(const Frame &At, const AllowList &Allowed) const;

  const Tally &Counted;
  std::vector<File> Files;
  /// With their paths mapped: each unit's input, and its whole name.
  std::vector<std::pair<std::string, std::string>> Units;
  std::vector<Entry> Entries;
  /// Ranges of Entries.
  std::vector<std::pair<uint32_t, uint32_t>> Groups;
  uint64_t AllowedCount = 0;
};

} // namespace weft::fp64

#endif // WEFT_FP64_FINDINGS_H
