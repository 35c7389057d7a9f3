//===- Names.cpp - Symbols as the source spells them ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <cstdlib>

using namespace llvm;

/// flang writes _QMmoduleFhostPprocedure, with all names in lower case.
static std::string fromFlang(StringRef Scopes) {
  if (Scopes == "Qmain")
    return "main program";
  std::string Name;
  for (char C : Scopes)
    if (!isUpper(C))
      Name += C;
    else if (!Name.empty() && Name.back() != ':')
      Name += "::";
  return Name;
}

std::string weft::profile::sourceNameOf(StringRef Symbol) {
  // Compilers name their clones and outlined parts f.cold, f._omp_fn.0, f.weft
  // and so on.
  std::string Whole = Symbol.substr(0, Symbol.find('.', 1)).str();
  ItaniumPartialDemangler Demangler;
  if (StringRef(Whole).starts_with("_Z") &&
      !Demangler.partialDemangle(Whole.c_str()))
    if (char *Text = Demangler.getFunctionName(nullptr, nullptr)) {
      std::string Name = Text;
      std::free(Text);
      return Name;
    }
  StringRef Name = Whole;
  if (Name.consume_front("_Q"))
    return fromFlang(Name);
  if (auto [Module, Procedure] = Name.split("_MOD_");
      !Procedure.empty() && Module.consume_front("__"))
    return (Module + "::" + Procedure).str();
  return Whole;
}
