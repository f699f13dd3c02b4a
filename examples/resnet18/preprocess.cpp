#include "preprocess.h"

#include <algorithm>
#include <cmath>

namespace resnet {
namespace {

constexpr size_t kScaledSide = 235;
constexpr float kMean[] = {0.485f, 0.456f, 0.406f};
constexpr float kDeviation[] = {0.229f, 0.224f, 0.225f};

// The Catmull-Rom cubic.
double cubic(double distance) {
  const double d = std::abs(distance);
  if (d < 1) return (1.5 * d - 2.5) * d * d + 1;
  return d < 2 ? ((-0.5 * d + 2.5) * d - 4) * d + 2 : 0;
}

// How one pixel of the result is mixed from neighbours along one axis.
struct Mix {
  size_t first;
  std::vector<double> weights;

  uint8_t of(const uint8_t* at_first, size_t step) const {
    double sum = 0.5;
    for (size_t i = 0; i < weights.size(); ++i) sum += weights[i] * at_first[i * step];
    return static_cast<uint8_t>(std::min(std::max(sum, 0.0), 255.0));
  }
};

// For the middle kSide pixels of an axis. Shrinking widens the cubic, so that detail does not
// alias.
std::vector<Mix> mixes(size_t length, size_t shorter) {
  const size_t scaled = kScaledSide * length / shorter;
  const double margin = std::nearbyint(static_cast<double>(scaled - kSide) / 2);
  const double step = static_cast<double>(length) / static_cast<double>(scaled);
  const double width = std::max(step, 1.0);
  std::vector<Mix> all(kSide);
  for (size_t i = 0; i < kSide; ++i) {
    const double centre = (margin + static_cast<double>(i) + 0.5) * step;
    Mix& mix = all[i];
    mix.first = static_cast<size_t>(std::max(std::round(centre - 2 * width), 0.0));
    const size_t end = std::min(static_cast<size_t>(std::round(centre + 2 * width)), length);
    double total = 0;
    for (size_t at = mix.first; at < end; ++at) {
      mix.weights.push_back(cubic((static_cast<double>(at) + 0.5 - centre) / width));
      total += mix.weights.back();
    }
    // In 22 bits, as in Pillow, so that each pixel rounds the way it does there.
    for (double& weight : mix.weights) weight = std::round(weight / total * (1 << 22)) / (1 << 22);
  }
  return all;
}

}  // namespace

std::vector<float> preprocess(const Image& image) {
  const size_t shorter = std::min(image.width, image.height);
  const std::vector<Mix> across = mixes(image.width, shorter), down = mixes(image.height, shorter);
  const size_t top = down.front().first;
  const size_t rows = down.back().first + down.back().weights.size() - top;

  std::vector<float> input;
  std::vector<uint8_t> narrow(rows * kSide);
  for (size_t c = 0; c < 3; ++c) {
    for (size_t y = 0; y < rows; ++y) {
      const uint8_t* const row = &image.rgb[3 * (top + y) * image.width + c];
      for (size_t x = 0; x < kSide; ++x)
        narrow[y * kSide + x] = across[x].of(row + 3 * across[x].first, 3);
    }
    for (const Mix& mix : down) {
      for (size_t x = 0; x < kSide; ++x) {
        const float value = mix.of(&narrow[(mix.first - top) * kSide + x], kSide);
        input.push_back((value / 255 - kMean[c]) / kDeviation[c]);
      }
    }
  }
  return input;
}

}  // namespace resnet
