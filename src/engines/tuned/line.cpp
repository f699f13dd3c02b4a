// Plans the kernels that reduce lines.
#include <optional>

#include "core/checked.h"
#include "engines/tuned/line_args.h"
#include "engines/tuned/runs.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

// The most vectors that a thread adds up one after another.
constexpr int64_t kMostInTurn = 256;
constexpr int kBlockBits = 8;
static_assert(1 << kBlockBits == kBlockThreads);

struct Lines {
  int64_t outer = 1, length = 1, inner = 1;
  Type type;
  bool aligned;
};

// Empty unless the tensors are packed alike, and the axes that y lacks are neighbours.
std::optional<Lines> lines_of(const Problem& p) {
  const Layout& x = p.input();
  const Layout& y = p[kY];
  const bool back = p.pass == Pass::dx;
  if (back && !same_strides(x, p[kDx])) return {};
  Lines lines{1, 1, 1, x.type, std::min(x.alignment, (back ? p[kDx] : x).alignment) >= 16};
  int64_t in_x = 1;
  for (const Run<2>& axis : merged_axes<2>({y, x})) {
    const bool reduced = axis.strides[0] == 0 || y.count() == 1;
    if (axis.strides[1] != in_x) return {};
    if (reduced ? lines.length > 1 : axis.strides[0] != lines.inner * lines.outer) return {};
    (reduced ? lines.length : lines.length > 1 ? lines.outer : lines.inner) *= axis.extent;
    in_x *= axis.extent;
  }
  constexpr int64_t kLongest = 1 << 29;
  if (std::max(lines.length, lines.inner) > kLongest || y.count() > kLongest) return {};
  return lines;
}

int bits_for(int64_t count) { return narrow(Divisor::of(count).shift); }

struct Stage {
  LineArgs args;
  Launch launch;
  std::string kernel;
};

// `in_turn` is how many vectors a thread should take, if that leaves threads enough for the GPU.
Stage divide(const Lines& lines, const char* job, int64_t in_turn, bool may_part, Gpu& gpu) {
  const int64_t vector = 16 / size_of(lines.type);
  const bool along = lines.inner == 1;
  const int64_t lanes =
      lines.aligned && (along ? lines.length : lines.inner) % vector == 0 ? vector : 1;
  LineArgs a{};
  a.outer = lines.outer;
  a.length = narrow(along ? lines.length / lanes : lines.length);
  a.inner = narrow(along ? 1 : lines.inner / lanes);
  const int64_t busy = int64_t{4} * kBlockThreads * gpu.multiprocessors();
  const int64_t vectors = lines.outer * a.length * a.inner;
  const int64_t members = ceil_div(a.length, std::clamp<int64_t>(vectors / busy, 2, in_turn));
  // Narrow teams are longer, but not so narrow that they read half of a sector.
  a.width_bits = std::min(bits_for(a.inner), lanes > 1 ? (members > 8 ? 3 : 5) : 5);
  while (a.width_bits > (lanes > 1 ? 1 : 4) && members > kBlockThreads >> a.width_bits &&
         lines.outer * ceil_div(a.inner, 1 << a.width_bits) < int64_t{2} * gpu.multiprocessors()) {
    --a.width_bits;
  }
  a.member_bits = std::min(bits_for(members), kBlockBits - a.width_bits);
  a.tiles = Divisor::of(ceil_div(a.inner, 1 << a.width_bits));
  const int64_t each = ceil_div(a.length, 1 << a.member_bits);
  const int64_t threads = (lines.outer * a.tiles.value) << (a.width_bits + a.member_bits);
  int64_t parts = 1;
  // A second launch is worth a few rounds of loads.
  if (may_part && (each > kMostInTurn || (each > 24 && threads < busy / 2)))
    parts = std::max(std::min(ceil_div(busy, threads), each / 4), ceil_div(each, kMostInTurn));
  a.part_length = narrow(ceil_div(each, parts) << a.member_bits);
  a.parts = Divisor::of(ceil_div(a.length, a.part_length));
  a.alpha = 1;
  const Launch launch{nullptr, ceil_div(threads * a.parts.value, kBlockThreads), kBlockThreads};
  narrow(launch.blocks << (kBlockBits - a.width_bits - a.member_bits));  // the teams' numbers
  return {a, launch,
          cat("line_", job,
              lanes == 1 ? "_single_"
              : along    ? "_along_"
                         : "_across_",
              name_of(lines.type))};
}

struct Job {
  const char* kernel;
  bool absolute = false, squares = false, mean = false, skip_nan = false;
};

StepPtr build_lines(const Problem& p, const Lines& lines, const Job& job, int64_t in_turn,
                    Gpu& gpu) {
  std::vector<Stage> stages{divide(lines, job.kernel, in_turn, p.pass == Pass::fwd, gpu)};
  stages[0].args.absolute = job.absolute;
  stages[0].args.squares = job.squares;
  const Lines partial{lines.outer, stages[0].args.parts.value, lines.inner, wide_type(lines.type),
                      true};
  if (partial.length > 1) stages.push_back(divide(partial, job.kernel, in_turn, false, gpu));
  for (Stage& stage : stages) {
    stage.launch = gpu.prepare(Family::any_pool, stage.kernel, stage.launch);
    stage.args.skip_nan = job.skip_nan;
    stage.args.y_type = partial.type;
  }
  stages.back().args.y_type = p[kY].type;
  stages.back().args.root = job.squares;
  const double terms = job.mean ? static_cast<double>(lines.length) : 1;
  return make_step(
      cat("cuda (tuned ", name_of(p.op), ", lines)"),
      partial.length > 1 ? p[kY].count() * partial.length * size_of(partial.type) : 0,
      [=, &gpu](const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
        for (const Stage& stage : stages) {
          LineArgs a = stage.args;
          a.x = &stage == &stages.front() ? data[kX] : workspace;
          a.y = workspace;
          if (&stage == &stages.back()) {
            a.y = data[kY];
            a.dx = data[kDx];
            a.alpha = scalars.scaling.alpha / terms;
            a.beta = scalars.scaling.beta;
          }
          gpu.launch(stage.launch, &a, stream);
        }
      });
}

std::vector<Candidate> for_lines(const Problem& p, const Job& job, Gpu& gpu) {
  const std::optional<Lines> lines = lines_of(p);
  if (!lines) return {};
  std::vector<Candidate> all;
  for (const int64_t in_turn : {16, 8, 32}) {
    all.emplace_back(cat("lines by ", in_turn), [p, lines = *lines, job, in_turn, &gpu] {
      return build_lines(p, lines, job, in_turn, gpu);
    });
  }
  return all;
}

}  // namespace

std::vector<Candidate> global_pool_candidates(const Problem& p, Gpu& gpu) {
  if (!is_global(p)) return {};
  if (p.op == Op::avgpool) {
    return p.pass == Pass::fwd ? for_lines(p, {"sum", false, false, true}, gpu)
                               : std::vector<Candidate>();
  }
  return for_lines(
      p, {p.pass == Pass::fwd ? "maximum" : "winner", false, false, false, pool_of(p).skip_nan},
      gpu);
}

std::vector<Candidate> reduce_candidates(const Problem& p, Gpu& gpu) {
  const Reducer f = reduce_of(p).function;
  if (f != Reducer::sum && f != Reducer::mean && f != Reducer::norm1 && f != Reducer::norm2)
    return {};
  return for_lines(p, {"sum", f == Reducer::norm1, f == Reducer::norm2, f == Reducer::mean}, gpu);
}

}  // namespace dnnshim::impl::tuned
