// Sums and maxima of lines. Every order is fixed, so a result always repeats.
#pragma once

#include "engines/tuned/line_args.h"
#include "engines/tuned/real.cuh"

namespace dnnshim::impl::tuned {

template <class Real>
struct LineSum {
  Real value;

  static DNNSHIM_SHARED LineSum none() { return {0}; }
  DNNSHIM_SHARED void add(const LineArgs& a, Real term, int /*place*/) {
    value += (a.absolute ? fabs(term) : term) * (a.squares ? term : 1);
  }
  DNNSHIM_SHARED void join(const LineArgs& /*a*/, const LineSum& other) { value += other.value; }
  DNNSHIM_SHARED LineSum exchanged(int distance) const { return {exchange(value, distance)}; }
};

template <class Real>
struct LineMaximum {
  Real value;

  static DNNSHIM_SHARED LineMaximum none() { return {minus_infinity()}; }
  DNNSHIM_SHARED void add(const LineArgs& a, Real term, int /*place*/) {
    value = a.skip_nan ? fmax(value, term) : strict_max(value, term);
  }
  DNNSHIM_SHARED void join(const LineArgs& a, const LineMaximum& other) { add(a, other.value, 0); }
  DNNSHIM_SHARED LineMaximum exchanged(int distance) const { return {exchange(value, distance)}; }
};

// The first of equal maxima, or the last NaN unless those are skipped.
template <class Real>
struct LineWinner {
  Real value;
  int place;  // -1 if there is none

  static DNNSHIM_SHARED LineWinner none() { return {minus_infinity(), -1}; }
  // For a later place than any so far.
  DNNSHIM_SHARED void add(const LineArgs& a, Real term, int at) {
    if (is_nan(term) ? !a.skip_nan : term > value || place < 0) *this = {term, at};
  }
  DNNSHIM_SHARED void join(const LineArgs& a, LineWinner other) {
    if (other.place < place) {
      const LineWinner later = *this;
      *this = other;
      other = later;
    }
    if (other.place >= 0) add(a, other.value, other.place);
  }
  DNNSHIM_SHARED LineWinner exchanged(int distance) const {
    return {exchange(value, distance), exchange(place, distance)};
  }
};

// With kAlong, a vector's lanes are neighbours on one line, and otherwise they have a line each.
template <template <class> class Kind, class T, int kLanes, bool kAlong>
class Lines {
 public:
  static DNNSHIM_SHARED void forward(const LineArgs& a) {
    if (a.parts.value > 1) launch_dependents();
    const Lines team(a);
    if (!team.exists_ || team.member_ > 0) return;
    const int64_t first = (team.outer_ * a.parts.value + team.part_) * a.inner + team.column_;
    DNNSHIM_UNROLL
    for (int i = 0; i < kLines; ++i) {
      const Real value = team.totals_[i].value;
      View{a.y, a.y_type, {1, 0, 0, 0, 0}}.put(Index{first * kLines + i, 0, 0, 0, 0},
                                               a.root ? Real(sqrt(value)) : value, a.alpha, a.beta);
    }
  }

  // The winner gets the gradient.
  static DNNSHIM_SHARED void backward(const LineArgs& a) {
    const Lines team(a);
    if (!team.exists_) return;
    const auto beta = static_cast<Real>(a.beta);
    Real gradients[kLines];
    DNNSHIM_UNROLL
    for (int i = 0; i < kLines; ++i) {
      const int64_t line = (team.outer_ * a.inner + team.column_) * kLines + i;
      gradients[i] = static_cast<Real>(a.alpha) * widen(static_cast<const T*>(a.y)[line]);
    }
    Vector* const line = static_cast<Vector*>(a.dx) + team.start(a);
    DNNSHIM_BY_TWO
    for (int at = team.member_; at < a.length; at += 1 << a.member_bits) {
      Vector& cell = line[int64_t{at} * a.inner];
      Vector values = beta != 0 ? cell : Vector{};
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        const bool won = team.totals_[lane % kLines].place == place_of(at, lane);
        values[lane] =
            rounded<T>((won ? gradients[lane % kLines] : 0) + beta * widen(values[lane]));
      }
      cell = values;
    }
  }

 private:
  using Real = RealOf<T>;
  using Total = Kind<Real>;
  using Vector = Lanes<T, kLanes>;
  static constexpr int kLines =
      kAlong ? 1 : kLanes;  // NOLINT(bugprone-branch-clone): both may be 1

  static DNNSHIM_SHARED int place_of(int at, int lane) { return kAlong ? at * kLanes + lane : at; }
  DNNSHIM_SHARED int64_t start(const LineArgs& a) const {
    return outer_ * a.length * a.inner + column_;
  }

  // Leaves each thread of a team with its totals.
  DNNSHIM_SHARED explicit Lines(const LineArgs& a) {
    const int team_bits = a.width_bits + a.member_bits;
    int team = block_index() * (kBlockThreads >> team_bits) + (thread_index() >> team_bits);
    member_ = (thread_index() >> a.width_bits) & ((1 << a.member_bits) - 1);
    column_ = (a.tiles.peel(team) << a.width_bits) + (thread_index() & ((1 << a.width_bits) - 1));
    part_ = a.parts.peel(team);
    outer_ = team;
    exists_ = outer_ < a.outer && column_ < a.inner;
    DNNSHIM_UNROLL
    for (int i = 0; i < kLines; ++i) totals_[i] = Total::none();
    if (exists_) add_own(a);
    join_team(a, 1 << team_bits);
  }

  DNNSHIM_SHARED void add_own(const LineArgs& a) {
    constexpr int kAtOnce = kLanes > 1 ? 4 : 8;
    const Vector* const line = static_cast<const Vector*>(a.x) + start(a);
    const int step = 1 << a.member_bits;
    const int last = least(a.length, (part_ + 1) * a.part_length);
    DNNSHIM_ROLLED
    for (int first = part_ * a.part_length + member_; first < last; first += kAtOnce * step) {
      Vector vectors[kAtOnce];
      DNNSHIM_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        if (first + i * step >= last) break;
        vectors[i] = line[int64_t{first + i * step} * a.inner];
      }
      DNNSHIM_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        if (first + i * step >= last) break;
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane)
          totals_[lane % kLines].add(a, widen(vectors[i][lane]), place_of(first + i * step, lane));
      }
    }
  }

  DNNSHIM_SHARED void join_team(const LineArgs& a, int threads) {
    DNNSHIM_ROLLED
    for (int distance = 1 << a.width_bits; distance < least(threads, 32); distance *= 2) {
      DNNSHIM_UNROLL
      for (int i = 0; i < kLines; ++i) totals_[i].join(a, totals_[i].exchanged(distance));
    }
    if (threads <= 32) return;
    __shared__ Total shared[kLines][kBlockThreads];
    DNNSHIM_UNROLL
    for (int i = 0; i < kLines; ++i) {
      shared[i][thread_index()] = totals_[i];
      totals_[i] = Total::none();
    }
    __syncthreads();
    DNNSHIM_ROLLED
    for (int warp = 0; warp < threads; warp += 32) {
      const int other = (thread_index() & -threads) + warp + thread_index() % 32;
      DNNSHIM_UNROLL
      for (int i = 0; i < kLines; ++i) totals_[i].join(a, shared[i][other]);
    }
  }

  int64_t outer_;
  int part_, column_, member_;
  bool exists_;
  Total totals_[kLines];
};

}  // namespace dnnshim::impl::tuned
