//===- Notes.cpp - Verdicts that travel in the object file ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Notes.h"

#include "Remarks.h"
#include "weft/Analysis/SourceNames.h"
#include "weft/Graph/Printer.h"
#include "weft/Profile/NotesFormat.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Triple.h"

#include <mutex>

using namespace llvm;
using namespace weft;

static std::string asUtf8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

static unsigned lastLineOf(const Loop &L, const DILocation &Start) {
  unsigned Last = Start.getLine();
  auto Include = [&](const DILocation *Place) {
    while (Place && Place->getInlinedAt() != Start.getInlinedAt())
      Place = Place->getInlinedAt();
    if (Place && Place->getFile() == Start.getFile() &&
        Place->getScope()->getSubprogram() == Start.getScope()->getSubprogram())
      Last = std::max(Last, Place->getLine());
  };
  for (const BasicBlock *BB : L.blocks())
    for (const Instruction &I : *BB)
      Include(I.getDebugLoc());
  return Last;
}

static json::Object describePlace(const Loop &L, const DILocation &Start) {
  SmallString<128> Path;
  if (!sys::path::is_absolute(Start.getFilename()))
    Path = Start.getDirectory();
  sys::path::append(Path, Start.getFilename());
  unsigned CallLine = 0;
  for (const DILocation *Call = &Start; (Call = Call->getInlinedAt());)
    CallLine = Call->getLine();
  return json::Object{{"file", asUtf8(Path)},
                      {"first_line", Start.getLine()},
                      {"last_line", lastLineOf(L, Start)},
                      {"call_line", CallLine}};
}

/// \p Nests are neighbours that share a verdict.
static json::Object describeNests(const Function &F,
                                  ArrayRef<const Loop *> Nests,
                                  StringRef Outcome) {
  json::Array Places;
  for (const Loop *L : Nests)
    if (DebugLoc Start = L->getStartLoc(); Start && hasLineTable(F))
      Places.push_back(describePlace(*L, *Start.get()));
  return json::Object{{"function", asUtf8(F.getName())},
                      {"outcome", Outcome.str()},
                      {"places", std::move(Places)}};
}

static json::Object describeRegion(const Function &F, const Region &R,
                                   StringRef Outcome) {
  if (!R.IsSequence)
    return describeNests(F, &R.Nest, Outcome);
  return describeNests(
      F, SmallVector<const Loop *>(R.Nest.begin(), R.Nest.end()), Outcome);
}

static void explain(json::Object &Entry, Refusal Why, const Function &F) {
  if (!hasLineTable(F))
    Why.Where = {};
  Entry["reason"] = Why.name();
  Entry["text"] = asUtf8(Why.cause());
  Entry["fix"] = Why.fix();
}

void Notes::addRefusal(const Function &F, const RefusedNest &Nest,
                       StringRef Outcome) {
  if (Wanted == NoteScope::None || Nest.IsRepeat)
    return;
  HasRegion |= Nest.Why.Why == Reason::WaitsForLink;
  json::Object Entry = describeNests(F, Nest.Where, Outcome);
  explain(Entry, Nest.Why, F);
  Entries.push_back(std::move(Entry));
}

void Notes::add(const Function &F, ArrayRef<RefusedNest> Refused) {
  for (const RefusedNest &Nest : Refused)
    addRefusal(F, Nest, "left alone");
}

/// Its isl sets and relations are most of a graph's bytes, and are not drawn.
static json::Value outlineOf(Region &R) {
  R.Isl.removeBudget();
  std::string Text;
  raw_string_ostream OS(Text);
  printJson(R, OS);
  Expected<json::Value> Graph = json::parse(Text);
  if (errorToBool(Graph.takeError()))
    return nullptr;
  for (json::Value &Task : *Graph->getAsObject()->getArray("tasklets")) {
    Task.getAsObject()->erase("domain");
    for (json::Value &Access : *Task.getAsObject()->getArray("memlets"))
      Access.getAsObject()->erase("relation");
  }
  return std::move(*Graph);
}

