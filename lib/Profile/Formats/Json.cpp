//===- Json.cpp - The stored form of a profile ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each type lists its fields once, for both the writer and the reader.
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Formats.h"

#include "weft/Support/TextFile.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/JSON.h"

#include <cmath>

using namespace llvm;
using namespace weft::profile;

static constexpr StringLiteral FormatName = "weft-profile";
/// Adding a field needs no new version, since readers skip unknown ones.
static constexpr int64_t Version = 1;
static constexpr unsigned MaxNesting = 200;

template <class IO> static void fields(IO &Field, RunSummary &Run) {
  Field("command", Run.Command);
  Field("exit_status", Run.ExitStatus);
  Field("signal", Run.Signal);
  Field("wall_seconds", Run.WallSeconds);
  Field("cpu_seconds", Run.CpuSeconds);
  Field("samples", Run.Samples);
  Field("threads", Run.Threads);
  Field("processes", Run.Processes);
  Field("sampler", Run.Sampler);
  Field("cpu", Run.Cpu);
  Field("vector_bits", Run.VectorBits);
}

template <class IO> static void fields(IO &Field, SourceRange &Range) {
  Field("file", Range.File);
  Field("first_line", Range.FirstLine);
  Field("last_line", Range.LastLine);
}

template <class IO> static void fields(IO &Field, AssemblyLine &Line) {
  Field("address", Line.Address);
  Field("text", Line.Text);
  Field("line", Line.Line);
  Field("percent", Line.Percent);
}

template <class IO> static void fields(IO &Field, LoopRow &Row) {
  Field("id", Row.Id);
  Field("parent", Row.Parent);
  Field("source", Row.Source);
  Field("function", Row.Function);
  Field("function_line", Row.FunctionLine);
  Field("symbol", Row.Symbol);
  Field("module", Row.Module);
  Field("address", Row.Address);
  Field("level", Row.Nesting);
  Field.figures(Row.Values);
  Field("nest", Row.Nest);
  Field("generated", Row.IsGenerated);
  Field("assembly", Row.Assembly);
}

template <class IO> static void fields(IO &Field, Remark &R) {
  Field("outcome", R.Outcome);
  Field("reason", R.Reason);
  Field("text", R.Text);
  Field("fix", R.Fix);
}

template <class IO> static void fields(IO &Field, GraphNode &Node) {
  Field("depth", Node.Depth);
  Field("kind", Node.Kind);
  Field("label", Node.Label);
  Field("reads", Node.Reads);
  Field("writes", Node.Writes);
}

template <class IO> static void fields(IO &Field, GuardCounts &Counts) {
  Field("passed", Counts.Passed);
  Field("failed", Counts.Failed);
}

template <class IO> static void fields(IO &Field, Nest &N) {
  Field("id", N.Id);
  Field("source", N.Source);
  Field("function", N.Function);
  Field("call_line", N.CallLine);
  Field("percent", N.Percent);
  Field("generated_percent", N.GeneratedPercent);
  Field("remarks", N.Remarks);
  Field("guard", N.Guard);
  Field("guard_counts", N.Counts);
  Field("why_no_guard_counts", N.WhyNoCounts);
  Field("graph", N.Graph);
}

template <class IO> static void fields(IO &Field, FunctionRow &Row) {
  Field("function", Row.Function);
  Field("module", Row.Module);
  Field("percent", Row.Percent);
}

template <class IO> static void fields(IO &Field, SourceLine &Line) {
  Field("line", Line.Line);
  Field("text", Line.Text);
}

template <class IO> static void fields(IO &Field, SourceFile &File) {
  Field("file", File.File);
  Field("why_absent", File.WhyAbsent);
  Field("lines", File.Lines);
}

template <class IO> static void fields(IO &Field, Profile &P) {
  Field("run", P.Run);
  Field("notices", P.Notices);
  Field("loops", P.Loops);
  Field("nests", P.Nests);
  Field("outside_loops", P.OutsideLoops);
  Field("sources", P.Sources);
}

