// Recurrent networks: their descriptors, and one pass that every form of call leads to.
#pragma once

#include <cmath>

#include "values.h"

namespace standin {

constexpr size_t kDropoutBytes = 48;

struct Dropout {
  float probability = 0;
  void* states = nullptr;
};

enum RnnCell { kReluCell, kTanhCell, kLstm, kGru };
enum RnnBias { kNoBias, kInputBias, kBothBiases, kRecurrentBias };
enum RnnLayout { kTimeMajor, kPacked, kBatchMajor };

struct Rnn {
  bool valid = false;
  int algorithm = 0, cell = kReluCell, directions = 1, skips_input = 0;
  int hidden = 0, layers = 0;
  const Dropout* dropout = nullptr;
  int precision = kFloat;
  int output = 0, bias = kBothBiases, math = kDefaultMath, padded = 0;
  int input = 0, type = kFloat;  // only the _v8 setter gives these
  double low = -HUGE_VAL, high = HUGE_VAL;
};

struct RnnData {
  bool valid = false;
  int type = kFloat, layout = kPacked, steps = 0, width = 0;
  std::vector<int> lengths;
  double fill = 0;
};

void set_dropout(Dropout& dropout, float probability, void* states, size_t bytes,
                 const unsigned long long* seed);
// Refuses a network that no call would take, and otherwise keeps it.
void set_rnn(Rnn& rnn, const Rnn& wanted);
void set_rnn_data(RnnData& data, int type, int layout, int steps, int batch, int width,
                  const int* lengths, const void* fill);
// The old calls' descriptor for each step, as a packed one for all.
RnnData packed_steps(int count, const Tensor* const* steps);

size_t weight_bytes(const Rnn& rnn, const RnnData& x);
size_t workspace_bytes(const Rnn& rnn, const RnnData& x);
size_t reserve_bytes(const Rnn& rnn, const RnnData& x);

enum class RnnPass { kInfer, kTrain, kData, kWeights };

struct RnnCall {
  RnnPass pass;
  const Rnn& rnn;
  RnnData x_desc, y_desc;
  const Tensor *h_desc, *c_desc;
  size_t weight_room;
  Workspace workspace, reserve;
  const void *w, *hx, *cx;
  // x and y, hy and cy; or dy and dx, dhx and dcx; or x and dw.
  const void* in;
  void *out, *h_out = nullptr, *c_out = nullptr;
  const void *dhy = nullptr, *dcy = nullptr;
};

void run_rnn(const RnnCall& call);
// For the _v8 calls.
void check_device_lengths(const RnnData& x, const int* lengths);

}  // namespace standin
