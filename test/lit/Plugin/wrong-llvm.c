// The plugin says so if it is loaded into another LLVM, or one without Polly.

// DEFINE: %{load} = %clang -rdynamic %s -o %t
// RUN: %{load} -DMAJOR=21 && not %t %plugin 2>&1 | FileCheck %s -DHAS='LLVM 21.1'
// RUN: %{load} -DMAJOR=23 && not %t %plugin 2>&1 | FileCheck %s -DHAS='LLVM 23.1'
// RUN: %{load} -DMAJOR=22 && not %t %plugin 2>&1 | FileCheck %s -DHAS='no Polly'
// RUN: %{load} && not %t %plugin 2>&1 | FileCheck %s -DHAS='an LLVM older than 16'

// CHECK: weft: error: this plugin needs LLVM 22.1 with Polly, but the program that loads it has [[HAS]]

#include <dlfcn.h>
#include <stdio.h>

void LLVMContextCreate(void) {}

#ifdef MAJOR
void LLVMGetVersion(unsigned *Major, unsigned *Minor, unsigned *Patch) {
  *Major = MAJOR, *Minor = 1, *Patch = 0;
}
#endif

int main(int Argc, char **Argv) {
  if (!dlopen(Argv[1], RTLD_NOW))
    puts(dlerror());
}
