// The four engines. The device or handle must outlive the engine and its steps.
#pragma once

#include "engines/engine.h"
#include "runtime/cuda_device.h"
#include "runtime/cudnn_objects.h"

namespace dnnshim::impl {

std::unique_ptr<Engine> make_graph_engine(CudnnHandle& handle, const Device& device);
std::unique_ptr<Engine> make_classic_engine(CudnnHandle& handle);
std::unique_ptr<Engine> make_cuda_engine(CudaDevice& device);
std::unique_ptr<Engine> make_cpu_engine();

std::unique_ptr<SequenceEngine> make_cudnn_sequences(CudnnHandle& handle, Device& device);

}  // namespace dnnshim::impl
