//===- OptionsTest.cpp - Tests of the option table ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Plugin/Options.h"

#include <gtest/gtest.h>

using namespace weft;

static Options parse(std::initializer_list<const char *> Texts) {
  Options Opts;
  for (const char *Text : Texts)
    EXPECT_EQ(applyOption(Text, Opts), std::nullopt) << Text;
  return Opts;
}

TEST(Options, OnlySerialNeedsNoRuntime) {
  EXPECT_FALSE(parse({"target=serial"}).UseRuntime);
  EXPECT_TRUE(parse({"target=serial", "target=cpu"}).UseRuntime);
  EXPECT_TRUE(parse({"target=cpu,serial"}).UseRuntime);
}

TEST(Options, DevicesImplyTheRuntimeAndThreads) {
  Options Opts = parse({"target=cuda,emulator"});
  EXPECT_TRUE(Opts.Devices.Cuda && Opts.Devices.Emulator);
  EXPECT_FALSE(Opts.Devices.Rocm);
  EXPECT_TRUE(Opts.UseRuntime && Opts.UseThreads);
  EXPECT_FALSE(parse({"target=rocm", "target=cpu"}).Devices.any());
}

TEST(Options, SerialKeepsTheHostToOneThread) {
  Options Opts = parse({"target=serial,rocm"});
  EXPECT_TRUE(Opts.Devices.Rocm && Opts.UseRuntime);
  EXPECT_FALSE(Opts.UseThreads);
  EXPECT_FALSE(parse({"target=serial"}).UseThreads);
  EXPECT_TRUE(parse({"target=serial,rocm,cpu"}).UseThreads);
}

TEST(Options, StoresDeviceOptions) {
  DeviceOptions Devices =
      parse({"arch=sm_80", "arch=sm_90,gfx942", "device-math", "cuda-path=c",
             "rocm-path=r", "keep-device-code=k", "target=cuda"})
          .Devices;
  EXPECT_EQ(Devices.Architectures,
            (std::vector<std::string>{"sm_90", "gfx942"}));
  EXPECT_TRUE(Devices.DeviceMath);
  EXPECT_EQ(Devices.CudaPath, "c");
  EXPECT_EQ(Devices.RocmPath, "r");
  EXPECT_EQ(Devices.KeepDir, "k");
}

TEST(Options, StoresValues) {
  Options Opts =
      parse({"reassociate", "dump-graph=a=b", "budget=9", "stress=0"});
  EXPECT_TRUE(Opts.Reassociate);
  EXPECT_EQ(Opts.DumpGraphDir, "a=b");
  EXPECT_EQ(Opts.Budget, 9U);
  EXPECT_EQ(Opts.Stress, 0U);
}

TEST(Options, SkipAccumulates) {
  EXPECT_EQ(parse({"skip=f,g", "skip=h"}).SkippedFunctions,
            (std::vector<std::string>{"f", "g", "h"}));
}

TEST(Options, StepsReplaceTheSet) {
  StepSet Steps = parse({"steps=fuse", "steps=tile,unroll-and-jam"}).Steps;
  EXPECT_TRUE(Steps.contains(Step::Tile));
  EXPECT_TRUE(Steps.contains(Step::UnrollAndJam));
  EXPECT_FALSE(Steps.contains(Step::Fuse));
  EXPECT_FALSE(parse({"steps=none"}).Steps.contains(Step::Tile));
}

TEST(Options, CacheSizesTakeSuffixes) {
  using Sizes = std::array<uint64_t, 3>;
  EXPECT_EQ(parse({"cache=32K,1M,100"}).CacheBytes,
            (Sizes{32768, 1048576, 100}));
  EXPECT_EQ(parse({"cache=0,2k"}).CacheBytes, (Sizes{0, 2048, 0}));
}

TEST(Options, ErrorsNameTheCauseAndListTheOptions) {
  const std::vector<std::pair<const char *, const char *>> Cases = {
      {"", "unknown option ''"},
      {"tagret=cpu", "unknown option 'tagret'"},
      {"target", "needs a value"},
      {"dump-graph=", "needs a value"},
      {"reassociate=1", "takes no value"},
      {"target=gpu", "unknown target 'gpu'; valid targets are cpu, serial"},
      {"target=cpu,", "unknown target ''"},
      {"target=mpi,gpu", "unknown target 'gpu'"},
      {"arch=sm_90,", "name is empty"},
      {"device-math=1", "takes no value"},
      {"cuda-path", "needs a value"},
      {"skip=f,,g", "name is empty"},
      {"steps=tiles", "valid steps are privatize, distribute"},
      {"cache=1,2,3,4", "at most three"},
      {"cache=K", "'K' is not a size"},
      {"cache=99999999999999999M", "is not a size"},
      {"budget=0", "not a positive integer"},
      {"budget=1e6", "not a positive integer"},
      {"stress=-1", "not a non-negative integer"},
      {"stress=99999999999999999999", "not a non-negative integer"}};
  for (auto [Text, Cause] : Cases) {
    Options Opts;
    std::string Message = applyOption(Text, Opts).value_or("accepted");
    EXPECT_NE(Message.find(Cause), std::string::npos) << Message;
    EXPECT_NE(Message.find("valid options are target="), std::string::npos);
  }
}

TEST(Options, HelpUsesThePrefix) {
  EXPECT_NE(describeOptions("-x-").find("\n  -x-budget=N "), std::string::npos);
}
