//===- Paths.cpp - Source paths as reports show them ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Fp64/Paths.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <algorithm>
#include <optional>

using namespace llvm;
using namespace weft;
using namespace weft::fp64;

static bool isFromWindows(StringRef Path) {
  return sys::path::is_absolute(Path, sys::path::Style::windows);
}

std::string fp64::normalizePath(StringRef Path) {
  SmallString<256> Normal(Path);
  if (isFromWindows(Path))
    std::replace(Normal.begin(), Normal.end(), '\\', '/');
  sys::path::remove_dots(Normal, /*remove_dot_dot=*/true);
  return Normal.str().str();
}

bool fp64::isAbsolutePath(StringRef Path) {
  return sys::path::is_absolute(Path) || isFromWindows(Path);
}

std::string fp64::makeAbsolute(StringRef Path) {
  SmallString<256> Here;
  return normalizePath(
      joinPath(sys::fs::current_path(Here) ? "/" : Here.str(), Path));
}

std::string fp64::joinPath(StringRef Directory, StringRef Name) {
  if (Directory.empty() || isAbsolutePath(Name))
    return Name.str();
  return (Directory.rtrim('/') + "/" + Name).str();
}

bool fp64::isLibraryPath(StringRef Path) {
  std::string Normal = normalizePath(Path);
  for (StringRef Prefix : {"/usr/include/", "/usr/lib/", "/usr/local/cuda",
                           "/opt/cuda", "/opt/rocm", "/opt/nvidia/"})
    if (StringRef(Normal).starts_with(Prefix))
      return true;
  // Toolchains that are installed elsewhere keep their layout.
  for (StringRef Part :
       {"/lib/clang/", "/include/c++/", "/include/crt/", "-linux/include/",
        "/include/hip/amd_detail/", "/NVIDIA GPU Computing Toolkit/"})
    if (StringRef(Normal).contains(Part))
      return true;
  return false;
}

/// What follows the folder \p Prefix in \p Path.
static std::optional<StringRef> below(StringRef Prefix, StringRef Path) {
  if (Prefix.empty())
    return isAbsolutePath(Path) ? std::nullopt : std::optional(Path);
  if (!Path.consume_front(Prefix.rtrim('/')) ||
      !(Path.empty() || Path.consume_front("/")))
    return std::nullopt;
  return Path;
}

void PathMap::add(StringRef From, StringRef To) {
  Prefixes.emplace_back(normalizePath(From), To);
}

std::string PathMap::apply(StringRef Path) const {
  const std::string Normal = normalizePath(Path);
  std::string Mapped = Normal;
  size_t Longest = 0;
  for (const auto &[From, To] : Prefixes)
    if (std::optional<StringRef> Rest = below(From, Normal);
        Rest && From.size() >= Longest) {
      Longest = From.size();
      Mapped = normalizePath(joinPath(To, *Rest));
    }

  // Compilers record the working directory with or without its links resolved.
  static const std::vector<std::string> Here = [] {
    SmallString<256> Logical, Real;
    if (sys::fs::current_path(Logical) || sys::fs::real_path(Logical, Real) ||
        Real == "/")
      return std::vector<std::string>();
    return std::vector{Logical.str().str(), Real.str().str()};
  }();
  for (const std::string &Directory : Here)
    if (std::optional<StringRef> Rest = below(Directory, Mapped))
      return Rest->str();
  return Mapped;
}
