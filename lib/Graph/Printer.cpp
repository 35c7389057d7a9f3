//===- Printer.cpp - Text, JSON and DOT forms of a graph ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Printer.h"

#include "weft/Graph/Convolution.h"
#include "weft/Graph/Distribution.h"
#include "weft/Graph/Region.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/GraphWriter.h"
#include "llvm/Support/JSON.h"

#include <set>

using namespace llvm;
using namespace weft;

static constexpr int JsonVersion = 1;

static std::string describe(const Value &V) {
  if (const auto *Own = dyn_cast<Argument>(&V); Own && !Own->getParent())
    return "the rank's own";
  std::string Text;
  raw_string_ostream OS(Text);
  V.printAsOperand(OS, /*PrintType=*/false);
  return Text;
}

static std::string describe(const Region &R, ArrayRef<Polynomial> List) {
  auto Texts = map_range(List, [&](const auto &P) { return R.toString(P); });
  return "[" + join(Texts, ", ") + "]";
}

static std::string describe(const Region &R, const Memlet &M) {
  return M.Data->Name + describe(R, M.Subscripts);
}

static std::string describeTables(const Container &C) {
  std::string Text;
  for (TableLevel Level : C.Tables)
    Text += formatv("pointer at {0} of {1}-byte entries, ", Level.Field,
                    Level.EntryBytes);
  return Text;
}

static std::string operationName(const Expr &E) {
  if (E.K == Expr::Select)
    return "select";
  if (const auto *Call = dyn_cast<CallInst>(E.Origin))
    return Call->getCalledOperand()->getName().str();
  if (const auto *Compare = dyn_cast<CmpInst>(E.Origin))
    return CmpInst::getPredicateName(Compare->getPredicate()).str();
  return cast<Instruction>(E.Origin)->getOpcodeName();
}

/// A shared operation is written out once, as `$1=...`, and then named.
static std::string describe(const Region &R, const Expr &Root) {
  DenseMap<const Expr *, unsigned> Uses, Names;
  forEachNode(&Root, [&](const Expr &E) {
    for (const Expr *Operand : E.Operands)
      ++Uses[Operand];
  });
  std::function<std::string(const Expr *)> Write = [&](const Expr *E) {
    if (E->K == Expr::Read)
      return describe(R, *E->Source) +
             (E->Operands.empty() ? "" : " if " + Write(E->Operands.front()));
    if (E->K == Expr::Index)
      return R.toString(E->Position);
    if (E->K == Expr::Input) {
      const auto *It = find(R.Inputs, E->Origin);
      return It == R.Inputs.end() ? describe(*E->Origin)
                                  : R.nameOf({Symbol::Parameter,
                                              unsigned(It - R.Inputs.begin())});
    }
    std::string Text;
    if (Uses.lookup(E) > 1) {
      auto [It, IsNew] = Names.try_emplace(E, Names.size() + 1);
      Text = "$" + std::to_string(It->second);
      if (!IsNew)
        return Text;
      Text += "=";
    }
    Text += operationName(*E) + "(";
    ListSeparator Comma;
    for (const Expr *Operand : E->Operands)
      Text += StringRef(Comma).str() + Write(Operand);
    return Text + ")";
  };
  return Write(&Root);
}

static std::string describe(const Region &R, const Tasklet &T) {
  if (!T.Opaque)
    return (T.Mask ? "if " + describe(R, *T.Mask) + ": " : "") +
           describe(R, T.write()) + " = " + describe(R, *T.Value);
  std::string Text = "opaque";
  for (const Memlet *M : T.Memlets)
    Text += (M->IsWrite ? ", writes " : ", reads ") + describe(R, *M);
  return Text +
         formatv(", {0} indirect accesses", T.Opaque->Irregulars.size()).str();
}

static std::string describe(const Region &R, const Row &Row) {
  if (!Row.Slanted.is_null())
    return formatv("slanted(i{0} / {1})", Row.Dim, Row.TileSize);
  std::string Text = R.toString(Polynomial::iterator(Row.Dim) * Row.Sign +
                                Polynomial::iterator(Row.SkewDim) * Row.Skew);
  return Row.isTile() ? formatv("floor({0} / {1})", Text, Row.TileSize) : Text;
}

static StringRef kindName(const Scope &S) {
  static constexpr std::array<StringLiteral, 6> Names = {
      "sequence", "loop", "tasklet", "contraction", "kernel", "reduce"};
  return S.IsMap ? StringLiteral("map") : Names[S.K];
}

