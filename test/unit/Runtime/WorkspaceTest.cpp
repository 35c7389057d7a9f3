//===- WorkspaceTest.cpp - Tests of scratch memory ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Runtime/Abi.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>
#include <vector>

static constexpr int64_t MiB = 1 << 20;

static char *acquire(int64_t Bytes) {
  return static_cast<char *>(weft_rt_acquire(Bytes));
}

static bool isMapped(char *Address) {
  char *Page = Address - reinterpret_cast<uintptr_t>(Address) % getpagesize();
  return msync(Page, 1, MS_ASYNC) == 0;
}

/// Releases \p Count blocks together, and returns how many stay mapped.
static int64_t countKept(size_t Count, int64_t Bytes) {
  std::vector<char *> Blocks(Count);
  for (char *&Block : Blocks)
    Block = acquire(Bytes);
  for (char *Block : Blocks)
    weft_rt_release(Block);
  return std::count_if(Blocks.begin(), Blocks.end(), isMapped);
}

TEST(Workspace, IsAlignedAndWritable) {
  for (int64_t Bytes : {0L, 1L, 65536L - 64, 65536L, 2 * MiB, 5 * MiB + 1}) {
    char *Block = acquire(Bytes);
    ASSERT_NE(Block, nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(Block) % 64, 0U);
    std::memset(Block, 1, Bytes);
    weft_rt_release(Block);
  }
}

TEST(Workspace, ImpossibleSizesGiveNullAndKeepErrno) {
  errno = EILSEQ;
  EXPECT_EQ(acquire(-1), nullptr);
  EXPECT_EQ(acquire(INT64_MAX), nullptr);
  weft_rt_release(nullptr);
  EXPECT_EQ(errno, EILSEQ);
}

TEST(Workspace, ABlockIsReusedAfterItsThreadEnds) {
  std::thread([] {
    char *Block = acquire(20 * MiB);
    Block[MiB] = 42;
    weft_rt_release(Block);
  }).join();
  char *Block = acquire(20 * MiB);
  EXPECT_EQ(Block[MiB], 42);
  weft_rt_release(Block);
}

TEST(Workspace, TheCacheIsBounded) {
  EXPECT_LE(countKept(100, 1000), 16);
  EXPECT_LE(countKept(6, 100 * MiB), 2);
  EXPECT_EQ(countKept(1, 300 * MiB), 0);
}

TEST(Workspace, ThreadsNeverShareABlock) {
  std::vector<std::thread> Threads;
  for (char Mark = 1; Mark <= 4; ++Mark)
    Threads.emplace_back([Mark] {
      for (int Round = 0; Round < 500; ++Round) {
        char *Block = acquire(1000);
        std::memset(Block, Mark, 1000);
        std::this_thread::yield();
        EXPECT_EQ(std::count(Block, Block + 1000, Mark), 1000);
        weft_rt_release(Block);
      }
    });
  for (std::thread &Thread : Threads)
    Thread.join();
}
