//===- Notes.h - Verdicts that travel in the object file ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_PLUGIN_NOTES_H
#define WEFT_LIB_PLUGIN_NOTES_H

#include "FunctionWork.h"
#include "weft/Plugin/Options.h"

#include "llvm/Support/JSON.h"

namespace weft {

/// What the remarks say, kept for weft profile.
class Notes {
public:
  explicit Notes(NoteScope Wanted) : Wanted(Wanted) {}

  void add(const llvm::Function &F, llvm::ArrayRef<RefusedNest> Refused);
  /// For a final plan, before it is lowered.
  void add(const FunctionWork &Work);

  /// The functions that are generated while it lives are a region's code.
  class CodeScope {
  public:
    CodeScope(Notes &Owner, const Region &R, const llvm::Module &M)
        : Owner(Owner), R(R), Last(*M.rbegin()) {}
    CodeScope(const CodeScope &) = delete;
    CodeScope &operator=(const CodeScope &) = delete;
    ~CodeScope();

  private:
    Notes &Owner;
    const Region &R;
    const llvm::Function &Last;
  };

  /// Returns whether \p M changed.
  bool embed(llvm::Module &M, bool IsAtLink);

private:
  void addRefusal(const llvm::Function &F, const RefusedNest &Nest,
                  llvm::StringRef Outcome);
  void addRegion(const llvm::Function &F, Region &R, llvm::StringRef Outcome,
                 const std::string &Text);

  NoteScope Wanted;
  /// Whether the object differs from plain clang's anyway.
  bool HasRegion = false;
  llvm::json::Array Entries;
  llvm::DenseMap<const Region *, size_t> EntryOf;
};

} // namespace weft

#endif // WEFT_LIB_PLUGIN_NOTES_H
