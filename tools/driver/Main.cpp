//===- Main.cpp - weft-cc, weft-c++ and weft-fortran ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Command.h"
#include "CompilerCache.h"

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace weft::driver;

[[noreturn]] static void fail(const std::string &Message) {
  std::fprintf(stderr, WEFT_DRIVER_NAME ": error: %s\n", Message.c_str());
  std::exit(EXIT_FAILURE);
}

[[noreturn]] static void failWithErrno(const std::string &Action) {
  fail("cannot " + Action + ": " + std::strerror(errno));
}

/// PREFIX/lib, for a driver whose real path is PREFIX/bin/NAME.
static std::string findLibraryDir() {
  std::array<char, PATH_MAX> Buffer = {};
  if (!realpath("/proc/self/exe", Buffer.data()))
    failWithErrno("find the driver's own path");
  std::string Path = Buffer.data();
  Path.erase(Path.rfind('/'));
  return Path.substr(0, Path.rfind('/')) + "/lib";
}

static void printHelp() {
  std::printf(
      "Usage: " WEFT_DRIVER_NAME " [compiler arguments] [options]\n\n"
      "Runs " WEFT_COMPILER " with Weft's plugin and runtime.\n\n"
      "Options:\n%s"
      "  --weft-dry-run               print the command, and run nothing\n"
      "  --weft-help                  print this text\n\n"
      "Remarks:\n"
      "  -Rpass=weft                  what was done to each loop nest\n"
      "  -Rpass-missed=weft           why a nest was left alone\n"
      "  -Rpass-analysis=weft         when the original loops run instead\n\n"
      "Variables that compiled programs read:\n"
      "  OMP_NUM_THREADS=N            the most threads\n"
      "  WEFT_DEVICE=NAME             auto, host, cuda, rocm, emulator or mpi\n"
      "  WEFT_CHECK=1                 run each region both ways, and compare\n"
      "  WEFT_BISECT=N                run only the first N regions reached\n"
      "  WEFT_STATS=FILE              write totals at exit\n"
      "  WEFT_TRACE=FILE              write a timeline\n",
      weft::describeOptions("--weft-").c_str());
}

/// Returns only on failure.
static void tryExecute(Arguments &Command) {
  std::vector<char *> Argv;
  for (std::string &Arg : Command)
    Argv.push_back(Arg.data());
  Argv.push_back(nullptr);
  execv(Argv[0], Argv.data());
}

[[noreturn]] static void execute(Arguments Command) {
  tryExecute(Command);
  if (errno == E2BIG) {
    // Expanded response files can exceed the kernel's limit. A file in memory
    // survives exec and leaves nothing to clean up.
    std::string Text = joinQuoted({Command.begin() + 1, Command.end()});
    int File = memfd_create("weft-arguments", 0);
    if (File < 0 || write(File, Text.data(), Text.size()) !=
                        static_cast<ssize_t>(Text.size()))
      failWithErrno("write a response file");
    Command.resize(1);
    Command.push_back("@/proc/self/fd/" + std::to_string(File));
    tryExecute(Command);
  }
  failWithErrno("run " + Command[0]);
}

/// Returns the command's exit status.
static int runAndWait(const Arguments &Command) {
  pid_t Child = fork();
  if (Child == 0)
    execute(Command);
  int Status = 0;
  if (Child < 0 || waitpid(Child, &Status, 0) != Child)
    failWithErrno("run " + Command[0]);
  return WIFEXITED(Status) ? WEXITSTATUS(Status) : EXIT_FAILURE;
}

/// Build systems identify a compiler by its first line, so Weft's comes last.
static int printVersion(const Arguments &Command) {
  int Status = runAndWait(Command);
  if (Status == 0)
    std::puts("Weft version " WEFT_VERSION);
  return Status;
}

/// The driver runs with the C library that the host's programs will.
static void findLibmvec(Toolchain &Tools) {
  void *Library = dlopen("libmvec.so.1", RTLD_LAZY);
  void *Oldest = Library ? dlsym(Library, "_ZGVbN4v_expf") : nullptr;
  Dl_info Where;
  if (Tools.HostArch != "x86_64" || !Oldest || dladdr(Oldest, &Where) == 0)
    return;
  Tools.LibmvecPath = Where.dli_fname;
  Tools.LibmvecVersion = dlsym(Library, "_ZGVbN4v_tanhf") ? "2.35" : "2.22";
}

int main(int Argc, char **Argv) {
  Arguments Args(Argv + 1, Argv + Argc);
  if (std::optional<std::string> Error = expandResponseFiles(Args))
    fail(*Error);
  // These reach builds whose flags are hard to change.
  for (auto [Variable, Option] : {std::pair("WEFT_TUNING", "--weft-tuning="),
                                  std::pair("WEFT_TRIAL", "--weft-trial=")})
    if (const char *Value = std::getenv(Variable); Value && *Value)
      Args.insert(Args.begin(), std::string(Option) + Value);
  Invocation Request;
  if (std::optional<std::string> Error = parseInvocation(Args, Request))
    fail(*Error);
  if (Request.ShowHelp) {
    printHelp();
    return EXIT_SUCCESS;
  }

  Toolchain Tools = {WEFT_COMPILER, WEFT_COMPILER_IS_FLANG, findLibraryDir(),
                     WEFT_HOST_ARCH};
  if (Request.MayApproximate || Request.LastPhase == Phase::Link)
    findLibmvec(Tools);
  Arguments Command = buildCommand(Request, Tools);
  if (Request.DryRun) {
    std::puts(joinQuoted(Command).c_str());
    return EXIT_SUCCESS;
  }
  if (Request.ShowVersion)
    return printVersion(Command);
  // If the preprocessor fails, ccache just runs the compiler.
  if (isHashedByCache(Request))
    return isCacheable(Request) && runAndWait(Command) == 0 &&
                   appendHiddenInputs(Request, Tools)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
  execute(std::move(Command));
}