void Notes::addRegion(const Function &F, Region &R, StringRef Outcome,
                      const std::string &Text) {
  HasRegion = true;
  json::Object Entry = describeRegion(F, R, Outcome);
  Entry["text"] = asUtf8(Text);
  // A graph spells out the source's statements, as only -g may.
  if (hasLineTable(F))
    Entry["graph"] = outlineOf(R);
  EntryOf[&R] = Entries.size();
  Entries.push_back(std::move(Entry));
}

void Notes::add(const FunctionWork &Work) {
  if (Wanted == NoteScope::None)
    return;
  const Function &F = Work.Original;
  for (const TakenNest &Nest : Work.Taken) {
    Region &R = *Nest.Graph;
    addRegion(F, R, "optimised", describeTaken(R));
    json::Object &Taken = *Entries.back().getAsObject();
    Taken["guard"] = asUtf8(describeGuard(R));
    Taken["counted"] = Nest.How.UseRuntime;
    for (const Refusal &Why : orderedSumsOf(R)) {
      json::Object Entry = describeRegion(F, R, "sum not run in parallel");
      explain(Entry, Why, F);
      Entries.push_back(std::move(Entry));
    }
  }
  for (const OffloadedNest &Nest : Work.Offloaded)
    addRegion(F, *Nest.Graph, "offloaded", describeOffloaded(*Nest.Graph));
  for (const DistributedNest &Nest : Work.Distributed)
    addRegion(F, *Nest.Graph, "distributed",
              describeDistributed(*Nest.Graph, Nest.Code.hasDevice()));
  for (const RefusedNest &Nest : Work.OnHost)
    if (Work.isLeftAlone(Nest))
      addRefusal(F, Nest, "left alone");
  for (const RefusedNest &Nest : Work.OnDevice)
    if (Work.addsToHostRefusal(Nest))
      addRefusal(F, Nest, "not offloaded");
  for (const RefusedNest &Nest : Work.OnRanks)
    if (Work.staysOnRoot(Nest))
      addRefusal(F, Nest, "stays on rank 0");
}

Notes::CodeScope::~CodeScope() {
  auto It = Owner.EntryOf.find(&R);
  if (It == Owner.EntryOf.end())
    return;
  json::Array Symbols;
  for (const Function &F :
       make_range(std::next(Last.getIterator()), Last.getParent()->end()))
    if (F.hasFnAttribute(GeneratedAttribute))
      Symbols.push_back(asUtf8(F.getName()));
  Owner.Entries[It->second].getAsObject()->try_emplace("code",
                                                       std::move(Symbols));
}

bool Notes::embed(Module &M, bool IsAtLink) {
  // A link gets no options, so it follows what the compiles did.
  bool IsWanted =
      IsAtLink
          ? StringRef(M.getModuleInlineAsm()).contains(profile::NotesSection)
          : HasRegion || Wanted == NoteScope::All;
  const Triple &Target = M.getTargetTriple();
  if (!IsWanted || Entries.empty() || Target.getArch() != Triple::x86_64 ||
      !Target.isOSBinFormatELF())
    return false;

  std::string Line, Assembly;
  raw_string_ostream(Line) << json::Value(
      json::Object{{"version", profile::NotesVersion},
                   {"unit", asUtf8(sys::path::filename(M.getSourceFileName()))},
                   {"notes", std::move(Entries)}});
  // IR has no way to ask for a section that is not loaded, and flang sets up
  // no parser for assembly.
  static std::once_flag HasParser;
  std::call_once(HasParser, InitializeAllAsmParsers);
  raw_string_ostream OS(Assembly);
  OS << ".pushsection " << profile::NotesSection << ",\"\",@progbits\n"
     << ".ascii \"";
  OS.write_escaped(Line) << "\\n\"\n.popsection";
  M.appendModuleInlineAsm(Assembly);
  return true;
}
