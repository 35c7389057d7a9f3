//===- Verdicts.cpp - What Weft says of one file's nests ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verdicts.h"

#include "Binary/Names.h"
#include "weft/Profile/NotesFormat.h"
#include "weft/Support/TextFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace weft::profile;

static std::string textOf(const json::Object &O, StringRef Key) {
  return O.getString(Key).value_or("").str();
}

static std::vector<const json::Object *> objectsOf(const json::Object &O,
                                                   StringRef Key) {
  std::vector<const json::Object *> Objects;
  if (const json::Array *List = O.getArray(Key))
    for (const json::Value &Element : *List)
      if (const json::Object *Each = Element.getAsObject())
        Objects.push_back(Each);
  return Objects;
}

static std::string describeScope(const json::Object &Scope) {
  std::vector<std::string> Parts;
  if (const json::Object *Rows = Scope.getObject("rows")) {
    std::set<StringRef> Counters;
    for (const auto &Row : *Rows)
      Counters.insert(Row.second.getAsString().value_or(""));
    Parts.push_back(join(Counters, " | "));
  }
  for (auto [Key, Words] :
       {std::pair("threads", "on threads"), std::pair("grid", "on the grid")})
    if (Scope.getBoolean(Key) == true)
      Parts.emplace_back(Words);
  for (auto [Key, Words] : {std::pair("vector_width", "vectorised by "),
                            std::pair("copies", "jammed by ")})
    if (int64_t Count = Scope.getInteger(Key).value_or(1); Count > 1)
      Parts.push_back(Words + itostr(Count));
  return join(Parts, ", ");
}

/// \p Graph is as in docs/graph.md.
static void flatten(const json::Object &Graph, const json::Object &Scope,
                    unsigned Depth, std::vector<GraphNode> &Out) {
  GraphNode Node{Depth, textOf(Scope, "kind"), describeScope(Scope), {}, {}};
  for (const json::Object *Task : objectsOf(Graph, "tasklets")) {
    if (Node.Kind != "tasklet" ||
        Task->getString("name") != Scope.getString("tasklet"))
      continue;
    Node.Label = textOf(*Task, "code");
    for (const json::Object *Access : objectsOf(*Task, "memlets")) {
      auto &List =
          Access->getString("access") == "write" ? Node.Writes : Node.Reads;
      if (std::string Name = textOf(*Access, "container");
          !is_contained(List, Name))
        List.push_back(Name);
    }
  }
  Out.push_back(std::move(Node));
  for (const json::Object *Child : objectsOf(Scope, "children"))
    flatten(Graph, *Child, Depth + 1, Out);
}

/// A nest may have notes for the host and a device, and from many files.
static void addNote(const json::Object &Note, Verdict &To) {
  Nest &N = To.Facts;
  Remark New{textOf(Note, "outcome"), textOf(Note, "reason"),
             textOf(Note, "text"), textOf(Note, "fix")};
  // The link's verdict comes later, and is the one that counts.
  erase_if(N.Remarks,
           [](const Remark &R) { return R.Reason == "WaitsForLink"; });
  if (none_of(N.Remarks, [&](const Remark &R) { return R.Text == New.Text; }))
    N.Remarks.push_back(std::move(New));
  if (N.Guard.empty())
    N.Guard = textOf(Note, "guard");
  To.IsCounted |= Note.getBoolean("counted") == true;
  if (const json::Object *Graph = Note.getObject("graph");
      Graph && Graph->getObject("scope") && N.Graph.empty())
    flatten(*Graph, *Graph->getObject("scope"), 0, N.Graph);
}

static Verdict verdictFor(const json::Object &Note) {
  Verdict V;
  V.Function = textOf(Note, "function");
  V.Facts.Function = sourceNameOf(V.Function);
  for (const json::Object *Place : objectsOf(Note, "places")) {
    auto Line = [&](StringRef Key) {
      return unsigned(Place->getInteger(Key).value_or(0));
    };
    V.Places.push_back({{normalPath(textOf(*Place, "file")), Line("first_line"),
                         Line("last_line")},
                        Line("call_line")});
  }
  if (V.Places.empty())
    return V;
  const Verdict::Place &First = V.Places.front();
  V.Facts.Source = First.Range;
  V.Facts.CallLine = First.CallLine;
  for (const Verdict::Place &Next : V.Places)
    if (Next.CallLine == First.CallLine && Next.Range.File == First.Range.File)
      V.Facts.Source->LastLine =
          std::max(V.Facts.Source->LastLine, Next.Range.LastLine);
  return V;
}

