//===- HostCheck.cpp - Refuses to run in another LLVM ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The plugin takes LLVM from the program that loads it. Its references to LLVM
// are weak, so that loading gets as far as this, before any other constructor,
// and does not end in some undefined symbol's mangled name.
//
//===----------------------------------------------------------------------===//

#include "llvm/Config/llvm-config.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string>

[[noreturn]] static void refuseHost(const std::string &Host) {
  std::fprintf(stderr,
               "weft: error: this plugin needs LLVM %d.%d with Polly, but the "
               "program that loads it has %s; use weft-cc, or the tools of "
               "LLVM %d\n",
               LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR, Host.c_str(),
               LLVM_VERSION_MAJOR);
  std::_Exit(EXIT_FAILURE);
}

[[gnu::constructor(101)]] static void checkHost() {
  using VersionGetter = void (*)(unsigned *, unsigned *, unsigned *);
  if (auto GetVersion = reinterpret_cast<VersionGetter>(
          dlsym(RTLD_DEFAULT, "LLVMGetVersion"))) {
    unsigned Major = 0, Minor = 0, Patch = 0;
    GetVersion(&Major, &Minor, &Patch);
    if (Major != LLVM_VERSION_MAJOR || Minor != LLVM_VERSION_MINOR)
      refuseHost("LLVM " + std::to_string(Major) + "." + std::to_string(Minor));
  } else if (Dl_info Library;
             dladdr(dlsym(RTLD_DEFAULT, "LLVMContextCreate"), &Library) != 0) {
    // The two have been in one object file since LLVM 16.
    refuseHost("an LLVM older than 16, in " + std::string(Library.dli_fname));
  }
  if (!dlsym(RTLD_DEFAULT, "isl_ctx_alloc"))
    refuseHost("no Polly linked in");
}
