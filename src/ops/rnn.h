// A recurrent network's calls on a context: the checks that every engine needs, and the stream.
#pragma once

#include "ops/context.h"

namespace dnnshim::impl {

RnnSpaces rnn_spaces(Context& context, const RnnShape& shape, bool training);
void run_rnn(Context& context, const RnnShape& shape, RnnPass pass, RnnData data);

}  // namespace dnnshim::impl
