#include "reference.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace dnnshim::test {
namespace {

bool has(const std::string& op, const char* part) { return op.find(part) != std::string::npos; }

std::vector<Values> gradients_like(const std::vector<Values>& inputs) {
  std::vector<Values> gradients;
  for (size_t i = 0; i + 1 < inputs.size(); ++i) gradients.emplace_back(inputs[i].dims);
  return gradients;
}

// The windows belong to the smaller array: y, or x for deconv2d.
struct Geometry {
  Geometry(const Nd4jCase& c, size_t format_at)
      : args(c.iargs), axes(c.inputs[0].dims.size() - 2), y_dims(c.inputs[0].dims) {
    args.resize(4 * axes + 3);
    channel = args[4 * axes + format_at] == 1 ? axes + 1 : 1;
    first = channel == 1 ? 2 : 1;
    for (size_t a = 0; a < axes; ++a) {
      const int64_t in = y_dims[first + a], stride = args[axes + a], mode = args[4 * axes];
      const int64_t reach = (args[a] - 1) * args[3 * axes + a] + 1;
      int64_t& pad = args[2 * axes + a];
      int64_t& out = y_dims[first + a];
      if (has(c.op, "deconv")) {
        if (mode != 0) pad = (reach - stride) / 2;
        out = mode != 0 ? in * stride : (in - 1) * stride + reach - 2 * pad;
      } else {
        out = mode != 0 ? (in + stride - 1) / stride : (in + 2 * pad - reach) / stride + 1;
        if (mode != 0) pad = mode == 2 ? reach - 1 : ((out - 1) * stride + reach - in) / 2;
      }
    }
  }

  // Calls visit(tap, cell) for the taps of a window that land in `cells`, in row-major order.
  void each_tap(const Longs& window, const Values& cells,
                const std::function<void(const Longs&, Longs)>& visit) const {
    const Values taps(Longs(args.begin(), args.begin() + static_cast<long>(axes)));
    for (int64_t t = 0; t < taps.count(); ++t) {
      const Longs tap = taps.index_of(t);
      Longs cell = window;
      bool inside = true;
      for (size_t a = 0; a < axes; ++a) {
        int64_t& at = cell[first + a];
        at = at * args[axes + a] - args[2 * axes + a] + tap[a] * args[3 * axes + a];
        inside = inside && at >= 0 && at < cells.dims[first + a];
      }
      if (inside) visit(tap, cell);
    }
  }

