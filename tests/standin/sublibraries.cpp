#include "sublibraries.h"

#include <dlfcn.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "release.h"

namespace standin {
namespace {

enum Part {
  kOpsInfer,
  kOpsTrain,
  kCnnInfer,
  kCnnTrain,
  kAdvInfer,
  kAdvTrain,
  kGraph,
  kOps,
  kCnn,
  kAdv
};

struct Sublibrary {
  const char* soname;
  unsigned needs;  // One bit per Part.
};

constexpr Sublibrary kSublibraries[] = {
    {"libcudnn_ops_infer.so.8", 0},
    {"libcudnn_ops_train.so.8", 1 << kOpsInfer},
    {"libcudnn_cnn_infer.so.8", 1 << kOpsInfer},
    {"libcudnn_cnn_train.so.8", 1 << kOpsTrain | 1 << kCnnInfer},
    {"libcudnn_adv_infer.so.8", 1 << kOpsInfer},
    {"libcudnn_adv_train.so.8", 1 << kOpsTrain | 1 << kAdvInfer},
    {"libcudnn_graph.so.9", 0},
    {"libcudnn_ops.so.9", 1 << kGraph},
    {"libcudnn_cnn.so.9", 1 << kOps},
    {"libcudnn_adv.so.9", 1 << kOps},
};

std::atomic<void*> opened[kAdv + 1];

Part part_of(const char* function) {
  const auto has = [&](const char* word) { return std::strstr(function, word) != nullptr; };
  const bool cnn = has("Convolution") || has("Cnn");
  const bool adv = has("Adv") || has("RNN") || has("CTC");
  if (since(9)) {
    if (adv) return kAdv;
    if (cnn) return kCnn;
    const bool ops = has("Ops") || has("Tensor") || has("Filter") || has("Pooling") ||
                     has("Activation") || has("BatchNorm");
    return ops ? kOps : kGraph;
  }
  const bool train = has("Train") || (has("Backward") && !has("BackwardData"));
  if (adv) return train ? kAdvTrain : kAdvInfer;
  if (cnn) return train ? kCnnTrain : kCnnInfer;
  return train ? kOpsTrain : kOpsInfer;
}

void* open_beside_us(const char* soname) {
  Dl_info self;
  if (dladdr(&kSublibraries, &self) == 0) return nullptr;
  const char* slash = std::strrchr(self.dli_fname, '/');
  const int folder = slash == nullptr ? 0 : static_cast<int>(slash + 1 - self.dli_fname);
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%.*s%s", folder, self.dli_fname, soname);
  return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

void* open_part(int part) {
  if (void* known = opened[part].load()) return known;
  for (int other = 0; other < part; ++other) {
    if ((kSublibraries[part].needs >> other & 1) != 0) open_part(other);
  }
  // A file already loaded under the name wins, as with the real library. The system's search path
  // is left out, or an installed cuDNN would make up for the file that a test removed.
  const char* soname = kSublibraries[part].soname;
  void* library = dlopen(soname, RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) library = open_beside_us(soname);
  if (library == nullptr) {
    std::fprintf(stderr, "cuDNN stand-in: cannot open %s\n", soname);
    std::abort();
  }
  opened[part].store(library);
  return library;
}

}  // namespace

void open_sublibraries(const char* function) {
  if (since(8) && !since(10)) open_part(part_of(function));
}

int forward_version_check(const char* function) {
  void* check = dlsym(open_part(part_of(function)), function);
  if (check == nullptr) std::abort();
  return reinterpret_cast<int (*)()>(check)();
}

}  // namespace standin
