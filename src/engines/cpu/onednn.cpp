#include "engines/cpu/onednn.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/error.h"
#include "runtime/system.h"

namespace dnnshim::impl::host {
namespace {

template <class Function>
bool assign(Function*& function, void* address) {
  function = reinterpret_cast<Function*>(address);
  return address != nullptr;
}

void* open_first(const std::vector<std::string>& names) {
  std::vector<std::string> errors;
  for (const std::string& name : names) {
    if (void* const library = system::open_library(name, errors.emplace_back())) return library;
  }
  refuse("oneDNN cannot be opened (", join(errors, "; "), ")");
}

}  // namespace

OneDnn::Alone::Alone(const OneDnn& library) : library_(library) {
  if (library.set_threads_ == nullptr) return;
  before_ = library.get_threads_();
  library.set_threads_(1);
}

OneDnn::Alone::~Alone() {
  if (library_.set_threads_ != nullptr) library_.set_threads_(before_);
}

const OneDnn& OneDnn::open(const std::string& path) {
  struct Attempt {
    const OneDnn* library = nullptr;
    std::string refusal;
  };
  struct Registry {
    std::mutex mutex;
    std::map<std::string, Attempt> attempts;
  };
  // Never destroyed, since a static destructor of the program may still run an op.
  static Registry* const registry = new Registry;
  const std::lock_guard<std::mutex> lock(registry->mutex);
  Attempt& attempt = registry->attempts[path];
  if (attempt.library == nullptr && attempt.refusal.empty()) {
    try {
      attempt.library = new OneDnn(path);
    } catch (const Error& error) {
      attempt.refusal = error.what();
    }
  }
  if (attempt.library == nullptr) refuse(attempt.refusal);
  return *attempt.library;
}

OneDnn::OneDnn(const std::string& path) {
  // A second copy would have some of its calls bound to the one that the program already uses.
  const dnnl::Version* (*resident)() = nullptr;
  assign(resident, system::global_symbol("dnnl_version"));
  std::vector<std::string> names{"libdnnl.so.3", "libdnnl.so.2"};
  if (resident != nullptr) names = {cat("libdnnl.so.", resident()->major)};
  void* const library = open_first(path.empty() ? names : std::vector{path});

  const dnnl::Version* (*version)() = nullptr;
  if (!assign(version, system::find_symbol(library, "dnnl_version")))
    refuse(quote(path), " is not oneDNN");
  major_ = version()->major;
  name_ = cat("oneDNN ", major_, ".", version()->minor, ".", version()->patch);
  if (resident != nullptr && resident != version)
    refuse(name_, " would clash with the oneDNN that this program has");
  if (major_ != 2 && major_ != 3) refuse(name_, " was found; majors 2 and 3 work");

#define DNNSHIM_FIND(name, ...) assign(name, system::find_symbol(library, "dnnl_" #name));
#define DNNSHIM_NEED(name, ...) \
  DNNSHIM_FIND(name, ) if ((name) == nullptr) refuse(name_, " lacks dnnl_" #name);
  DNNSHIM_DNNL_FUNCTIONS(DNNSHIM_NEED)
  DNNSHIM_DNNL_OPTIONAL_FUNCTIONS(DNNSHIM_FIND)
  if (major_ == 2) {
    DNNSHIM_DNNL_2_FUNCTIONS(DNNSHIM_NEED)
  } else {
    DNNSHIM_DNNL_3_FUNCTIONS(DNNSHIM_NEED)
  }
#undef DNNSHIM_NEED
#undef DNNSHIM_FIND

  // The program's own OpenMP, if it has one, is the one that oneDNN was bound to.
  const auto bound = [&](const char* name) {
    void* const global = system::global_symbol(name);
    return global != nullptr ? global : system::find_symbol(library, name);
  };
  if (version()->cpu_runtime != dnnl::kSequential &&
      (version()->cpu_runtime != dnnl::kOpenMp ||
       !assign(get_threads_, bound("omp_get_max_threads")) ||
       !assign(set_threads_, bound("omp_set_num_threads")))) {
    refuse(name_, " cannot be kept to one thread; use a build for OpenMP, or a sequential one");
  }

  const Alone alone(*this);
  check(engine_create(&engine_, dnnl::kCpuEngine, 0), "start");
  check(primitive_attr_create(&attributes_), "start");
  check(primitive_attr_set_scratchpad_mode(attributes_, dnnl::kUserScratchpad), "start");
  // Or a variable in the environment could have it round float32 to fewer bits.
  if (primitive_attr_set_fpmath_mode != nullptr) {
    check(primitive_attr_set_fpmath_mode(attributes_, dnnl::kStrictMath), "start");
  }
}

void OneDnn::check(int status, const char* action) const {
  if (status == dnnl::kOutOfMemory)
    fail(Status::alloc_failed, "out of memory: ", name_, " could not ", action);
  if (status != 0) refuse(name_, " could not ", action, " (status ", status, ")");
}

template <class Create>
OneDnn::Object OneDnn::own(int (*destroy)(void*), const char* action, const Create& create) const {
  void* object = nullptr;
  check(create(&object), action);
  return Object(object, destroy);
}

OneDnn::Object OneDnn::describe(const std::vector<int64_t>& dims,
                                const std::vector<int64_t>& strides) const {
  const int rank = static_cast<int>(dims.size());
  dnnl::Dims extents{}, steps{};
  std::copy(dims.begin(), dims.end(), extents);
  std::copy(strides.begin(), strides.end(), steps);
  if (major_ == 3) {
    return own(memory_desc_destroy, "describe a tensor", [&](void** out) {
      return strides.empty()
                 ? memory_desc_create_with_tag(out, rank, extents, dnnl::kFloat, dnnl::kAnyFormat)
                 : memory_desc_create_with_strides(out, rank, extents, dnnl::kFloat, steps);
    });
  }
  Object out = std::make_shared<dnnl::Storage>();
  check(strides.empty()
            ? memory_desc_init_by_tag(out.get(), rank, extents, dnnl::kFloat, dnnl::kAnyFormat)
            : memory_desc_init_by_strides(out.get(), rank, extents, dnnl::kFloat, steps),
        "describe a tensor");
  return out;
}

OneDnn::Object OneDnn::choose(Pass pass, const Convolution& c) const {
  // A gradient wants to be shown its forward pass.
  const Object forward = pass == Pass::fwd ? nullptr : choose(Pass::fwd, c);
  const auto with_window = [&](auto function, auto... tensors) {
    return [=, &c](auto... rest) {
      return function(tensors..., c.y, c.stride, c.gaps, c.pad_before, c.pad_after, rest...);
    };
  };
  return own(primitive_desc_destroy, "take the convolution", [&](void** out) {
    using dnnl::kDirect, dnnl::kTraining;
    if (major_ == 3) {
      if (pass == Pass::fwd) {
        return with_window(convolution_forward_primitive_desc_create, out, engine_, kTraining,
                           kDirect, c.x, c.w, c.bias)(attributes_);
      }
      if (pass == Pass::dx) {
        return with_window(convolution_backward_data_primitive_desc_create, out, engine_, kDirect,
                           c.x, c.w)(forward.get(), attributes_);
      }
      return with_window(convolution_backward_weights_primitive_desc_create, out, engine_, kDirect,
                         c.x, c.w, c.bias)(forward.get(), attributes_);
    }
    dnnl::Storage op{};
    const int status =
        pass == Pass::fwd ? with_window(dilated_convolution_forward_desc_init, &op, kTraining,
                                        kDirect, c.x, c.w, c.bias)()
        : pass == Pass::dx
            ? with_window(dilated_convolution_backward_data_desc_init, &op, kDirect, c.x, c.w)()
            : with_window(dilated_convolution_backward_weights_desc_init, &op, kDirect, c.x, c.w,
                          c.bias)();
    return status != 0 ? status
                       : primitive_desc_create(out, &op, attributes_, engine_, forward.get());
  });
}

OneDnn::Object OneDnn::choose_reorder(const void* from, const void* to) const {
  return own(primitive_desc_destroy, "change a format", [&](void** out) {
    return reorder_primitive_desc_create(out, from, engine_, to, engine_, nullptr);
  });
}

const void* OneDnn::argument(const Object& choice, int role) const {
  const void* const description = primitive_desc_query_md(choice.get(), dnnl::kQueryArgument, role);
  if (description == nullptr) refuse(name_, " does not describe argument ", role);
  return description;
}

bool OneDnn::is_fallback(const Object& choice) const {
  const char* text = "";
  check(primitive_desc_query(choice.get(), dnnl::kQueryName, 0, &text), "name its choice");
  return contains(text, "ref") || contains(text, "gemm:");
}

OneDnn::Object OneDnn::primitive(const Object& choice) const {
  return own(primitive_destroy, "build a kernel",
             [&](void** out) { return primitive_create(out, choice.get()); });
}

OneDnn::Object OneDnn::memory(const void* description) const {
  return own(memory_destroy, "wrap a tensor",
             [&](void** out) { return memory_create(out, description, engine_, nullptr); });
}

OneDnn::Object OneDnn::stream() const {
  return own(stream_destroy, "make a stream",
             [&](void** out) { return stream_create(out, engine_, dnnl::kInOrder); });
}

}  // namespace dnnshim::impl::host
