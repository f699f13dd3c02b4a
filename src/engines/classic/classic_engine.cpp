// cuDNN's classic API, on every version from 4 to 9.
#include <utility>

#include "engines/classic/classic.h"
#include "engines/engines.h"

namespace dnnshim::impl {
namespace {

class ClassicEngine : public Engine {
 public:
  explicit ClassicEngine(CudnnHandle& handle) : handle_(handle) {}

  EngineKind kind() const override { return EngineKind::cudnn_classic; }
  bool serves(const Problem& p) const override { return classic::row_of(p) != nullptr; }
  bool yields(const Problem& p) const override { return serves(p) && classic::row_of(p)->yields; }
  Capabilities capabilities(const Problem& p) const override {
    return classic_capabilities(handle_.level, p);
  }

  bool ranks(const Problem& p) const override { return classic::asks_advice(p); }

  std::vector<Candidate> candidates(const Problem& p) override {
    const classic::Row* const row = classic::row_of(p);
    if (row == nullptr || row->candidates == nullptr) refuse_op(p);
    if (!capabilities(p).takes(p.type())) refuse("this cuDNN has no ", name_of(p.type()));
    // Now, in case the device has none yet, so that running a plan need not make one.
    handle_.get();
    return row->candidates(handle_, p);
  }

 private:
  CudnnHandle& handle_;
};

}  // namespace

Native classic::flat_tensor(const Cudnn& cudnn, const Layout& layout, Format format) {
  Extents dims = layout.dims;
  dims[3] *= std::exchange(dims[2], 1);
  return make_tensor(cudnn, layout.type,
                     native_shape(packed(layout.type, kMaxRank, dims, format), format, false));
}

std::unique_ptr<Engine> make_classic_engine(CudnnHandle& handle) {
  return std::make_unique<ClassicEngine>(handle);
}

}  // namespace dnnshim::impl
