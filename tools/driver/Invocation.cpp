//===- Invocation.cpp - What a command line asks for ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only as much of clang's command line is understood as decides what to add to
// it. Everything else passes through unread.
//
//===----------------------------------------------------------------------===//

#include "Invocation.h"

#include <algorithm>
#include <initializer_list>

using namespace weft::driver;

static bool isOneOf(std::string_view Text,
                    std::initializer_list<std::string_view> Choices) {
  return std::find(Choices.begin(), Choices.end(), Text) != Choices.end();
}

static bool startsWith(std::string_view Text, std::string_view Prefix) {
  return Text.substr(0, Prefix.size()) == Prefix;
}

static bool consumePrefix(std::string_view &Text, std::string_view Prefix) {
  if (!startsWith(Text, Prefix))
    return false;
  Text.remove_prefix(Prefix.size());
  return true;
}

/// Whether the next argument is this option's value, and so neither an input
/// nor an option.
static bool takesValue(std::string_view Arg) {
  // -Xclang, -Xlinker and the like; a bare -X goes to the linker.
  if (startsWith(Arg, "-X"))
    return Arg.size() > 2 && !startsWith(Arg, "-Xclang=") &&
           !startsWith(Arg, "-Xclangas=");
  if (Arg.size() == 2)
    return std::string_view("ABDFGIJLTUbelouxz").find(Arg[1]) !=
           std::string_view::npos;
  // clang-format off
  return isOneOf(Arg, {
      "-MF", "-MJ", "-MQ", "-MT", "-arch", "-ccc-gcc-name", "-ccc-install-dir",
      "-cxx-isystem", "-dependency-dot", "-dependency-file", "-dumpdir",
      "-fdebug-compilation-dir", "-fintrinsic-modules-path",
      "-fmodules-user-build-path", "-gen-cdb-fragment-path", "-idirafter",
      "-iframework", "-imacros", "-imultilib", "-include", "-include-pch",
      "-iprefix", "-iquote", "-isysroot", "-isystem", "-isystem-after",
      "-ivfsoverlay", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot",
      "-meabi", "-mllvm", "-mmlir", "-module-dependency-dir", "-module-dir",
      "-mthread-model", "-resource-dir", "-rpath", "-serialize-diagnostics",
      "-specs", "-stdlib++-isystem", "-target", "-vfsoverlay",
      "-working-directory", "--analyzer-output", "--config", "--define-macro",
      "--for-linker", "--force-link", "--imacros", "--include",
      "--include-directory", "--language", "--library-directory", "--output",
      "--param", "--prefix", "--print-file-name", "--print-prog-name",
      "--rtlib", "--serialize-diagnostics", "--std", "--stdlib", "--sysroot",
      "--undefine-macro"});
  // clang-format on
}

/// \p Language is the value of the last -x.
static void noteInput(std::string_view Path, std::string_view Language,
                      Invocation &Result) {
  bool IsHeader = Language.find("-header") != std::string_view::npos;
  bool IsSource = !startsWith(Language, "assembler");
  if (Language == "none") {
    size_t Dot = Path.rfind('.');
    std::string_view Extension =
        Dot == std::string_view::npos ? "" : Path.substr(Dot + 1);
    IsHeader = isOneOf(Extension, {"h", "H", "hh", "hpp", "hxx"});
    // clang-format off
    IsSource = Path == "-" || isOneOf(Extension, {
        "c", "i", "C", "cc", "CC", "cp", "cpp", "CPP", "cxx", "CXX", "c++",
        "C++", "ii", "ccm", "cppm", "cxxm", "c++m", "iim", "pcm", "ast", "m",
        "mi", "M", "mm", "mii", "cu", "cui", "hip", "hipi", "cl", "clcpp", "ll",
        "bc", "f", "F", "for", "FOR", "fpp", "FPP", "f77", "F77", "f90", "F90",
        "f95", "F95", "f03", "F03", "f08", "F08", "f18", "F18", "cuf", "CUF",
        "fir", "mlir"});
    // clang-format on
  }
  Result.HasSource |= IsSource && !IsHeader;
  Result.HasLinkerInput |= !IsHeader;
}

