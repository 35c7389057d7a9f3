//===- DebugInfo.cpp - From addresses to source lines ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DebugInfo.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace weft::profile;

std::unique_ptr<DWARFContext> weft::profile::openDwarf(const ElfFile &File) {
  return DWARFContext::create(File.object(),
                              DWARFContext::ProcessDebugRelocations::Ignore,
                              nullptr, "", consumeError, consumeError);
}

std::string weft::profile::normalPath(StringRef Path) {
  SmallString<128> Normal(Path);
  sys::path::remove_dots(Normal, /*remove_dot_dot=*/true);
  return Normal.str().str();
}

DebugInfo::DebugInfo(const ElfFile &File) : Dwarf(openDwarf(File)) {}
DebugInfo::~DebugInfo() = default;

ArrayRef<SourceFrame> DebugInfo::framesAt(uint64_t Address) {
  auto [It, IsNew] = Frames.try_emplace(Address);
  if (!IsNew)
    return It->second;
  DIInliningInfo Chain = Dwarf->getInliningInfoForAddress(
      {Address, object::SectionedAddress::UndefSection},
      {DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
       DINameKind::LinkageName});
  auto Keep = [&](const std::string &Text) -> StringRef {
    return *Strings.insert(Text == DILineInfo::BadString ? "" : Text).first;
  };
  for (unsigned I = Chain.getNumberOfFrames(); I-- > 0;) {
    const DILineInfo &Place = Chain.getFrame(I);
    It->second.push_back({Keep(Place.FunctionName),
                          Keep(normalPath(Place.FileName)), Place.Line,
                          Place.StartLine});
  }
  return It->second;
}
