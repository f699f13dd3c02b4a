// oneDNN 2 or 3, opened at run time as cuDNN is, behind one set of calls.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "core/problem.h"
#include "engines/cpu/onednn_abi.h"

namespace dnnshim::impl::host {

class OneDnn : public dnnl::Functions {
 public:
  using Object = std::shared_ptr<void>;

  // Keeps OpenMP to the calling thread while it lives. Every call below needs one: we share out
  // the work ourselves, because OpenMP's threads hang the child of a fork, spin beside ours, and
  // end the process when one cannot be made.
  class Alone {
   public:
    explicit Alone(const OneDnn& library);
    ~Alone();
    Alone(const Alone&) = delete;
    Alone& operator=(const Alone&) = delete;

   private:
    const OneDnn& library_;
    int before_ = 0;
  };

  struct Convolution {
    const void *x, *w, *bias, *y;  // descriptions; the bias may be null
    dnnl::Dims stride, gaps, pad_before, pad_after;
  };

  // Each path is tried once in a process, and "" means the usual names. Refuses if it cannot be
  // used.
  static const OneDnn& open(const std::string& path);

  const std::string& name() const { return name_; }
  // Refuses, or fails for lack of memory.
  void check(int status, const char* action) const;

  // A float tensor. Without strides, a primitive chooses its format.
  Object describe(const std::vector<int64_t>& dims, const std::vector<int64_t>& strides) const;
  // These two give a primitive's description.
  Object choose(Pass pass, const Convolution& convolution) const;
  Object choose_reorder(const void* from, const void* to) const;
  const void* argument(const Object& choice, int role) const;
  // Whether it is one of the slow implementations that oneDNN keeps as a last resort.
  bool is_fallback(const Object& choice) const;

  Object primitive(const Object& choice) const;
  Object memory(const void* description) const;
  Object stream() const;

 private:
  explicit OneDnn(const std::string& path);
  template <class Create>
  Object own(int (*destroy)(void*), const char* action, const Create& create) const;

  std::string name_;
  int major_ = 0;
  void *engine_ = nullptr, *attributes_ = nullptr;
  int (*get_threads_)() = nullptr;
  void (*set_threads_)(int) = nullptr;
};

}  // namespace dnnshim::impl::host