template <class IO> static void fields(IO &Field, ComparedLoop &Loop) {
  Field("source", Loop.Source);
  Field("function", Loop.Function);
  Field("percent", Loop.Percent);
  Field("seconds_before", Loop.Before);
  Field("seconds_after", Loop.After);
}

template <class IO> static void fields(IO &Field, Comparison &C) {
  Field("baseline", C.Baseline);
  Field("loops", C.Loops);
}

namespace {
class Writer {
public:
  Writer(raw_ostream &OS, unsigned Indent) : Out(OS, Indent) {}

  template <class T> void operator()(StringRef Key, const T &Value) {
    Out.attributeBegin(Key);
    write(Value);
    Out.attributeEnd();
  }

  void figures(const Figures &Values) {
    for (const ColumnInfo &C : Columns)
      (*this)(C.Key, Values[C.Which].Value);
    Out.attributeArray("estimates", [&] {
      for (const ColumnInfo &C : Columns)
        if (Values[C.Which].IsEstimate)
          Out.value(C.Key);
    });
    Out.attributeObject("absent", [&] {
      for (const ColumnInfo &C : Columns)
        if (!Values[C.Which].Value)
          (*this)(C.Key, Values[C.Which].WhyAbsent);
    });
  }

  void document(const Report &R) {
    Out.object([&] {
      Out.attribute("format", FormatName);
      Out.attribute("version", Version);
      fields(*this, const_cast<Profile &>(R.Data));
      if (R.Compared)
        (*this)("comparison", *R.Compared);
    });
  }

private:
  void write(bool Value) { Out.value(Value); }
  void write(unsigned Value) { Out.value(Value); }
  void write(uint64_t Value) { Out.value(Value); }
  void write(Level Value) { Out.value(LevelNames[size_t(Value)]); }
  void write(double Value) {
    Out.rawValue([&](raw_ostream &OS) { OS << format("%.9g", Value); });
  }
  void write(const std::string &Text) {
    Out.value(json::isUTF8(Text) ? Text : json::fixUTF8(Text));
  }
  template <class T> void write(const std::optional<T> &Value) {
    Value ? write(*Value) : Out.value(nullptr);
  }
  template <class T> void write(const std::vector<T> &List) {
    Out.array([&] {
      for (const T &Element : List)
        write(Element);
    });
  }
  template <class T> void write(const T &Value) {
    if constexpr (is_one_of<T, AssemblyLine, SourceLine, GraphNode>::value)
      Out.rawValue([&](raw_ostream &OS) { Writer(OS, 0).object(Value); });
    else
      object(Value);
  }
  template <class T> void object(const T &Value) {
    Out.object([&] { fields(*this, const_cast<T &>(Value)); });
  }

  json::OStream Out;
};

/// Reads the fields of one object, up to the first that is wrong.
class Reader {
public:
  template <class T>
  static bool read(const json::Value &V, T &Out, json::Path Where) {
    if (!V.getAsObject())
      return fail(Where, "expected an object");
    Reader Fields(*V.getAsObject(), Where);
    fields(Fields, Out);
    return Fields.IsValid;
  }

  template <class T> void operator()(StringRef Key, T &Out) {
    if (!IsValid)
      return;
    const json::Value *V = Object.get(Key);
    IsValid = V ? read(*V, Out, Where.field(Key))
                : fail(Where.field(Key), "missing value");
  }

  void figures(Figures &Values) {
    const json::Array *Estimates = Object.getArray("estimates");
    const json::Object *Absent = Object.getObject("absent");
    if (IsValid && !Estimates)
      IsValid = fail(Where.field("estimates"), "expected a list");
    for (const ColumnInfo &C : Columns) {
      Figure &F = Values[C.Which];
      (*this)(C.Key, F.Value);
      if (!IsValid)
        return;
      F.IsEstimate = is_contained(*Estimates, json::Value(C.Key));
      if (F.Value)
        continue;
      auto Why = Absent ? Absent->getString(C.Key) : std::nullopt;
      if (!Why)
        IsValid = fail(Where.field(C.Key), "null with no reason in 'absent'");
      F.WhyAbsent = Why.value_or("");
    }
  }

private:
  Reader(const json::Object &Object, json::Path Where)
      : Object(Object), Where(Where) {}

