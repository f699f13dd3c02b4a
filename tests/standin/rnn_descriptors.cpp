// The setters and the sizes of recurrent networks.
#include <algorithm>
#include <cstring>
#include <numeric>

#include "launches.h"
#include "layout.h"
#include "release.h"
#include "rnn.h"

namespace standin {

void set_dropout(Dropout& dropout, float probability, void* states, size_t bytes,
                 const unsigned long long* seed) {
  bad_param_if(states != nullptr && bytes < kDropoutBytes, "the states are too small");
  dropout.probability = probability;
  if (states == nullptr) return;
  dropout.states = states;
  if (seed == nullptr) return;
  std::memcpy(states, seed, sizeof *seed);
  touch(states, true);
}

void set_rnn(Rnn& rnn, const Rnn& wanted) {
  bad_param_if(wanted.hidden < 1 || wanted.layers < 1 || wanted.output < 1, "a size is below 1");
  bad_param_if(wanted.dropout == nullptr && !since(7, 6), "the dropout descriptor is null");
  bad_param_if(wanted.algorithm > (since(8, 2) ? 3 : 2), "the algorithm is unknown");
  bad_param_if(wanted.math > (since(8) ? 3 : since(7, 2) ? 2 : 1), "the math type is unknown");
  const bool projects = wanted.output != wanted.hidden;
  unsupported_if(projects && (wanted.cell != kLstm || wanted.output > wanted.hidden),
                 "no such projection");
  unsupported_if(wanted.algorithm != 0 &&
                     (projects || wanted.bias != kBothBiases || wanted.precision == kDouble),
                 "the algorithm cannot take this network");
  unsupported_if(wanted.type == kBfloat16 && !since(9), "bfloat16");
  rnn = wanted;
  rnn.valid = true;
}

void set_rnn_data(RnnData& data, int type, int layout, int steps, int batch, int width,
                  const int* lengths, const void* fill) {
  data = {false, type, layout, steps, width, {lengths, lengths + batch}, since(9) ? 0 : NAN};
  const auto [least, most] = std::minmax_element(lengths, lengths + batch);
  bad_param_if(*most > steps || *least < (layout != kPacked && since(8, 0, 5) ? 0 : 1),
               "a length is out of range");
  bad_param_if(layout == kPacked &&
                   (*most != steps || !std::is_sorted(data.lengths.rbegin(), data.lengths.rend())),
               "packed lengths must fall from the longest");
  const Tensor one{true, type, 1, {1}, {1}};
  if (fill != nullptr) data.fill = load({&one, fill})[0];
  data.valid = true;
}

RnnData packed_steps(int count, const Tensor* const* steps) {
  const Tensor& first = usable(steps[0]);
  RnnData data{true, first.type, kPacked, count, first.extent[1], {}};
  data.lengths.resize(first.extent[0]);
  for (int t = 0; t < count; ++t) {
    const Tensor& step = usable(steps[t]);
    bad_param_if(step.rank != 3 || step.extent[1] != data.width || !is_packed(step) ||
                     (t > 0 && step.extent[0] > steps[t - 1]->extent[0]),
                 "a step does not follow the one before");
    std::fill_n(data.lengths.begin(), step.extent[0], t + 1);
  }
  return data;
}

size_t weight_bytes(const Rnn& rnn, const RnnData& x) {
  const size_t rows = size_t{rnn.cell == kLstm ? 4U : rnn.cell == kGru ? 3U : 1U} * rnn.hidden;
  size_t count = 0;
  for (int layer = 0; layer < rnn.layers; ++layer) {
    const int input = layer > 0 ? rnn.output * rnn.directions : rnn.skips_input != 0 ? 0 : x.width;
    count += rows * (input + rnn.output + (rnn.bias == kBothBiases ? 2 : std::min(rnn.bias, 1)));
    if (rnn.output != rnn.hidden) count += static_cast<size_t>(rnn.output) * rnn.hidden;
  }
  return count * rnn.directions * element_size(x.type);
}

size_t workspace_bytes(const Rnn& rnn, const RnnData& x) {
  const size_t rows = std::accumulate(x.lengths.begin(), x.lengths.end(), size_t{1});
  return rows * (100 + 300 * rnn.padded + (rnn.algorithm != 0 ? 300 : 0)) + 1;
}

// Three notes, x, and the weights' gradient, in double.
size_t reserve_bytes(const Rnn& rnn, const RnnData& x) {
  const size_t count = x.lengths.size() * x.steps * x.width;
  return (3 + count + weight_bytes(rnn, x) / element_size(x.type)) * sizeof(double);
}

void check_device_lengths(const RnnData& x, const int* lengths) {
  if (since(8, 9, 1)) return;
  bad_param_if(lengths == nullptr || !std::equal(x.lengths.begin(), x.lengths.end(), lengths),
               "the device's lengths are not the descriptor's");
  touch(lengths, false);
}

}  // namespace standin
