// lstmLayer against plain loops, CTC against a sum over all paths, and their gradients against
// finite differences of those.
#include <cmath>

#include "trials.h"

namespace dnnshim::test {
namespace {

constexpr int64_t kSteps = 4, kBatch = 3, kWidth = 2, kHidden = 3;

struct Lstm {
  int64_t format, mode;
  double clip;
  Values x, wx, wr, b, lengths, h0, c0;

  int64_t directions() const { return mode >= 2 ? 2 : 1; }
  Longs ordered(int64_t step, int64_t sample, int64_t cell) const {
    return format == 1   ? Longs{sample, step, cell}
           : format == 2 ? Longs{sample, cell, step}
                         : Longs{step, sample, cell};
  }
  Longs both(Longs dims) const {
    if (mode >= 2) dims.insert(dims.begin(), 2);
    return dims;
  }

  // h, hL and cL.
  std::vector<Values> forward() const {
    std::vector<Values> out{mode == 4 ? Longs{kSteps, 2, kBatch, kHidden}
                                      : ordered(kSteps, kBatch, (mode == 3 ? 2 : 1) * kHidden),
                            h0.dims, h0.dims};
    for (int64_t row = 0; row < directions() * kBatch; ++row) {
      const int64_t d = row / kBatch, n = row % kBatch;
      const auto length = static_cast<int64_t>(lengths.all[n]);
      if (length == 0) continue;
      double *const h = &out[1].all[row * kHidden], *const c = &out[2].all[row * kHidden];
      std::copy_n(&h0.all[row * kHidden], kHidden, h);
      std::copy_n(&c0.all[row * kHidden], kHidden, c);
      for (int64_t i = 0; i < length; ++i) {
        const int64_t t = mode == 1 ? kSteps - 1 - i : d == 1 ? length - 1 - i : i;
        step(d, n, t, h, c);
        for (int64_t j = 0; j < kHidden; ++j)
          out[0].all[out[0].position_of(
              mode == 4 ? Longs{t, d, n, j} : ordered(t, n, j + (mode == 3 ? d * kHidden : 0)))] +=
              h[j];
      }
    }
    return out;
  }

  void step(int64_t d, int64_t n, int64_t t, double* h, double* c) const {
    constexpr int64_t kGates = 4 * kHidden;
    Doubles z(&b.all[d * kGates], &b.all[d * kGates] + kGates);
    for (int64_t g = 0; g < kGates; ++g) {
      for (int64_t k = 0; k < kWidth; ++k)
        z[g] += x.all[x.position_of(ordered(t, n, k))] * wx.all[(d * kWidth + k) * kGates + g];
      for (int64_t k = 0; k < kHidden; ++k) z[g] += h[k] * wr.all[(d * kHidden + k) * kGates + g];
    }
    for (int64_t j = 0; j < kHidden; ++j) {
      const auto gate = [&](int64_t number) {
        return 1 / (1 + std::exp(-z[number * kHidden + j]));
      };
      c[j] = gate(1) * c[j] + gate(0) * std::tanh(z[2 * kHidden + j]);
      if (clip > 0) c[j] = std::clamp(c[j], -clip, clip);
      h[j] = gate(3) * std::tanh(c[j]);
    }
  }
};

class Nd4jSequences : public Trials {
 protected:
  // Of the stand-in, or a high one.
  static int release() { return std::isdigit(GetParam()[0]) != 0 ? GetParam()[0] - '0' : 9; }

