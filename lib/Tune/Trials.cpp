//===- Trials.cpp - Build and run a program with given schedules ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Trials.h"

#include "Shell.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <sys/wait.h>

using namespace llvm;
using namespace weft;
using namespace weft::tune;

static constexpr size_t QuotedBytes = 2000;

static std::string contentsOf(const std::string &Path) {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  return File ? (*File)->getBuffer().str() : "";
}

static Error failure(StringRef What, const Exit &How, const std::string &Log) {
  std::string Text = contentsOf(Log);
  StringRef Tail = StringRef(Text).take_back(QuotedBytes).rtrim();
  return createStringError(
      "the " + What + " command " +
      (How.WasStopped ? "was stopped"
       : WIFEXITED(How.Status)
           ? "exited with status " + itostr(WEXITSTATUS(How.Status))
           : "died of signal " + itostr(WTERMSIG(How.Status))) +
      (Tail.empty() ? "" : ":\n") + Tail);
}

std::string Trials::pathOf(StringRef Name) const {
  return (Folder + "/" + Name).str();
}

Error Trials::runBuild(const std::string &Variable) {
  // A cache cannot see that the same command now means other code.
  std::string Log = pathOf("log");
  Expected<Exit> How = runShell(Given.Build, {Variable, "CCACHE_DISABLE=1"},
                                Log, Log, std::nullopt);
  if (!How)
    return How.takeError();
  return How->hasSucceeded() ? Error::success() : failure("build", *How, Log);
}

Error Trials::buildForUse() {
  SmallString<128> Database(Given.Database);
  if (std::error_code EC = sys::fs::make_absolute(Database))
    return createFileError(Given.Database, EC);
  return runBuild(("WEFT_TUNING=" + Database).str());
}

Expected<ByRegion<RegionSchedule>> Trials::build(const ScheduleFile &Wanted) {
  std::string Reports = pathOf(TakenFolder);
  std::error_code EC = sys::fs::remove_directories(Reports);
  if (!EC)
    EC = sys::fs::create_directory(Reports);
  if (EC)
    return createFileError(Reports, EC);
  if (Error E = Wanted.write(pathOf(TrialFile)))
    return E;
  if (Error E = runBuild("WEFT_TRIAL=" + Folder))
    return E;

  std::vector<std::string> Paths;
  for (sys::fs::directory_iterator It(Reports, EC), End; !EC && It != End;
       It.increment(EC))
    Paths.push_back(It->path());
  sort(Paths);
  ByRegion<RegionSchedule> Taken;
  for (const std::string &Path : Paths) {
    Expected<ScheduleFile> File = ScheduleFile::read(Path);
    if (!File)
      return File.takeError();
    for (RegionSchedule &Entry : File->Regions)
      Taken.try_emplace(Entry.Key, Entry);
  }
  return Taken;
}

Expected<std::string> Trials::readOutput(const std::string &Path) const {
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(Path);
  if (!File)
    return createFileError(Path, File.getError());
  std::string Kept;
  for (StringRef Line : split((*File)->getBuffer(), "\n"))
    if (none_of(Ignored, [&](const Regex &Own) { return Own.match(Line); }))
      Kept.append(Line) += '\n';
  return utohexstr(xxh3_64bits(Kept)) + " ";
}

Expected<Measurement> Trials::measureOnce(std::optional<double> Limit) {
  std::string Times = pathOf(TimesFile), Stdout = pathOf("stdout"),
              Log = pathOf("log");
  if (std::error_code EC = sys::fs::remove(Times))
    return createFileError(Times, EC);
  Expected<Exit> How = runShell(Given.Run, {}, Stdout, Log, Limit);
  if (!How)
    return How.takeError();
  if (!How->hasSucceeded())
    return failure("run", *How, Log);

  std::string Hashes;
  for (const std::string &Path :
       concat<const std::string>(ArrayRef(Stdout), Given.Outputs)) {
    Expected<std::string> Own = readOutput(Path);
    if (!Own)
      return Own.takeError();
    Hashes += *Own;
  }
  Measurement Result{{}, How->Seconds, xxh3_64bits(Hashes)};
  std::string Text = contentsOf(Times);
  for (StringRef Line : split(Text, "\n")) {
    auto [Key, Numbers] = Line.split(' ');
    uint64_t Runs = 0, Nanoseconds = 0;
    if (Numbers.consumeInteger(10, Runs) ||
        Numbers.trim().getAsInteger(10, Nanoseconds))
      continue;
    RegionTime &Own = Result.Times[Key.str()];
    Own.Runs += Runs;
    Own.Seconds += double(Nanoseconds) * 1e-9;
  }
  return Result;
}

Expected<Measurement> Trials::measure(unsigned Repeats,
                                      std::optional<double> Limit) {
  Expected<Measurement> Best = measureOnce(Limit);
  for (unsigned Done = 1; Best && Done < Repeats; ++Done) {
    Expected<Measurement> Next = measureOnce(Limit);
    if (!Next)
      return Next;
    Best->IsRepeatable &= Next->OutputHash == Best->OutputHash;
    Best->Seconds = std::min(Best->Seconds, Next->Seconds);
    for (auto &[Key, Own] : Best->Times)
      if (Next->Times[Key].Runs == Own.Runs)
        Own.Seconds = std::min(Own.Seconds, Next->Times[Key].Seconds);
  }
  return Best;
}
