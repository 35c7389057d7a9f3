//===- Profile.cpp - The findings of one run ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Profile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace weft::profile;

const std::array<ColumnInfo, ColumnCount> weft::profile::Columns = {{
    {Column::Exclusive, "exclusive_percent", "excl%",
     "share of all CPU time in the loop's own instructions", 2},
    {Column::Inclusive, "inclusive_percent", "incl%",
     "share with the loops inside and the functions that it calls", 2},
    {Column::MaxTime, "max_thread_seconds", "max s",
     "inclusive seconds on the thread that spent the most", 3},
    {Column::WallTime, "wall_seconds", "wall s",
     "seconds during which some thread was running the loop", 3},
    {Column::Threads, "threads", "threads", "threads seen in the loop", 0},
    {Column::Gflops, "gflops", "GFLOP/s",
     "floating-point operations over wall time, without calls", 2},
    {Column::VectorRatio, "vectorisation_percent", "vec%",
     "packed instructions over those that could be", 1},
    {Column::VectorLength, "vector_length_percent", "len%",
     "width that those instructions use, over the widest vector", 1},
    {Column::IfNoScalarInteger, "speedup_no_scalar_integer", "no int",
     "speed-up if there were no scalar integer work", 2},
    {Column::IfFloatVectorised, "speedup_fp_vectorised", "FP vec",
     "speed-up if floating-point arithmetic were vectorised", 2},
    {Column::IfAllVectorised, "speedup_fully_vectorised", "all vec",
     "speed-up if everything were vectorised", 2},
    {Column::IfBalanced, "speedup_load_balanced", "balance",
     "speed-up with perfect load balance: maximum over mean thread time", 2},
    {Column::StrideZero, "streams_stride_0", "s0",
     "memory streams that stay in place", 0},
    {Column::StrideOne, "streams_stride_1", "s1",
     "memory streams that leave no gaps", 0},
    {Column::StrideConstant, "streams_stride_constant", "sN",
     "memory streams with another constant stride", 0},
    {Column::StrideUnknown, "streams_stride_unknown", "s?",
     "memory streams whose stride is irregular or known only at run time", 0},
    {Column::Indirect, "streams_indirect", "ind",
     "memory streams whose addresses come from loaded data", 0},
}};

std::string SourceRange::str() const {
  return (sys::path::filename(File) + ":" + Twine(FirstLine)).str() +
         (LastLine > FirstLine ? "-" + std::to_string(LastLine) : "");
}

bool Nest::isTaken() const {
  return any_of(Remarks, [](const Remark &R) { return R.Reason.empty(); });
}

std::string Nest::describeGuard() const {
  if (!isTaken())
    return "";
  if (!Counts)
    return "guard failures are not counted: " + WhyNoCounts;
  uint64_t Tries = Counts->Passed + Counts->Failed;
  if (Tries == 0)
    return "the guard was never reached: too little work, or too few threads";
  return ("the guard failed " + Twine(Counts->Failed) + " of " + Twine(Tries) +
          (Tries == 1 ? " time" : " times"))
      .str();
}

std::string RunSummary::commandLine() const {
  std::string Line;
  for (const std::string &Word : Command) {
    bool IsOneWord = !Word.empty() && Word.find(' ') == std::string::npos;
    Line += Line.empty() ? "" : " ";
    Line += IsOneWord ? Word : "'" + Word + "'";
  }
  return Line;
}

const Nest *Profile::nestOf(const LoopRow &Row) const {
  auto It = find_if(Nests, [&](const Nest &N) { return N.Id == Row.Nest; });
  return It == Nests.end() ? nullptr : &*It;
}

std::string Profile::outcomeOf(const LoopRow &Row) const {
  const Nest *Own = nestOf(Row);
  if (!Own || Own->Remarks.empty())
    return "";
  if (Row.IsGenerated)
    return "optimised";
  return Own->isTaken() ? "original ran" : Own->Remarks.front().Reason;
}
