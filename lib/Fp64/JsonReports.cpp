//===- JsonReports.cpp - Findings in JSON and in SARIF --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reports.h"
#include "Text.h"
#include "weft/Fp64/Message.h"

#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

static constexpr unsigned Indent = 2;

/// Paths and symbols are bytes, but JSON is Unicode.
static std::string toUnicode(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

static void writeOpcodes(const OpcodeCounts &Opcodes, json::OStream &J) {
  J.attributeObject("opcodes", [&] {
    for (const auto &[Opcode, Count] : Opcodes)
      J.attribute(toUnicode(Opcode), Count);
  });
}

template <typename Range>
static void writeLines(const Range &Lines, json::OStream &J) {
  for (const SourceLine &At : Lines)
    J.object([&] {
      J.attribute("file", toUnicode(At.File));
      J.attribute("line", At.Line);
    });
}

static void writeFinding(const Finding &F, json::OStream &J) {
  J.attribute("file",
              F.hasLine() ? json::Value(toUnicode(F.At.File)) : nullptr);
  J.attribute("line", F.hasLine() ? json::Value(F.At.Line) : nullptr);
  J.attribute("instructions", F.instructions());
  writeOpcodes(F.Opcodes, J);
  J.attributeArray("causes", [&] {
    for (const Cause &Why : F.Causes)
      J.object([&] {
        J.attribute("kind", Why.Kind);
        J.attribute("problem", toUnicode(Why.Problem));
        J.attribute("fix", toUnicode(Why.Fix));
      });
  });
  J.attributeArray("through", [&] { writeLines(F.Through, J); });
  J.attributeArray("inlined_at", [&] {
    for (const std::vector<SourceLine> &Chain : F.InlinedAt)
      J.array([&] { writeLines(Chain, J); });
  });
  J.attributeArray("functions", [&] {
    for (StringRef Symbol : F.Symbols)
      J.object([&] {
        J.attribute("name", toUnicode(readableName(Symbol)));
        J.attribute("symbol", toUnicode(Symbol));
      });
  });
  J.attributeArray("units", [&] {
    for (const auto &Unit : F.Units)
      J.object([&] {
        J.attribute("name", toUnicode(Unit.first));
        writeOpcodes(Unit.second, J);
      });
  });
}

void fp64::printJson(const Report &R, raw_ostream &OS) {
  json::OStream J(OS, Indent);
  J.object([&] {
    J.attribute("format", "weft-fp64");
    J.attribute("version", 1);
    J.attribute("units_read", R.Units);
    J.attribute("instructions_allowed", R.Found.allowedInstructions());
    J.attribute("baseline_matched", R.Known);
    J.attribute("baseline_unmatched", R.Gone);
    J.attributeArray("findings", [&] {
      for (size_t Number = 0; Number < R.Found.size(); ++Number)
        J.object([&] { writeFinding(R.Found[Number], J); });
    });
  });
  OS << '\n';
}

static constexpr StringLiteral RuleId = "fp64";

/// Braces in a SARIF message would otherwise stand for its arguments.
static json::Object sarifMessage(StringRef Text) {
  std::string Escaped;
  for (char C : Text)
    Escaped.append(C == '{' || C == '}' ? 2 : 1, C);
  return json::Object{{"text", std::move(Escaped)}};
}

static json::Object sarifArtifact(StringRef Path) {
  bool IsAbsolute = isAbsolutePath(Path);
  // A colon is plain only in a drive's name, where it cannot start a scheme.
  std::string Uri = !IsAbsolute             ? ""
                    : Path.starts_with("/") ? "file://"
                                            : "file:///";
  for (char C : Path)
    if (isAlnum(C) || StringRef("/-._~").contains(C) ||
        (C == ':' && IsAbsolute))
      Uri += C;
    else
      Uri += '%' + toHex(StringRef(&C, 1));
  json::Object Artifact{{"uri", std::move(Uri)}};
  if (!IsAbsolute)
    Artifact["uriBaseId"] = "%SRCROOT%";
  return Artifact;
}

static json::Object sarifLocation(const SourceLine &At) {
  json::Object Physical{{"artifactLocation", sarifArtifact(At.File)}};
  if (At.Line != 0)
    Physical["region"] = json::Object{{"startLine", At.Line}};
  return json::Object{{"physicalLocation", std::move(Physical)}};
}

static json::Array sarifRelatedLocations(const Finding &F) {
  // They must all differ.
  std::map<SourceLine, StringRef> Roles;
  for (const SourceLine &Library : F.Through)
    Roles.emplace(Library, "The instructions come from here.");
  for (const std::vector<SourceLine> &Chain : F.InlinedAt)
    for (const SourceLine &Call : Chain)
      Roles.emplace(Call, "Inlined here.");
  json::Array Related;
  for (const auto &[At, Role] : Roles) {
    json::Object Location = sarifLocation(At);
    Location["id"] = Related.size();
    Location["message"] = sarifMessage(Role);
    Related.push_back(std::move(Location));
  }
  return Related;
}

static json::Object sarifResult(const Finding &F) {
  std::vector<std::string> Lines = {headline(F)};
  append_range(Lines, explanation(F));
  append_range(Lines, whereabouts(F));

  json::Array Functions;
  for (StringRef Symbol : F.Symbols)
    Functions.push_back(
        json::Object{{"kind", "function"},
                     {"fullyQualifiedName", toUnicode(readableName(Symbol))},
                     {"decoratedName", toUnicode(Symbol)}});
  json::Object Location =
      sarifLocation(F.hasLine() ? F.At : SourceLine{F.FirstInput});
  Location["logicalLocations"] = std::move(Functions);
  return json::Object{{"ruleId", RuleId},
                      {"ruleIndex", 0},
                      {"level", "warning"},
                      {"message", sarifMessage(join(Lines, "\n"))},
                      {"locations", json::Array{std::move(Location)}},
                      {"relatedLocations", sarifRelatedLocations(F)}};
}

static json::Object sarifTool() {
  json::Object Rule{
      {"id", RuleId},
      {"name", "DoublePrecisionInGpuCode"},
      {"shortDescription", sarifMessage("Double precision in GPU code")},
      {"fullDescription",
       sarifMessage("Many GPUs run double-precision instructions far more "
                    "slowly than single-precision ones.")},
      {"help", sarifMessage("Write literals as 0.5f, call sqrtf for sqrt, and "
                            "pass floats to float parameters. If double "
                            "precision is meant, put the line on the "
                            "allow-list.")}};
  return json::Object{
      {"driver", json::Object{{"name", "weft fp64"},
                              {"version", WEFT_VERSION},
                              {"rules", json::Array{std::move(Rule)}}}}};
}

void fp64::printSarif(const Report &R, raw_ostream &OS) {
  json::OStream J(OS, Indent);
  J.object([&] {
    J.attribute("version", "2.1.0");
    J.attribute("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                           "errata01/os/schemas/sarif-schema-2.1.0.json");
    J.attributeArray("runs", [&] {
      J.object([&] {
        J.attribute("tool", sarifTool());
        J.attributeArray("results", [&] {
          for (size_t Number = 0; Number < R.Found.size(); ++Number)
            J.value(sarifResult(R.Found[Number]));
        });
      });
    });
  });
  OS << '\n';
}
