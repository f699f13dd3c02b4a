// lstmLayer, as one layer of a recurrent network. Its gradient runs the forward pass again.
#include "api/nd4j/families.h"
#include "ops/rnn.h"

namespace dnnshim::impl::nd4j {
namespace {

enum Direction { kForwards, kBackwards, kSummed, kJoined, kStacked };

// The arrays that the flags call for, by flag. The others are null.
using Flagged = std::array<const Array*, kGivesC + 1>;

class Lstm : public SequenceFamily {
 public:
  explicit Lstm(const Invocation& call)
      : call_(call),
        x_(call.x()),
        format_(call.integer(0, "dataFormat", 0, 3)),
        direction_(call.integer(1, "directionMode", 0, kStacked)) {
    if ((format_ == 3) != (direction_ == kStacked))
      reject("dataFormat is ", format_, " and directionMode ", direction_,
             "; 3 and 4 go only with each other");
    if (!(call.real(0) >= 0))
      reject("cellClip (real argument 0) is ", call.real(0), "; it must not be negative");
    if (!call.boolean(kGivesAll) && !call.boolean(kGivesH) && !call.boolean(kGivesC))
      reject("retFullSeq, retLastH and retLastC are all false; set at least one");
    check_rank(x_, 3);
    check_rank(call.inputs[1], directions() + 1);
    steps_ = x_.dims[axes()[0][0]];
    batch_ = x_.dims[axes()[1][0]];
    hidden_ = call.inputs[1].dims.back() / 4;
    check_shape(call.inputs[1], each_direction({width(), 4 * hidden_}));
    check_shape(call.inputs[2], each_direction({hidden_, 4 * hidden_}));
    given_ = flagged(call.inputs, 3, kHasB, call.op.backward ? kGivesC : kHasPeepholes);
    for (int flag = kHasB; flag <= kGivesC; ++flag) {
      if (given_[flag] != nullptr) check_shape(*given_[flag], shape_of(flag));
    }
  }

  std::vector<Array> output_shapes() const override {
    std::vector<Array> outputs;
    const auto add = [&](const std::string& name, const Array& like, const Shape& dims) {
      outputs.push_back(
          packed_array(cat(name, " (output ", outputs.size(), ")"), like.type, like.order, dims));
      outputs.back().is_whole = like.is_whole;
    };
    if (call_.op.backward) {
      for (const Array& input : call_.inputs) {
        if (&input == given_[kGivesAll] || &input == given_[kGivesH] || &input == given_[kGivesC])
          break;
        add("d" + input.name.substr(0, input.name.find(' ')), input, input.dims);
      }
      return outputs;
    }
    for (const auto& [flag, name] : {std::pair{kGivesAll, "h"}, {kGivesH, "hL"}, {kGivesC, "cL"}}) {
      if (call_.boolean(flag)) add(name, x_, shape_of(flag));
    }
    return outputs;
  }