  static bool fail(json::Path Where, StringLiteral Problem) {
    Where.report(Problem);
    return false;
  }
  static bool read(const json::Value &V, bool &Out, json::Path Where) {
    return json::fromJSON(V, Out, Where);
  }
  static bool read(const json::Value &V, std::string &Out, json::Path Where) {
    return json::fromJSON(V, Out, Where);
  }
  static bool read(const json::Value &V, double &Out, json::Path Where) {
    Out = V.getAsNumber().value_or(-1);
    return (Out >= 0 && std::isfinite(Out)) ||
           fail(Where, "expected a number of at least 0");
  }
  static bool read(const json::Value &V, uint64_t &Out, json::Path Where) {
    int64_t Number = V.getAsInteger().value_or(-1);
    Out = Number;
    return Number >= 0 || fail(Where, "expected a whole number of at least 0");
  }
  static bool read(const json::Value &V, unsigned &Out, json::Path Where) {
    uint64_t Wide = 0;
    if (!read(V, Wide, Where))
      return false;
    Out = Wide;
    return Out == Wide || fail(Where, "the number is too large");
  }
  static bool read(const json::Value &V, Level &Out, json::Path Where) {
    const auto *It = find(LevelNames, V.getAsString().value_or(""));
    Out = Level(It - LevelNames.begin());
    return It != LevelNames.end() ||
           fail(Where, "expected single, innermost, in between or outermost");
  }
  template <class T>
  static bool read(const json::Value &V, std::optional<T> &Out,
                   json::Path Where) {
    if (V.getAsNull())
      return true;
    Out = T();
    return read(V, *Out, Where);
  }
  template <class T>
  static bool read(const json::Value &V, std::vector<T> &Out,
                   json::Path Where) {
    const json::Array *List = V.getAsArray();
    if (!List)
      return fail(Where, "expected a list");
    Out.resize(List->size());
    for (size_t I = 0; I < Out.size(); ++I)
      if (!read((*List)[I], Out[I], Where.index(I)))
        return false;
    return true;
  }

  const json::Object &Object;
  json::Path Where;
  bool IsValid = true;
};
} // namespace

void weft::profile::writeJson(const Report &R, raw_ostream &OS) {
  Writer(OS, 1).document(R);
  OS << '\n';
}

static Error damaged(const Twine &How) {
  return createStringError("the profile is damaged: " + How);
}

Expected<Profile> weft::profile::readJson(StringRef Text) {
  constexpr StringLiteral Foreign =
      "not a profile; weft profile --format=json writes one";
  if (!Text.ltrim().starts_with("{"))
    return createStringError(Foreign);
  if (findDeepNesting(Text, MaxNesting, Syntax::Json))
    return damaged("brackets nest deeper than the limit of " +
                   Twine(MaxNesting));
  Expected<json::Value> Document = json::parse(Text);
  if (!Document)
    return damaged(toString(Document.takeError()));

  const json::Object &Top = *Document->getAsObject();
  if (Top.getString("format") != FormatName)
    return createStringError(Foreign);
  std::optional<int64_t> Stored = Top.getInteger("version");
  if (!Stored)
    return damaged("it has no version");
  if (*Stored != Version)
    return createStringError("the profile has version " + Twine(*Stored) +
                             ", and this Weft reads version " + Twine(Version));
  Profile P;
  json::Path::Root Root("profile");
  if (!Reader::read(*Document, P, Root))
    return damaged(toString(Root.getError()));
  for (const LoopRow &Row : P.Loops)
    if (Row.Nest && !P.nestOf(Row))
      return damaged("loop " + Twine(Row.Id) + " is in nest " +
                     Twine(*Row.Nest) + ", which is missing");
  return P;
}
