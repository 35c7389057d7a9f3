//===- Formats.h - A profile as text, JSON, CSV or HTML -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PROFILE_FORMATS_H
#define WEFT_PROFILE_FORMATS_H

#include "weft/Profile/Comparison.h"

#include "llvm/Support/Error.h"

namespace weft::profile {

struct Report {
  const Profile &Data;
  /// With an earlier run, if there is one.
  const Comparison *Compared = nullptr;
  /// The least inclusive coverage to show, in percent. JSON and the page keep
  /// every loop.
  double Threshold = 0.01;
  /// For each table of the text.
  size_t MaxRows = 20;

  bool shows(const LoopRow &Row) const {
    return Row.Values.valueOf(Column::Inclusive) >= Threshold;
  }
};

void writeText(const Report &R, llvm::raw_ostream &OS);
void writeCsv(const Report &R, llvm::raw_ostream &OS);
void writeHtml(const Report &R, llvm::raw_ostream &OS);
/// docs/profile.md describes the format.
void writeJson(const Report &R, llvm::raw_ostream &OS);

llvm::Expected<Profile> readJson(llvm::StringRef Text);

} // namespace weft::profile

#endif // WEFT_PROFILE_FORMATS_H
