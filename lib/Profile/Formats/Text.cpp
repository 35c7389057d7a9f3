//===- Text.cpp - A profile for the terminal ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Formats.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <cstring>
#include <map>

using namespace llvm;
using namespace weft::profile;

static constexpr size_t MaxNameLength = 48, MaxFunctions = 5;

/// A name from a file must not command the terminal.
static std::string printable(StringRef Text) {
  std::string Safe = Text.str();
  for (char &C : Safe)
    if (uint8_t(C) < ' ' || C == '\x7f')
      C = '?';
  return Safe;
}

static std::string shortened(StringRef Name) {
  size_t Length = MaxNameLength - 3;
  if (Name.size() <= MaxNameLength)
    return Name.str();
  while (Length > 0 && (Name[Length] & 0xC0) == 0x80)
    --Length;
  return (Name.take_front(Length) + "...").str();
}

static std::string fixed(std::optional<double> Value, unsigned Decimals) {
  std::string Text;
  raw_string_ostream OS(Text);
  Value ? OS << format("%.*f", Decimals, *Value) : OS << '-';
  return Text;
}

static std::string counted(uint64_t Count, StringRef One, StringRef Many) {
  return (Twine(Count) + " " + (Count == 1 ? One : Many)).str();
}

namespace {
using Cells = std::vector<std::string>;

/// Columns of numbers, and then of text.
struct Table {
  size_t NumberColumns;
  std::vector<Cells> Rows;

  void print(raw_ostream &OS) const {
    std::vector<size_t> Widths(Rows.front().size());
    for (const Cells &Row : Rows)
      for (auto [Width, Cell] : zip_equal(Widths, Row))
        Width = std::max(Width, Cell.size());
    for (const Cells &Row : Rows) {
      std::string Line;
      raw_string_ostream Out(Line);
      for (auto [I, Cell] : enumerate(Row))
        if (I < NumberColumns)
          Out << ' ' << right_justify(Cell, Widths[I]);
        else
          Out << "  " << left_justify(Cell, Widths[I]);
      OS << printable(StringRef(Line).rtrim()) << '\n';
    }
  }
};
} // namespace

/// The elements of \p All that pass, as many as fit.
template <class T, class Test>
static std::vector<const T *> choose(const std::vector<T> &All, size_t MaxRows,
                                     size_t &LeftOut, Test Passes) {
  std::vector<const T *> Chosen;
  LeftOut = 0;
  for (const T &Element : All)
    if (Passes(Element) && Chosen.size() < MaxRows)
      Chosen.push_back(&Element);
    else
      LeftOut += Passes(Element);
  return Chosen;
}

static void printLeftOut(size_t Count, raw_ostream &OS) {
  if (Count > 0)
    OS << " ... and " << Count << " more; --rows=all shows them\n";
}

static void printRun(const RunSummary &Run, raw_ostream &OS) {
  OS << printable(Run.commandLine()) << "\n  ";
  if (Run.Signal)
    OS << "ended by signal " << *Run.Signal << " (" << strsignal(*Run.Signal)
       << ")";
  else
    OS << "exit status " << Run.ExitStatus;
  OS << formatv("; {0:F2} s wall, {1:F2} s CPU on {2} in {3}; {4} from {5}\n",
                Run.WallSeconds, Run.CpuSeconds,
                counted(Run.Threads, "thread", "threads"),
                counted(Run.Processes, "process", "processes"),
                counted(Run.Samples, "sample", "samples"),
                printable(Run.Sampler));
}

static void printAbsences(ArrayRef<const LoopRow *> Rows, raw_ostream &OS) {
  std::map<StringRef, std::pair<Cells, Cells>> ByReason;
  auto AddOnce = [](Cells &List, const std::string &Cell) {
    if (!is_contained(List, Cell))
      List.push_back(Cell);
  };
  for (const LoopRow *Row : Rows)
    for (const ColumnInfo &C : Columns)
      if (const Figure &F = Row->Values[C.Which]; !F.Value) {
        AddOnce(ByReason[F.WhyAbsent].first, C.Title.str());
        AddOnce(ByReason[F.WhyAbsent].second, utostr(Row->Id));
      }
  for (const auto &[Why, Where] : ByReason)
    OS << " - " << join(Where.first, ", ")
       << (Where.second.size() == 1 ? " of loop " : " of loops ")
       << join(Where.second, " ") << ": " << printable(Why) << '\n';
}

static Cells cellsOf(const Profile &P, const LoopRow &Row) {
  Cells Line = {utostr(Row.Id)};
  for (const ColumnInfo &C : Columns) {
    const Figure &F = Row.Values[C.Which];
    Line.push_back((F.IsEstimate ? "~" : "") + fixed(F.Value, C.Decimals));
  }
  Line.emplace_back(LevelNames[size_t(Row.Nesting)]);
  Line.push_back(
      Row.Source ? Row.Source->str()
                 : (sys::path::filename(Row.Module) + "+" + Row.Address).str());
  Line.push_back(shortened(Row.Function));
  Line.push_back(
      Row.Nest ? formatv("W{0} {1}", *Row.Nest, P.outcomeOf(Row)).str() : "");
  return Line;
}

