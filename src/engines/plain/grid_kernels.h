// The spatial transformer. Channel 0 of a grid goes across, and channel 1 down.
#pragma once

#include "engines/plain/scattering.h"

namespace dnnshim {
namespace impl {

struct AffineMap {
  // What column `column` of a matrix multiplies at this cell of the grid.
  template <class Real>
  static DNNSHIM_SHARED Real factor(const KernelArgs& a, int64_t column, const Index& cell) {
    if (column == 2) return 1;
    const int64_t i = column == 0 ? cell.w : cell.h, extent = column == 0 ? a.w.output : a.h.output;
    if (extent == 1) return a.unit_at_start ? -1 : 0;
    return Real(2 * i + 1 - extent) / Real(a.align_corners ? extent - 1 : extent);
  }
};

struct MakeGrid : AffineMap {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    Real sum = 0;
    for (int k = 0; k < 3; ++k)
      sum += a.t[kX].get<Real>(Index{i.n, i.c, 0, 0, k}) * factor<Real>(a, k, i);
    put_result(a, a.t[kY], i, sum);
  }
};

struct MatrixGradient : Reduction, AffineMap {
  static const int kSums = 1;

  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& m, const Index& r, Sums& sums) {
    sums.of[0] += a.t[kY].get<double>(Index{m.n, m.c, 0, r.h, r.w}) * factor<double>(a, m.w, r);
  }
  static DNNSHIM_SHARED void publish(const KernelArgs& a, const Index& m, const Sums& sums) {
    a.t[kDx].put(m, sums.of[0], a.alpha, a.beta);
  }
};

// Where a coordinate falls on an axis of x: `share` of the way from cell `low` to the next.
template <class Real, class Int = int64_t>
struct Between {
  DNNSHIM_SHARED Between(Real coordinate, Int cells, bool align_corners)
      : extent(cells), step(Real(align_corners ? cells - 1 : cells) / 2) {
    const Real place = coordinate * step + Real(cells - 1) / 2;
    const bool is_near = place >= -1 && place < Real(cells);  // which NaN is not
    share = is_near ? place - floor(place) : 0;
    low = is_near ? Int(floor(place)) : -2;
  }
  // For the cell `low`, or with `side` 1 the next.
  DNNSHIM_SHARED bool exists(int side) const { return low + side >= 0 && low + side < extent; }
  DNNSHIM_SHARED Real weight(int side) const { return side == 1 ? share : 1 - share; }

  Int extent;
  Real step;  // in cells, for a unit of the coordinate
  Real share;
  Int low;
};

// The four cells of x round an output's place.
template <class Real>
struct Corners {
  DNNSHIM_SHARED Corners(const KernelArgs& a, const Index& output)
      : across(a.t[kW].get<Real>(Index{output.n, 0, 0, output.h, output.w}), a.w.input,
               a.align_corners),
        down(a.t[kW].get<Real>(Index{output.n, 1, 0, output.h, output.w}), a.h.input,
             a.align_corners) {}

  DNNSHIM_SHARED bool exists(int corner) const {
    return down.exists(corner / 2) && across.exists(corner % 2);
  }
  DNNSHIM_SHARED Real weight(int corner) const {
    return down.weight(corner / 2) * across.weight(corner % 2);
  }
  DNNSHIM_SHARED Index cell(int64_t n, int64_t c, int corner) const {
    return Index{n, c, 0, down.low + corner / 2, across.low + corner % 2};
  }
  DNNSHIM_SHARED Real value(const View& x, int64_t n, int64_t c, int corner) const {
    return exists(corner) ? x.get<Real>(cell(n, c, corner)) : 0;
  }

  Between<Real> across, down;
};

struct SampleGrid {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& o) {
    const Corners<Real> corners(a, o);
    Real sum = 0;
    for (int k = 0; k < 4; ++k) sum += corners.weight(k) * corners.value(a.t[kX], o.n, o.c, k);
    put_result(a, a.t[kY], o, sum);
  }
};

struct GridGradient {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& g) {
    const Corners<Real> corners(a, g);
    Real slopes[4];
    for (int k = 0; k < 4; ++k) {
      slopes[k] = g.c == 0 ? (k % 2 == 1 ? corners.across.step : -corners.across.step) *
                                 corners.down.weight(k / 2)
                           : (k / 2 == 1 ? corners.down.step : -corners.down.step) *
                                 corners.across.weight(k % 2);
    }
    Real sum = 0;
    for (int64_t c = 0; c < a.group_inputs; ++c) {
      Real slope = 0;
      for (int k = 0; k < 4; ++k) slope += slopes[k] * corners.value(a.t[kX], g.n, c, k);
      sum += slope * a.t[kY].get<Real>(Index{g.n, c, 0, g.h, g.w});
    }
    put_result(a, a.t[kDz], g, sum);
  }
};

// Each cell searches the whole grid, so this is for checks, and for half types without workspace.
struct GatherSamples {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    Real sum = 0;
    Index o = i;
    for (o.h = 0; o.h < a.h.output; ++o.h) {
      for (o.w = 0; o.w < a.w.output; ++o.w) {
        const Corners<Real> corners(a, o);
        const int64_t row = i.h - corners.down.low, column = i.w - corners.across.low;
        if (row < 0 || row > 1 || column < 0 || column > 1) continue;
        sum += corners.weight(int(row * 2 + column)) * a.t[kY].get<Real>(o);
      }
    }
    put_result(a, a.t[kDx], i, sum);
  }
};

struct ScatterSamples : Scattering {
  template <class Real>
  static DNNSHIM_SHARED void scatter(const KernelArgs& a, const Index& o) {
    const Corners<Real> corners(a, o);
    const Real dy = Real(a.alpha) * a.t[kY].get<Real>(o);
    for (int k = 0; k < 4; ++k) {
      if (!corners.exists(k)) continue;
      add_to(static_cast<Real*>(a.t[kDx].data) + a.t[kDx].offset(corners.cell(o.n, o.c, k)),
             corners.weight(k) * dy);
    }
  }

  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& plane, const Index& r,
                                   const Sums&) {
    if (a.t[kDx].type == Type::f64) return scatter<double>(a, merged(plane, r));
    scatter<float>(a, merged(plane, r));
  }
};

}  // namespace impl
}  // namespace dnnshim
