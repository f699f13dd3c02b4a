#include "rnn.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include "launches.h"
#include "layout.h"
#include "release.h"
#include "tape.h"

namespace standin {
namespace {

using Vars = std::vector<Var>;

Tensor flat(int type, size_t count) { return {true, type, 1, {static_cast<int>(count)}, {1}}; }

Values read(const void* data, int type, size_t count) {
  const Tensor tensor = flat(type, count);
  return data != nullptr ? load({&tensor, data}) : Values(count);
}

void write(const Values& values, void* data, int type, double beta = 0) {
  const Tensor tensor = flat(type, values.size());
  if (data != nullptr) store(values, 1, beta, {&tensor, data});
}

size_t row_of(const RnnData& data, int step, int sample) {
  if (data.layout == kBatchMajor) return static_cast<size_t>(sample) * data.steps + step;
  size_t row = sample;
  for (const int length : data.lengths)
    row += data.layout == kPacked ? std::min(length, step) : step;
  return row;
}

size_t count_of(const RnnData& data) {
  return data.width *
         (data.layout == kPacked ? row_of(data, data.steps, 0) : data.lengths.size() * data.steps);
}

// One forward pass on a tape. Outputs that no sequence reaches are the constant `fill`.
class Network {
 public:
  Network(const RnnCall& call, const Values& x_values, unsigned seed, bool drops)
      : call_(call), n_(call.rnn), type_(call.x_desc.type), random_(seed) {
    const size_t states = call.x_desc.lengths.size() * n_.layers * n_.directions;
    const bool tf32 = type_ == kFloat && since(8) && n_.math != kFmaMath;
    Values weights = read(call.w, type_, weight_bytes(n_, call.x_desc) / element_size(type_));
    for (double& weight : weights) weight = tf32 ? round_to_bits(weight, 11) : weight;
    w = inputs(weights);
    x = inputs(x_values);
    hx = inputs(read(call.hx, type_, states * n_.output));
    cx = inputs(read(n_.cell == kLstm ? call.cx : nullptr, type_, states * n_.hidden));
    y.assign(count_of(call.y_desc), {call.y_desc.fill});
    hy.assign(hx.size(), {call.y_desc.fill});
    cy.assign(cx.size(), {call.y_desc.fill});
    find_weights();
    chance_ = drops && n_.dropout != nullptr ? n_.dropout->probability : 0;
    for (size_t i = 0; i < call.x_desc.lengths.size(); ++i) run_sequence(static_cast<int>(i));
  }

  Tape tape;
  Vars w, x, hx, cx, y, hy, cy;

 private:
  struct Weights {
    const Var *input, *recurrent, *projection, *input_bias, *recurrent_bias;
  };

  int gate_rows() const { return n_.hidden * (n_.cell == kLstm ? 4 : n_.cell == kGru ? 3 : 1); }

  Vars inputs(const Values& values) {
    Vars vars;
    for (const double value : values) vars.push_back(tape.input(value));
    return vars;
  }

  void find_weights() {
    const Var* next = w.data();
    const auto take = [&](bool present, int count) {
      return present ? std::exchange(next, next + count) : nullptr;
    };
    for (int i = 0; i < n_.layers * n_.directions; ++i) {
      const bool first = i < n_.directions;
      const int width = first ? call_.x_desc.width : call_.y_desc.width;
      weights_.push_back({take(!first || n_.skips_input == 0, gate_rows() * width),
                          take(true, gate_rows() * n_.output),
                          take(n_.output != n_.hidden, n_.output * n_.hidden), nullptr, nullptr});
    }
    for (Weights& one : weights_) {
      one.input_bias = take(n_.bias == kInputBias || n_.bias == kBothBiases, gate_rows());
      one.recurrent_bias = take(n_.bias == kRecurrentBias || n_.bias == kBothBiases, gate_rows());
    }
  }

  Vars affine(const Var* matrix, const Var* bias, const Vars& in, size_t rows) {
    Vars out(rows);
    for (size_t i = 0; i < rows; ++i) {
      if (matrix == nullptr) out[i] = in[i % in.size()];
      for (size_t j = 0; matrix != nullptr && j < in.size(); ++j)
        out[i] = tape.add(out[i], tape.multiply(matrix[i * in.size() + j], in[j]));
      if (bias != nullptr) out[i] = tape.add(out[i], bias[i]);
    }
    return out;
  }

