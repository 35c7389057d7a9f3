//===- Doctor.cpp - What this machine has, and what it lacks --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Doctor/Doctor.h"

#include "weft/Offload/Toolchain.h"
#include "weft/Runtime/Vendor.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>
#include <tuple>

using namespace llvm;
using namespace weft;

/// What was found, or why it is missing and what to do.
using Finding = Expected<std::string>;

/// A nest that Weft takes, so that the program needs the plugin and the
/// runtime.
static constexpr StringLiteral TrialSource = R"(
__attribute__((noinline)) void multiply(int N, double C[N][N], double A[N][N]) {
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      for (int K = 0; K < N; ++K)
        C[I][J] += A[I][K] * A[K][J];
}
double C[200][200], A[200][200] = {{3}};
int main(void) {
  multiply(200, C, A);
  return C[0][0] != 9;
}
)";

/// Prints one line. \p Loss says what the user must do without, if not all.
static bool report(raw_ostream &OS, const Twine &Name, Finding Found,
                   StringRef Loss = "") {
  bool IsThere = static_cast<bool>(Found);
  OS << "  " << left_justify(IsThere ? "ok" : "missing", 9)
     << left_justify(Name.str(), 11)
     << (IsThere ? *Found : toString(Found.takeError()));
  if (!IsThere && !Loss.empty())
    OS << ". Without it, " << Loss << '.';
  OS << '\n';
  // A vendor's library may hang or crash on a broken machine.
  OS.flush();
  return IsThere;
}

static std::string installFromLlvm(StringRef Package, StringRef Suffix = "") {
  return formatv("install LLVM {0}'s {1} (Debian: {1}-{0}{2})",
                 LLVM_VERSION_MAJOR, Package, Suffix);
}

static Finding findFile(const std::string &Path, const Twine &Fix) {
  if (sys::fs::exists(Path))
    return Path;
  return createStringError(Path + " does not exist; " + Fix);
}

static Finding findLibomp() {
  for (const char *Name : {"libomp.so.5", "libomp.so"}) {
    void *Library = dlopen(Name, RTLD_LAZY | RTLD_LOCAL);
    Dl_info Info = {};
    if (Library && dladdr(dlsym(Library, "__kmpc_fork_call"), &Info))
      return Info.dli_fname;
  }
  return createStringError("libomp.so.5 cannot be loaded; " +
                           installFromLlvm("libomp", "-dev"));
}

/// The error holds the first line that the program wrote.
static Error run(ArrayRef<StringRef> Command, StringRef Log) {
  std::ignore = sys::fs::remove(Log);
  std::string Why;
  constexpr unsigned NoLimit = 0;
  int Status =
      sys::ExecuteAndWait(Command[0], Command, std::nullopt,
                          {StringRef(), Log, Log}, NoLimit, NoLimit, &Why);
  if (Status == 0)
    return Error::success();
  if (auto Output = MemoryBuffer::getFile(Log);
      Output && (*Output)->getBufferSize())
    Why = (*Output)->getBuffer().split('\n').first;
  return createStringError(Command[0] + " failed: " +
                           (Why.empty() ? "status " + itostr(Status) : Why));
}

/// Files that exist may still not fit together, as after an upgrade of LLVM.
static Finding buildTrialProgram(const Installation &Weft) {
  SmallString<128> Dir;
  if (std::error_code Code = sys::fs::createUniqueDirectory("weft-doctor", Dir))
    return createStringError("cannot make a temporary directory: " +
                             Code.message() + "; see TMPDIR");
  scope_exit Cleanup([&] { std::ignore = sys::fs::remove_directories(Dir); });
  std::string Source = (Dir + "/trial.c").str(),
              Program = (Dir + "/trial").str(), Log = (Dir + "/log").str(),
              Driver = Weft.Prefix + "/bin/weft-cc";
  if (Error E = writeToOutput(Source, [](raw_ostream &OS) {
        OS << TrialSource;
        return Error::success();
      }))
    return E;
  if (Error E = run({Driver, "-O2", Source, "-o", Program}, Log))
    return E;
  // The user may have forced a device, which this program has no code for.
  unsetenv("WEFT_DEVICE");
  unsetenv("WEFT_STATS");
  unsetenv("WEFT_TRACE");
  if (Error E = run({Program}, Log))
    return E;
  return "weft-cc built a small program, and it ran";
}

