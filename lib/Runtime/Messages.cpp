//===- Messages.cpp - Errors and warnings ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Messages.h"

#include "weft/Runtime/Trace.h"

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

using namespace weft::rt;

void weft::rt::printMessage(const char *Format, ...) {
  std::va_list Arguments;
  va_start(Arguments, Format);
  vdprintf(STDERR_FILENO, Format, Arguments);
  va_end(Arguments);
}

static void printLine(const char *Severity, const char *Format,
                      std::va_list Arguments) {
  std::array<char, 1024> Text;
  std::vsnprintf(Text.data(), Text.size(), Format, Arguments);
  // A driver's log may have several lines.
  for (char *Place = Text.data(); *Place != '\0'; ++Place)
    if (*Place == '\n')
      *Place = ' ';
  printMessage("weft: %s: %s\n", Severity, Text.data());
}

void weft::rt::fatal(const char *Format, ...) {
  std::fflush(stdout);
  std::va_list Arguments;
  va_start(Arguments, Format);
  printLine("error", Format, Arguments);
  va_end(Arguments);
  finishTrace();
  std::_Exit(EXIT_FAILURE);
}

void weft::rt::warnOnce(const char *Format, ...) {
  static std::atomic<bool> HasWarned = false;
  if (HasWarned.exchange(true))
    return;
  std::va_list Arguments;
  va_start(Arguments, Format);
  printLine("warning", Format, Arguments);
  va_end(Arguments);
}

Status weft::rt::formatStatus(Status::Kind Kind, const char *Format, ...) {
  Status Result = {Kind};
  std::va_list Arguments;
  va_start(Arguments, Format);
  std::vsnprintf(Result.Message.data(), Result.Message.size(), Format,
                 Arguments);
  va_end(Arguments);
  return Result;
}
