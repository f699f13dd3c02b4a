#pragma once

#include "image.h"

namespace resnet {

constexpr size_t kSide = 224;

// The network's input, 3 x kSide x kSide, prepared as the weights were evaluated: the shorter side
// is scaled to 235 pixels, the middle is cut out, and the colours are normalised.
std::vector<float> preprocess(const Image& image);

}  // namespace resnet
