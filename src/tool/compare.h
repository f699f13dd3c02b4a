// Holding the outputs of a run against the reference. docs/tool.md states the tolerances.
#pragma once

#include "tool/operands.h"

namespace dnnshim::tool {

struct Scrutiny {
  Values values = Values::real;
  bool transforms = false;  // the engine used FFT or Winograd
  double work = 4e9;        // how many terms the reference may add up, for each output tensor
  bool result_only = false;
};

// The cells to compare: all of them if that is cheap, otherwise every index along every axis on
// lines through a few cells, the last one first. Any seam of a split crosses those lines.
std::vector<Cell> cells_to_compare(const impl::Layout& layout, double terms, double work);

// A sentence on the first difference, or nothing.
std::string first_difference(const impl::Problem& problem, const Inputs& inputs,
                             const Operands& operands, const Scrutiny& scrutiny);

}  // namespace dnnshim::tool