  void run(Stage& stage) const override {
    const RnnShape shape = network(stage);
    const bool backward = call_.op.backward;
    const Flagged made = backward ? flagged(call_.outputs, 3, kHasB, kHasPeepholes)
                                  : flagged(call_.outputs, 0, kGivesAll, kGivesC);
    const auto state = [&](const Array* array) {
      return stage.view(array, by_direction({{0}, {1}}));
    };
    const auto room_for = [&](const Array* array) {
      return array != nullptr ? stage.temporary(x_.type, {directions(), batch_, hidden_}) : Block{};
    };
    const auto state_in = [&](int flag) {
      const Block block = room_for(given_[flag]);
      stage.copy(state(given_[flag]), block);
      return block.data;
    };

    RnnData data;
    data.sizes = rnn_spaces(stage.context, shape, backward);
    data.workspace = stage.memory(data.sizes.workspace);
    data.reserve = stage.memory(data.sizes.reserve);
    const Block x = stage.temporary(x_.type, {steps_, batch_, width()});
    const Block y = stage.temporary(x_.type, {steps_, batch_, directions() * hidden_});
    const Block w = stage.temporary(x_.type, {1, 1, weight_count(shape.network)});
    stage.copy(in_time_order(stage.view(&x_, axes())), x);
    stage.fill(w, 0);
    each_weight(stage, shape.network, w, call_.inputs, given_[kHasB],
                [&](const Block& theirs, const Block& ours) { stage.copy(theirs, ours); });
    const Block h = room_for(made[backward ? kHasH : kGivesH]),
                c = room_for(made[backward ? kHasC : kGivesC]);
    data.x = x.data;
    data.y = y.data;
    data.w = w.data;
    data.hx = state_in(kHasH);
    data.cx = state_in(kHasC);
    const auto pass = [&](RnnPass which) {
      if (stage.runs()) run_rnn(stage.context, shape, which, data);
    };

    if (backward) {
      const Block dy = stage.temporary(x_.type, {steps_, batch_, directions() * hidden_});
      const Block dx = stage.temporary(x_.type, {steps_, batch_, width()});
      const Block dw = stage.temporary(x_.type, {1, 1, weight_count(shape.network)});
      if (given_[kGivesAll] == nullptr) stage.fill(dy, 0);
      for (int d = 0; d < directions(); ++d)
        stage.copy(outputs_of(stage, given_[kGivesAll], d), dy.slice(2, d * hidden_, hidden_));
      // cuDNN need not write the padding, or the states of an empty sequence.
      for (const Block& block : {dx, dw, h, c}) stage.fill(block, 0);
      data.dy = dy.data;
      data.dhy = state_in(kGivesH);
      data.dcy = state_in(kGivesC);
      data.dx = dx.data;
      data.dhx = h.data;
      data.dcx = c.data;
      data.dw = dw.data;
      for (const RnnPass which : {RnnPass::train, RnnPass::data, RnnPass::weights}) pass(which);
      for (int64_t i = 0; i < batch_; ++i) {
        if (shape.sequences.lengths[i] > 0) continue;
        for (const Block& block : {h, c}) stage.fill(block.slice(1, i, 1), 0);
      }
      stage.copy(dx, in_time_order(stage.view(call_.outputs.data(), axes())));
      each_weight(stage, shape.network, dw, call_.outputs, made[kHasB],
                  [&](const Block& theirs, const Block& ours) { stage.copy(ours, theirs); });
    } else {
      data.hy = h.data;
      data.cy = c.data;
      pass(RnnPass::infer);
      for (int d = 0; d < directions(); ++d)
        stage.copy(y.slice(2, d * hidden_, hidden_), outputs_of(stage, made[kGivesAll], d),
                   direction_ == kSummed ? d : 0);
    }
    stage.copy(h, state(made[backward ? kHasH : kGivesH]));
    stage.copy(c, state(made[backward ? kHasC : kGivesC]));
  }

 private:
  int directions() const { return direction_ >= kSummed ? 2 : 1; }
  int64_t width() const { return x_.dims[axes()[2][0]]; }
  // Time, batch and width.
  Grouping axes() const {
    return format_ == 1   ? Grouping{{1}, {0}, {2}}
           : format_ == 2 ? Grouping{{2}, {0}, {1}}
                          : Grouping{{0}, {1}, {2}};
  }
  Shape each_direction(Shape dims) const {
    if (directions() == 2) dims.insert(dims.begin(), 2);
    return dims;
  }
  // Puts the axis of directions, or else none, in front.
  Grouping by_direction(Grouping grouping) const {
    for (std::vector<int>& group : grouping) {
      for (int& axis : group) axis += directions() - 1;
    }
    grouping.insert(grouping.begin(), std::vector<int>(directions() - 1, 0));
    return grouping;
  }

  Flagged flagged(const std::vector<Array>& arrays, size_t next, int first, int last) const {
    Flagged found{};
    for (int flag = first; flag <= last; ++flag)
      found[flag] = call_.boolean(flag) ? &arrays[next++] : nullptr;
    return found;
  }

  Shape shape_of(int flag) const {
    if (flag == kHasLengths) return {batch_};
    if (flag == kHasB || flag == kHasPeepholes)
      return each_direction({(flag == kHasB ? 4 : 3) * hidden_});
    if (flag != kGivesAll) return each_direction({batch_, hidden_});
    if (direction_ == kStacked) return {steps_, 2, batch_, hidden_};
    Shape dims = x_.dims;
    dims[axes()[2][0]] = (direction_ == kJoined ? 2 : 1) * hidden_;
    return dims;
  }

