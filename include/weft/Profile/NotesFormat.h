//===- NotesFormat.h - What the compiler tells the profiler ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The section holds one line of JSON for each compiled file; docs/profile.md
// describes it. It is not loaded at run time.
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_PROFILE_NOTESFORMAT_H
#define WEFT_PROFILE_NOTESFORMAT_H

namespace weft::profile {

inline constexpr const char *NotesSection = ".weft.notes";
inline constexpr int NotesVersion = 1;

} // namespace weft::profile

#endif // WEFT_PROFILE_NOTESFORMAT_H
