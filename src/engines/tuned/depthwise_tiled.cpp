// Cuts a depthwise convolution into tiles, and its filter into chunks.
#include <cmath>
#include <cstdlib>
#include <utility>

#include "engines/tuned/depthwise.h"
#include "engines/tuned/depthwise_tiled_args.h"
#include "engines/tuned/runs.h"
#include "engines/tuned/tiling.h"

namespace dnnshim::impl::tuned {
namespace {

// The most jobs that a thread adds up in float.
constexpr int64_t kMostInFloat = 256;

// An axis that has a stride or a dilation, but not both, in the terms of phases.
struct Phased {
  int64_t source_phases, result_phases;
  int64_t classes;  // taps this far apart read neighbouring cells of one phase
  bool backwards;   // each phase of the result has its own class
  int64_t source_origin, result_origin;
  int64_t size, patch;
  int64_t reach = 0;  // the cells of a phase that a job reads past its patch
  int64_t patches;    // along the whole axis

  Phased(const FilterAxis& axis, int64_t patch_length)
      : source_phases(int64_t{axis.up} * axis.dilation),
        result_phases(int64_t{axis.down.value} * axis.dilation),
        classes(int64_t{axis.up} * axis.down.value),
        backwards(axis.down.value > 1),
        source_origin(floor_div(axis.down.value - 1 - axis.pad, axis.down.value)),
        result_origin(axis.down.value * (source_origin - 1) + axis.pad + 1),
        size(axis.size),
        patch(patch_length),
        patches(ceil_div(axis.result - result_origin, result_phases * patch)) {}

  int64_t taps_in(int64_t tap_class) const {
    return std::max<int64_t>(ceil_div(size - tap_class, classes), 0);
  }
  int64_t lists() const { return backwards ? classes : 1; }
  // The classes whose taps a job of that list adds, as the first and the one past the last.
  std::pair<int64_t, int64_t> classes_of(int64_t list) const {
    if (backwards) return {classes - 1 - list, classes - list};
    return {0, std::min(classes, size)};
  }
};

struct Kernel {
  int rows, columns;  // of a patch
  int down, across;   // the most taps in a chunk; 0 for any
};

// The one that does the least work on taps that the filter lacks.
Kernel kernel_for(const Depthwise& d) {
#define DNNSHIM_FILTER(rows, columns, widest) {rows, columns, (rows) == 1 ? 1 : 0, widest},
#define DNNSHIM_GRADIENT(rows, columns, down, across) {rows, columns, down, across},
  static const std::vector<Kernel> filters{DNNSHIM_TILED_FILTERS(DNNSHIM_FILTER)};
  static const std::vector<Kernel> gradients{DNNSHIM_TILED_GRADIENTS(DNNSHIM_GRADIENT)};
#undef DNNSHIM_FILTER
#undef DNNSHIM_GRADIENT
  const int64_t down = Phased(d.axes[1], 1).taps_in(0), across = Phased(d.axes[2], 1).taps_in(0);
  Kernel best{};
  double least = HUGE_VAL;
  for (const Kernel& k : d.sums ? gradients : filters) {
    const int64_t step = int64_t{k.across} / kTilePack * kTilePack;
    if (across > k.across && step == 0) continue;
    const int64_t chunk_rows = k.down > 0 ? k.down : down;
    const int64_t chunk_columns = d.sums ? k.across : std::min<int64_t>(k.across, across);
    const int64_t chunks = ceil_div(down, chunk_rows) *
                           (across > k.across ? ceil_div(across - k.across, step) + 1 : 1);
    // Shared memory gives a float in the time of four multiplications.
    const int64_t reads =
        (k.rows + chunk_rows - 1) * round_up(k.columns + chunk_columns - 1, 4) * 4;
    const int64_t products =
        (d.sums ? chunks * chunk_rows * chunk_columns : down * across) * k.rows * k.columns;
    const double cost = static_cast<double>(chunks * reads + products + 100) *
                        static_cast<double>(Phased(d.axes[1], k.rows).patches) *
                        static_cast<double>(Phased(d.axes[2], k.columns).patches);
    if (cost < least) std::tie(best, least) = std::pair(k, cost);
  }
  return best;
}

struct Division {
  int threads;
  int shared_bytes;  // the most
  int waves;         // blocks for each multiprocessor
};

// A tile, in patches along each axis, and in samples.
struct Shape {
  Axes patches;
  int64_t samples;
};

class TiledPlan {
 public:
  TiledPlan(const Depthwise& d, Gpu& gpu)
      : d_(d),
        gpu_(gpu),
        kernel_(kernel_for(d)),
        axes_{{d.axes[0], 1}, {d.axes[1], kernel_.rows}, {d.axes[2], kernel_.columns}} {
    const Phased& w = axes_[2];
    weight_pitch_ = round_up(w.taps_in(0), kTilePack);
    weights_ = d.sums ? 0 : axes_[0].size * axes_[1].size * w.classes * weight_pitch_;
    source_packs_ = has_packs(d.problem[d.source], 4, kTilePack);
    result_packs_ = has_packs(d.problem[d.result], 4, kTilePack);
    stores_directly_ = !d.sums && kernel_.columns == kTilePack && w.result_phases == 1 &&
                       !axes_[0].backwards && !axes_[1].backwards && result_packs_;
    if (d.args.taps <= INT16_MAX && weights_ <= INT16_MAX) list_chunks();
  }

