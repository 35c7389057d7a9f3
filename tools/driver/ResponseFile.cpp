//===- ResponseFile.cpp - Arguments kept in files -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ResponseFile.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdio>

using namespace weft::driver;

static constexpr unsigned DeepestNesting = 64;
/// Of all response files together, each counted as at least 1 KiB.
static constexpr size_t MaxBytes = size_t{64} << 20U, LeastBytes = 1024;

Arguments weft::driver::splitResponseText(std::string_view Text) {
  Arguments Args;
  bool InArgument = false;
  char Quote = '\0';
  for (size_t I = 0; I < Text.size(); ++I) {
    char C = Text[I];
    if (Quote == '\0' && std::isspace(static_cast<unsigned char>(C))) {
      InArgument = false;
      continue;
    }
    if (!InArgument)
      Args.emplace_back();
    InArgument = true;

    if (C == '\\' && I + 1 < Text.size())
      Args.back() += Text[++I];
    else if (C == Quote)
      Quote = '\0';
    else if (Quote == '\0' && (C == '"' || C == '\''))
      Quote = C;
    else
      Args.back() += C;
  }
  return Args;
}

static bool needsNoQuotes(char C) {
  return std::isalnum(static_cast<unsigned char>(C)) ||
         std::string_view("%+,-./:=@_").find(C) != std::string_view::npos;
}

std::string weft::driver::joinQuoted(const Arguments &Args) {
  std::string Text;
  for (const std::string &Arg : Args) {
    if (!Text.empty())
      Text += ' ';
    if (!Arg.empty() && std::all_of(Arg.begin(), Arg.end(), needsNoQuotes)) {
      Text += Arg;
      continue;
    }
    Text += '"';
    for (char C : Arg) {
      if (C == '"' || C == '\\' || C == '$' || C == '`')
        Text += '\\';
      Text += C;
    }
    Text += '"';
  }
  return Text;
}

std::optional<std::string> weft::driver::readFile(const std::string &Path,
                                                  size_t Limit) {
  std::FILE *File = std::fopen(Path.c_str(), "rb");
  if (!File)
    return std::nullopt;
  std::string Text;
  std::array<char, 4096> Buffer = {};
  while (Text.size() <= Limit && !std::feof(File) && !std::ferror(File))
    Text.append(Buffer.data(),
                std::fread(Buffer.data(), 1, Buffer.size(), File));
  bool Failed = std::ferror(File) != 0;
  std::fclose(File);
  if (Failed)
    return std::nullopt;

  constexpr std::string_view ByteOrderMark = "\xef\xbb\xbf";
  if (Text.compare(0, ByteOrderMark.size(), ByteOrderMark) == 0)
    Text.erase(0, ByteOrderMark.size());
  return Text;
}

static std::optional<std::string> expandInto(const Arguments &Args,
                                             unsigned Depth, size_t &Room,
                                             Arguments &Out) {
  for (const std::string &Arg : Args) {
    std::optional<std::string> Text;
    if (Arg[0] == '@')
      Text = readFile(Arg.substr(1), Room);
    if (!Text) {
      Out.push_back(Arg);
      continue;
    }
    if (Depth == DeepestNesting)
      return "response file '" + Arg.substr(1) + "' includes itself";
    size_t Bytes = std::max(Text->size(), LeastBytes);
    if (Bytes > Room)
      return "with '" + Arg.substr(1) +
             "', the response files are larger than the limit of " +
             std::to_string(MaxBytes >> 20U) + " MiB";
    Room -= Bytes;
    if (auto Error = expandInto(splitResponseText(*Text), Depth + 1, Room, Out))
      return Error;
  }
  return std::nullopt;
}

std::optional<std::string> weft::driver::expandResponseFiles(Arguments &Args) {
  Arguments Expanded;
  size_t Room = MaxBytes;
  std::optional<std::string> Error = expandInto(Args, 0, Room, Expanded);
  Args = std::move(Expanded);
  return Error;
}
