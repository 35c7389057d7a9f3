//===- CommandTest.cpp - Tests of what the drivers add --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Command.h"

#include <gtest/gtest.h>

using namespace weft::driver;

static const std::string Plugin = " -fpass-plugin=L/libWeft.so";
static const std::string Notes = " -Xclang -mllvm -Xclang -weft-notes=all";
static const std::string Serial = " -Xclang -mllvm -Xclang -weft-target=serial";
static const std::string LinkPlugin =
    " -Xlinker --load-pass-plugin=L/libWeft.so";
static const std::string Runtime =
    " -Xlinker --push-state -Xlinker --as-needed -Xlinker -Bdynamic"
    " -Xlinker L/libweft_rt.so -Xlinker --pop-state -Xlinker -rpath -Xlinker L";

static std::string getCommand(const std::string &Line, bool IsFlang = false) {
  Invocation Request;
  EXPECT_EQ(parseInvocation(splitResponseText(Line), Request), std::nullopt);
  return joinQuoted(buildCommand(Request, {"cc", IsFlang, "L", "x86_64"}));
}

static void expectAdds(std::initializer_list<std::string> Lines,
                       const std::string &Added) {
  for (const std::string &Line : Lines)
    EXPECT_EQ(getCommand(Line), std::string("cc ").append(Line).append(Added));
}

TEST(Command, CompileAndLink) {
  expectAdds({"a.c", "-shared a.cpp", "-MD a.c", "-x c -", "-xc a.txt",
              "-nostdlib a.c", "a.h a.c", "-flto -fno-lto a.c"},
             Plugin + Notes + Runtime);
}

TEST(Command, CompileOnly) {
  expectAdds({"-c a.c", "-S a.c", "-c -flto a.c -lm", "-c a.ll", "-r a.c"},
             Plugin);
}

TEST(Command, LinkOnly) {
  expectAdds({"a.o", "a.s", "-lmain", "-x assembler a.c", "-x c -x none a.o"},
             Runtime);
}

TEST(Command, NothingToOptimiseOrLink) {
  expectAdds({"-E a.c", "-M a.c", "-MM -c a.c", "-fsyntax-only a.c", "-c a.S",
              "-v", "--version", "-print-search-dirs", "a.h", "-x c-header a.c",
              "-r a.o", "-cc1 a.c", "a.c -o"},
             "");
}

TEST(Command, ValuesAreNeitherInputsNorOptions) {
  expectAdds({"-v -I a.c -o b.c -include c.c -MF d.c"}, "");
  expectAdds({"a.o -Xlinker -E", "a.o -o -c", "a.o -o --weft-x"}, Runtime);
}

TEST(Command, StaticLinkUsesTheArchive) {
  expectAdds({"-static a.o", "-static-pie a.o"}, " -Xlinker L/libweft_rt.a");
}

TEST(Command, LtoLoadsThePluginOnlyIntoLld) {
  expectAdds({"-flto a.o", "-flto=thin a.o"},
             " -fuse-ld=lld" + LinkPlugin + Runtime);
  expectAdds({"-flto -fuse-ld=lld a.o", "-flto --ld-path=/b/ld.lld-22 a.o"},
             LinkPlugin + Runtime);
  expectAdds({"-flto -fuse-ld=bfd a.o", "-flto --ld-path=/lld/ld a.o"},
             Runtime);
}

TEST(Command, TargetsWithoutARuntimeAreSerial) {
  expectAdds({"--target=aarch64-linux-gnu a.c",
              "-target x86_64-w64-mingw32 a.c",
              "--target=x86_64-linux-musl a.c", "-m32 a.c"},
             Plugin + Notes + Serial);
  expectAdds({"-c -ffreestanding a.c"}, Plugin + Serial);
  expectAdds({"--target=x86_64-pc-linux-gnu a.c"}, Plugin + Notes + Runtime);
  EXPECT_EQ(getCommand("-m32 --weft-target=cpu a.c"),
            "cc -m32 a.c" + Plugin + Notes +
                " -Xclang -mllvm -Xclang -weft-target=cpu");
}

TEST(Command, OptionsReachOnlyTheFrontend) {
  EXPECT_EQ(getCommand("--weft-target=serial a.c"),
            "cc a.c" + Plugin + Notes + Serial);
  EXPECT_EQ(getCommand("--weft-budget=5 a.o"), "cc a.o" + Runtime);
  EXPECT_EQ(getCommand("--weft-budget=5 -c a.f90", /*IsFlang=*/true),
            "cc -c a.f90" + Plugin + " -Xflang -mllvm -Xflang -weft-budget=5");
}

TEST(Command, DevicesNeedTheRuntime) {
  EXPECT_EQ(getCommand("--weft-target=cuda a.o"), "cc a.o" + Runtime);
  EXPECT_EQ(getCommand("--weft-target=serial,rocm a.o"), "cc a.o" + Runtime);
}

TEST(Command, RuntimeFollowsInputsAfterDoubleDash) {
  EXPECT_EQ(getCommand("-- a.o -c"), "cc a.o ./-c" + Runtime);
}
