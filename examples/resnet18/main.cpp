// Names what a photograph shows, with ResNet-18, on the GPU or else on the CPU.
#include <cerrno>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>

#include "labels.h"
#include "network.h"
#include "preprocess.h"

namespace resnet {
namespace {

constexpr size_t kShown = 5;
constexpr const char* kUsage =
    "usage: dnnshim-resnet18 WEIGHTS IMAGE [--labels FILE] [--logits FILE]";
constexpr const char* kHelp =
    "  WEIGHTS   model.safetensors of timm's resnet18.a1_in1k\n"
    "  IMAGE     a photograph: JPEG, PNG or binary PPM\n"
    "  --labels  the names of the classes: one on each line, or a config.json with id2label\n"
    "  --logits  writes every class's score to this file, one on each line\n";

struct Arguments {
  std::vector<std::string> files;
  std::map<std::string, std::string> options;
};

Arguments parse(const std::vector<std::string>& words) {
  Arguments parsed;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const std::string name = word.substr(0, word.find('='));
    if (word.compare(0, 2, "--") != 0) {
      parsed.files.push_back(word);
    } else if (name != "--labels" && name != "--logits") {
      throw std::runtime_error(name + " is not an option; " + kUsage);
    } else if (name == word && i + 1 == words.size()) {
      throw std::runtime_error(name + " needs a file; " + kUsage);
    } else {
      parsed.options[name] = name == word ? words[++i] : word.substr(name.size() + 1);
    }
  }
  if (parsed.files.size() != 2) {
    throw std::runtime_error("it takes 2 files, not " + std::to_string(parsed.files.size()) + "; " +
                             kUsage);
  }
  return parsed;
}

void write_logits(const std::string& path, const std::vector<float>& logits) {
  FILE* const file = std::fopen(path.c_str(), "w");
  for (size_t i = 0; file != nullptr && i < logits.size(); ++i)
    std::fprintf(file, "%.9g\n", logits[i]);
  const bool written = file != nullptr && std::ferror(file) == 0;
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    throw std::runtime_error("'" + path + "' cannot be written: " + std::strerror(errno));
  }
}

void print_best(const std::vector<float>& logits, const std::vector<std::string>& labels) {
  std::vector<size_t> order(logits.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return logits[a] > logits[b]; });
  const auto odds = [&](size_t i) { return std::exp(double{logits[i]} - logits[order[0]]); };
  double total = 0;
  for (const size_t i : order) total += odds(i);
  order.resize(std::min(order.size(), kShown));
  for (const size_t i : order) {
    const std::string name = labels.empty() ? "" : "  " + labels[i];
    std::printf("%5.1f%%  class %3zu%s\n", 100 * odds(i) / total, i, name.c_str());
  }
}

void run(const Arguments& arguments) {
  const Safetensors weights(arguments.files[0]);
  const std::vector<float> image = preprocess(read_image(arguments.files[1]));
  const std::map<std::string, std::string>& options = arguments.options;
  std::vector<std::string> labels;
  if (options.count("--labels") > 0)
    labels = read_labels(options.at("--labels"), class_count(weights));

  const std::vector<float> logits = resnet18(dnnshim::Handle(), weights, image);
  for (const float logit : logits) {
    if (!std::isfinite(logit))
      weights.file().fail("gives scores that are not finite; it is damaged");
  }
  if (options.count("--logits") > 0) write_logits(options.at("--logits"), logits);
  print_best(logits, labels);
  if (labels.empty())
    std::fprintf(stderr, "--labels FILE gives the classes their names; see --help\n");
}

}  // namespace
}  // namespace resnet

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  for (const std::string& word : words) {
    if (word != "-h" && word != "--help") continue;
    std::printf("%s\n\n%s", resnet::kUsage, resnet::kHelp);
    return 0;
  }
  resnet::run(resnet::parse(words));
} catch (const std::exception& error) {
  std::fprintf(stderr, "dnnshim-resnet18: %s\n", error.what());
  return 2;
}
