//===- Html.cpp - A profile as one page -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The page is the files of lib/Profile/Page around the profile's JSON. Its
// script makes elements from that data, and never parses it as markup.
//
//===----------------------------------------------------------------------===//

#include "weft/Profile/Formats.h"

#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace weft::profile;

// Defines PageBody, PageStyle and PageScript.
#include "Page.inc"

static void writeData(StringRef Id, function_ref<void(raw_ostream &)> Write,
                      raw_ostream &OS) {
  std::string Text;
  raw_string_ostream Buffer(Text);
  Write(Buffer);
  OS << R"(<script type="application/json" id=")" << Id << "\">";
  // Only strings hold a '<', and nothing else can end the element.
  for (char C : Text)
    C == '<' ? OS << "\\u003c" : OS << C;
  OS << "</script>\n";
}

/// What the other formats compute from the profile, so that the page agrees.
static json::Value settingsOf(const Report &R) {
  json::Array Infos, Outcomes, Guards;
  for (const ColumnInfo &C : Columns)
    Infos.push_back(json::Object{{"key", C.Key},
                                 {"title", C.Title},
                                 {"meaning", C.Meaning},
                                 {"decimals", C.Decimals}});
  for (const LoopRow &Row : R.Data.Loops)
    Outcomes.push_back(R.Data.outcomeOf(Row));
  for (const Nest &N : R.Data.Nests)
    Guards.push_back(N.describeGuard());
  return json::Object{{"threshold", R.Threshold},
                      {"columns", std::move(Infos)},
                      {"outcomes", std::move(Outcomes)},
                      {"guards", std::move(Guards)}};
}

void weft::profile::writeHtml(const Report &R, raw_ostream &OS) {
  OS << R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';
  style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Weft profile</title>
<style>
)" << PageStyle
     << "</style>\n"
     << PageBody;
  writeData("profile", [&](raw_ostream &Out) { writeJson(R, Out); }, OS);
  writeData("settings", [&](raw_ostream &Out) { Out << settingsOf(R); }, OS);
  OS << "<script>\n" << PageScript << "</script>\n";
}