  std::optional<Candidate> candidate(const Division& division) const {
    if (chunks_.empty() || chunks_.size() > kMostChunks) return {};
    const std::optional<Shape> shape = cheapest(division);
    if (!shape) return {};
    TiledArgs a{};
    Launch launch{nullptr, d_.args.channels, division.threads,
                  lay_out(*shape, division.threads, a)};
    set_jobs(*shape, a);
    set_chunks(a);
    const int64_t groups = sample_groups(*shape, division);
    a.sample_step = narrow(groups * shape->samples);
    const double parts = tiles(*shape) * static_cast<double>(groups);
    if (parts * d_.args.channels > INT32_MAX) return {};
    launch.blocks *= static_cast<int64_t>(parts);
    if (d_.sums) {
      const int sums = kernel_.down * kernel_.across;
      a.teams = Teams::of(static_cast<int>(chunks_.size()), sums, launch.threads, true);
      a.members = Divisor::of(a.teams.members);
      launch.shared_bytes =
          std::max(launch.shared_bytes, Teams::shared_bytes(sums, launch.threads));
    }
    return depthwise_candidate(
        d_, "tiles",
        cat("tiles ", shape->samples, "x", extents_text(shape->patches.data(), kMaxSpatial), " by ",
            launch.threads, " in ", groups),
        d_.sums ? cat("tiled_filter_dw_", kernel_.down, "_", kernel_.across)
                : cat("tiled_filter_", kernel_.rows, "_", kernel_.across),
        launch, a, static_cast<int64_t>(parts), gpu_);
  }

 private:
  // Taps of one class along each axis, from the `first` of that class.
  struct Chunk {
    Axes tap_class, first;
    int64_t down, across;
  };

  void list_chunks() {
    if (product([&](int i) { return axes_[i].lists(); }) > kMostChunks) return;
    const int64_t lists = axes_[0].lists() * axes_[1].lists() * axes_[2].lists();
    for (int64_t list = 0; list < lists; ++list) {
      const auto [d0, d1] = axes_[0].classes_of(list / axes_[2].lists() / axes_[1].lists());
      const auto [h0, h1] = axes_[1].classes_of(list / axes_[2].lists() % axes_[1].lists());
      const auto [w0, w1] = axes_[2].classes_of(list % axes_[2].lists());
      for (int64_t d = d0; d < d1; ++d) {
        for (int64_t h = h0; h < h1; ++h) {
          for (int64_t w = w0; w < w1; ++w) cut_class({d, h, w});
        }
      }
      list_ends_.push_back(chunks_.size());
    }
  }

