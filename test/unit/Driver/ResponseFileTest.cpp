//===- ResponseFileTest.cpp - Tests of response file syntax ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ResponseFile.h"

#include <gtest/gtest.h>

using namespace weft::driver;

TEST(ResponseFile, SplitsAtWhiteSpace) {
  EXPECT_EQ(splitResponseText(" a\tb\r\n\nc "), (Arguments{"a", "b", "c"}));
  EXPECT_EQ(splitResponseText(" \n"), Arguments{});
}

TEST(ResponseFile, HonoursQuotesAndBackslashes) {
  EXPECT_EQ(splitResponseText(R"("a b" c\ d -D'x="y"'z "\"" e\)"),
            (Arguments{"a b", "c d", "-Dx=\"y\"z", "\"", "e\\"}));
}

TEST(ResponseFile, QuotingRoundTrips) {
  Arguments Args = {"-O2", "a b", "it's", "\"", "\\", "$x`", "line\nbreak"};
  EXPECT_EQ(splitResponseText(joinQuoted(Args)), Args);
}

TEST(ResponseFile, UnreadableFilesStay) {
  const Arguments Original = {"@/no/such/file", "@/", "@", ""};
  Arguments Args = Original;
  EXPECT_EQ(expandResponseFiles(Args), std::nullopt);
  EXPECT_EQ(Args, Original);
}
