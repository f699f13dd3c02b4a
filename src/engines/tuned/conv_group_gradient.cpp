// Plans the filter gradient of narrow groups.
#include "core/defs/window.h"
#include "engines/tuned/conv_group_gradient_args.h"
#include "engines/tuned/filter_sum.h"
#include "engines/tuned/runs.h"
#include "engines/tuned/tiling.h"

namespace dnnshim::impl::tuned {
namespace {

// The most cells that a warp adds up in float.
constexpr int64_t kMostInFloat = 1 << 13;
constexpr int kMostWarps = kBlockThreads / 32;
#define DNNSHIM_PAIRS(count) count,
constexpr int kPairs[] = {DNNSHIM_TAP_PAIRS(DNNSHIM_PAIRS)};
#undef DNNSHIM_PAIRS

int64_t taps_in(const Problem& p) { return p[kW].count() / p[kW].dims[0] / p[kW].dims[1]; }

bool has_packed_octets(const Layout& t) { return has_packs(t, 1, kOctet); }

bool takes(const Problem& p) {
  const auto suits = [](const Layout& t) {
    return has_packed_octets(t) || nearest_format(t) == Format::channels_first;
  };
  return p.pass == Pass::dw && is_half(p.type()) && p[kX].dims[1] == p[kY].dims[1] &&
         kOctet % p[kW].dims[1] == 0 && p[kX].dims[1] >= kOctet &&
         taps_in(p) <= int64_t{2} * std::end(kPairs)[-1] && has_narrow_reach(p) && suits(p[kX]) &&
         suits(p[kY]);
}

// A flat depth axis is given to the samples, so that a box can hold several.
Problem with_samples_as_depth(Problem p) {
  if (p[kX].dims[2] > 1 || p[kY].dims[2] > 1 || conv_of(p).size[0] > 1 ||
      conv_of(p).pad_before[0] != 0) {
    return p;
  }
  for (Layout* t : {&p[kX], &p[kY]}) {
    std::swap(t->dims[0], t->dims[2]);
    std::swap(t->strides[0], t->strides[2]);
  }
  conv_of(p).stride[0] = 1;
  return p;
}

struct Division {
  int octets;    // the most in a slab
  int resident;  // blocks for each multiprocessor
};

class Boxes {
 public:
  Boxes(const Problem& p, const Division& division, int multiprocessors)
      : p_(with_samples_as_depth(p)), conv_(conv_of(p_)), packed_(has_packed_octets(p[kX])) {
    const int64_t all = ceil_div(p[kX].dims[1], kOctet);
    const int64_t sums_bytes = kOctet * p[kW].dims[1] * taps_in(p) * 4;
    const int64_t warps = std::min<int64_t>(kMostWarps, kMostShared / sums_bytes);
    args.slabs = Divisor::of(ceil_div(all, std::min<int64_t>(division.octets, warps)));
    args.octets = Divisor::of(ceil_div(all, args.slabs.value));
    // An odd number of octets spreads neighbouring cells over all banks.
    args.pitch = (args.octets.value | 1) * kOctetBytes;
    const int64_t teams = warps / args.octets.value;
    const int64_t parts = std::max(division.resident * multiprocessors / args.slabs.value, 1);
    if (!choose(parts)) return;
    describe();
    const int64_t each = std::clamp<int64_t>(kMostInFloat * teams / args.dy.count, 1,
                                             ceil_div(args.box_count, parts));
    args.parts = narrow(ceil_div(args.box_count, each));
    launch = {nullptr, int64_t{args.parts} * args.slabs.value,
              narrow(32 * teams * args.octets.value),
              narrow(std::max(shared_bytes(box_), teams * args.octets.value * sums_bytes))};
    launch.needs_ampere = true;
  }

  GroupGradientArgs args{};
  Launch launch;  // without blocks if no box is worth it

 private:
  static int64_t count(const Axes& cells) { return cells[0] * cells[1] * cells[2]; }

  // The cells of x that a box of dy reads. Each axis stops at a length that no box has room for.
  Axes reach(Axes box) const {
    for (int i = 0; i < kMaxSpatial; ++i)
      box[i] = std::min<int64_t>((box[i] - 1) * conv_.stride[i] + conv_.reach(i), kMostShared);
    return box;
  }
  int64_t shared_bytes(const Axes& box) const {
    return round_up(count(box), kCellsAtOnce) * (args.pitch + 4) + count(reach(box)) * args.pitch +
           kOctetBytes;
  }
  int64_t box_count(const Axes& box) const {
    int64_t boxes = p_[kY].dims[0];
    for (int i = 0; i < kMaxSpatial; ++i) boxes *= ceil_div(p_[kY].dims[2 + i], box[i]);
    return boxes;
  }