  // Minus the log of the probability of all paths that spell the label.
  static double ctc(const Values& logits, int64_t sample, int64_t frames, const Doubles& label,
                    int64_t blank) {
    const int64_t classes = logits.dims[2];
    const Values paths(Longs(frames, classes));
    double spelling = 0, all = 0;
    for (int64_t p = 0; p < paths.count(); ++p) {
      const Longs path = paths.index_of(p);
      Doubles spelt;
      double sum = 0;
      for (int64_t t = 0; t < frames; ++t) {
        sum += logits.all[logits.position_of({sample, t, path[t]})];
        if (path[t] != blank && (t == 0 || path[t] != path[t - 1]))
          spelt.push_back(static_cast<double>(path[t]));
      }
      all += std::exp(sum);
      spelling += spelt == label ? std::exp(sum) : 0;
    }
    return -std::log(spelling / all);
  }
};

TEST_P(Nd4jSequences, Lstm) {
  if (release() < 5) GTEST_SKIP() << "recurrent networks came with cuDNN 5";
  for (int i = 0; i < 15; ++i) {
    const int64_t mode = i % 5;
    const bool clips = i >= 10 && release() >= 8;
    // b, seqLen, hI, cI and Wp, then h, hL and cL
    std::vector<bool> has{
        one_in(2), i % 2 == 0 && release() >= 8, one_in(2), !clips && one_in(2), false, one_in(2),
        one_in(2), !clips && one_in(2)};
    if (!has[6] && !has[7]) has[5] = true;
    Lstm n{mode == 4 ? 3 : between(0, 2),
           mode,
           clips ? 0.3125 : 0,
           Longs{},
           Longs{},
           Longs{},
           Longs{},
           {{kBatch}, Doubles(kBatch, kSteps)},
           Longs{},
           Longs{}};
    n.x = values(n.ordered(kSteps, kBatch, kWidth));
    n.wx = values(n.both({kWidth, 4 * kHidden}));
    n.wr = values(n.both({kHidden, 4 * kHidden}));
    const auto maybe = [&](int flag, const Longs& dims) {
      return has[flag] ? values(n.both(dims)) : Values(n.both(dims));
    };
    n.b = maybe(0, {4 * kHidden});
    n.h0 = maybe(2, {kBatch, kHidden});
    n.c0 = maybe(3, {kBatch, kHidden});
    if (has[1]) n.lengths.all = {static_cast<double>(between(0, 2)), kSteps, 3};
    std::vector<Values*> given{&n.x, &n.wx, &n.wr};
    for (const auto& [flag, array] :
         {std::pair{0, &n.b}, {1, &n.lengths}, {2, &n.h0}, {3, &n.c0}}) {
      if (has[flag]) given.push_back(array);
    }
    const auto outputs = [&] {
      std::vector<Values> all = n.forward();
      for (int k = 2; k >= 0; --k) {
        if (!has[5 + k]) all.erase(all.begin() + k);
      }
      return all;
    };
    Nd4jCase c{"lstmLayer", {}, {n.format, mode, 2, 0, 0}, {n.clip}, has};
    for (const Values* array : given) c.inputs.push_back(*array);
    expect_gives(c, outputs());

    c.op += "_bp";
    for (const Values& output : outputs()) c.inputs.push_back(values(output.dims));
    std::vector<Values> got = results(c, kF32), wanted;
    const auto loss = [&] {
      const std::vector<Values> all = outputs();
      return std::inner_product(all.begin(), all.end(),
                                c.inputs.begin() + static_cast<long>(given.size()), 0.0,
                                std::plus<>(), dot);
    };
    for (Values* array : given) {
      if (array != &n.lengths) wanted.push_back(slopes(*array, loss));
    }
    // The lengths have an output, which is not written.
    if (has[1]) got.erase(got.begin() + (has[0] ? 4 : 3));
    EXPECT_TRUE(agree(got, wanted))
        << testing::PrintToString(c.iargs) << testing::PrintToString(has);
  }
}

TEST_P(Nd4jSequences, WhatNoEngineHasIsLeftToLibnd4j) {
  const Nd4jCase plain{"lstmLayer",
                       {values({2, 1, 1}), values({1, 4}), values({1, 4})},
                       {0, 0, 2, 0, 0},
                       {0},
                       {false, false, false, false, false, true, false, true}};
  const auto expect_refused = [&](const Nd4jCase& c, const char* word) {
    EXPECT_THROWS(Staged(handle(), c).call.run(handle()), NOT_SUPPORTED, "lstmLayer", word);
  };
  Nd4jCase c = plain;
  c.iargs[2] = 7;
  expect_refused(c, "sigmoid");
  (c = plain).targs[0] = 1;
  expect_refused(c, "cellClip");
  (c = plain).bargs[4] = true;
  c.inputs.push_back(values({3}));
  expect_refused(c, "peepholes");
  (c = plain).bargs[1] = true;
  c.inputs.emplace_back(Longs{1}, Doubles{3});
  EXPECT_THROWS(Staged(handle(), c).call.run(handle()), BAD_PARAM,
                "seqLen (input 3) has the value 3", "0 to 2");
}

TEST_P(Nd4jSequences, Ctc) {
  if (release() < 7) GTEST_SKIP() << "CTC came with cuDNN 7";
  for (const int64_t blank : {0, 1, 2}) {
    const auto a = static_cast<double>((blank + 1) % 3), b = static_cast<double>((blank + 2) % 3);
    // The last three are cut to one frame, too long with their repeat, and empty.
    const std::vector<Doubles> labels{{a, b}, {b, b}, {a}, {a, a}, {}};
    const Longs frames{4, 3, 1};
    Values logits = values({5, 4, 3});
    Nd4jCase c{"ctc_loss",
               {{{5, 2}, {a, b, b, b, a, b, a, a, -1, -1}},
                logits,
                {{5}, {2, 9, 2, 2, 0}},
                {{5}, {9, 3, 1, 2, 4}}},
               {blank}};
    const auto loss = [&](int64_t sample) {
      return ctc(logits, sample, frames[sample], labels[sample], blank);
    };
    expect_gives(c, {{{5}, {loss(0), loss(1), loss(2), HUGE_VAL, -HUGE_VAL}}});
    c.op = "ctc_loss_grad";
    expect_gives(c, {slopes(logits, [&] { return loss(0) + loss(1) + loss(2); })});
    c.inputs[0].all[1] = static_cast<double>(blank);
    EXPECT_THROWS(Staged(handle(), c).call.run(handle()), BAD_PARAM, "labels (input 0)", "sample 0",
                  "not the blank");
  }
}

ON_EVERY_DEVICE(Nd4jSequences);

}  // namespace
}  // namespace dnnshim::test
