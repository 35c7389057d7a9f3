//===- Lowering.h - From a scheduled region back to IR --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_CODEGEN_LOWERING_H
#define WEFT_CODEGEN_LOWERING_H

#include "weft/Analysis/MachineModel.h"
#include "weft/Graph/Region.h"

#include "llvm/Support/Error.h"

#include <memory>

namespace weft {

/// Marks the functions that Weft has generated.
inline constexpr llvm::StringLiteral GeneratedAttribute = "weft-generated";
/// Marks one that writes none of the user's memory, whatever it calls.
inline constexpr llvm::StringLiteral ReadOnlyAttribute = "weft-read-only";

struct LoweringOptions {
  /// Without the runtime library, the code needs only the C library.
  bool UseRuntime = true;
  /// Run the new code, and launch threads, however little work there is.
  bool IgnoreThresholds = false;
  /// If set, the time of each run goes to this file, under the region's key.
  std::string TimesFile = {};
  uint64_t Key = 0;
};

/// Lowering has two phases, so that the part which can fail changes no IR.
class Lowering {
public:
  /// Does the solver's share of the work. An error is a Refusal.
  static llvm::Expected<Lowering> prepare(Region &R);
  Lowering(Lowering &&) noexcept;
  ~Lowering();

  /// Puts a guarded call of the new code in front of the nest, which remains as
  /// the fallback. A region that uses another's results must be emitted first.
  void emit(const MachineModel &Machine, const LoweringOptions &Opts);

private:
  struct Prepared;
  explicit Lowering(std::unique_ptr<Prepared> Parts);

  std::unique_ptr<Prepared> Parts;
};

/// Refuses a region whose guard needs the runtime library.
llvm::Error screenForNoRuntime(const Region &R);

} // namespace weft

#endif // WEFT_CODEGEN_LOWERING_H
