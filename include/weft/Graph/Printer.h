//===- Printer.h - Text, JSON and DOT forms of a graph --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef WEFT_GRAPH_PRINTER_H
#define WEFT_GRAPH_PRINTER_H

#include "llvm/Support/raw_ostream.h"

#include <string>

namespace weft {

class Region;

/// "; recognised" and the library nodes, to end a remark; or nothing.
std::string describeNodes(const Region &R);
void printText(const Region &R, llvm::raw_ostream &OS);
/// The format is described in docs/graph.md.
void printJson(const Region &R, llvm::raw_ostream &OS);
void printDot(const Region &R, llvm::raw_ostream &OS);

} // namespace weft

#endif // WEFT_GRAPH_PRINTER_H
