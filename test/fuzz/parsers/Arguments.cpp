//===- Arguments.cpp - Response files and options -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Target.h"

#include "Command.h"

using namespace weft::driver;

void weft::test::fuzz(std::string_view Input) {
  Arguments Args = splitResponseText(Input);
  require(splitResponseText(joinQuoted(Args)) == Args,
          "quoted arguments read back");
  Invocation Request;
  if (parseInvocation(Args, Request))
    return;
  Arguments Command = buildCommand(Request, {"clang", false, "lib", "x86_64"});
  require(Command.size() > Request.CompilerArgs.size(),
          "the compiler gets all its arguments");
}