static std::string describe(const Contraction &C) {
  std::string Text;
  auto List = [&](StringRef Name, ArrayRef<unsigned> Dims) {
    Text += Dims.empty() ? "" : (" " + Name).str();
    for (unsigned Dim : Dims)
      Text += formatv(" i{0}", Dim);
  };
  if (C.Windows)
    List("batch", C.Windows->Batch);
  List("rows", C.Windows ? ArrayRef(C.Windows->Rows.Dims) : ArrayRef(C.RowDim));
  List("columns",
       C.Windows ? ArrayRef(C.Windows->Columns.Dims) : ArrayRef(C.ColumnDim));
  List("sum", summedDimsOf(C));
  return Text + formatv(" tile {0}x{1}", C.TileRows, C.tileColumns()).str();
}

static std::string describe(const Region &R, const Scope &S) {
  if (S.K == Scope::Leaf)
    return S.Task->name() + ": " + describe(R, *S.Task);
  std::string Text = kindName(S).str();
  for (const auto &[Id, Row] : S.Rows)
    Text += formatv(" T{0}:{1}", Id, describe(R, Row));
  if (S.K == Scope::Library)
    Text += describe(S.Product);
  for (const Accumulator &A : S.Accumulators)
    Text += " " + describe(R, A.element());
  for (const Memlet *Read : S.Staged)
    Text += " shared " + describe(R, *Read);
  if (S.Place.Grid)
    Text += " grid";
  if (S.Place.Threads)
    Text += S.Place.Collapse ? " threads collapsed"
            : S.Place.InTurn ? " threads in turn"
                             : " threads";
  if (S.Place.isVector())
    Text += formatv(" vector {0}x{1}", S.Place.Registers, S.Place.Lanes);
  if (S.Place.Copies > 1)
    Text += formatv(" jam {0}", S.Place.Copies);
  return Text;
}

static std::string describe(const LibraryNode &Node) {
  return Node.Name +
         (Node.Traits.empty() ? "" : " (" + join(Node.Traits, ", ") + ")");
}

static auto namesOf(const Group &Tasklets) {
  return map_range(Tasklets, std::mem_fn(&Tasklet::name));
}

std::string weft::describeNodes(const Region &R) {
  SetVector<std::string, std::vector<std::string>, std::set<std::string>> Names;
  for (const LibraryNode &Node : R.Nodes)
    Names.insert(describe(Node));
  return Names.empty() ? "" : "; recognised " + join(Names, ", ");
}

static auto usedContainers(const Region &R) {
  return make_filter_range(R.Containers, [&](const Container &C) {
    return !R.memletsOf(C).empty();
  });
}

static unsigned lineOf(const DebugLoc &Location) {
  return Location ? Location.getLine() : 0;
}

static StringRef nameOf(Role Own) {
  constexpr std::array<StringLiteral, 3> Names = {"partition", "replicate",
                                                  "broadcast"};
  return Names[size_t(Own)];
}

static StringRef kindName(const Distribution &Ranks) {
  constexpr std::array<StringLiteral, 3> Names = {"map", "reduce", "in turn"};
  return Names[Ranks.K];
}

static std::string nameOfInput(const Region &R, const Value *Input) {
  return R.nameOf(
      {Symbol::Parameter, unsigned(find(R.Inputs, Input) - R.Inputs.begin())});
}

static std::string describe(const GridArray &Array) {
  SmallVector<std::string> Roles;
  for (auto [Own, Halo] : zip_equal(Array.Roles, Array.Halos))
    Roles.push_back(nameOf(Own).str() +
                    (Halo > 0 ? " halo " + std::to_string(Halo) : ""));
  return Array.Data->Name + " [" + join(Roles, ", ") + "]";
}

static void printGrid(const Region &R, raw_ostream &OS) {
  for (const GridAxis &Axis : R.Ranks->Axes)
    OS << "  axis from " << nameOfInput(R, Axis.Begin) << " below "
       << nameOfInput(R, Axis.End) << (Axis.IsCyclic ? " cyclic" : " block")
       << "\n";
  for (const GridArray &Array : R.Ranks->Arrays)
    OS << "  mapped " << describe(Array) << "\n";
}

static void printCollectives(const Region &R, bool AreFirst, raw_ostream &OS) {
  for (Collective Move : R.Ranks->Collectives)
    if (Move.comesFirst() == AreFirst)
      OS << "  " << Move.name() << " " << Move.Data->Name << "\n";
}

static void printScope(const Region &R, const Scope &S, unsigned Indent,
                       raw_ostream &OS) {
  OS.indent(Indent) << describe(R, S) << "\n";
  for (const std::unique_ptr<Scope> &Child : S.Children)
    printScope(R, *Child, Indent + 2, OS);
}

