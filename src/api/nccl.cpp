// dnnshim/nccl.h
#include "runtime/nccl.h"

#include "api/request.h"

using namespace dnnshim::impl;

dnnshimStatus_t dnnshimNcclSum(void* communicator, void* values, dnnshimDataType_t type,
                               size_t count, dnnshimStream_t stream) {
  return guarded(__func__, [&] {
    if (communicator == nullptr) reject("the communicator is null");
    const Nccl& nccl = Nccl::get();
    nccl.check(nccl.all_reduce(values, values, count, Nccl::type_of(element_type_from(type)),
                               Nccl::kSum, communicator, stream),
               "ncclAllReduce");
  });
}

dnnshimStatus_t dnnshimNcclGetId(dnnshimNcclId_t* id) {
  return guarded(__func__, [&] {
    Nccl::Id made{};
    need(id, "the place for the id");
    Nccl::get().check(Nccl::get().get_id(&made), "ncclGetUniqueId");
    std::copy_n(made.bytes, sizeof made, id->bytes);
  });
}

dnnshimStatus_t dnnshimNcclCreate(dnnshimHandle_t handle, const dnnshimNcclId_t* id, int rank,
                                  int processes, void** communicator) {
  return guarded(__func__, [&] {
    Device& device = context_of(handle).device();
    if (!device.is_gpu()) reject("the handle is on the CPU; NCCL needs one on a GPU");
    if (rank < 0 || rank >= processes)
      reject("the rank is ", rank, " of ", processes, " processes; ranks count from 0");
    Nccl::Id given{};
    std::copy_n(need(id, "the id").bytes, sizeof given, given.bytes);
    void*& out = need(communicator, "the place for the communicator");
    void* made = nullptr;
    const DeviceScope scope(device);
    Nccl::get().check(Nccl::get().create(&made, processes, given, rank), "ncclCommInitRank");
    out = made;
  });
}

dnnshimStatus_t dnnshimNcclDestroy(void* communicator) {
  return guarded(__func__, [&] {
    if (communicator != nullptr)
      Nccl::get().check(Nccl::get().destroy(communicator), "ncclCommDestroy");
  });
}
