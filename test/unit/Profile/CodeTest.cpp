//===- CodeTest.cpp - Tests on the assembly in Loops.S --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Binary/Names.h"
#include "Code/StaticColumns.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace weft::profile;
using Numbers = std::vector<double>;

namespace {
/// A function of this program.
struct Analysed {
  explicit Analysed(StringRef Name, StringRef CpuName = "skylake-avx512")
      : Cpu(cantFail(Processor::create(CpuName))) {
    for (const Symbol &S : Self.file()->readSymbols())
      if (S.Name == Name)
        Code.emplace(Self, *Self.functionAt(S.Range.Begin), Cpu);
  }

  /// For each block, how many loops it is in.
  std::string depths() const {
    std::string Text;
    for (unsigned Block = 0; Block < Code->Blocks.size(); ++Block) {
      Text += '0';
      for (const auto *L = Code->innermostAt(Block); L; L = L->Parent)
        ++Text.back();
    }
    return Text;
  }

  /// Of the loop before the return.
  Figures figures() const {
    Figures Values;
    addStaticColumns(*Code->innermostAt(Code->Blocks.size() - 2), Cpu, Values);
    return Values;
  }

  Numbers columns(Column First, Column Last) const {
    Figures Values = figures();
    Numbers Row;
    for (size_t C = size_t(First); C <= size_t(Last); ++C)
      Row.push_back(Values.All[C].Value.value_or(-1));
    return Row;
  }
  Numbers vectors() const {
    return columns(Column::VectorRatio, Column::VectorLength);
  }
  Numbers speedups() const {
    return columns(Column::IfNoScalarInteger, Column::IfAllVectorised);
  }
  Numbers streams() const {
    return columns(Column::StrideZero, Column::Indirect);
  }

  Binary Self{"/proc/self/exe"};
  Processor Cpu;
  std::optional<LoopForest> Code;
};
} // namespace

TEST(Code, Loops) {
  EXPECT_EQ(Analysed("three_deep").depths(), "1232110");
  EXPECT_EQ(Analysed("shared_header").depths(), "210");
  EXPECT_EQ(Analysed("two_ways_in").depths(), "0110");
  EXPECT_EQ(Analysed("switch_in_loop").depths(), "01110");
  EXPECT_FALSE(Analysed("switch_in_loop").Code->HasUnknownTargets);
  EXPECT_EQ(Analysed("fatal_calls").depths(), "0000000");
  EXPECT_EQ(Analysed("with_cold_part").depths(), "11101");
  EXPECT_EQ(Analysed("with_cold_part.cold").depths(), "11101");
}

TEST(Code, VectorRatioAndLength) {
  EXPECT_EQ(Analysed("scalar_sum").vectors(), (Numbers{0, 12.5}));
  EXPECT_EQ(Analysed("scalar_sum", "znver3").vectors(), (Numbers{0, 25}));
  EXPECT_EQ(Analysed("scalar_sum", "x86-64").vectors(), (Numbers{0, 50}));
  EXPECT_EQ(Analysed("sparse_row").vectors(), (Numbers{0, 12.5}));
  EXPECT_EQ(Analysed("packed_triad").vectors(), (Numbers{100, 50}));
  EXPECT_EQ(Analysed("widest_triad").vectors(), (Numbers{100, 100}));
  EXPECT_EQ(Analysed("half_packed").vectors(), (Numbers{50, 15.625}));
  EXPECT_EQ(Analysed("integer_scale").vectors(), (Numbers{0, 6.25}));
  EXPECT_EQ(Analysed("three_deep").vectors(), (Numbers{-1, -1}));
}

TEST(Code, Speedups) {
  // Skylake adds in 4 cycles at any width, which is what bounds a sum.
  EXPECT_EQ(Analysed("scalar_sum").speedups(), (Numbers{1, 4, 8}));
  EXPECT_EQ(Analysed("integer_bound").speedups(), (Numbers{2.25, 1, 8}));
  // It issues 6 of these 13 micro-operations a cycle, and 1 of the 2 stores.
  EXPECT_DOUBLE_EQ(Analysed("packed_triad").speedups()[0], 13.0 / 12);
  EXPECT_EQ(Analysed("widest_triad").speedups()[2], 1);
  EXPECT_TRUE(
      Analysed("scalar_sum").figures()[Column::IfAllVectorised].IsEstimate);
  EXPECT_EQ(Analysed("calls").figures()[Column::IfAllVectorised].WhyAbsent,
            "the loop calls a function, whose cost is unknown");
  EXPECT_EQ(Analysed("widest_triad", "znver3").speedups(),
            (Numbers{-1, -1, -1}));
}

TEST(Code, Streams) {
  EXPECT_EQ(Analysed("packed_triad").streams(), (Numbers{0, 3, 0, 0, 0}));
  EXPECT_EQ(Analysed("half_packed").streams(), (Numbers{1, 2, 0, 0, 0}));
  EXPECT_EQ(Analysed("sparse_row").streams(), (Numbers{0, 2, 0, 0, 1}));
  EXPECT_EQ(Analysed("gathered").streams(), (Numbers{0, 1, 0, 0, 1}));
  EXPECT_EQ(Analysed("every_stride").streams(), (Numbers{1, 2, 1, 2, 1}));
  EXPECT_EQ(Analysed("counter_in_memory").streams(), (Numbers{1, 1, 0, 0, 0}));
}

TEST(Code, Flops) {
  for (auto [Name, Flops] :
       {std::pair("scalar_sum", 1U), std::pair("packed_triad", 16U),
        std::pair("widest_triad", 32U), std::pair("half_packed", 5U),
        std::pair("integer_scale", 0U)})
    EXPECT_EQ(Analysed(Name).Code->Blocks.front().flops(), Flops) << Name;
}

TEST(Code, Names) {
  EXPECT_EQ(sourceNameOf("_ZN2la3dotEPKdS1_i.weft.task"), "la::dot");
  EXPECT_EQ(sourceNameOf("relax._omp_fn.3"), "relax");
  EXPECT_EQ(sourceNameOf("_QMheatPstep"), "heat::step");
  EXPECT_EQ(sourceNameOf("__heat_MOD_step"), "heat::step");
}
