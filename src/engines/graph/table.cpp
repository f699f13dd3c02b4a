#include "engines/graph/table.h"

namespace dnnshim::impl::graph {

Descriptor conv_graph(const Cudnn& cudnn, void* handle, const Problem& problem);

const Row* row_of(const Problem& p) {
  static constexpr Row kRows[] = {
      {Op::conv, Pass::fwd, conv_graph},
      {Op::conv, Pass::dx, conv_graph},
      {Op::conv, Pass::dw, conv_graph},
  };
  return row_for(kRows, p);
}

}  // namespace dnnshim::impl::graph