void weft::printText(const Region &R, raw_ostream &OS) {
  OS << "region " << R.FunctionName << " line " << lineOf(R.Location) << "\n";
  for (auto [Index, V] : enumerate(R.Inputs))
    OS << "  input p" << Index << " = " << describe(*V) << "\n";
  for (auto [Index, Value] : enumerate(R.Piecewise))
    OS << "  piecewise q" << Index << " = " << toString(Value) << "\n";
  for (const Container &C : usedContainers(R))
    if (C.isTemporary())
      OS << "  temporary " << C.Name << " private to " << C.PrivateDepth
         << " loops\n";
    else
      OS << "  array " << C.Name << " of " << C.ElementBytes
         << "-byte elements, " << describeTables(C) << "strides "
         << describe(R, ArrayRef(C.Strides).drop_front(C.Tables.size()))
         << "\n";
  for (const std::unique_ptr<Tasklet> &T : R.Tasklets)
    OS << "  domain " << T->name() << " " << toString(T->Domain) << "\n";
  if (!isEmpty(R.Assumed.Violated))
    OS << "  assume not " << toString(R.Assumed.Violated) << "\n";
  for (auto [A, B] : R.Assumed.Disjoint)
    OS << "  assume disjoint " << A->Name << " " << B->Name << "\n";
  for (const Assumptions::EvenRows &Length : R.Assumed.Lengths)
    OS << "  assume even rows " << Length.Data->Name << " "
       << toString(Length.Entries) << "\n";
  ArrayRef<Assumptions::Layer> Layers = R.Assumed.Layers;
  auto NameOf = [](const Assumptions::Layer &L) {
    return L.Data->Name + (L.Level < L.Data->Tables.size()
                               ? ".table" + std::to_string(L.Level)
                               : "");
  };
  for (auto [Index, Layer] : enumerate(Layers))
    for (size_t Other : seq(Index, Layers.size()))
      if (Layer.Avoids >> Other & 1)
        OS << "  assume rows apart " << NameOf(Layer) << " "
           << NameOf(Layers[Other]) << "\n";
  for (const LibraryNode &Node : R.Nodes)
    OS << "  node " << join(namesOf(Node.Tasklets), " ") << ": "
       << describe(Node) << "\n";
  for (const std::string &Step : R.Steps)
    OS << "  step " << Step << "\n";
  if (!R.Ranks)
    return printScope(R, *R.Root, 2, OS);
  printGrid(R, OS);
  printCollectives(R, /*AreFirst=*/true, OS);
  OS << "  ranks " << kindName(*R.Ranks) << "\n";
  printScope(R, *R.Root, 4, OS);
  printCollectives(R, /*AreFirst=*/false, OS);
}

static json::Array toJson(const Region &R, ArrayRef<Polynomial> List) {
  json::Array Texts;
  for (const Polynomial &P : List)
    Texts.push_back(R.toString(P));
  return Texts;
}

