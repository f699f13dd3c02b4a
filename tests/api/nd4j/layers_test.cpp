// The other convolutions against the reference for conv2d and its kin, and the ops along one axis
// against their formulas.
#include <cmath>

#include "trials.h"

namespace dnnshim::test {
namespace {

Values with_axis(Values values, int64_t axis) {
  values.dims.insert(values.dims.begin() + axis, 1);
  return values;
}

class Nd4jLayers : public Trials {
 protected:
  Values data(int64_t channels, const Longs& cells, int64_t format) {
    Longs dims{2};
    dims.insert(dims.end(), cells.begin(), cells.end());
    dims.insert(format == 1 ? dims.end() : dims.begin() + 1, channels);
    return values(dims);
  }
  Values weights(Longs window, int64_t inner, int64_t outer, int64_t format) {
    window.insert(format == 1 ? window.begin() : window.end(), inner);
    window.insert(format == 0 ? window.end() : window.begin(), outer);
    return values(window);
  }
  Longs plane_arguments(int64_t format, int64_t w_format) {
    return {2,
            3,
            between(1, 3),
            between(1, 2),
            between(0, 1),
            between(0, 2),
            between(1, 2),
            1,
            between(0, 1),
            format,
            w_format};
  }
  static std::vector<Values> reference(const Nd4jCase& c) { return reference_outputs(c, 0); }

