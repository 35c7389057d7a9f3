//===- Tally.h - The FP64 instructions that were read ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Readers of every format count into a Tally. It holds small numbers in place
// of names, so that its size follows the findings and not the input.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_FP64_TALLY_H
#define WEFT_FP64_TALLY_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"

#include <cstdint>
#include <deque>
#include <string>
#include <tuple>
#include <vector>

namespace weft::fp64 {

/// An index into one of the Tally's tables.
using Id = uint32_t;
constexpr Id NoId = 0;

/// Readers follow a chain of inlined calls no further than this.
constexpr unsigned MaxInlineDepth = 1000;

/// A source line, and the one that it was inlined at. Line 0 is no line.
struct Frame {
  Id File = NoId;
  uint32_t Line = 0;
  Id Caller = NoId;
};

/// Why the source has double precision. Empty if that is unknown.
struct Cause {
  /// A stable name, as in "double-literal".
  std::string Kind;
  std::string Problem, Fix;

  bool operator<(const Cause &O) const {
    return std::tie(Kind, Problem, Fix) < std::tie(O.Kind, O.Problem, O.Fix);
  }
};

struct Operation {
  std::string Opcode;
  /// A load, a store or a move.
  bool IsMove = false;
  Cause Why;
};

/// The GPU code of one translation unit, for one architecture.
struct Unit {
  std::string Path;
  /// Where in the file it is, as in "(a.o) [sm_90]"; empty if it is the file.
  std::string Part;

  std::string name() const { return Path + Part; }
};

class Tally {
public:
  struct Function {
    llvm::StringRef Symbol;
    Id Unit;
  };
  struct Record {
    Frame At;
    Id Function, Operation;
    uint32_t Count;
  };

  Tally();

  void beginUnit(Unit Next) { Units.push_back(std::move(Next)); }
  /// \p Symbol must stay valid until the function's last count().
  void beginFunction(llvm::StringRef Symbol);

  Id file(llvm::StringRef Path);
  /// For assembly, which may name a file only after its uses.
  Id unnamedFile();
  void nameFile(Id File, llvm::StringRef Path) { Files[File] = Path; }

  /// Makes \p Site usable as a Frame's Caller. Recursion is folded away.
  Id caller(const Frame &Site);
  unsigned depthOf(Id Caller) const;

  Id operation(llvm::StringRef Opcode, bool IsMove, const Cause &Why = {});

  /// Counts one instruction of the current function.
  void count(const Frame &At, Id Operation);

  const std::vector<Unit> &units() const { return Units; }
  const std::vector<std::string> &files() const { return Files; }
  const std::vector<Frame> &callers() const { return Callers; }
  const std::vector<Operation> &operations() const { return Operations; }
  const std::deque<Function> &functions() const { return Functions; }
  /// Several may differ only in their count.
  const std::deque<Record> &records() const { return Records; }

private:
  std::vector<Unit> Units;
  std::vector<std::string> Files;
  std::vector<Frame> Callers;
  std::vector<Operation> Operations;
  llvm::BumpPtrAllocator Symbols;
  std::deque<Function> Functions;
  std::deque<Record> Records;

  llvm::StringMap<Id> FileIds, OperationIds;
  llvm::DenseMap<std::tuple<Id, uint32_t, Id>, Id> CallerIds;

  llvm::StringRef CurrentSymbol;
  bool IsFunctionListed = false;
  /// The latest records of the current function.
  llvm::DenseMap<std::tuple<Id, uint32_t, Id, Id>, Record *> Recent;
};

} // namespace weft::fp64

#endif // WEFT_FP64_TALLY_H