static void noteFlag(std::string_view Arg, Invocation &Result) {
  Result.MayApproximate |= isOneOf(
      Arg, {"-Ofast", "-fapprox-func", "-ffast-math", "-ffp-model=aggressive",
            "-ffp-model=fast", "-funsafe-math-optimizations"});
  Result.HasOwnLibraries |=
      isOneOf(Arg, {"-nodefaultlibs", "-nolibc", "-nostdinc", "-nostdlib"}) ||
      startsWith(Arg, "--sysroot") ||
      (startsWith(Arg, "-fveclib=") && Arg != "-fveclib=libmvec");
  if (isOneOf(Arg, {"-E", "-M", "-MM", "-fsyntax-only", "--analyze",
                    "--dependencies", "--preprocess", "--user-dependencies"}))
    Result.LastPhase = Phase::Parse;
  else if (isOneOf(Arg, {"-c", "-S", "-emit-ast", "--assemble", "--compile",
                         "--emit-static-lib", "--precompile"}))
    Result.LastPhase = std::min(Result.LastPhase, Phase::Compile);
  else if (isOneOf(Arg, {"-static", "--static", "-static-pie"}))
    Result.IsStatic = true;
  else if (isOneOf(Arg, {"-r", "-Wl,-r", "-Wl,--relocatable"}))
    Result.IsRelocatable = true;
  else if (isOneOf(Arg, {"-ffreestanding", "-fhosted"}))
    Result.IsFreestanding = Arg == "-ffreestanding";
  else if (isOneOf(Arg, {"-m16", "-m32", "-mx32", "-m64"}))
    Result.HasNarrowPointers = Arg != "-m64";
  else if (isOneOf(Arg, {"-flto", "-fno-lto"}) || startsWith(Arg, "-flto="))
    Result.UsesLto = Arg != "-fno-lto";
  else if (startsWith(Arg, "-Rpass"))
    Result.WantsNames |= Arg.find("weft") != std::string::npos;
  else if (startsWith(Arg, "-fsanitize="))
    Result.TracksDataFlow |= Arg.find("dataflow") != std::string::npos;
  else if (isOneOf(Arg, {"-MD", "-MMD"}))
    Result.WritesDependencies = true;
  else if (Arg == "--version")
    Result.ShowVersion = true;
  else if (consumePrefix(Arg, "--target="))
    Result.Triple = Arg;
  else if (consumePrefix(Arg, "-fuse-ld="))
    Result.LinkerName = Arg;
  else if (consumePrefix(Arg, "--ld-path="))
    Result.LinkerPath = Arg;
  else if (startsWith(Arg, "-l") || startsWith(Arg, "-Wl,") ||
           Arg == "-Xlinker")
    Result.HasLinkerInput = true;
}

static std::optional<std::string> noteWeftOption(std::string_view Text,
                                                 Invocation &Result) {
  if (Text == "help") {
    Result.ShowHelp = true;
  } else if (Text == "dry-run") {
    Result.DryRun = true;
  } else {
    if (std::optional<std::string> Error = applyOption(Text, Result.Opts))
      return *Error + " (each after --weft-; see --weft-help)";
    Result.PluginOptions.emplace_back(Text);
    Result.HasTargetOption |= startsWith(Text, "target=");
  }
  return std::nullopt;
}

std::optional<std::string> weft::driver::parseInvocation(const Arguments &Args,
                                                         Invocation &Result) {
  std::string_view Language = "none";
  bool OnlyInputsFollow = false;
  for (size_t I = 0; I < Args.size(); ++I) {
    std::string_view Arg = Args[I];
    bool LooksLikeOption = Arg.size() > 1 && Arg[0] == '-';
    if (OnlyInputsFollow || !LooksLikeOption) {
      if (!Arg.empty())
        noteInput(Arg, Language, Result);
      // "--" is dropped, because the runtime must come after the inputs.
      Result.CompilerArgs.push_back((LooksLikeOption ? "./" : "") + Args[I]);
      continue;
    }
    if (Arg == "--") {
      OnlyInputsFollow = true;
      continue;
    }
    if (consumePrefix(Arg, "--weft-")) {
      if (std::optional<std::string> Error = noteWeftOption(Arg, Result))
        return Error;
      continue;
    }

    Result.CompilerArgs.push_back(Args[I]);
    noteFlag(Arg, Result);
    if (!takesValue(Arg)) {
      if (consumePrefix(Arg, "-x") || consumePrefix(Arg, "--language="))
        Language = Arg;
      continue;
    }
    if (++I == Args.size()) {
      // Add nothing that the compiler could take for the missing value.
      Result.LastPhase = Phase::Parse;
      break;
    }
    Result.CompilerArgs.push_back(Args[I]);
    if (Arg == "-x" || Arg == "--language")
      Language = Args[I];
    else if (Arg == "-target")
      Result.Triple = Args[I];
  }
  return std::nullopt;
}

Arguments Invocation::listSettingsFiles() const {
  Arguments Files;
  for (const std::string *Path :
       {&Opts.ScheduleFile, &Opts.TuningFile, &Opts.Devices.Fp64.AllowList})
    if (!Path->empty())
      Files.push_back(*Path);
  return Files;
}
