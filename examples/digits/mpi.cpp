// Sums by NCCL if each process has a GPU of its own, and otherwise by MPI, through the host's
// memory.
#include <mpi.h>

#include <climits>
#include <exception>
#include <vector>

#include "group.h"

namespace digits {
namespace {

class MpiGroup : public Group {
 public:
  MpiGroup() {
    MPI_Init(nullptr, nullptr);
    int own = 0, all = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    MPI_Comm_size(MPI_COMM_WORLD, &all);
    rank = static_cast<size_t>(own);
    size = static_cast<size_t>(all);
    int has_gpu = take_own_gpu() ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &has_gpu, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    way = has_gpu != 0 ? "NCCL" : "MPI";
    all_reduce = {sum_on_host, this};
    if (has_gpu == 0) return;
    dnnshimNcclId_t id = {};
    if (own == 0) dnnshim::check(dnnshimNcclGetId(&id));
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
    dnnshim::check(dnnshimNcclCreate(handle, &id, own, all, &communicator_));
    all_reduce = {dnnshimNcclSum, communicator_};
  }
  // After a failure the others may be waiting for this process. mpirun ends them if it leaves
  // without a word.
  ~MpiGroup() override {
    if (std::uncaught_exception()) return;
    dnnshimNcclDestroy(communicator_);
    MPI_Finalize();
  }
  MpiGroup(const MpiGroup&) = delete;
  MpiGroup& operator=(const MpiGroup&) = delete;

 private:
  // The one with this process's number among those of its machine.
  bool take_own_gpu() {
    MPI_Comm machine = MPI_COMM_NULL;
    int local = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local);
    MPI_Comm_free(&machine);
    try {
      if (handle.info().isGpu != 0) handle = dnnshim::Handle("cuda:" + std::to_string(local));
      return handle.info().isGpu != 0;
    } catch (const dnnshim::Error&) {
      return false;
    }
  }

  static dnnshimStatus_t sum_on_host(void* user, void* values, dnnshimDataType_t type, size_t count,
                                     dnnshimStream_t /*stream*/) {
    if (count > INT_MAX) return DNNSHIM_STATUS_NOT_SUPPORTED;
    const dnnshim::Handle& own = static_cast<MpiGroup*>(user)->handle;
    const bool wide = type == DNNSHIM_DATA_DOUBLE;
    std::vector<char> host(count * (wide ? sizeof(double) : sizeof(float)));
    const dnnshimStatus_t status = dnnshimDownload(own, host.data(), values, host.size());
    if (status != DNNSHIM_STATUS_SUCCESS) return status;
    MPI_Allreduce(MPI_IN_PLACE, host.data(), static_cast<int>(count), wide ? MPI_DOUBLE : MPI_FLOAT,
                  MPI_SUM, MPI_COMM_WORLD);
    return dnnshimUpload(own, values, host.data(), host.size());
  }

  void* communicator_ = nullptr;
};

}  // namespace

std::unique_ptr<Group> join_group() { return std::unique_ptr<Group>(new MpiGroup()); }

}  // namespace digits