  // A backward layer is a forward one on the steps in reverse.
  Block in_time_order(const Block& block) const {
    return direction_ == kBackwards ? block.slice(0, steps_ - 1, steps_, -1) : block;
  }

  // One direction's part of h or dh.
  Block outputs_of(const Stage& stage, const Array* all, int d) const {
    if (all == nullptr) return {};
    if (direction_ != kStacked)
      return in_time_order(stage.view(all, axes()))
          .slice(2, direction_ == kJoined ? d * hidden_ : 0, hidden_);
    const Block second = stage.view(all, {{1}, {}, {}}).slice(0, d, 1);
    Block part = stage.view(all, {{0}, {2}, {3}});
    part.data = second.data;
    part.layout.alignment = second.layout.alignment;
    return part;
  }

  // Visits each matrix and bias, as libnd4j has it and as the network does. `arrays` has Wx and Wr
  // after its first.
  template <class Visit>
  void each_weight(const Stage& stage, const Network& n, const Block& all,
                   const std::vector<Array>& arrays, const Array* b, const Visit& visit) const {
    for (int d = 0; d < directions(); ++d) {
      const auto one = [&](const Block& theirs, const WeightPart& part) {
        Block ours = all.slice(2, part.offset, part.count());
        ours.layout.dims = {1, part.columns, part.rows};
        ours.layout.strides = {0, 1, part.columns};
        visit(theirs.slice(0, d, 1), ours);
      };
      const LayerWeights parts = weights_of(n, d);
      one(stage.view(&arrays[1], by_direction({{0}, {1}})), parts.input);
      one(stage.view(&arrays[2], by_direction({{0}, {1}})), parts.recurrent);
      one(stage.view(b, by_direction({{}, {0}})), parts.input_bias);
    }
  }

  RnnShape network(const Stage& stage) const {
    constexpr int64_t kTanh = 0, kSigmoid = 2;
    if (call_.integer(2) != kSigmoid || call_.integer(3) != kTanh || call_.integer(4) != kTanh) {
      refuse("gateAct, cellAct and outAct are ", call_.integer(2), ", ", call_.integer(3), " and ",
             call_.integer(4), "; the engines have 2 (sigmoid), 0 (tanh) and 0");
    }
    if (given_[kHasPeepholes] != nullptr) refuse("hasPH is set, and the engines have no peepholes");
    // The engines clip a cell state when they read it, and libnd4j when it writes one.
    const double clip = call_.real(0);
    if (clip > 0 && (call_.boolean(kHasC) || call_.boolean(kGivesC)))
      refuse("cellClip is ", clip, ", which the engines take only without hasInitC and retLastC");
    if (x_.count() == 0 || hidden_ == 0) refuse(x_.name, " or Wx is empty");

    RnnShape shape;
    Network& n = shape.network;
    n.cell = RnnCell::lstm;
    n.type = x_.type;
    n.input = width();
    n.hidden = n.output = hidden_;
    n.layers = 1;
    n.bidirectional = directions() == 2;
    n.clip = {clip > 0, true, -clip, clip};
    Sequences& s = shape.sequences;
    s.steps = steps_;
    const Array* const lengths = given_[kHasLengths];
    const bool is_known =
        lengths != nullptr && (stage.runs() || call_.address(*lengths) != nullptr);
    s.lengths = is_known ? call_.whole_numbers(*lengths, 0, steps_)
                         : Shape(static_cast<size_t>(batch_), steps_);
    // Full sequences are packed as they are, which every cuDNN takes.
    n.padded = !s.is_full();
    s.layout = n.padded ? SequenceLayout::time_major : SequenceLayout::packed;
    return shape;
  }

  const Invocation& call_;
  const Array& x_;
  int64_t format_, direction_;
  int64_t steps_ = 0, batch_ = 0, hidden_ = 0;
  Flagged given_{};
};

}  // namespace

std::unique_ptr<SequenceFamily> make_lstm(const Invocation& call) {
  return std::make_unique<Lstm>(call);
}

}  // namespace dnnshim::impl::nd4j
