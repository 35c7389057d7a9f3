//===- Child.cpp - The program, and the signals meant for it --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Child.h"

#include "weft/Profile/Profiler.h"

#include <chrono>
#include <cmath>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace weft::profile;

char LaunchError::ID;

Error weft::profile::systemError(const Twine &What) {
  std::error_code Cause = errnoAsErrorCode();
  return createStringError(Cause, What + ": " + Cause.message());
}

double weft::profile::monotonicSeconds() {
  using namespace std::chrono;
  return duration<double>(steady_clock::now().time_since_epoch()).count();
}

SignalRelay::SignalRelay() {
  sigset_t Relayed;
  sigemptyset(&Relayed);
  for (int Signal :
       {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM, SIGVTALRM,
        SIGPROF, SIGXCPU, SIGIO, SIGPWR, SIGCHLD})
    sigaddset(&Relayed, Signal);
  for (int Signal = SIGRTMIN; Signal <= SIGRTMAX; ++Signal)
    sigaddset(&Relayed, Signal);
  sigprocmask(SIG_BLOCK, &Relayed, &OldMask);
  // If it were ignored, the program's status would be lost.
  OldChildHandler = signal(SIGCHLD, SIG_DFL);
  Queue = Descriptor(signalfd(-1, &Relayed, SFD_CLOEXEC | SFD_NONBLOCK));
}

void SignalRelay::restore() const {
  signal(SIGCHLD, OldChildHandler);
  sigprocmask(SIG_SETMASK, &OldMask, nullptr);
}

void SignalRelay::forwardTo(pid_t Program) {
  signalfd_siginfo Info;
  while (read(Queue.get(), &Info, sizeof Info) == sizeof Info) {
    int Signal = Info.ssi_signo;
    if (Signal == SIGCHLD)
      continue;
    Interrupted |= is_contained({SIGINT, SIGQUIT, SIGTERM, SIGHUP}, Signal);
    // The terminal's keys reach the whole group, as does the program's own
    // kill(0, ...).
    bool IsFromKeys =
        Info.ssi_code == SI_KERNEL && (Signal == SIGINT || Signal == SIGQUIT);
    if (!IsFromKeys && pid_t(Info.ssi_pid) != Program)
      kill(Program, Signal);
  }
}

[[noreturn]] static void becomeProgram(const Child::Settings &How, int Gate,
                                       int Failure) {
  if (char Go = 0; read(Gate, &Go, 1) != 1)
    _exit(1);
  for (const auto &[Name, Value] : How.Environment)
    setenv(Name.c_str(), Value.c_str(), /*overwrite=*/1);
  int Null = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int Stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (Stream == STDIN_FILENO ? How.HasNoInput : How.IsMuted)
      dup2(Null, Stream);
  std::vector<char *> Arguments;
  Arguments.reserve(How.Command.size() + 1);
  for (const std::string &Word : How.Command)
    Arguments.push_back(const_cast<char *>(Word.c_str()));
  Arguments.push_back(nullptr);
  execvp(Arguments.front(), Arguments.data());
  int Cause = errno;
  _exit(write(Failure, &Cause, sizeof Cause) < 0 ? 126 : 127);
}

Expected<std::unique_ptr<Child>> Child::fork(const Settings &How,
                                             SignalRelay &Signals) {
  std::array<int, 2> Gate, Failure;
  if (pipe2(Gate.data(), O_CLOEXEC) != 0 ||
      pipe2(Failure.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    return systemError("cannot make a pipe");
  Descriptor GateOut(Gate[0]), FailureIn(Failure[1]);
  std::unique_ptr<Child> New(new Child(Signals));
  New->Program = How.Command.front();
  New->Gate = Descriptor(Gate[1]);
  New->Failure = Descriptor(Failure[0]);
  New->Id = ::fork();
  if (New->Id < 0)
    return systemError("cannot start a process");
  if (New->Id > 0)
    return New;
  close(Gate[1]);
  Signals.restore();
  becomeProgram(How, GateOut.get(), FailureIn.get());
}

Child::~Child() {
  if (Gate && Id > 0) {
    kill(Id, SIGKILL);
    waitpid(Id, nullptr, 0);
  }
}

void Child::release() {
  StartSeconds = monotonicSeconds();
  if (write(Gate.get(), "", 1) == 1)
    Gate = Descriptor();
}

void Child::wait(double Seconds, ArrayRef<int> Others) {
  std::vector<pollfd> Watched = {{Signals.descriptor(), POLLIN, 0}};
  for (int Other : Others)
    Watched.push_back({Other, POLLIN, 0});
  poll(Watched.data(), Watched.size(),
       std::ceil(std::max(0.0, 1000 * Seconds)));
  Signals.forwardTo(Id);
}

Error Child::launchError() const {
  int Cause = 0;
  if (read(Failure.get(), &Cause, sizeof Cause) != sizeof Cause)
    return Error::success();
  std::string Message = "cannot run '" + Program + "': " + std::strerror(Cause);
  if (Cause == ENOENT && !StringRef(Program).contains('/') &&
      access(Program.c_str(), X_OK) == 0)
    Message += "; did you mean './" + Program + "'?";
  return make_error<LaunchError>(
      Message, std::error_code(Cause, std::generic_category()));
}

void weft::profile::exitAs(const RunSummary &Run) {
  if (Run.Signal) {
    // This process's core would replace the program's.
    rlimit NoCore = {0, 0};
    setrlimit(RLIMIT_CORE, &NoCore);
    sigset_t Own;
    sigemptyset(&Own);
    sigaddset(&Own, *Run.Signal);
    signal(*Run.Signal, SIG_DFL);
    raise(*Run.Signal);
    sigprocmask(SIG_UNBLOCK, &Own, nullptr);
  }
  _exit(Run.Signal ? 128 + *Run.Signal : Run.ExitStatus);
}
