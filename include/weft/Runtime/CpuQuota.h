//===- CpuQuota.h - The CPU time that control groups allow ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_RUNTIME_CPUQUOTA_H
#define WEFT_RUNTIME_CPUQUOTA_H

#include <cstdint>

namespace weft::rt {

/// The fewest CPUs, rounded up, whose time any control group around the process
/// allows; INT64_MAX if there is no limit. \p Membership is a file like
/// /proc/self/cgroup, and \p Mounts a directory like /sys/fs/cgroup.
/// One thread may call it at a time.
int64_t countCpusInQuota(const char *Membership, const char *Mounts);

} // namespace weft::rt

#endif // WEFT_RUNTIME_CPUQUOTA_H
