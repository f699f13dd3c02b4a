#pragma once

#include <string>
#include <vector>

namespace resnet {

// The names of the classes, from a file with one on each line, or from JSON: a list, an object
// keyed by class number, or a model's config.json with one of those under "id2label".
std::vector<std::string> read_labels(const std::string& path, size_t classes);

}  // namespace resnet
