#include "runtime/nccl.h"

#include "core/error.h"
#include "runtime/system.h"

namespace dnnshim::impl {

const Nccl& Nccl::get() {
  static const Nccl opened = [] {
    std::string error;
    void* const library = system::open_library("libnccl.so.2", error);
    if (library == nullptr)
      fail(Status::not_initialized, "NCCL cannot be opened (", error,
           "); install it, or add its folder to LD_LIBRARY_PATH");
    Nccl nccl{};
    const auto find = [&](auto& function, const char* name) {
      function =
          reinterpret_cast<std::decay_t<decltype(function)>>(system::find_symbol(library, name));
      if (function == nullptr)
        fail(Status::not_initialized, "libnccl.so.2 has no ", name, "; reinstall NCCL");
    };
    find(nccl.get_id, "ncclGetUniqueId");
    find(nccl.create, "ncclCommInitRank");
    find(nccl.destroy, "ncclCommDestroy");
    find(nccl.all_reduce, "ncclAllReduce");
    find(nccl.error_string, "ncclGetErrorString");
    return nccl;
  }();
  return opened;
}

int Nccl::type_of(Type type) {
  constexpr int kByType[] = {7, 6, 9, 8, 2, 4};
  return kByType[static_cast<int>(type)];
}

void Nccl::check(int result, const char* function) const {
  if (result != 0) fail(Status::execution_failed, function, " failed: ", error_string(result));
}

}  // namespace dnnshim::impl