  void step(const Weights& own, const Vars& in, Vars& h, Vars& c) {
    const Vars a = affine(own.input, own.input_bias, in, gate_rows());
    const Vars b = affine(own.recurrent, own.recurrent_bias, h, gate_rows());
    const size_t width = n_.hidden;
    Vars next(width);
    for (size_t j = 0; j < width; ++j) {
      const auto sum = [&](int gate) { return tape.add(a[gate * width + j], b[gate * width + j]); };
      const auto gated = [&](int gate, Var value) {
        return tape.multiply(tape.sigmoid(sum(gate)), value);
      };
      if (n_.cell == kLstm) {
        c[j] = tape.add(gated(1, Tape::clamp(c[j], n_.low, n_.high)), gated(0, tape.tanh(sum(2))));
        next[j] = gated(3, tape.tanh(Tape::clamp(c[j], n_.low, n_.high)));
      } else if (n_.cell == kGru) {
        const Var fresh = tape.tanh(tape.add(a[2 * width + j], gated(0, b[2 * width + j])));
        next[j] = tape.add(fresh, gated(1, tape.subtract(h[j], fresh)));
      } else {
        next[j] = n_.cell == kTanhCell ? tape.tanh(sum(0)) : Tape::clamp(sum(0), 0, HUGE_VAL);
      }
    }
    h = own.projection != nullptr ? affine(own.projection, nullptr, next, n_.output) : next;
  }

  void run_sequence(int sample) {
    const auto part = [](Vars& all, size_t row, size_t width) { return &all[row * width]; };
    const int length = call_.x_desc.lengths[sample];
    std::vector<Vars> in(length);
    for (int t = 0; t < length; ++t) {
      const Var* const row = part(x, row_of(call_.x_desc, t, sample), call_.x_desc.width);
      in[t].assign(row, row + call_.x_desc.width);
    }
    for (int layer = 0; layer < n_.layers && length > 0; ++layer) {
      std::vector<Vars> out(length);
      for (int direction = 0; direction < n_.directions; ++direction) {
        const size_t own = layer * n_.directions + direction;
        const size_t state = own * call_.x_desc.lengths.size() + sample;
        Vars h(part(hx, state, n_.output), part(hx, state, n_.output) + n_.output);
        Vars c(part(cx, state, n_.hidden), part(cx, state, n_.hidden) + n_.hidden);
        for (int i = 0; i < length; ++i) {
          const int t = direction == 0 ? i : length - 1 - i;
          step(weights_[own], in[t], h, c);
          for (const Var value : h)
            out[t].push_back(layer + 1 < n_.layers ? dropped(value) : value);
        }
        std::copy(h.begin(), h.end(), part(hy, state, n_.output));
        std::copy(c.begin(), c.end(), part(cy, state, n_.hidden));
      }
      in = out;
    }
    for (int t = 0; t < length; ++t)
      std::copy(in[t].begin(), in[t].end(), part(y, row_of(call_.y_desc, t, sample), in[t].size()));
  }

  Var dropped(Var value) {
    const bool drops = static_cast<double>(random_() % 1024) < chance_ * 1024;
    return drops ? Var() : tape.multiply(value, {1 / (1 - chance_)});
  }

