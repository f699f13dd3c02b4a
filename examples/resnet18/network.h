#pragma once

#include "safetensors.h"

namespace resnet {

size_t class_count(const Safetensors& weights);

// A score for each class, from one image as preprocess() gives it.
std::vector<float> resnet18(const dnnshim::Handle& handle, const Safetensors& weights,
                            const std::vector<float>& image);

}  // namespace resnet
