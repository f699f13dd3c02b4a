#include "engines/cuda/images.h"

#define DNNSHIM_EMBED(name)                        \
  asm(".pushsection .rodata\n"                     \
      ".balign 64\n"                               \
      "dnnshim_" #name                             \
      "_fatbin:\n"                                 \
      ".incbin \"" DNNSHIM_FATBIN_FOLDER "/" #name \
      ".fatbin\"\n"                                \
      ".popsection");                              \
  extern "C" __attribute__((visibility("hidden"))) const char dnnshim_##name##_fatbin[];

#ifdef DNNSHIM_PLAIN_KERNELS
DNNSHIM_EMBED(plain)
#else
constexpr const char* dnnshim_plain_fatbin = nullptr;
#define DNNSHIM_ARCHITECTURES
#endif

#ifdef DNNSHIM_TUNED_KERNELS
DNNSHIM_EMBED(channel)
DNNSHIM_EMBED(pool)
DNNSHIM_EMBED(depthwise)
DNNSHIM_EMBED(any_depthwise)
DNNSHIM_EMBED(any_pool)
DNNSHIM_EMBED(copy)
DNNSHIM_EMBED(layers)
#endif

namespace dnnshim::impl {

const void* plain_kernel_image() { return dnnshim_plain_fatbin; }

const void* tuned_kernel_image([[maybe_unused]] tuned::Family family) {
#ifdef DNNSHIM_TUNED_KERNELS
  const char* const images[] = {dnnshim_channel_fatbin,   dnnshim_pool_fatbin,
                                dnnshim_depthwise_fatbin, dnnshim_any_depthwise_fatbin,
                                dnnshim_any_pool_fatbin,  dnnshim_copy_fatbin,
                                dnnshim_layers_fatbin};
  return images[static_cast<int>(family)];
#else
  return nullptr;
#endif
}

std::vector<const void*> kernel_images() {
  using tuned::Family;
  std::vector<const void*> images{plain_kernel_image()};
  for (const Family family :
       {Family::channel, Family::pool, Family::depthwise, Family::any_depthwise, Family::any_pool,
        Family::copy, Family::layers}) {
    images.push_back(tuned_kernel_image(family));
  }
  images.erase(std::remove(images.begin(), images.end(), nullptr), images.end());
  return images;
}

bool has_machine_code_for(int architecture) {
  const std::vector<int> built{DNNSHIM_ARCHITECTURES};
  return std::any_of(built.begin(), built.end(), [&](int other) {
    return other / 10 == architecture / 10 && other <= architecture;
  });
}

}  // namespace dnnshim::impl