static bool checkHost(const Installation &Weft, const DeviceOptions &Opts,
                      raw_ostream &OS) {
  constexpr StringLiteral Rebuild = "run scripts/build.sh";
  OS << "Host\n";
  bool Works =
      report(OS, "clang", findFile(Weft.Clang, installFromLlvm("clang")));
  Works &=
      report(OS, "plugin", findFile(Weft.Prefix + "/lib/libWeft.so", Rebuild));
  Works &= report(OS, "runtime",
                  findFile(Weft.Prefix + "/lib/libweft_rt.so", Rebuild));
  Works = Works && report(OS, "trial", buildTrialProgram(Weft));
  report(OS, "flang", findFile(Weft.Flang, installFromLlvm("flang")),
         "weft-fortran does not work");
  report(OS, "lld", findLld(Opts),
         "neither -flto nor --weft-target=rocm works");
  report(OS, "libomp", findLibomp(),
         "OMP_PROC_BIND and the like have no effect");
  return Works;
}

static Error toError(const rt::Status &Status) {
  return Status.ok() ? Error::success()
                     : createStringError(Status.Message.data());
}

static Finding describeCard(const rt::Vendor &Vendor, int Ordinal,
                            std::vector<std::string> &Architectures) {
  // Regions run on the first card, so see that it really opens.
  rt::DeviceFacts Facts;
  if (Error E = toError(Ordinal == 0 ? Vendor.Calls.Open(Facts)
                                     : Vendor.DescribeCard(Ordinal, Facts)))
    return E;
  if (!is_contained(Architectures, Facts.Architecture.data()))
    Architectures.emplace_back(Facts.Architecture.data());
  return formatv("{0}, {1}, {2:f1} GiB", Facts.Name.data(),
                 Facts.Architecture.data(), Facts.MemoryBytes / 0x1p30)
      .str();
}

/// \p Selector is the variable that hides and reorders the vendor's cards.
static void checkCards(const rt::Vendor &Vendor, StringRef Selector,
                       raw_ostream &OS) {
  int Count = 0;
  rt::Status Status = Vendor.Calls.Load();
  if (Status.ok())
    Status = Vendor.CountCards(Count);
  if (Status.ok() || Status.K == rt::Status::NoDevice)
    report(OS, "driver", std::string("loaded"));
  if (!Status.ok()) {
    report(OS, Status.K == rt::Status::NoDevice ? "card" : "driver",
           toError(Status));
    return;
  }

  std::vector<std::string> Architectures;
  for (int Ordinal = 0; Ordinal < Count; ++Ordinal)
    report(OS, "card " + Twine(Ordinal),
           describeCard(Vendor, Ordinal, Architectures));
  if (Count > 1)
    OS << "  Programs use card 0; " << Selector << " picks another.\n";
  if (!Architectures.empty())
    OS << "  Build with: --weft-target=" << Vendor.Calls.Name
       << " --weft-arch=" << join(Architectures, ",") << '\n';
}

bool weft::printDiagnosis(const Installation &Weft, const DeviceOptions &Opts,
                          raw_ostream &OS) {
  constexpr StringLiteral NoMaths = "--weft-device-math does not work";
  bool HostWorks = checkHost(Weft, Opts, OS);

  OS << "NVIDIA\n";
  report(OS, "ptxas", findPtxas(Opts),
         "the driver compiles the kernels when a program starts");
  report(OS, "libdevice", findLibdevice(Opts), NoMaths);
  checkCards(rt::Nvidia, "CUDA_VISIBLE_DEVICES", OS);

  OS << "AMD\n";
  report(OS, "ocml", findOcml(Opts), NoMaths);
  checkCards(rt::Amd, "HIP_VISIBLE_DEVICES", OS);

  OS << (HostWorks ? "\nWeft works on the host.\n"
                   : "\nWeft does not work; see the first missing item.\n");
  return HostWorks;
}
