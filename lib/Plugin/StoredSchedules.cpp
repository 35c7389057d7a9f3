//===- StoredSchedules.cpp - The schedules that the user has given --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StoredSchedules.h"

#include "weft/Analysis/MachineModel.h"
#include "weft/Transforms/Scheduler.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace weft;

bool StoredSchedules::areInUse(const Options &Opts) {
  return !Opts.ScheduleFile.empty() || !Opts.TuningFile.empty() ||
         !Opts.TrialDir.empty() || !Opts.DumpGraphDir.empty();
}

std::string StoredSchedules::nameOf(const MachineModel &Machine,
                                    StringRef Cpu) {
  return formatv("{0}-{1}bit-{2}k-{3}k-{4}k", Cpu.empty() ? "generic" : Cpu,
                 8 * Machine.WidestVectorBytes, Machine.CacheBytes[0] >> 10,
                 Machine.CacheBytes[1] >> 10, Machine.CacheBytes[2] >> 10);
}

/// A nest may be planned more than once.
void StoredSchedules::report(const Twine &Message) {
  if (Reported.insert(Message.str()).second)
    M.getContext().emitError("weft: " + Message);
}

const ScheduleFile &StoredSchedules::get(const std::string &Path) {
  auto [It, IsNew] = Files.try_emplace(Path);
  if (IsNew && !Path.empty())
    if (Error E = ScheduleFile::read(Path).moveInto(It->second))
      report(toString(std::move(E)));
  return It->second;
}

/// A trial takes the database's place.
static std::string tunedFileOf(const Options &Opts) {
  return Opts.TrialDir.empty() ? Opts.TuningFile
                               : (Opts.TrialDir + "/" + TrialFile).str();
}

void StoredSchedules::load(const Options &Opts) {
  get(Opts.ScheduleFile);
  get(tunedFileOf(Opts));
}

const RegionSchedule *StoredSchedules::find(const Options &Opts,
                                            const RegionSchedule &Wanted) {
  const RegionSchedule *Own = get(Opts.ScheduleFile).find(Wanted);
  Used.insert(Own);
  return Own ? Own : get(tunedFileOf(Opts)).find(Wanted);
}

void StoredSchedules::reportFailure(const Options &Opts,
                                    const RegionSchedule &Wanted,
                                    const StepError &Why) {
  if (get(Opts.ScheduleFile).find(Wanted))
    report(Opts.ScheduleFile + ":" + Twine(Why.Line) + ": in " +
           Wanted.Function + ", " + Why.Message);
}

void StoredSchedules::noteTaken(const Options &Opts, RegionSchedule Taken) {
  if (Opts.TrialDir.empty())
    return;
  Taken.Comments = {"# " + Taken.Function + " in " + M.getSourceFileName()};
  Taken.Function.clear();
  Taken.SourceLine = 0;
  std::string Path = formatv("{0}/{1}/{2}.{3:x-}", Opts.TrialDir, TakenFolder,
                             Taken.Key, xxh3_64bits(Taken.str()));
  if (Error E = ScheduleFile{{std::move(Taken)}}.write(Path))
    report(toString(std::move(E)));
}

void StoredSchedules::warnOfUnused(const Options &Opts) {
  for (const RegionSchedule &Entry : get(Opts.ScheduleFile).Regions)
    if (const Function *F = M.getFunction(Entry.Function);
        F && !F->isDeclarationForLinker() && Entry.Machine.empty() &&
        !Used.contains(&Entry))
      M.getContext().diagnose(DiagnosticInfoGeneric(
          "weft: " + Opts.ScheduleFile + ": region " + Entry.Key +
              " matches no nest in " + Entry.Function +
              "; if the loops have changed, dump their schedule again",
          DS_Warning));
}
