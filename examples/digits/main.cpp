// Trains a small convolutional network on handwritten digits, on the GPU or else on the CPU.
// Usage: dnnshim-digits [SEED], or mpirun -n 3 dnnshim-digits-mpi [SEED]
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>

#include "dataset.h"
#include "network.h"

namespace digits {
namespace {

constexpr size_t kBatch = 32;
constexpr size_t kEpochs = 10;
constexpr float kLearningRate = 0.05f;  // at the start; it falls in a line to 0
constexpr size_t kShown = 4;

// Each process has a part of every batch. The parts may differ, and the first is never empty.
size_t share_before(size_t rank, const Group& group) {
  return (kBatch * rank + group.size - 1) / group.size;
}
size_t share_of(const Group& group) {
  return share_before(group.rank + 1, group) - share_before(group.rank, group);
}

// Plans have one shape, so a short last batch is filled up from the start.
std::vector<float> batch_at(const std::vector<Image>& images, size_t first, size_t count) {
  std::vector<float> batch;
  for (size_t i = first; i < first + count; ++i) {
    const Image& image = images[i % images.size()];
    batch.insert(batch.end(), image.pixels.begin(), image.pixels.end());
  }
  return batch;
}

void train(Network& network, const Group& group, std::vector<Image> images, Random random) {
  const auto start = std::chrono::steady_clock::now();
  const size_t batches = images.size() / kBatch, share = share_of(group);
  for (size_t epoch = 0; epoch < kEpochs; ++epoch) {
    random.shuffle(images);
    const float rate = kLearningRate * static_cast<float>(kEpochs - epoch) / kEpochs;
    float loss = 0;
    for (size_t batch = 0; batch < batches; ++batch) {
      const size_t first = batch * kBatch + share_before(group.rank, group);
      const std::vector<float> logarithms = network.forward(batch_at(images, first, share));
      // The loss is minus the logarithm of the right class's probability.
      std::vector<float> gradient(logarithms.size());
      for (size_t i = 0; i < share; ++i) {
        const size_t right = i * kClasses + images[first + i].label;
        loss -= logarithms[right];
        gradient[right] = -rate / kBatch;
      }
      network.learn(gradient);
    }
    if (group.rank > 0) continue;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("epoch %2zu/%zu  loss %.4f  %4.1f s\n", epoch + 1, kEpochs,
                loss / static_cast<float>(batches * share), elapsed.count());
    std::fflush(stdout);
  }
}

std::vector<size_t> predict(Network& network, const std::vector<Image>& images, size_t count) {
  std::vector<size_t> labels;
  while (labels.size() < images.size()) {
    const std::vector<float> scores = network.infer(batch_at(images, labels.size(), count));
    for (auto row = scores.begin(); row != scores.end(); row += kClasses) {
      labels.push_back(std::max_element(row, row + kClasses) - row);
    }
  }
  labels.resize(images.size());
  return labels;
}

void print_device(const dnnshimDeviceInfo_t& info) {
  const int version = info.cudnnVersion;
  if (version == 0) {
    std::printf("device: %s, without cuDNN\n", info.name);
  } else {
    std::printf("device: %s, cuDNN %d.%d.%d\n", info.name, version / 10000, version / 100 % 100,
                version % 100);
  }
}

// Side by side, with two characters to a pixel so that they come out square.
void print_samples(const std::vector<Image>& images, const std::vector<size_t>& predicted) {
  for (size_t row = 0; row < kSide; ++row) {
    std::string line;
    for (size_t i = 0; i < kShown; ++i) {
      for (size_t column = 0; column < kSide; ++column) {
        line.append(2, " .+#@"[std::lround(images[i].pixels[row * kSide + column] * 4)]);
      }
      line += "    ";
    }
    std::printf("\n%s", line.c_str());
  }
  std::printf("\n");
  for (size_t i = 0; i < kShown; ++i) {
    std::printf("predicted %zu, is %zu   ", predicted[i], images[i].label);
  }
  std::printf("\n\n");
}

void run(uint64_t seed) {
  const std::unique_ptr<Group> group = join_group();
  const Dataset data = load_dataset();
  if (group->rank == 0) {
    print_device(group->handle.info());
    if (group->all_reduce.sum != nullptr)
      std::printf("processes: %zu, summing by %s\n", group->size, group->way);
    std::printf("training on %zu images, testing on %zu others\n", data.train.size(),
                data.test.size());
  }

  const dnnshim::Options same = dnnshim::Options().pad_same();
  Network network(*group, {share_of(*group), 1, kSide, kSide}, Random(seed));
  network.conv(16, 3, same).batchnorm().relu();
  network.conv(32, 3, same).batchnorm().relu().maxpool(2);
  network.conv(64, 3, same).batchnorm().relu().maxpool(2);
  network.conv(kClasses, 2).bias().logsoftmax();  // the window covers the 2 x 2 cells that are left
  train(network, *group, data.train, Random(~seed));
  if (group->rank > 0) return;

  const std::vector<size_t> predicted = predict(network, data.test, share_of(*group));
  print_samples(data.test, predicted);
  double correct = 0;
  for (size_t i = 0; i < predicted.size(); ++i) correct += predicted[i] == data.test[i].label;
  std::printf("test accuracy: %.1f%%\n", 100 * correct / static_cast<double>(predicted.size()));
}

}  // namespace
}  // namespace digits

int main(int argc, char** argv) {
  const std::string seed = argc > 1 ? argv[1] : "1";
  if (argc > 2 || seed.empty() || seed.size() > 18 ||
      seed.find_first_not_of("0123456789") != std::string::npos) {
    std::fprintf(stderr, "usage: dnnshim-digits [SEED], where SEED has 1 to 18 digits\n");
    return 2;
  }
  try {
    digits::run(std::stoull(seed));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "dnnshim-digits: %s\n", error.what());
    return 1;
  }
}