  // The box that takes a block the least time, counted in cells.
  bool choose(int64_t parts) {
    constexpr int64_t kWaitBytes = 8 << 10, kRowCells = 8;
    const auto moved = [&](const Axes& cells) {
      return cells[0] * cells[1] * (cells[2] + (packed_ ? 0 : kRowCells));
    };
    int64_t least = INT64_MAX;
    each_tile({p_[kY].dims[2], p_[kY].dims[3], p_[kY].dims[4]}, [&](const Axes& box) {
      if (shared_bytes(box) > kMostShared) return false;
      const int64_t time =
          ceil_div(box_count(box), parts) * (moved(box) + round_up(count(box), kCellsAtOnce) +
                                             moved(reach(box)) + kWaitBytes / args.pitch);
      if (time < least) std::tie(least, box_) = std::pair(time, box);
      return true;
    });
    // A wide dilation fills the box with cells that no tap reads.
    constexpr int64_t kMostRereads = 6;
    return least < INT64_MAX &&
           count(reach(box_)) <= kMostRereads * p_[kX].count() / p_[kY].count() * count(box_);
  }

  GroupGradientArgs::Box box_of(const Layout& t, const Axes& cells) const {
    GroupGradientArgs::Box box{};
    box.tensor = operand_of(t);
    box.packed = has_packed_octets(t);
    box.count = narrow(count(cells));
    for (int i = 0; i < kMaxSpatial; ++i) {
      box.extent[i] = narrow(t.dims[2 + i]);
      box.cells[i] = Divisor::of(cells[i]);
      box.step[i] = narrow(box_[i]);
    }
    return box;
  }

  void describe() {
    args.dy = box_of(p_[kY], box_);
    args.dy.count = narrow(round_up(args.dy.count, kCellsAtOnce));
    args.x = box_of(p_[kX], reach(box_));
    args.x.shared_at = args.dy.count * args.pitch;
    args.zeros_at = args.x.shared_at + args.x.count * args.pitch;
    args.places_at = args.zeros_at + kOctetBytes;
    int64_t bytes = args.pitch;
    for (int i = kMaxSpatial - 1; i >= 0; bytes *= args.x.cells[i--].value) {
      args.x.step[i] = narrow(box_[i] * conv_.stride[i]);
      args.x.pad[i] = narrow(conv_.pad_before[i]);
      args.size[i] = Divisor::of(conv_.size[i]);
      args.tap_bytes[i] = narrow(conv_.size[i] > 1 ? conv_.dilation[i] * bytes : 0);
      args.cell_bytes[i] = narrow(box_[i] > 1 ? conv_.stride[i] * bytes : 0);
      args.boxes[i] = Divisor::of(ceil_div(p_[kY].dims[2 + i], box_[i]));
    }
    args.box_count = narrow(box_count(box_));
    args.channels = narrow(p_[kX].dims[1]);
    args.taps = narrow(taps_in(p_));
    args.group_bits = narrow(Divisor::of(p_[kW].dims[1]).shift);
  }

  Problem p_;
  const ConvParams& conv_;
  bool packed_;
  Axes box_{};
};

StepPtr build_gradient(const Problem& p, int pairs, const GroupGradientArgs& unbound,
                       const Launch& shape, Gpu& gpu) {
  const Launch launch = gpu.prepare(Family::any_depthwise,
                                    cat("group_gradient_", pairs, "_", name_of(p.type())), shape);
  const FilterSum sum(p, unbound.parts, gpu);
  return make_step(
      "cuda (tuned filter gradient, octets)", sum.workspace(),
      [=, &gpu](const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
        GroupGradientArgs a = unbound;
        a.x.tensor.data = data[kX];
        a.dy.tensor.data = data[kY];
        a.partials = reinterpret_cast<float*>(workspace);
        gpu.launch(launch, &a, stream);
        sum.run(data, scalars, workspace, stream);
      });
}

}  // namespace

std::vector<Candidate> group_gradient_candidates(const Problem& p, Gpu& gpu) {
  if (!takes(p)) return {};
  const int pairs =
      *std::lower_bound(std::begin(kPairs), std::end(kPairs), ceil_div(taps_in(p), 2));
  // Each block ends by adding up its warps, so a small problem is better off with fewer.
  const int most = group_gradient_blocks(pairs);
  const bool fills = p[kX].bytes() + p[kY].bytes() >= gpu.rule().octet_filling_bytes;
  const int first = fills ? most : most / 2, second = fills ? most / 2 : most;
  const int octets = has_packed_octets(p[kX]) ? 2 : 1;
  std::vector<Candidate> all;
  for (const Division& division : {Division{octets, first}, {octets, second}, {2 * octets, most}}) {
    const Boxes boxes(p, division, gpu.multiprocessors());
    if (boxes.launch.blocks == 0) continue;
    append_new(all, {{cat("octets ", boxes.args.octets.value, " in ", boxes.args.parts),
                      [p, pairs, args = boxes.args, launch = boxes.launch, &gpu] {
                        return build_gradient(p, pairs, args, launch, gpu);
                      }}});
  }
  return all;
}

}  // namespace dnnshim::impl::tuned