  Longs args;
  size_t axes, channel, first;
  Longs y_dims;
};

std::vector<Values> convolution(const Nd4jCase& c, bool backward) {
  Geometry g(c, 1);
  const Values &x = c.inputs[0], &w = c.inputs[1], &dy = c.inputs.back();
  const bool transposed = has(c.op, "deconv"), depthwise = has(c.op, "depthwise");
  const bool biased = c.inputs.size() == (backward ? 4 : 3);
  const int64_t format = g.args[4 * g.axes + 2];
  const size_t outer = format == 0 ? g.axes + 1 : 0;
  const size_t inner = format == 0 ? g.axes : format == 1 ? 1 : g.axes + 1;
  const size_t window_at = format == 0 ? 0 : format == 1 ? 2 : 1;
  g.y_dims[g.channel] = w.dims[transposed ? inner : outer] * (depthwise ? w.dims[inner] : 1);

  Values y(g.y_dims);
  std::vector<Values> gradients = gradients_like(c.inputs);
  const Values &windows = transposed ? x : y, &cells = transposed ? y : x;
  for (int64_t o = 0; o < windows.count(); ++o) {
    const Longs window = windows.index_of(o);
    const int64_t channel = window[g.channel];
    g.each_tap(window, cells, [&](const Longs& tap, Longs cell) {
      for (int64_t i = 0; i < w.dims[inner]; ++i) {
        if (depthwise && i != channel / w.dims[outer]) continue;
        Longs weight(w.dims.size());
        std::copy(tap.begin(), tap.end(), &weight[window_at]);
        weight[outer] = channel % w.dims[outer];
        weight[inner] = cell[g.channel] = i;
        const int64_t at_w = w.position_of(weight);
        const int64_t at_x = transposed ? o : x.position_of(cell);
        const int64_t at_y = transposed ? y.position_of(cell) : o;
        y.all[at_y] += x.all[at_x] * w.all[at_w];
        if (!backward) continue;
        gradients[0].all[at_x] += dy.all[at_y] * w.all[at_w];
        gradients[1].all[at_w] += dy.all[at_y] * x.all[at_x];
      }
    });
  }
  for (int64_t o = 0; biased && o < y.count(); ++o) {
    const int64_t channel = y.index_of(o)[g.channel];
    y.all[o] += c.inputs[2].all[channel];
    if (backward) gradients[2].all[channel] += dy.all[o];
  }
  return backward ? gradients : std::vector<Values>{y};
}

std::vector<Values> pooling(const Nd4jCase& c, bool backward, double lowest) {
  const Geometry g(c, 2);
  const Values& x = c.inputs[0];
  Values y(g.y_dims), dx(x.dims);
  for (int64_t o = 0; o < y.count(); ++o) {
    Longs cells;
    g.each_tap(y.index_of(o), x,
               [&](const Longs&, const Longs& cell) { cells.push_back(x.position_of(cell)); });
    double divisor = static_cast<double>(cells.size());
    if (has(c.op, "max")) {
      if (cells.empty()) y.all[o] = lowest;
      if (cells.empty()) continue;
      const auto less = [&](int64_t a, int64_t b) { return x.all[a] < x.all[b]; };
      cells = {*std::max_element(cells.begin(), cells.end(), less)};
      divisor = 1;
    } else if (g.args[4 * g.axes + 1] == 1) {
      divisor = std::accumulate(g.args.data(), g.args.data() + g.axes, 1.0, std::multiplies<>());
    }
    for (const int64_t cell : cells) {
      y.all[o] += x.all[cell] / divisor;
      if (backward) dx.all[cell] += c.inputs[1].all[o] / divisor;
    }
  }
  return {backward ? dx : y};
}

std::vector<Values> batchnorm(const Nd4jCase& c, bool backward) {
  const Values &x = c.inputs[0], &mean = c.inputs[1], &dy = c.inputs.back();
  const bool scaled = c.iargs[0] == 1, shifted = c.iargs[1] == 1;
  const auto rank = static_cast<int64_t>(x.dims.size());
  const Longs axes = c.iargs.size() > 2 ? Longs(c.iargs.begin() + 2, c.iargs.end()) : Longs{-1};
  const size_t beta = scaled ? 4 : 3;

  Values y(x.dims);
  std::vector<Values> gradients = gradients_like(c.inputs);
  std::vector<Longs> members(mean.all.size());
  for (int64_t i = 0; i < x.count(); ++i) {
    const Longs index = x.index_of(i);
    Longs kept(mean.dims.size());
    for (const int64_t axis : axes) {
      kept[axes.size() == 1 ? 0 : (axis + rank) % rank] = index[(axis + rank) % rank];
    }
    members[mean.position_of(kept)].push_back(i);
  }
  for (size_t p = 0; p < members.size(); ++p) {
    const double r = 1 / std::sqrt(c.inputs[2].all[p] + c.targs[0]);
    const double gamma = scaled ? c.inputs[3].all[p] : 1;
    const auto n = static_cast<double>(members[p].size());
    double dbeta = 0, dgamma = 0, batch_mean = 0;
    for (const int64_t i : members[p]) {
      y.all[i] = gamma * (x.all[i] - mean.all[p]) * r + (shifted ? c.inputs[beta].all[p] : 0);
      if (!backward) continue;
      dbeta += dy.all[i];
      dgamma += dy.all[i] * (x.all[i] - mean.all[p]) * r;
      batch_mean += x.all[i] / n;
    }
    if (!backward) continue;
    for (const int64_t i : members[p]) {
      gradients[0].all[i] =
          gamma * r * (dy.all[i] - dbeta / n - (x.all[i] - batch_mean) * r * dgamma / n);
    }
    if (scaled) gradients[3].all[p] = dgamma;
    if (shifted) gradients[beta].all[p] = dbeta;
  }
  return backward ? gradients : std::vector<Values>{y};
}

}  // namespace

Values::Values(Longs extents, Doubles given) : dims(std::move(extents)), all(std::move(given)) {
  all.resize(std::accumulate(dims.begin(), dims.end(), size_t{1}, std::multiplies<>()));
}

Longs Values::index_of(int64_t position) const {
  Longs index(dims.size());
  for (size_t axis = dims.size(); axis-- > 0; position /= dims[axis]) {
    index[axis] = position % dims[axis];
  }
  return index;
}

int64_t Values::position_of(const Longs& index) const {
  int64_t position = 0;
  for (size_t axis = 0; axis < dims.size(); ++axis) position = position * dims[axis] + index[axis];
  return position;
}

std::vector<Values> reference_outputs(const Nd4jCase& given, double lowest) {
  const bool backward = has(given.op, "_bp");
  if (has(given.op, "batchnorm")) return batchnorm(given, backward);
  return has(given.op, "pool") ? pooling(given, backward, lowest) : convolution(given, backward);
}

}  // namespace dnnshim::test