static void printLoops(const Report &R, raw_ostream &OS) {
  size_t LeftOut = 0;
  auto Rows = choose(R.Data.Loops, R.MaxRows, LeftOut,
                     [&](const LoopRow &Row) { return R.shows(Row); });
  if (Rows.empty()) {
    OS << "\nNo loop has " << format("%g", R.Threshold) << "% of the time.\n";
    return;
  }
  Cells Head = {"id"};
  for (const ColumnInfo &C : Columns)
    Head.emplace_back(C.Title);
  append_values(Head, "level", "source", "function",
                R.Data.Nests.empty() ? "" : "Weft");
  Table Loops{1 + Columns.size(), {Head}};
  for (const LoopRow *Row : Rows)
    Loops.Rows.push_back(cellsOf(R.Data, *Row));
  OS << '\n';
  Loops.print(OS);
  printLeftOut(LeftOut, OS);
  OS << "\n no int, FP vec, all vec and balance are speed-ups; s0 to ind count "
        "memory streams; --help has more\n"
     << " ~ marks an estimate; static columns are for "
     << printable(R.Data.Run.Cpu) << ", with " << R.Data.Run.VectorBits
     << "-bit vectors\n";
  printAbsences(Rows, OS);
}

static void printNest(const Nest &N, raw_ostream &OS) {
  auto Say = [&](const Twine &Text) {
    OS.indent(14) << printable(Text.str()) << '\n';
  };
  OS << formatv(" {0,-4}{1,6:F2}%  ", "W" + utostr(N.Id), N.Percent)
     << printable(N.Source ? N.Source->str() + " in " : "somewhere in ")
     << printable(N.Function)
     << (N.CallLine ? ", through the call at line " + utostr(N.CallLine) : "")
     << '\n';
  for (const Remark &R : N.Remarks) {
    Say(R.Outcome + ": " + R.Text);
    if (!R.Fix.empty())
      Say("fix: " + R.Fix);
  }
  if (!N.isTaken())
    return;
  Say(N.describeGuard());
  if (double Original = N.Percent - N.GeneratedPercent; Original >= 0.005)
    Say(fixed(Original, 2) + "% went to the original loops" +
        (N.Guard.empty() ? "" : ", which run unless " + N.Guard));
}

static void printNests(const Report &R, raw_ostream &OS) {
  size_t LeftOut = 0;
  auto Nests = choose(R.Data.Nests, R.MaxRows, LeftOut, [&](const Nest &N) {
    return N.Percent >= R.Threshold || (N.Counts && N.Counts->Failed > 0);
  });
  if (!Nests.empty())
    OS << "\nWhat Weft did, by the time at stake\n";
  for (const Nest *N : Nests)
    printNest(*N, OS);
  printLeftOut(LeftOut, OS);
}

static void printOutsideLoops(const Report &R, raw_ostream &OS) {
  Table Functions{1, {}};
  double Total = 0;
  for (const FunctionRow &Row : R.Data.OutsideLoops) {
    Total += Row.Percent;
    if (Row.Percent >= R.Threshold && Functions.Rows.size() < MaxFunctions)
      Functions.Rows.push_back({fixed(Row.Percent, 2) + "%",
                                shortened(Row.Function),
                                sys::path::filename(Row.Module).str()});
  }
  if (Functions.Rows.empty())
    return;
  OS << "\nOutside loops: " << fixed(Total, 2) << "%\n";
  Functions.print(OS);
}

static void printComparison(const Report &R, raw_ostream &OS) {
  OS << "\nCompared with ";
  printRun(R.Compared->Baseline, OS);
  size_t LeftOut = 0;
  Table Changes{3, {{"before s", "after s", "speed-up", "source", "function"}}};
  for (const ComparedLoop *L :
       choose(R.Compared->Loops, R.MaxRows, LeftOut,
              [&](const ComparedLoop &L) { return L.Percent >= R.Threshold; }))
    Changes.Rows.push_back(
        {fixed(L->Before, 3), fixed(L->After, 3), fixed(L->speedup(), 2),
         L->Source ? L->Source->str() : "-", shortened(L->Function)});
  OS << '\n';
  Changes.print(OS);
  printLeftOut(LeftOut, OS);
  OS << "\n Seconds are exclusive, on the busiest thread; - means no samples\n";
}

void weft::profile::writeText(const Report &R, raw_ostream &OS) {
  OS << "Profile of ";
  printRun(R.Data.Run, OS);
  printLoops(R, OS);
  printNests(R, OS);
  printOutsideLoops(R, OS);
  if (R.Compared)
    printComparison(R, OS);
  if (!R.Data.Notices.empty())
    OS << '\n';
  for (const std::string &Notice : R.Data.Notices)
    OS << "note: " << printable(Notice) << '\n';
}
