//===- Trace.cpp - The events behind WEFT_TRACE ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Events pass through a buffer of fixed size into the file, so a long run needs
// no more memory than a short one.
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Trace.h"

#include "weft/Runtime/Messages.h"
#include "weft/Runtime/Mutex.h"
#include "weft/Runtime/SystemCall.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cinttypes>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace weft::rt;

namespace {

class TraceFile {
public:
  bool isOpen() const { return IsOpen.load(std::memory_order_relaxed); }
  void open(const char *File);
  void close();
  void flush();

  /// Makes room for one event.
  void beginEvent();
  [[gnu::format(printf, 2, 3)]] void print(const char *Format, ...);
  void printList(const char *Format, std::va_list Arguments);
  void printEscaped(const char *Text);

private:
  bool ownsDescriptor() const;
  void giveUp(const char *Reason);

  std::atomic<bool> IsOpen = false;
  bool HasEvents = false;
  int Descriptor = 0;
  struct stat Identity = {};
  size_t Used = 0;
  std::array<char, PATH_MAX> Path = {};
  std::array<char, size_t{64} << 10U> Buffer = {};
};

} // namespace

static constexpr size_t LongestName = 1024;
/// An escape takes six bytes.
static constexpr size_t LongestEvent = (6 * LongestName) + 1024;

static Mutex Lock;
static TraceFile Output;

/// The bytes in the character at \p Text, or zero if it is not valid UTF-8.
static size_t measureCharacter(const unsigned char *Text) {
  unsigned Lead = Text[0];
  if (Lead < 0x80)
    return 1;
  if (Lead < 0xc2 || Lead > 0xf4)
    return 0;
  // The second byte rules out long forms, surrogates and values past U+10FFFF.
  unsigned Lowest = Lead == 0xe0 ? 0xa0 : Lead == 0xf0 ? 0x90 : 0x80;
  unsigned Highest = Lead == 0xed ? 0x9f : Lead == 0xf4 ? 0x8f : 0xbf;
  if (Text[1] < Lowest || Text[1] > Highest)
    return 0;
  size_t Length = Lead < 0xe0 ? 2 : Lead < 0xf0 ? 3 : 4;
  for (size_t I = 2; I < Length; ++I)
    if (Text[I] < 0x80 || Text[I] > 0xbf)
      return 0;
  return Length;
}

void TraceFile::open(const char *File) {
  std::snprintf(Path.data(), Path.size(), "%s", File);
  Descriptor = callSystem(SYS_openat, AT_FDCWD, File,
                          O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (Descriptor < 0 || fstat(Descriptor, &Identity) != 0)
    return giveUp(std::strerror(errno));
  if (S_ISREG(Identity.st_mode)) {
    // A program that this one starts inherits the variable.
    if (callSystem(SYS_flock, Descriptor, LOCK_EX | LOCK_NB) != 0 &&
        errno == EWOULDBLOCK)
      return giveUp("another process is writing it");
    if (ftruncate(Descriptor, 0) != 0)
      return giveUp(std::strerror(errno));
  }
  IsOpen = true;
  print("{\"version\": 1, \"displayTimeUnit\": \"ns\", \"traceEvents\": [");
}

/// The program may have closed the descriptor, and reused its number.
bool TraceFile::ownsDescriptor() const {
  struct stat Now = {};
  return fstat(Descriptor, &Now) == 0 && Now.st_dev == Identity.st_dev &&
         Now.st_ino == Identity.st_ino;
}

void TraceFile::close() {
  if (ownsDescriptor())
    callSystem(SYS_close, Descriptor);
  Descriptor = -1;
  IsOpen = false;
}

void TraceFile::giveUp(const char *Reason) {
  printMessage("weft: warning: cannot write WEFT_TRACE file '%s': %s\n",
               Path.data(), Reason);
  close();
}

void TraceFile::flush() {
  size_t Total = Used;
  Used = 0;
  if (!ownsDescriptor())
    return giveUp("the program has closed it");
  for (size_t Done = 0; Done < Total;) {
    int64_t Written =
        callSystem(SYS_write, Descriptor, &Buffer[Done], Total - Done);
    if (Written < 0 && errno != EINTR)
      return giveUp(std::strerror(errno));
    Done += std::max<int64_t>(Written, 0);
  }
}

void TraceFile::beginEvent() {
  if (Buffer.size() - Used < LongestEvent)
    flush();
  print("%s\n", HasEvents ? "," : "");
  HasEvents = true;
}

void TraceFile::printList(const char *Format, std::va_list Arguments) {
  size_t Room = Buffer.size() - Used;
  size_t Length = std::vsnprintf(&Buffer[Used], Room, Format, Arguments);
  Used += std::min(Length, Room - 1);
}

void TraceFile::print(const char *Format, ...) {
  std::va_list Arguments;
  va_start(Arguments, Format);
  printList(Format, Arguments);
  va_end(Arguments);
}

void TraceFile::printEscaped(const char *Text) {
  const auto *Bytes = reinterpret_cast<const unsigned char *>(Text);
  for (size_t I = 0; I < LongestName && Bytes[I] != 0;) {
    size_t Length = measureCharacter(Bytes + I);
    if (Length == 0) {
      print("\\ufffd");
    } else if (Bytes[I] < ' ' || Bytes[I] == '"' || Bytes[I] == '\\') {
      print("\\u%04x", Bytes[I]);
    } else {
      std::memcpy(&Buffer[Used], Bytes + I, Length);
      Used += Length;
    }
    I += std::max<size_t>(Length, 1);
  }
}

static int64_t readClock() {
  timespec Now = {};
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return (int64_t{Now.tv_sec} * 1000000000) + Now.tv_nsec;
}

void weft::rt::startTrace(const char *File) {
  Output.open(File);
  // A child never takes the lock, which another thread may have held.
  pthread_atfork(nullptr, nullptr, [] { Output.close(); });
}

void weft::rt::finishTrace() {
  if (!Output.isOpen())
    return;
  ScopedLock Guard(Lock);
  if (!Output.isOpen())
    return;
  Output.print("\n]}\n");
  Output.flush();
  Output.close();
}

TraceSpan::TraceSpan() : Start(Output.isOpen() ? readClock() : 0) {}

void TraceSpan::record(const char *Category, const char *Name,
                       const char *Format, ...) const {
  if (Start == 0 || !Output.isOpen())
    return;
  int64_t Duration = readClock() - Start;
  ScopedLock Guard(Lock);
  if (!Output.isOpen())
    return;
  Output.beginEvent();
  Output.print("{\"cat\": \"%s\", \"name\": \"", Category);
  Output.printEscaped(Name);
  // Microseconds, printed as integers since %f follows the program's locale.
  Output.print("\", \"ph\": \"X\", \"pid\": %d, \"tid\": %d, \"ts\": %" PRId64
               ".%03" PRId64 ", \"dur\": %" PRId64 ".%03" PRId64
               ", \"args\": {",
               getpid(), gettid(), Start / 1000, Start % 1000, Duration / 1000,
               Duration % 1000);
  std::va_list Arguments;
  va_start(Arguments, Format);
  Output.printList(Format, Arguments);
  va_end(Arguments);
  Output.print("}}");
}