  // A chunk starts at a whole pack, so only the last of a row can be of another width.
  void cut_class(const Axes& tap_class) {
    const int64_t rows = axes_[1].taps_in(tap_class[1]), columns = axes_[2].taps_in(tap_class[2]);
    const int64_t down = kernel_.down > 0 ? kernel_.down : rows;
    for (int64_t slice = 0; slice < axes_[0].taps_in(tap_class[0]); ++slice) {
      for (int64_t row = 0; row < rows; row += down) {
        for (int64_t column = 0; column < columns && chunks_.size() <= kMostChunks;) {
          const int64_t left = columns - column;
          const int64_t across =
              left <= kernel_.across ? left : int64_t{kernel_.across} / kTilePack * kTilePack;
          chunks_.push_back({tap_class, {slice, row, column}, std::min(down, rows - row), across});
          const int64_t read = d_.sums ? kernel_.across : across;
          axes_[0].reach = std::max(axes_[0].reach, slice);
          axes_[1].reach = std::max(axes_[1].reach, row + down - 1);
          axes_[2].reach = std::max(axes_[2].reach, round_up(column + read - 1, kTilePack));
          column += across;
        }
      }
    }
  }

  // Cells of a tile along an axis.
  int64_t source_length(const Shape& s, int i) const {
    return axes_[i].source_phases * (s.patches[i] * axes_[i].patch + axes_[i].reach);
  }
  int64_t result_length(const Shape& s, int i) const {
    return axes_[i].result_phases * s.patches[i] * axes_[i].patch;
  }
  template <class Length>
  static double product(const Length& length, int axes = kMaxSpatial) {
    double all = 1;
    for (int i = 0; i < axes; ++i) all *= static_cast<double>(length(i));
    return all;
  }
  double jobs(const Shape& s) const {
    return product([&](int i) { return s.patches[i] * axes_[i].result_phases; });
  }
  double tiles(const Shape& s) const {
    return product([&](int i) { return ceil_div(axes_[i].patches, s.patches[i]); });
  }
  double bytes_per_sample(const Shape& s) const {
    const auto source = [&](int i) { return source_length(s, i); };
    const auto result = [&](int i) { return stores_directly_ ? 0 : result_length(s, i); };
    return 4 * (product(source) + product(result)) + sizeof(TileJob) * jobs(s) +
           sizeof(TileRow) * (product(source, 2) + product(result, 2));
  }

  // How many blocks share the samples at one place.
  int64_t sample_groups(const Shape& s, const Division& division) const {
    const int64_t all = ceil_div(d_.args.samples, s.samples);
    const double wanted =
        1.0 * division.waves * gpu_.multiprocessors() / d_.args.channels / tiles(s);
    double each = static_cast<double>(all) / wanted;
    if (d_.sums) {
      const double for_thread = jobs(s) * static_cast<double>(s.samples) *
                                static_cast<double>(chunks_.size()) / division.threads;
      each = std::min(each, kMostInFloat / std::max(for_thread, 1.0));
    }
    return ceil_div(all, static_cast<int64_t>(std::clamp(each, 1.0, static_cast<double>(all))));
  }

  // Roughly the instructions that the busiest multiprocessor issues.
  double cost(const Shape& s, const Division& division) const {
    const auto samples = static_cast<double>(s.samples);
    const auto source = [&](int i) {
      return std::min<int64_t>(source_length(s, i), d_.axes[i].source);
    };
    const auto result = [&](int i) {
      return std::min<int64_t>(result_length(s, i), d_.axes[i].result);
    };
    const double moving =
        7 * product(source) + 5 * product(result) + 100 * (product(source, 2) + product(result, 2));
    const double teams = d_.sums ? static_cast<double>(chunks_.size()) : 1;
    const double at_once = std::floor(division.threads / teams);
    // Threads that wait for the last round cost less than those that work.
    const double rounded =
        (3 * std::ceil(samples * jobs(s) / at_once) * at_once + samples * jobs(s)) / 4;
    const double taps = d_.args.taps / static_cast<double>(list_ends_.size());
    const double tile =
        samples * moving + 150.0 * division.threads +
        40.0 * static_cast<double>(source(2) + result(2)) * (source_packs_ ? 1 : 4) +
        rounded * (60 * teams + 1.3 * taps * kernel_.rows * kernel_.columns);
    const int64_t groups = sample_groups(s, division);
    const auto each = static_cast<double>(ceil_div(ceil_div(d_.args.samples, s.samples), groups));
    const double block =
        each * tile + 300.0 * division.threads + samples * (bytes_per_sample(s) / 4 + 80 * jobs(s));
    const double blocks = tiles(s) * static_cast<double>(groups) * d_.args.channels;
    return block * (blocks / gpu_.multiprocessors() + 256.0 / division.threads);
  }