  const RnnCall& call_;
  const Rnn& n_;
  int type_;
  std::mt19937 random_;
  double chance_ = 0;
  std::vector<Weights> weights_;
};

void check(const RnnCall& c) {
  const Rnn& n = usable(&c.rnn);
  const RnnData& x = c.x_desc;
  const bool full = std::count(x.lengths.begin(), x.lengths.end(), x.steps) ==
                    static_cast<ptrdiff_t>(x.lengths.size());
  bad_param_if(x.layout != c.y_desc.layout || x.lengths != c.y_desc.lengths ||
                   x.type != c.y_desc.type || c.y_desc.width != n.output * n.directions,
               "x and y do not fit each other");
  bad_param_if(n.input != 0 && (n.input != x.width || n.type != x.type), "x is not the network's");
  bad_param_if(n.precision != (x.type == kDouble || !since(7) ? x.type : kFloat), "the precision");
  bad_param_if(x.layout != kPacked && n.padded == 0, "the padding mode is off");
  for (const auto& [state, width] : {std::pair{c.h_desc, n.output}, {c.c_desc, n.hidden}}) {
    bad_param_if(state != nullptr && (state->rank != 3 || state->extent[2] != width ||
                                      state->extent[0] != n.layers * n.directions ||
                                      state->extent[1] != static_cast<int>(x.lengths.size())),
                 "a state has the wrong extents");
  }
  bad_param_if(c.weight_room < weight_bytes(n, x), "the weights are too small");
  bad_param_if(c.workspace.bytes < workspace_bytes(n, x), "the workspace is too small");
  bad_param_if(c.pass != RnnPass::kInfer && c.reserve.bytes < reserve_bytes(n, x),
               "the reserve is too small");
  unsupported_if(n.algorithm != 0 && !full, "the algorithm needs equal lengths");
  // Only the forward pass knows, so a backward one that does not follow it is caught below.
  unsupported_if(n.algorithm != 0 && n.hidden % 2 == 1 && c.pass <= RnnPass::kTrain,
                 "the algorithm has no kernel for this size");
}

// The reserve, as values. It begins with the algorithm, the last pass and dropout's seed.
enum Note { kAlgorithm, kLastPass, kSeed, kNotes };

Values values_of(const Vars& vars) {
  Values values;
  for (const Var var : vars) values.push_back(var.value);
  return values;
}

void forward(const RnnCall& c) {
  const int type = c.x_desc.type;
  const bool trains = c.pass == RnnPass::kTrain;
  const Values x = read(&present(static_cast<const char*>(c.in)), type, count_of(c.x_desc));
  unsigned long long seed = 0;
  if (trains && c.rnn.dropout != nullptr && c.rnn.dropout->probability > 0) {
    std::memcpy(&seed, &present(static_cast<char*>(c.rnn.dropout->states)), sizeof seed);
    seed = (seed + 1) % 1000003;
    std::memcpy(c.rnn.dropout->states, &seed, sizeof seed);
  }
  const Network network(c, x, static_cast<unsigned>(seed), trains);
  write(values_of(network.y), c.out, type);
  write(values_of(network.hy), c.h_out, type);
  if (c.rnn.cell == kLstm) write(values_of(network.cy), c.c_out, type);
  if (!trains) return;
  Values kept{static_cast<double>(c.rnn.algorithm), 0, static_cast<double>(seed)};
  kept.insert(kept.end(), x.begin(), x.end());
  write(kept, c.reserve.data, kDouble);
}

void data_gradient(const RnnCall& c, Values kept) {
  const int type = c.x_desc.type;
  Network network(c, Values(kept.begin() + kNotes, kept.end()), static_cast<unsigned>(kept[kSeed]),
                  true);
  Var loss;
  for (const auto& [outputs, given] : {std::pair{&network.y, c.in},
                                       {&network.hy, c.dhy},
                                       {&network.cy, c.rnn.cell == kLstm ? c.dcy : nullptr}}) {
    const Values gradient = read(given, type, outputs->size());
    for (size_t i = 0; i < gradient.size(); ++i) {
      if ((*outputs)[i].node == 0) continue;
      loss = network.tape.add(loss, network.tape.multiply((*outputs)[i], {gradient[i]}));
    }
  }
  const Values by = network.tape.gradient(loss);
  // `reached` says of each row whether a sequence has it.
  const auto gradient_of = [&](const Vars& vars, size_t width, const auto& reached) {
    Values values;
    for (const Var var : vars)
      values.push_back(reached(values.size() / width) ? by[var.node] : c.x_desc.fill);
    return values;
  };
  const std::vector<int>& lengths = c.x_desc.lengths;
  std::vector<bool> has_row(network.x.size());
  for (size_t i = 0; i < lengths.size(); ++i) {
    for (int t = 0; t < lengths[i]; ++t) has_row[row_of(c.x_desc, t, static_cast<int>(i))] = true;
  }
  const auto has_state = [&](size_t row) { return lengths[row % lengths.size()] > 0; };
  write(gradient_of(network.x, c.x_desc.width, [&](size_t row) -> bool { return has_row[row]; }),
        c.out, type);
  write(gradient_of(network.hx, c.rnn.output, has_state), c.h_out, type);
  if (c.rnn.cell == kLstm) write(gradient_of(network.cx, c.rnn.hidden, has_state), c.c_out, type);
  for (const Var weight : network.w) kept.push_back(by[weight.node]);
  kept[kLastPass] = 1;
  write(kept, c.reserve.data, kDouble);
}

}  // namespace

void run_rnn(const RnnCall& c) {
  check(c);
  scribble(c.workspace.data, workspace_bytes(c.rnn, c.x_desc));
  if (c.pass <= RnnPass::kTrain) return forward(c);
  const size_t before = kNotes + count_of(c.x_desc);
  const Values kept = read(c.reserve.data, kDouble, before);
  bad_param_if(kept[kAlgorithm] != c.rnn.algorithm, "the reserve is another algorithm's");
  bad_param_if(kept[kLastPass] != (c.pass == RnnPass::kData ? 0 : 1),
               "the passes are out of order");
  if (c.pass == RnnPass::kData) return data_gradient(c, kept);
  const size_t count = weight_bytes(c.rnn, c.x_desc) / element_size(c.x_desc.type);
  write(read(static_cast<const double*>(c.reserve.data) + before, kDouble, count), c.out,
        c.x_desc.type, 1);
}

}  // namespace standin