void Verdicts::readUnit(StringRef Line) {
  constexpr unsigned MaxNesting = 500;
  Expected<json::Value> Parsed =
      json::parse(findDeepNesting(Line, MaxNesting, Syntax::Json) ? "" : Line);
  const json::Object *Unit = Parsed ? Parsed->getAsObject() : nullptr;
  consumeError(Parsed.takeError());
  if (!Unit || Unit->getInteger("version") != NotesVersion) {
    Problem = Unit ? "are from another version of Weft" : "are damaged";
    return;
  }
  std::string UnitName = textOf(*Unit, "unit");
  for (const json::Object *Note : objectsOf(*Unit, "notes")) {
    Verdict New = verdictFor(*Note);
    const json::Array *Code = Note->getArray("code");
    std::string Key = New.Function;
    for (const auto &[Range, CallLine] : New.Places)
      Key += formatv(" {0}:{1}:{2}", Range.File, Range.FirstLine, CallLine);
    // With no lines to tell them apart, a function's refusals become one.
    if (New.Places.empty())
      Key += " " + UnitName + (Code ? " " + utostr(All.size()) : "");
    Verdict *&Own = ByKey[Key];
    if (!Own) {
      Own = &All.emplace_back(std::move(New));
      ByFunction.emplace(Own->Function, Origin{UnitName, Own});
    }
    addNote(*Note, *Own);
    for (const json::Value &Name : Code ? *Code : json::Array())
      ByCode.emplace(Name.getAsString().value_or(""), Origin{UnitName, Own});
  }
}

Verdicts::Verdicts(Binary &File) {
  for (StringRef Line : split(File.section(NotesSection), '\n'))
    if (Line = Line.trim('\0'); !Line.empty())
      readUnit(Line);
}

/// Those for \p S. Static functions of several files may share a name, but
/// after LTO they seem to be in one file.
template <class Index>
static std::vector<const Verdict *> lookUp(const Index &Origins,
                                           const Symbol &S) {
  std::vector<const Verdict *> SameName, SameUnit;
  for (const auto &[Name, Origin] :
       make_range(Origins.equal_range(S.Name.split(".llvm.").first))) {
    SameName.push_back(Origin.Nest);
    if (Origin.Unit == S.Unit)
      SameUnit.push_back(Origin.Nest);
  }
  return SameUnit.empty() ? SameName : SameUnit;
}

const Verdict *Verdicts::generatorOf(const Symbol &Code) const {
  std::vector<const Verdict *> Found = lookUp(ByCode, Code);
  return Found.empty() ? nullptr : Found.front();
}

const Verdict *Verdicts::nestSomewhereIn(const Symbol &Function) const {
  std::vector<const Verdict *> Found = lookUp(ByFunction, Function);
  erase_if(Found, [](const Verdict *V) { return V->Facts.Source; });
  for (const Verdict *V : Found)
    if (Found.size() == 1 || !V->Facts.isTaken())
      return V;
  return nullptr;
}

const Verdict *Verdicts::nestAround(ArrayRef<SourceFrame> Frames) const {
  for (; !Frames.empty(); Frames = Frames.drop_back()) {
    const SourceFrame &Here = Frames.back();
    // A loop may have been judged on its own, as part of a caller, and in other
    // instances of a template. The outermost of its callers knew the most.
    auto Rank = [&](const Verdict &V, const Verdict::Place &At) {
      const SourceFrame *Judge = find_if(Frames, [&](const SourceFrame &F) {
        return F.Function == V.Function &&
               (At.CallLine == 0 || At.CallLine == F.Line);
      });
      return std::pair(Judge, Here.Line - At.Range.FirstLine);
    };
    const Verdict *Best = nullptr;
    std::pair<const SourceFrame *, unsigned> BestRank;
    for (const Verdict &V : All)
      for (const Verdict::Place &At : V.Places)
        if (At.Range.FirstLine <= Here.Line && Here.Line <= At.Range.LastLine &&
            At.Range.File == Here.File && (!Best || Rank(V, At) < BestRank)) {
          Best = &V;
          BestRank = Rank(V, At);
        }
    if (Best)
      return Best;
  }
  return nullptr;
}