  std::optional<Shape> cheapest(const Division& division) const {
    const auto room = static_cast<double>(division.shared_bytes - 4 * weights_ - 64);
    // A tile's samples are found with 32-bit offsets, beside those within a sample.
    const int64_t apart = std::max(std::abs(d_.args.source.n), std::abs(d_.args.result.n));
    const auto most = static_cast<double>(
        std::min<int64_t>(d_.args.samples, (1 << 30) / std::max<int64_t>(apart, 1) + 1));
    std::optional<Shape> best;
    double least = HUGE_VAL;
    each_tile({axes_[0].patches, axes_[1].patches, axes_[2].patches}, [&](const Axes& patches) {
      Shape s{patches, 1};
      const auto fitting = static_cast<int64_t>(std::min(most, room / bytes_per_sample(s)));
      if (fitting <= 0) return false;
      int64_t tried = 0;
      for (const int64_t samples : {fitting, ceil_div(fitting * 2, 3), ceil_div(fitting, 3)}) {
        s.samples = ceil_div(d_.args.samples, ceil_div(d_.args.samples, samples));
        if (std::exchange(tried, s.samples) == s.samples) continue;
        const double estimate = cost(s, division);
        if (estimate < least) std::tie(best, least) = std::pair(s, estimate);
      }
      return true;
    });
    return best;
  }

  // The split of a block's threads that copies a tile in the fewest rounds.
  static void share_rows(TileSide& side, int64_t samples, int threads) {
    const auto length = [&](int i) { return int64_t{std::min(side.length[i], side.extent[i])}; };
    const int64_t rows = samples * length(0) * length(1);
    const bool straddles = side.length[2] < side.extent[2] && side.origin[2] % kTilePack != 0;
    const int64_t packs =
        side.packs ? ceil_div(length(2), kTilePack) + (straddles ? 1 : 0) : length(2);
    int64_t least = INT64_MAX;
    for (int64_t turns = ceil_div(packs, threads), last = turns + 4; turns < last; ++turns) {
      const int64_t across = ceil_div(packs, turns);
      const int64_t rounds = turns * (ceil_div(rows, threads / across) + 3);
      if (rounds >= least) continue;
      least = rounds;
      side.across = Divisor::of(across);
      side.down = narrow(threads / across);
    }
  }

  // Returns the bytes of shared memory.
  int lay_out(const Shape& s, int threads, TiledArgs& a) const {
    a.all = d_.args;
    a.type = d_.problem.type();
    a.channels = Divisor::of(d_.args.channels);
    a.samples = narrow(s.samples);
    a.stores_directly = stores_directly_;
    for (int i = 0; i < kMaxSpatial; ++i) {
      const Phased& axis = axes_[i];
      a.tiles[i] = Divisor::of(ceil_div(axis.patches, s.patches[i]));
      a.source.extent[i] = d_.axes[i].source;
      a.source.origin[i] = narrow(axis.source_origin);
      a.source.advance[i] = narrow(axis.source_phases * s.patches[i] * axis.patch);
      a.source.length[i] = narrow(source_length(s, i));
      a.result.extent[i] = d_.axes[i].result;
      a.result.origin[i] = narrow(axis.result_origin);
      a.result.advance[i] = a.result.length[i] = narrow(result_length(s, i));
    }
    a.source.phases = Divisor::of(axes_[2].source_phases);
    a.result.phases = Divisor::of(axes_[2].result_phases);
    a.source.packs = source_packs_;
    a.result.packs =
        result_packs_ && (a.tiles[2].value == 1 || a.result.origin[2] % kTilePack == 0);
    int bytes = 0;
    const auto take = [&](int64_t more) {
      return std::exchange(bytes, bytes + narrow(round_up(more, 16)));
    };
    for (TileSide* side : {&a.source, &a.result}) {
      side->pitch[2] = side->length[2] / side->phases.value;
      side->pitch[1] = side->length[2];
      side->pitch[0] = side->length[1] * side->pitch[1];
      side->sample_pitch = side->length[0] * side->pitch[0];
      share_rows(*side, s.samples, threads);
      if (side == &a.result && stores_directly_) continue;
      side->cells = take(s.samples * side->sample_pitch * 4);
      side->rows = take(s.samples * side->length[0] * side->length[1] * int64_t{sizeof(TileRow)});
    }
    a.jobs = static_cast<int>(jobs(s));
    a.jobs_at = take(s.samples * a.jobs * int64_t{sizeof(TileJob)});
    a.weights_at = take(weights_ * 4);
    return bytes;
  }

