// In place of libnd4j's folder ops/declarable/platform/cudnn: it offers every op of dnnshim/nd4j.h
// to libnd4j, which runs its own code for a call that dnnshim declines. See docs/nd4j.md.
#include <execution/AffinityManager.h>
#include <ops/declarable/OpRegistrator.h>
#include <ops/declarable/PlatformHelper.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dnnshim/nd4j.hpp>
#include <map>

namespace sd {
namespace ops {
namespace platforms {
namespace {

using Arrays = std::vector<const NDArray*>;

#ifdef __CUDABLAS__
constexpr auto kEngine = samediff::ENGINE_CUDA;
std::string device() { return "cuda:" + std::to_string(AffinityManager::currentDeviceId()); }
dnnshimStream_t stream_of(graph::Context& block) { return *block.launchContext()->getCudaStream(); }
void* on_device(NDArray* array) { return array->specialBuffer(); }
#else
constexpr auto kEngine = samediff::ENGINE_CPU;
std::string device() { return "cpu"; }
dnnshimStream_t stream_of(graph::Context& /*block*/) { return nullptr; }
void* on_device(NDArray* array) { return array->buffer(); }
#endif

// A handle is for one thread and one device. It keeps the plans, so it lasts.
const dnnshim::Handle& handle_for(graph::Context& block) {
  thread_local std::map<std::string, dnnshim::Handle> handles;
  const std::string name = device();
  auto found = handles.find(name);
  if (found == handles.end()) found = handles.emplace(name, dnnshim::Handle(name)).first;
  found->second.set_stream(stream_of(block));
  return found->second;
}

class DnnshimHelper final : public PlatformHelper {
  // Its type was renamed in 2021, and 0 is success in both.
  using Outcome =
      decltype(std::declval<PlatformHelper&>().invokeHelper(std::declval<graph::Context&>()));

 public:
  explicit DnnshimHelper(const char* op) : PlatformHelper(op, kEngine), op_(op) {}

  bool isUsable(graph::Context& block) override {
    std::string why;
    try {
      Arrays read, written;
      describe(block, read, written).can_run(handle_for(block), &why);
    } catch (const dnnshim::Error& error) {
      why = error.what();
    }
    static const char* const log = std::getenv("DNNSHIM_LOG");
    if (log != nullptr && std::strcmp(log, "1") == 0)
      std::fprintf(stderr, "dnnshim: libnd4j's %s %s%s\n", op_,
                   why.empty() ? "runs here" : "is left to it: ", why.c_str());
    return why.empty();
  }

  Outcome invokeHelper(graph::Context& block) override {
    Arrays read, written;
    const dnnshim::nd4j::Call call = describe(block, read, written);
    NDArray::prepareSpecialUse(written, read);
    call.run(handle_for(block));
    NDArray::registerSpecialUse(written, read);
    return Outcome{};
  }

 private:
  dnnshim::nd4j::Call describe(graph::Context& block, Arrays& read, Arrays& written) {
    dnnshim::nd4j::Call call(op_);
    call.iargs(*block.getIArguments()).targs(*block.getTArguments()).bargs(*block.getBArguments());
    for (int i = 0; i < static_cast<int>(block.width()); ++i) {
      NDArray* const array = block.array(i);
      if (array == nullptr) continue;  // an op that calls another passes an absent bias so
      // Extents, lengths and labels are read on the host.
      const bool on_host = array->isZ() || (i == 0 && takes_extents());
      on_host ? array->syncToHost() : array->syncToDevice();
      if (!on_host) read.push_back(array);
      call.input(on_host ? array->buffer() : on_device(array), array->shapeInfo());
    }
    const size_t outputs = call.output_shapes().size();
    for (int i = 0; i < static_cast<int>(outputs); ++i) {
      NDArray* const array = getZ(block, i);
      call.output(on_device(array), array->shapeInfo());
      written.push_back(array);
    }
    return call;
  }

  bool takes_extents() const {
    return std::strcmp(op_, "deconv2d_tf") == 0 || std::strcmp(op_, "conv2d_input_bp") == 0;
  }

  const char* op_;
};

// libnd4j keeps its helpers for good.
const struct Registration {
  Registration() {
    for (size_t i = 0; dnnshimNd4jGetOpName(i) != nullptr; ++i)
      OpRegistrator::getInstance().registerHelper(new DnnshimHelper(dnnshimNd4jGetOpName(i)));
  }
} kRegistration;

}  // namespace
}  // namespace platforms
}  // namespace ops
}  // namespace sd
