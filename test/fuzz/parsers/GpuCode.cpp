//===- GpuCode.cpp - PTX, AMDGPU assembly and bundles ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "Fp64/Readers.h"
#include "Fp64/Reports.h"
#include "weft/Fp64/AllowList.h"

#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace weft::fp64;

void weft::test::fuzz(std::string_view Input) {
  for (auto *Read : {readPtx, readAmdgpuAssembly, readAnyKind}) {
    // LLVM's own parsers read those.
    if (Read == readAnyKind && !StringRef(Input).starts_with(BundleMagic))
      continue;
    Tally Counted;
    if (Error E = Read({{"input", ""}, Input}, Counted)) {
      require(StringRef(toString(std::move(E))).starts_with("input"),
              "an error names the file");
      continue;
    }
    Findings Found(Counted, PathMap(), AllowList(), /*CountMoves=*/true);
    for (auto *Print : {printText, printGitHub, printJson, printSarif}) {
      std::string Text;
      raw_string_ostream OS(Text);
      Print({Found, 1}, OS);
      if (Print == printJson || Print == printSarif)
        require(!errorToBool(json::parse(Text).takeError()),
                "the report is JSON");
    }
  }
}
