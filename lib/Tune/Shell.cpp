//===- Shell.cpp - Run the user's commands --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shell.h"

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace weft;

static volatile std::sig_atomic_t Interrupted = 0;

void tune::catchInterrupts() {
  // If that were ignored, no child's status could be had.
  std::signal(SIGCHLD, SIG_DFL);
  auto Note = [](int) { Interrupted = 1; };
  std::signal(SIGINT, Note);
  std::signal(SIGTERM, Note);
  // nohup has it ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN)
    std::signal(SIGHUP, Note);
}

bool tune::isInterrupted() { return Interrupted != 0; }

double tune::now() {
  return std::chrono::duration<double>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

[[noreturn]] static void becomeShell(const std::string &Command,
                                     ArrayRef<std::string> Variables,
                                     const std::string &Stdout,
                                     const std::string &Stderr) {
  constexpr int Writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
  setpgid(0, 0);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(open(Stdout.c_str(), Writing, 0600), STDOUT_FILENO);
  dup2(open(Stderr.c_str(), Writing, 0600), STDERR_FILENO);
  for (const std::string &Variable : Variables)
    putenv(const_cast<char *>(Variable.c_str()));
  execl("/bin/sh", "sh", "-c", Command.c_str(), nullptr);
  _exit(127);
}

Expected<tune::Exit> tune::runShell(const std::string &Command,
                                    ArrayRef<std::string> Variables,
                                    const std::string &Stdout,
                                    const std::string &Stderr,
                                    std::optional<double> Limit) {
  double Start = now();
  pid_t Child = fork();
  if (Child < 0)
    return createStringError("cannot start a shell: " +
                             errnoAsErrorCode().message());
  if (Child == 0)
    becomeShell(Command, Variables, Stdout, Stderr);
  setpgid(Child, Child);

  Exit Result{0, false, 0};
  while (waitpid(Child, &Result.Status, WNOHANG) == 0) {
    if (isInterrupted() || (Limit && now() - Start > *Limit)) {
      // make removes a half-written target if it is given a moment.
      kill(-Child, Result.WasStopped ? SIGKILL : SIGTERM);
      Result.WasStopped = true;
    }
    std::this_thread::sleep_for(
        std::chrono::milliseconds(Result.WasStopped ? 300 : 5));
  }
  // The shell may have left children behind that ignore SIGTERM.
  if (Result.WasStopped)
    kill(-Child, SIGKILL);
  Result.Seconds = now() - Start;
  return Result;
}
