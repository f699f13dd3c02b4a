#include "engines/cpu/padded.h"

#include "core/checked.h"

namespace dnnshim::impl::host {

Padded::Padded(const Layout& source, const std::array<Range, kMaxSpatial>& touched)
    : source_(source), copy_(source) {
  double cells = static_cast<double>(source.dims[1]);
  for (int i = 0; i < kMaxSpatial; ++i) {
    margin_[2 + i] = std::max<int64_t>(-touched[i].first, 0);
    copy_.dims[2 + i] = margin_[2 + i] + std::max(touched[i].last, source.dims[2 + i]);
    cells *= static_cast<double>(copy_.dims[2 + i]);
  }
  needed_ = copy_.dims != source.dims;
  if (!needed_) return;
  if (cells > 1e12) refuse("one sample with its padding would have ", cells, " cells");
  const bool last = source.dims[1] > 1 && nearest_format(source) == Format::channels_last;
  if (last) order_ = {0, 2, 3, 4, 1};
  copy_.type = wide_type(source.type);
  int64_t stride = 1;
  for (int i = kMaxRank - 1; i >= 0; --i) {
    copy_.strides[order_[i]] = stride;
    if (i > 0) stride *= copy_.dims[order_[i]];
  }
}

// A line runs along the innermost axis.
template <class Real>
void Padded::fill_lines(const void* source, Real* copy, int64_t first, int64_t last) const {
  const int along = order_.back();
  const int64_t length = copy_.dims[along], step = source_.strides[along];
  Extents index{};
  for (int64_t i = kMaxRank - 2, rest = first; i >= 0; --i) {
    index[order_[i]] = rest % copy_.dims[order_[i]];
    rest /= copy_.dims[order_[i]];
  }
  for (int64_t line = first; line < last; ++line) {
    Real* const to = copy + line * length;
    std::fill_n(to, length, Real(0));
    bool real = true;
    int64_t at = 0;
    for (int i = 0; i < kMaxRank - 1 && real; ++i) {
      const int64_t cell = index[order_[i]] - margin_[order_[i]];
      real = cell >= 0 && cell < source_.dims[order_[i]];
      if (real) at += cell * source_.strides[order_[i]];
    }
    if (real && step == 1 && source_.type == copy_.type) {
      std::copy_n(static_cast<const Real*>(source) + at, source_.dims[along], to + margin_[along]);
    } else if (real) {
      for (int64_t i = 0; i < source_.dims[along]; ++i) {
        to[margin_[along] + i] = load<Real>(source, source_.type, at + i * step);
      }
    }
    for (int i = kMaxRank - 2; i >= 0 && ++index[order_[i]] == copy_.dims[order_[i]]; --i) {
      index[order_[i]] = 0;
    }
  }
}

void* Padded::fill(Cpu& cpu, void* source, int64_t samples, char* space) const {
  if (!needed_) return source;
  const int64_t cells = samples * copy_.strides[0];
  cpu.threads.run_ranges(cells / copy_.dims[order_.back()], static_cast<double>(cells),
                         [&](int64_t first, int64_t last) {
                           if (copy_.type == Type::f64)
                             return fill_lines(source, reinterpret_cast<double*>(space), first,
                                               last);
                           fill_lines(source, reinterpret_cast<float*>(space), first, last);
                         });
  int64_t origin = 0;
  for (int i = 2; i < kMaxRank; ++i) origin += margin_[i] * copy_.strides[i];
  return space + origin * size_of(copy_.type);
}

}  // namespace dnnshim::impl::host
