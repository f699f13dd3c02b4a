#include "ops/backend.h"

#include "engines/engines.h"
#include "runtime/cudnn_loader.h"

namespace dnnshim::impl {
namespace {

// The release that last gave a winner's name another meaning. Entries of earlier ones go unused.
constexpr const char* kWinnersSince = "0.1.0";

}  // namespace

Backend::Backend(const Settings& settings) : settings_(settings) {
  const DeviceChoice choice = settings.device;
  const bool open = choice.kind == DeviceChoice::any;
  const bool only_cpu = settings.engines == std::vector{EngineKind::cpu};
  if (choice.kind == DeviceChoice::cpu || (open && (only_cpu || Driver::get().gpu_count == 0))) {
    if (open && !only_cpu) settings.note(cat("no GPU: ", Driver::get().absence));
    device_ = std::make_shared<HostDevice>();
    make_engines(nullptr);
    return;
  }
  const std::shared_ptr<CudaDevice> gpu = CudaDevice::open(choice.index);
  device_ = gpu;
  make_engines(settings.wants_cudnn() ? &choose_cudnn(settings, gpu->info()) : nullptr);
}

Backend::Backend(Settings settings, std::shared_ptr<Device> device, const Cudnn* cudnn)
    : settings_(std::move(settings)), device_(std::move(device)) {
  // A stand-in is for tests, which should meet the detours of a measured rule.
  if (!device_->is_gpu()) device_->set_rule(rule_for(90));
  make_engines(cudnn);
}

Backend::~Backend() {
  if (callers_ != nullptr) callers_->trim(true);
}

void Backend::set_allocator(const Allocator& allocator) {
  std::unique_ptr<BlockCache> next;
  if (allocator.allocate != nullptr) {
    next = std::make_unique<BlockCache>(*device_, allocator);
    next->set_limit(settings_.scratch_limit);
  }
  if (callers_ != nullptr) callers_->trim(true);
  callers_ = std::move(next);
}

SequenceEngine& Backend::sequences() {
  if (sequences_ == nullptr)
    sequences_ = handle_ ? make_cudnn_sequences(*handle_, *device_) : own_->make_sequences();
  if (sequences_ == nullptr)
    refuse("recurrent networks and CTC need cuDNN on a GPU, and this handle was made without it");
  return *sequences_;
}

std::string Backend::place() const {
  std::string place = device_->name();
  if (!handle_) return place;
  const CudnnLevel& level = handle_->level;
  place += cat(" with cuDNN ", version_text(level.loaded));
  if (level.offered != level.loaded) {
    place += cat(" held to ", major_of(level.offered), ".", level.offered / 100 % 100);
  }
  return level.blocked.text.empty() ? place : cat(place, " without ", level.blocked.text);
}

void Backend::make_engines(const Cudnn* cudnn) {
  const DeviceScope scope(*device_);
  device_->set_scratch_limit(settings_.scratch_limit);
  if (cudnn != nullptr) {
    const int offered = std::min(cudnn->version(), settings_.ceiling);
    handle_.emplace(
        device_->native_handles(), *cudnn,
        CudnnLevel{cudnn->version(), offered, device_->architecture(), settings_.blocked});
    if (offers_graph(handle_->level) && cudnn->BackendExecute) {
      all_.push_back(make_graph_engine(*handle_, *device_));
    }
    if (offers_classic(handle_->level)) {
      all_.push_back(make_classic_engine(*handle_));
      movers_.push_back(all_.back().get());
    }
  }
  all_.push_back(device_->is_gpu() ? make_cuda_engine(static_cast<CudaDevice&>(*device_))
                                   : make_cpu_engine());
  own_ = all_.back().get();
  movers_.insert(movers_.begin(), own_);

  std::vector<std::string> available;
  for (const auto& engine : all_) {
    available.emplace_back(name_of(engine->kind()));
    if (settings_.engines.empty() && engine->is_trusted()) allowed_.push_back(engine.get());
  }
  for (const EngineKind kind : settings_.engines) {
    for (const auto& engine : all_) {
      if (engine->kind() == kind) allowed_.push_back(engine.get());
    }
  }
  if (allowed_.empty()) {
    fail(Status::not_initialized, "DNNSHIM_ENGINES names no engine that runs on the ", place(),
         "; use ", alternatives(available));
  }
  settings_.note(cat("running on the ", place()));
  tuning_ = std::make_unique<Tuning>(
      device_->winners(),
      cat(place(), ", ", device_->multiprocessors(), " multiprocessors, dnnshim ", kWinnersSince));
}

}  // namespace dnnshim::impl
