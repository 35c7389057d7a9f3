//===- Child.h - The program, and the signals meant for it ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PROFILE_RUN_CHILD_H
#define WEFT_LIB_PROFILE_RUN_CHILD_H

#include "../Descriptor.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <csignal>
#include <sys/types.h>

namespace weft::profile {

/// \p What, and the cause that errno gives.
llvm::Error systemError(const llvm::Twine &What);

double monotonicSeconds();

/// Blocks, for good, the signals that would end this process and SIGCHLD.
class SignalRelay {
public:
  SignalRelay();

  /// Readable when a signal has come.
  int descriptor() const { return Queue.get(); }
  /// Passes on those that \p Program has not had too.
  void forwardTo(pid_t Program);
  /// Whether anyone has asked the run to end.
  bool wasInterrupted() const { return Interrupted; }
  /// In a new child: undoes all this.
  void restore() const;

private:
  Descriptor Queue;
  sigset_t OldMask;
  sighandler_t OldChildHandler;
  bool Interrupted = false;
};

/// A process that waits to become the program until a sampler is ready for it.
class Child {
public:
  struct Settings {
    llvm::ArrayRef<std::string> Command;
    /// Names and values to add.
    std::vector<std::pair<std::string, std::string>> Environment;
    /// Discard its output, or give it no input.
    bool IsMuted = false, HasNoInput = false;
  };
  static llvm::Expected<std::unique_ptr<Child>> fork(const Settings &How,
                                                     SignalRelay &Signals);
  /// Ends the process if it was never released.
  ~Child();

  pid_t id() const { return Id; }
  void release();
  /// Waits for a signal, for \p Others to be readable, or for so long.
  void wait(double Seconds, llvm::ArrayRef<int> Others = {});
  /// After the process has ended: a LaunchError if it never became the program.
  llvm::Error launchError() const;

  double StartSeconds = 0;

private:
  explicit Child(SignalRelay &Signals) : Signals(Signals) {}

  SignalRelay &Signals;
  std::string Program;
  pid_t Id = -1;
  Descriptor Gate, Failure;
};

/// How a process ended.
struct Ending {
  /// As from waitpid.
  int Status = 0;
  double WallSeconds = 0;
};

} // namespace weft::profile

#endif // WEFT_LIB_PROFILE_RUN_CHILD_H
