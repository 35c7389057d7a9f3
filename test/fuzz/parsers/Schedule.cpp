//===- Schedule.cpp - Schedule files and tuning databases -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "weft/Schedules/ScheduleFile.h"

using namespace llvm;
using namespace weft;

static std::optional<std::string> rewrite(std::string_view Input) {
  std::string Path = test::asFile(Input);
  Expected<ScheduleFile> File = ScheduleFile::read(Path);
  if (!File) {
    test::require(StringRef(toString(File.takeError())).contains(Path),
                  "an error names the file");
    return std::nullopt;
  }
  std::string Text = "weft-schedule 1\n";
  for (const RegionSchedule &Entry : File->Regions) {
    test::require(File->find(Entry), "each entry can be found");
    Text += Entry.str();
  }
  return Text;
}

void weft::test::fuzz(std::string_view Input) {
  // The tuner rewrites its database, and must lose nothing.
  if (std::optional<std::string> Text = rewrite(Input))
    require(rewrite(*Text) == Text, "a written schedule reads back");
}
