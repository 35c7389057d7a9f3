//===- Command.cpp - The compiler command that a driver runs --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Command.h"

#include <initializer_list>

using namespace weft::driver;

/// Unlike -Wl, this leaves commas in paths alone.
static void addLinkerArgs(std::initializer_list<std::string> Args,
                          Arguments &Command) {
  for (const std::string &Arg : Args)
    Command.insert(Command.end(), {"-Xlinker", Arg});
}

/// The runtime is built only for the host's architecture and C library.
static bool isHostTarget(const Invocation &Request, const Toolchain &Tools) {
  const std::string &Triple = Request.Triple;
  if (Request.HasNarrowPointers)
    return false;
  if (Triple.empty())
    return true;
  size_t System = Triple.find("-linux");
  return Triple.substr(0, Triple.find('-')) == Tools.HostArch &&
         System != std::string::npos &&
         (Triple.substr(System) == "-linux" ||
          Triple.substr(System) == "-linux-gnu");
}

static bool defaultsToSerial(const Invocation &Request,
                             const Toolchain &Tools) {
  return !Request.HasTargetOption &&
         (Request.IsFreestanding || !isHostTarget(Request, Tools));
}

static bool mayUseLibmvec(const Invocation &Request, const Toolchain &Tools) {
  return !Tools.LibmvecPath.empty() && !Request.HasOwnLibraries &&
         !Request.IsFreestanding && isHostTarget(Request, Tools);
}

static void addPlugin(const Invocation &Request, const Toolchain &Tools,
                      Arguments &Command) {
  Command.push_back("-fpass-plugin=" + Tools.getPlugin());
  // Without -g, remarks have only the IR's names for the user's variables.
  if ((Request.WantsNames || !Request.Opts.ScheduleFile.empty()) &&
      !Tools.IsFlang)
    Command.emplace_back("-fno-discard-value-names");
  // Any remark flag makes the compiler track lines without emitting them. The
  // user's own must come later, to win.
  if (Request.Opts.Devices.Fp64.Level != weft::fp64::PassOptions::Severity::Off)
    Command.insert(Command.begin() + 1, "-Rpass=weft-fp64");
  else if (!Request.Opts.ScheduleFile.empty() ||
           !Request.Opts.DumpGraphDir.empty() ||
           !Request.Opts.SkippedLoops.empty())
    Command.insert(Command.begin() + 1, "-Rpass=weft-schedule");
  Arguments Options = Request.PluginOptions;
  if (defaultsToSerial(Request, Tools))
    Options.emplace_back("target=serial");
  // The user's own choice comes later, and so wins.
  if (Request.MayApproximate && mayUseLibmvec(Request, Tools))
    Options.insert(Options.begin(), "libmvec=" + Tools.LibmvecVersion);
  // Nobody sees the objects of a command that also links, so they need not be
  // plain clang's.
  if (Request.LastPhase == Phase::Link && !Request.IsRelocatable)
    Options.insert(Options.begin(), "notes=all");
  // A bare -mllvm would also reach the assembler, which has no plugin.
  const char *Frontend = Tools.IsFlang ? "-Xflang" : "-Xclang";
  // make and ninja then compile again when one of these changes.
  if (Request.WritesDependencies && !Tools.IsFlang)
    for (const std::string &Path : Request.listSettingsFiles())
      Command.insert(Command.end(), {Frontend, "-fdepfile-entry=" + Path});
  for (const std::string &Option : Options)
    Command.insert(Command.end(),
                   {Frontend, "-mllvm", Frontend, "-weft-" + Option});
}

static void addLinkTimePlugin(const Invocation &Request, const Toolchain &Tools,
                              Arguments &Command) {
  const std::string &Linker =
      Request.LinkerPath.empty() ? Request.LinkerName : Request.LinkerPath;
  if (Linker.empty())
    Command.emplace_back("-fuse-ld=lld");
  // Other linkers reject the option, and the bitcode is complete without it.
  if (Linker.empty() ||
      Linker.find("lld", Linker.rfind('/') + 1) != std::string::npos)
    addLinkerArgs({"--load-pass-plugin=" + Tools.getPlugin()}, Command);
}

static void addRuntime(const Invocation &Request, const Toolchain &Tools,
                       Arguments &Command) {
  if (Request.IsStatic) {
    addLinkerArgs({Tools.LibraryDir + "/libweft_rt.a"}, Command);
    return;
  }
  // The user's last -Bstatic may still be in force.
  addLinkerArgs({"--push-state", "--as-needed", "-Bdynamic",
                 Tools.LibraryDir + "/libweft_rt.so"},
                Command);
  // glibc's -lm brings it too, which serves static links and those without the
  // runtime. A shared library may well be linked without -lm.
  if (mayUseLibmvec(Request, Tools))
    addLinkerArgs({Tools.LibmvecPath}, Command);
  addLinkerArgs({"--pop-state", "-rpath", Tools.LibraryDir}, Command);
}

Arguments weft::driver::buildCommand(const Invocation &Request,
                                     const Toolchain &Tools) {
  const Arguments &Args = Request.CompilerArgs;
  Arguments Command = {Tools.Compiler};
  Command.insert(Command.end(), Args.begin(), Args.end());
  bool IsFrontendJob =
      !Args.empty() &&
      (Args[0] == "-cc1" || Args[0] == "-cc1as" || Args[0] == "-fc1");
  if (IsFrontendJob || Request.TracksDataFlow ||
      Request.LastPhase == Phase::Parse)
    return Command;

  // Add only what will be used: an unused argument fails a -Werror build.
  if (Request.HasSource)
    addPlugin(Request, Tools, Command);
  if (Request.LastPhase != Phase::Link || !Request.HasLinkerInput)
    return Command;

  if (Request.UsesLto)
    addLinkTimePlugin(Request, Tools, Command);
  if (Request.Opts.UseRuntime && !Request.IsRelocatable &&
      isHostTarget(Request, Tools))
    addRuntime(Request, Tools, Command);
  return Command;
}