/// Source names need not be UTF-8, but JSON must be.
static std::string toJson(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

static json::Object toJson(const Region &R, const Scope &S) {
  json::Object Object{{"kind", kindName(S)}};
  if (S.Task)
    Object["tasklet"] = S.Task->name();
  if (S.K == Scope::Loop) {
    json::Object Rows;
    for (const auto &[Id, Row] : S.Rows)
      Rows[R.Tasklets[Id]->name()] = describe(R, Row);
    Object["rows"] = std::move(Rows);
    Object["vector_width"] = S.Place.width();
    Object["copies"] = S.Place.Copies;
    Object["collapsed"] = S.Place.Collapse;
    Object["in_turn"] = S.Place.InTurn;
    Object["grid"] = S.Place.Grid;
  }
  if (S.K == Scope::Loop || S.K == Scope::Library || S.K == Scope::Reduce)
    Object["threads"] = S.Place.Threads;
  json::Array Children;
  for (const std::unique_ptr<Scope> &Child : S.Children)
    Children.push_back(toJson(R, *Child));
  Object["children"] = std::move(Children);
  return Object;
}

static json::Object toJson(const Region &R, const Tasklet &T) {
  json::Array Memlets;
  for (const Memlet *M : T.Memlets)
    Memlets.push_back(json::Object{{"container", toJson(M->Data->Name)},
                                   {"access", M->IsWrite ? "write" : "read"},
                                   {"subscripts", toJson(R, M->Subscripts)},
                                   {"relation", toString(M->Relation)}});
  return json::Object{{"name", T.name()},
                      {"line", lineOf(T.Location)},
                      {"opaque", T.Opaque.has_value()},
                      {"domain", toString(T.Domain)},
                      {"code", toJson(describe(R, T))},
                      {"memlets", std::move(Memlets)}};
}

static json::Object toJson(const Region &R, const Distribution &Ranks) {
  json::Array Axes, Arrays, Collectives;
  for (const GridAxis &Axis : Ranks.Axes)
    Axes.push_back(json::Object{{"begin", nameOfInput(R, Axis.Begin)},
                                {"end", nameOfInput(R, Axis.End)},
                                {"cyclic", Axis.IsCyclic}});
  for (const GridArray &Array : Ranks.Arrays)
    Arrays.push_back(
        json::Object{{"container", toJson(Array.Data->Name)},
                     {"roles", json::Array(map_range(Array.Roles, nameOf))},
                     {"halos", json::Array(Array.Halos)}});
  for (Collective Move : Ranks.Collectives)
    Collectives.push_back(json::Object{{"kind", Move.name()},
                                       {"container", toJson(Move.Data->Name)}});
  return json::Object{{"kind", kindName(Ranks)},
                      {"axes", std::move(Axes)},
                      {"arrays", std::move(Arrays)},
                      {"collectives", std::move(Collectives)}};
}

void weft::printJson(const Region &R, raw_ostream &OS) {
  json::Array Containers, Tasklets, Nodes, Steps;
  for (const Container &C : usedContainers(R))
    Containers.push_back(json::Object{{"name", toJson(C.Name)},
                                      {"temporary", C.isTemporary()},
                                      {"element_bytes", C.ElementBytes},
                                      {"tables", C.Tables.size()},
                                      {"strides", toJson(R, C.Strides)}});
  for (const std::unique_ptr<Tasklet> &T : R.Tasklets)
    Tasklets.push_back(toJson(R, *T));
  for (const LibraryNode &Node : R.Nodes)
    Nodes.push_back(
        json::Object{{"name", Node.Name},
                     {"traits", json::Array(Node.Traits)},
                     {"tasklets", json::Array(namesOf(Node.Tasklets))}});
  for (const std::string &Step : R.Steps)
    Steps.push_back(toJson(Step));
  json::Value Graph = json::Object{
      {"version", JsonVersion},          {"function", toJson(R.FunctionName)},
      {"line", lineOf(R.Location)},      {"containers", std::move(Containers)},
      {"tasklets", std::move(Tasklets)}, {"steps", std::move(Steps)},
      {"nodes", std::move(Nodes)},       {"scope", toJson(R, *R.Root)}};
  if (R.Ranks)
    (*Graph.getAsObject())["ranks"] = toJson(R, *R.Ranks);
  OS << formatv("{0:2}\n", Graph);
}

static std::string quoted(const std::string &Text) {
  return '"' + DOT::EscapeString(Text) + '"';
}

static void printCluster(const Region &R, const Scope &S, unsigned &Count,
                         raw_ostream &OS) {
  if (S.K == Scope::Leaf) {
    OS << "  " << S.Task->name()
       << " [shape=box, label=" << quoted(describe(R, S)) << "];\n";
    return;
  }
  OS << "  subgraph cluster" << Count++ << " { label=" << quoted(describe(R, S))
     << ";\n";
  for (const std::unique_ptr<Scope> &Child : S.Children)
    printCluster(R, *Child, Count, OS);
  OS << "  }\n";
}

/// Those of \p Data, whose node is \p Node.
static void printCollectives(const Distribution &Ranks, const Container &Data,
                             StringRef Node, raw_ostream &OS) {
  for (auto [Index, Move] : enumerate(Ranks.Collectives)) {
    if (Move.Data != &Data)
      continue;
    std::string Own = "M" + std::to_string(Index);
    OS << "  " << Own << " [shape=trapezium, label=" << Move.name() << "];\n  "
       << (Move.comesFirst() ? Own + " -> " + Node : Node + " -> " + Own)
       << " [style=bold];\n";
  }
}

void weft::printDot(const Region &R, raw_ostream &OS) {
  OS << "digraph " << quoted(R.FunctionName) << " {\n";
  unsigned Clusters = 0;
  printCluster(R, *R.Root, Clusters, OS);
  for (auto [Index, Node] : enumerate(R.Nodes)) {
    OS << "  N" << Index << " [shape=hexagon, label=" << quoted(describe(Node))
       << "];\n";
    for (const Tasklet *T : Node.Tasklets)
      OS << "  N" << Index << " -> " << T->name() << " [style=dotted];\n";
  }
  for (auto [Index, C] : enumerate(usedContainers(R))) {
    std::string Node = "C" + std::to_string(Index);
    OS << "  " << Node << " [label=" << quoted(C.Name)
       << (C.isTemporary() ? ", style=dashed];\n" : "];\n");
    if (R.Ranks)
      printCollectives(*R.Ranks, C, Node, OS);
    for (const Memlet *M : R.memletsOf(C))
      OS << "  " << (M->IsWrite ? M->Owner->name() : Node) << " -> "
         << (M->IsWrite ? Node : M->Owner->name())
         << " [label=" << quoted(describe(R, M->Subscripts)) << "];\n";
  }
  OS << "}\n";
}
