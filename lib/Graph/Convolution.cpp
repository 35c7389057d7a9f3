//===- Convolution.cpp - A contraction over many dimensions ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "weft/Graph/Convolution.h"

using namespace llvm;
using namespace weft;

Convolution::Dimensions weft::outputDimsOf(const Contraction &C) {
  if (!C.Windows)
    return {C.RowDim, C.ColumnDim};
  Convolution::Dimensions All = C.Windows->Batch;
  append_range(All, C.Windows->Rows.Dims);
  append_range(All, C.Windows->Columns.Dims);
  return All;
}

Convolution::Dimensions weft::summedDimsOf(const Contraction &C) {
  return C.Windows ? C.Windows->Terms : Convolution::Dimensions{C.SumDim};
}

std::vector<Band> weft::outputBandsOf(const Scope &Library) {
  std::vector<Band> Bands;
  for (unsigned Dim : outputDimsOf(Library.Product))
    Bands.push_back({{Library.Task->Id, Row{Dim}}});
  for (const std::unique_ptr<Scope> &Child : drop_begin(Library.Children)) {
    const Scope *Loop = Child.get();
    for (Band &Rows : Bands) {
      Rows.insert(Loop->Rows.begin(), Loop->Rows.end());
      Loop = &Loop->body();
    }
  }
  return Bands;
}
