//===- CompilerCache.cpp - What ccache must know of a compile -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CompilerCache.h"

#include <algorithm>
#include <cstdio>
#include <limits>
#include <unistd.h>

using namespace weft::driver;

bool weft::driver::isHashedByCache(const Invocation &Request) {
  const Arguments &Args = Request.CompilerArgs;
  if (std::find(Args.begin(), Args.end(), "-E") == Args.end())
    return false;
  std::string Parent = "/proc/" + std::to_string(getppid()) + "/exe";
  std::array<char, 4096> Buffer;
  ssize_t Size = readlink(Parent.c_str(), Buffer.data(), Buffer.size());
  std::string_view Path(Buffer.data(), std::max<ssize_t>(Size, 0));
  return Path.substr(Path.rfind('/') + 1) == "ccache";
}

bool weft::driver::isCacheable(const Invocation &Request) {
  const Options &Opts = Request.Opts;
  return Opts.DumpGraphDir.empty() && Opts.Devices.KeepDir.empty() &&
         Opts.TrialDir.empty();
}

bool weft::driver::appendHiddenInputs(const Invocation &Request,
                                      const Toolchain &Tools) {
  Arguments Files = Request.listSettingsFiles();
  Files.push_back(Tools.getPlugin());
  std::string Text;
  for (const std::string &Path : Files) {
    std::optional<std::string> Bytes =
        readFile(Path, std::numeric_limits<int32_t>::max());
    if (!Bytes)
      return false;
    Text += "\n# 1 \"" + Path + "\"\n/* " +
            std::to_string(std::hash<std::string>()(*Bytes)) + " */\n";
  }

  const Arguments &Args = Request.CompilerArgs;
  auto Flag = std::find(Args.rbegin(), Args.rend(), "-o");
  std::FILE *Output =
      Flag == Args.rend() || Flag == Args.rbegin() || Flag[-1] == "-"
          ? stdout
          : std::fopen(Flag[-1].c_str(), "a");
  return Output && std::fputs(Text.c_str(), Output) >= 0 &&
         std::fclose(Output) == 0;
}
