// Pooling over regions of interest.
#pragma once

#include "engines/plain/scattering.h"

namespace dnnshim {
namespace impl {

// The cells of x under one output. There are none if its region names no sample, or is not finite.
struct RegionTile {
  DNNSHIM_SHARED RegionTile(const KernelArgs& a, const Index& output) : rows{0, 0}, columns{0, 0} {
    const double number = a.t[kW].get<double>(Index{output.n, 0, 0, 0, 0});
    const bool exists = number >= 0 && number < double(a.regions.samples);
    first = Index{exists ? int64_t(number) : 0, output.c, 0, 0, 0};
    if (!exists) return;
    const bool wide = a.t[kW].type == Type::f64;
    columns = wide ? along<double>(a, output.n, 1, a.w, output.w)
                   : along<float>(a, output.n, 1, a.w, output.w);
    rows = wide ? along<double>(a, output.n, 2, a.h, output.h)
                : along<float>(a, output.n, 2, a.h, output.h);
  }

  // The borders round as they do in torchvision and MatConvNet, which work in the regions' type.
  template <class Real>
  static DNNSHIM_SHARED Range along(const KernelArgs& a, int64_t region, int value,
                                    const Axis& axis, int64_t tile) {
    const Real scale = Real(a.regions.scale);
    const double start = round(a.t[kW].get<Real>(Index{region, value, 0, 0, 0}) * scale),
                 end = round(a.t[kW].get<Real>(Index{region, value + 2, 0, 0, 0}) * scale);
    if (!(fabs(start) < 1e18 && fabs(end) < 1e18)) return Range{0, 0};
    const Real size = Real(fmax(end - start + 1, 1.0)) / Real(axis.output);
    const auto inside = [&](Real cell) {
      return int64_t(fmin(fmax(start + cell, 0.0), double(axis.input)));
    };
    return Range{inside(floor(Real(tile) * size)), inside(ceil(Real(tile + 1) * size))};
  }

  DNNSHIM_SHARED int64_t count() const { return rows.size() * columns.size(); }
  DNNSHIM_SHARED bool holds(const Index& i) const {
    return i.n == first.n && i.h >= rows.first && i.h < rows.last && i.w >= columns.first &&
           i.w < columns.last;
  }
  template <class Visit>
  DNNSHIM_SHARED void each(const Visit& visit) const {
    Index i = first;
    for (i.h = rows.first; i.h < rows.last; ++i.h) {
      for (i.w = columns.first; i.w < columns.last; ++i.w) visit(i);
    }
  }
  // The first of the largest values. Its row is -1 if none is above minus infinity.
  template <class Real>
  DNNSHIM_SHARED Real maximum(const View& x, Index& place) const {
    Real best = -INFINITY;
    place.h = -1;
    each([&](const Index& i) {
      const Real value = x.get<Real>(i);
      if (!(value > best)) return;
      best = value;
      place = i;
    });
    return best;
  }

  Index first;  // of its plane
  Range rows, columns;
};

struct RoiPool {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& o) {
    const RegionTile tile(a, o);
    Real result = 0;
    Index place = o;
    if (a.regions.average) {
      tile.each([&](const Index& i) { result += a.t[kX].get<Real>(i) / Real(tile.count()); });
    } else if (tile.count() > 0) {
      result = tile.maximum<Real>(a.t[kX], place);
    }
    put_result(a, a.t[kY], o, result);
  }
};

// Each cell searches all the tiles, so this is for checks, and for half types without workspace.
struct GatherRegions {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    Real sum = 0;
    Index o = i, place = i;
    for (o.n = 0; o.n < a.regions.count; ++o.n) {
      for (o.h = 0; o.h < a.h.output; ++o.h) {
        for (o.w = 0; o.w < a.w.output; ++o.w) {
          const RegionTile tile(a, o);
          if (!tile.holds(i)) continue;
          if (!a.regions.average) tile.maximum<Real>(a.t[kX], place);
          if (place.h == i.h && place.w == i.w)
            sum += a.t[kY].get<Real>(o) / Real(a.regions.average ? tile.count() : 1);
        }
      }
    }
    put_result(a, a.t[kDx], i, sum);
  }
};

struct SpreadRegions : Scattering {
  template <class Real>
  static DNNSHIM_SHARED void spread(const KernelArgs& a, const Index& o) {
    const RegionTile tile(a, o);
    const Real dy = Real(a.alpha) * a.t[kY].get<Real>(o);
    Real* const dx = static_cast<Real*>(a.t[kDx].data);
    if (a.regions.average)
      return tile.each(
          [&](const Index& i) { add_to(dx + a.t[kDx].offset(i), dy / Real(tile.count())); });
    Index place = o;
    tile.maximum<Real>(a.t[kX], place);
    if (place.h >= 0) add_to(dx + a.t[kDx].offset(place), dy);
  }

  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& channel, const Index& r,
                                   const Sums&) {
    if (a.t[kDx].type == Type::f64) return spread<double>(a, merged(channel, r));
    spread<float>(a, merged(channel, r));
  }
};

}  // namespace impl
}  // namespace dnnshim