  // Sums f(the other cell's place, its distance along the axis) over each cell's line.
  template <class Term>
  static Values line_sums(const Values& like, size_t axis, const Term& term) {
    Values sums(like.dims);
    for (int64_t i = 0; i < like.count(); ++i) {
      Longs index = like.index_of(i);
      const int64_t own = index[axis];
      for (index[axis] = 0; index[axis] < like.dims[axis]; ++index[axis])
        sums.all[i] += term(like.position_of(index), std::abs(index[axis] - own));
    }
    return sums;
  }
  template <class Cell>
  static Values each(const Values& like, const Cell& cell) {
    Values made(like.dims);
    for (int64_t i = 0; i < like.count(); ++i) made.all[i] = cell(i);
    return made;
  }
  Longs any_shape(int64_t rank) {
    Longs dims(rank);
    for (int64_t& extent : dims) extent = between(1, rank > 4 ? 2 : 4);
    return dims;
  }
};

TEST_P(Nd4jLayers, Conv1dIsConv2dOneCellHigh) {
  for (int i = 0; i < 18; ++i) {
    const int64_t format = between(0, 1), w_format = between(0, 2), mode = i % 3;
    const int64_t size = between(1, 3), stride = between(1, 3), pad = between(0, 2),
                  dilation = between(1, 2);
    Nd4jCase c{"conv1d",
               {data(3, {7}, format), weights({size}, 3, 2, w_format), values({2})},
               {size, stride, pad, dilation, mode, format, w_format}};
    Nd4jCase flat{"conv2d",
                  {with_axis(c.inputs[0], 2 - format),
                   with_axis(c.inputs[1], w_format == 0 ? 0 : 3 - w_format), c.inputs[2]},
                  {1, size, 1, stride, 0, pad, 1, dilation, mode, format, w_format}};
    Values y = reference(flat)[0];
    flat.inputs.push_back(values(y.dims));
    y.dims.erase(y.dims.begin() + 2 - format);
    expect_gives(c, {y});
    flat.op += "_bp";
    std::vector<Values> gradients = reference(flat);
    for (const int k : {0, 1}) gradients[k].dims = c.inputs[k].dims;
    c.op += "_bp";
    c.inputs.emplace_back(y.dims, flat.inputs.back().all);
    expect_gives(c, gradients);
  }
}

// https://github.com/deeplearning4j/deeplearning4j/issues/9060
TEST_P(Nd4jLayers, ACausalWindowOnOneStepTakesItsLastTap) {
  Values w({14, 1, 1});
  std::iota(w.all.begin(), w.all.end(), 1);
  EXPECT_EQ(run({"conv1d", {{{1, 1, 1}, {3}}, w}, {14, 1, 0, 4, 2, 0}}), Doubles{42});
}

TEST_P(Nd4jLayers, SeparableIsDepthwiseAndThenPointwise) {
  for (int i = 0; i < 12; ++i) {
    const int64_t format = between(0, 1), w_format = between(0, 2), in = between(1, 3);
    const Longs args = plane_arguments(format, w_format),
                unit{1, 1, 1, 1, 0, 0, 1, 1, 0, format, w_format};
    const bool points = i % 2 == 0, biased = i % 4 < 2;
    const Values x = data(in, {6, 5}, format), w = weights({2, 3}, in, 2, w_format);
    std::vector<Nd4jCase> layers{{"depthwise_conv2d", {x, w}, args}};
    Nd4jCase whole{"sconv2d", {x, w}, args};
    if (points) {
      layers.push_back(
          {"conv2d", {reference(layers[0])[0], weights({1, 1}, 2 * in, 3, w_format)}, unit});
      whole.inputs.push_back(layers[1].inputs[1]);
    }
    if (biased)
      whole.inputs.push_back(layers.back().inputs.emplace_back(values({points ? 3 : 2 * in})));
    const Values y = reference(layers.back())[0];
    expect_gives(whole, {y});
    if (points) expect_gives({"pointwise_conv2d", layers[1].inputs, {format, w_format}}, {y});

    std::vector<Values> gradients{values(y.dims)};
    whole.op += "_bp";
    whole.inputs.insert(whole.inputs.begin() + 1, gradients[0]);
    for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer) {
      layer->op += "_bp";
      layer->inputs.push_back(gradients[0]);
      const std::vector<Values> own = reference(*layer);
      gradients.insert(gradients.erase(gradients.begin()), own.begin(), own.end());
    }
    expect_gives(whole, gradients);
  }
}

TEST_P(Nd4jLayers, TheInputGradientTakesItsShapeFromAnArray) {
  for (int i = 0; i < 12; ++i) {
    const int64_t format = between(0, 1), w_format = between(0, 2);
    Nd4jCase c{"conv2d",
               {data(3, {between(4, 7), 5}, format), weights({2, 3}, 3, 2, w_format)},
               plane_arguments(format, w_format)};
    c.inputs.push_back(values(reference(c)[0].dims));
    c.op += "_bp";
    const Values dx = reference(c)[0];
    c.op = i % 2 == 0 ? "deconv2d_tf" : "conv2d_input_bp";
    c.inputs[0] = {{4}, {dx.dims.begin(), dx.dims.end()}};
    expect_gives(c, {dx});
  }
}

TEST_P(Nd4jLayers, Bias) {
  for (int i = 0; i < 16; ++i) {
    const Values x = values(any_shape(between(2, 7))), dy = values(x.dims);
    const bool first = i % 2 == 0;
    const size_t axis = first ? 1 : x.dims.size() - 1;
    const Values b = values({x.dims[axis]});
    const std::vector<bool> flags = i % 4 == 1 ? std::vector<bool>() : std::vector<bool>{first};
    expect_gives({"biasadd", {x, b}, {}, {}, flags},
                 {each(x, [&](int64_t k) { return x.all[k] + b.all[x.index_of(k)[axis]]; })},
                 i % 3 == 0 ? kF16 : kF64);
    Values db(b.dims);
    for (int64_t k = 0; k < x.count(); ++k) db.all[x.index_of(k)[axis]] += dy.all[k];
    expect_gives({"biasadd_bp", {x, b, dy}, {}, {}, flags}, {dy, db});
  }
}

TEST_P(Nd4jLayers, Softmax) {
  for (int i = 0; i < 16; ++i) {
    const int64_t rank = between(1, 6), axis = i % 4 == 0 ? rank - 1 : between(0, rank - 1);
    const Longs args = i % 4 == 0 ? Longs{} : Longs{axis - i % 2 * rank};
    const Values x = values(any_shape(rank)), dy = values(x.dims);
    const Values total = line_sums(x, axis, [&](int64_t k, int64_t) { return std::exp(x.all[k]); });
    const Values y = each(x, [&](int64_t k) { return std::exp(x.all[k]) / total.all[k]; });
    const Values mean =
        line_sums(x, axis, [&](int64_t k, int64_t) { return y.all[k] * dy.all[k]; });
    expect_gives({"softmax", {x}, args}, {y});
    expect_gives({"log_softmax", {x}, args},
                 {each(x, [&](int64_t k) { return std::log(y.all[k]); })});
    expect_gives({"softmax_bp", {x, dy}, args},
                 {each(x, [&](int64_t k) { return y.all[k] * (dy.all[k] - mean.all[k]); })});
    expect_gives({"log_softmax_bp", {x, dy}, args},
                 {each(x, [&](int64_t k) { return dy.all[k] - mean.all[k]; })});
  }
}

TEST_P(Nd4jLayers, LocalResponse) {
  for (const int64_t depth : {0, 1, 2, 1000}) {
    Values x = values({2, 2, 3, between(1, 7)});
    const Values dy = values(x.dims);
    const auto forward = [&] {
      const Values squares = line_sums(x, 3, [&](int64_t k, int64_t distance) {
        return distance <= depth ? x.all[k] * x.all[k] : 0;
      });
      return each(x,
                  [&](int64_t k) { return x.all[k] * std::pow(2 + 0.5 * squares.all[k], -0.75); });
    };
    expect_gives({"lrn", {x}, {depth}, {2, 0.5, 0.75}}, {forward()});
    const Values of_sum =
        slopes(x, [&] { return dot(forward(), each(x, [](int64_t) { return 1; })); });
    expect_gives({"lrn_bp", {x, dy}, {depth}, {2, 0.5, 0.75}},
                 {each(x, [&](int64_t k) { return dy.all[k] * of_sum.all[k]; })});
  }
}

ON_EVERY_DEVICE(Nd4jLayers);

}  // namespace
}  // namespace dnnshim::test
