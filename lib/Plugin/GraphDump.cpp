//===- GraphDump.cpp - Writes a region's graph to files -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GraphDump.h"

#include "weft/Graph/Printer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace weft;

static constexpr size_t MaxStemLength = 160;

Error weft::dumpGraph(const Region &R, const RegionSchedule *Steps,
                      StringRef Directory, StringRef Source, unsigned Number) {
  if (std::error_code EC = sys::fs::create_directories(Directory))
    return createFileError(Directory, EC);
  std::string Stem = (sys::path::filename(Source) + "." + R.SymbolName).str();
  if (Stem.size() > MaxStemLength)
    Stem = Stem.substr(0, MaxStemLength) + "." + utohexstr(xxh3_64bits(Stem));
  replace(Stem, '/', '_');
  auto PathOf = [&](StringRef Extension) {
    SmallString<128> Path(Directory);
    sys::path::append(Path, Stem + "." + Twine(Number) + "." + Extension);
    return Path;
  };
  for (auto [Extension, Print] :
       {std::pair("txt", &printText), std::pair("json", &printJson),
        std::pair("dot", &printDot)}) {
    if (Error E = writeToOutput(PathOf(Extension),
                                [&, Print = Print](raw_ostream &OS) {
                                  Print(R, OS);
                                  return Error::success();
                                }))
      return E;
  }
  if (!Steps)
    return Error::success();
  // The user's steps hold on any machine.
  ScheduleFile File{{*Steps}};
  File.Regions.front().Machine.clear();
  return File.write(PathOf("schedule"));
}