  // From a cell of the source's tile to the next of its phase.
  int64_t unit_pitch(const TiledArgs& a, int i) const {
    return i == 2 ? 1 : axes_[i].source_phases * a.source.pitch[i];
  }

  void set_jobs(const Shape& s, TiledArgs& a) const {
    int64_t lists = 1;
    for (int i = kMaxSpatial - 1; i >= 0; --i) {
      const Phased& axis = axes_[i];
      a.patches[i] = Divisor::of(s.patches[i]);
      a.phases[i] = Divisor::of(axis.result_phases);
      a.patch_source[i] = narrow(axis.patch * unit_pitch(a, i));
      a.phase_source[i] = axis.backwards ? 0 : a.source.pitch[i];
      a.phase_list[i] = axis.backwards ? narrow(lists) : 0;
      lists *= axis.lists();
    }
    a.source_row = narrow(unit_pitch(a, 1));
  }

  void set_chunks(TiledArgs& a) const {
    const Phased& w = axes_[2];
    const int64_t row = d_.sums ? w.size : w.classes * weight_pitch_;
    a.weight_columns = Divisor::of(weight_pitch_);
    a.weight_phases = Divisor::of(w.classes);
    a.weight_rows = Divisor::of(axes_[1].size);
    a.filter_columns = narrow(w.size);
    a.weights = narrow(weights_);
    a.weight_row = narrow(axes_[1].classes * row);
    for (size_t i = 0; i < list_ends_.size(); ++i)
      a.lists[i + 1] = static_cast<uint8_t>(list_ends_[i]);
    // Each number is an index into shared memory or into the taps, and so fits 16 bits.
    const auto small = [](int64_t value) { return static_cast<int16_t>(value); };
    TileChunk* out = a.chunks;
    for (const Chunk& chunk : chunks_) {
      int64_t source = 0;
      Axes tap{};
      for (int i = 0; i < kMaxSpatial; ++i) {
        source += chunk.first[i] * unit_pitch(a, i) +
                  (axes_[i].backwards ? 0 : chunk.tap_class[i] * a.source.pitch[i]);
        tap[i] = chunk.tap_class[i] + chunk.first[i] * axes_[i].classes;
      }
      const int64_t column = d_.sums ? tap[2] : chunk.tap_class[2] * weight_pitch_ + chunk.first[2];
      *out++ = {small(source), small(chunk.down), small(chunk.across),
                small((tap[0] * axes_[1].size + tap[1]) * row + column)};
    }
  }

  const Depthwise& d_;
  Gpu& gpu_;
  Kernel kernel_;
  Phased axes_[3];
  int64_t weight_pitch_, weights_;
  bool source_packs_, result_packs_, stores_directly_;
  std::vector<Chunk> chunks_;
  std::vector<size_t> list_ends_;
};

}  // namespace

std::vector<Candidate> tiled_candidates(const Depthwise& d, Gpu& gpu) {
  for (const FilterAxis& axis : d.axes) {
    if (axis.dilation > 1 && axis.up * axis.down.value > 1) return {};
  }
  const auto list = [d, &gpu](std::initializer_list<Division> divisions) {
    const TiledPlan plan(d, gpu);
    std::vector<Candidate> all;
    for (const Division& division : divisions) {
      if (std::optional<Candidate> candidate = plan.candidate(division))
        append_new(all, {std::move(*candidate)});
    }
    return all;
  };
  // Finding a tile takes tens of microseconds, and only tuning needs more than one.
  std::vector<Candidate> first = list({{128, 36 << 10, 12}});
  first.push_back(deferred([list] {
    return list({{256, 48 << 10, 8},
                 {128, 24 << 10, 12},
                 {128, 48 << 10, 8},
                 {256, 48 << 10, 3},
                 {128, 36 << 10, 5}});
  }));
  return first;
}

}  // namespace dnnshim::impl::tuned
