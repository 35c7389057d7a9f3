//===- Profile.h - The findings of one run --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Everything that a report shows, in any format. It refers to no file, so it
// can be stored and read back on another machine.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PROFILE_PROFILE_H
#define WEFT_PROFILE_PROFILE_H

#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::profile {

enum class Column : uint8_t {
  Exclusive,
  Inclusive,
  MaxTime,
  WallTime,
  Threads,
  Gflops,
  VectorRatio,
  VectorLength,
  IfNoScalarInteger,
  IfFloatVectorised,
  IfAllVectorised,
  IfBalanced,
  StrideZero,
  StrideOne,
  StrideConstant,
  StrideUnknown,
  Indirect,
};
inline constexpr size_t ColumnCount = size_t(Column::Indirect) + 1;

struct ColumnInfo {
  Column Which;
  /// For JSON and CSV, for a table's head, and for its legend.
  llvm::StringLiteral Key, Title, Meaning;
  unsigned Decimals;
};
extern const std::array<ColumnInfo, ColumnCount> Columns;

/// A number, or the reason why there is none.
struct Figure {
  std::optional<double> Value;
  bool IsEstimate = false;
  std::string WhyAbsent;

  static Figure of(double Value) { return {Value, false, ""}; }
  static Figure estimate(double Value) { return {Value, true, ""}; }
  static Figure absent(std::string Why) {
    return {std::nullopt, false, std::move(Why)};
  }
};

struct Figures {
  std::array<Figure, ColumnCount> All;

  Figure &operator[](Column C) { return All[size_t(C)]; }
  const Figure &operator[](Column C) const { return All[size_t(C)]; }
  double valueOf(Column C) const { return (*this)[C].Value.value_or(0); }
};

enum class Level : uint8_t { Single, Innermost, InBetween, Outermost };
inline constexpr std::array<llvm::StringLiteral, 4> LevelNames = {
    "single", "innermost", "in between", "outermost"};

struct SourceRange {
  std::string File;
  unsigned FirstLine = 0, LastLine = 0;

  /// Such as "a.c:3-7", without the directory.
  std::string str() const;
  bool contains(const SourceRange &Other) const {
    return File == Other.File && FirstLine <= Other.FirstLine &&
           Other.FirstLine <= LastLine;
  }
};

struct AssemblyLine {
  std::string Address, Text;
  /// In the loop's file, or zero.
  unsigned Line = 0;
  /// Of the whole run.
  double Percent = 0;
};

/// One loop of the machine code.
struct LoopRow {
  unsigned Id = 0;
  /// The loop around it in the same function.
  std::optional<unsigned> Parent;
  /// The source's function, and the one that holds the code.
  std::string Function, Symbol;
  std::string Module, Address;
  std::optional<SourceRange> Source;
  /// Where the source's function starts, or zero.
  unsigned FunctionLine = 0;
  Level Nesting = Level::Single;
  Figures Values;
  std::optional<unsigned> Nest;
  /// Whether Weft wrote the loop.
  bool IsGenerated = false;
  /// Without the loops inside.
  std::vector<AssemblyLine> Assembly;
};

struct Remark {
  /// Such as "optimised" or "left alone".
  std::string Outcome;
  /// A refusal's name; empty if the nest was taken.
  std::string Reason;
  std::string Text, Fix;
};

/// A scope or a tasklet of a region's graph. They are listed in preorder.
struct GraphNode {
  unsigned Depth = 0;
  std::string Kind, Label;
  std::vector<std::string> Reads, Writes;
};

struct GuardCounts {
  uint64_t Passed = 0, Failed = 0;
};

/// A nest of the source that Weft has judged.
struct Nest {
  unsigned Id = 0;
  std::string Function;
  std::optional<SourceRange> Source;
  /// If the nest is a callee's, the function's line that calls it; or zero.
  unsigned CallLine = 0;
  std::vector<Remark> Remarks;
  /// The share of the run for which this is the nearest nest on the stack, and
  /// the part of that in Weft's code.
  double Percent = 0, GeneratedPercent = 0;
  /// What the guard requires.
  std::string Guard;
  std::optional<GuardCounts> Counts;
  std::string WhyNoCounts;
  std::vector<GraphNode> Graph;

  bool isTaken() const;
  /// One sentence on the guard's outcomes; empty if the nest has no guard.
  std::string describeGuard() const;
};

/// Time in a function but in none of its loops.
struct FunctionRow {
  std::string Function, Module;
  double Percent = 0;
};

struct SourceLine {
  unsigned Line = 0;
  std::string Text;
};

struct SourceFile {
  std::string File, WhyAbsent;
  /// Those around the loops, in order.
  std::vector<SourceLine> Lines;
};

struct RunSummary {
  std::vector<std::string> Command;
  /// Zero if a signal ended the program.
  unsigned ExitStatus = 0;
  std::optional<unsigned> Signal;
  double WallSeconds = 0;
  /// The user time that the samples stand for.
  double CpuSeconds = 0;
  uint64_t Samples = 0;
  unsigned Threads = 0, Processes = 0;
  std::string Sampler;
  /// What the static columns assume.
  std::string Cpu;
  unsigned VectorBits = 0;

  std::string commandLine() const;
};

struct Profile {
  RunSummary Run;
  /// What limits this report, and what would help.
  std::vector<std::string> Notices;
  /// Each list starts with the most time.
  std::vector<LoopRow> Loops;
  std::vector<Nest> Nests;
  std::vector<FunctionRow> OutsideLoops;
  std::vector<SourceFile> Sources;

  const Nest *nestOf(const LoopRow &Row) const;
  /// A word or two on what Weft did to \p Row; empty if that is not known.
  std::string outcomeOf(const LoopRow &Row) const;
};

} // namespace weft::profile

#endif // WEFT_PROFILE_PROFILE_H
