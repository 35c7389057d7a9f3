//===- Database.h - The file that keeps the winners -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_LIB_TUNE_DATABASE_H
#define WEFT_LIB_TUNE_DATABASE_H

#include "weft/Schedules/ScheduleFile.h"

namespace weft::tune {

/// Empty if there is no such file yet.
llvm::Expected<ScheduleFile> readDatabase(const std::string &Path);

/// Removes the entries for the regions and machines of \p Tuned, and adds \p
/// Winners. What other runs have stored meanwhile is kept. With neither, it
/// only sees that the file exists and could be replaced.
llvm::Error updateDatabase(const std::string &Path,
                           llvm::ArrayRef<RegionSchedule> Tuned,
                           llvm::ArrayRef<RegionSchedule> Winners);

} // namespace weft::tune

#endif // WEFT_LIB_TUNE_DATABASE_H
