// The queries for a convolution's algorithm and workspace. Their outputs are set even when they
// fail, since some programs check no status.
#include <cstring>

#include "core/checked.h"
#include "dropin/advice.h"
#include "dropin/passing.h"
#include "dropin/timing_results.h"

using namespace dnnshim::dropin;

namespace {

int64_t limit_of(size_t bytes) { return static_cast<int64_t>(std::min<size_t>(bytes, kMaxBytes)); }

// The plans that the numbers of one convolution stand for.
class Numbers {
 public:
  Numbers(Context& context, const DialectConv& call, const Context::Offer* offer = nullptr)
      : context_(context), call_(call), offer_(offer) {}

  PlanPtr plan(int number) const {
    return context_.prepare(call_.preview(context_, number).problem, offer_);
  }

  int best(const Wish& wish) const {
    const int usual = call_.advise(context_, wish);
    const PlanPtr advised = plan(usual);
    // A number that allows results to vary can be faster. The data gradient has only 0, and the
    // filter gradient's 3 is not advised for timing once it has run untimed.
    const int varying = call_.op.pass == DNNSHIM_PASS_DX ? 0 : 3;
    if (call_.op.pass == DNNSHIM_PASS_FORWARD || usual == varying || (varying != 0 && !wish.timed))
      return usual;
    const PlanPtr free = plan(varying);
    if (free->first_choice == advised->first_choice ||
        (wish.workspace_limit != kDefaultWorkspace &&
         workspace_of(*free, varying) > static_cast<size_t>(wish.workspace_limit)))
      return usual;
    if (!wish.timed) return varying;
    const double time = context_.microseconds(*advised, offer_);
    return context_.microseconds(*free, offer_, time) < 0.95 * time ? varying : usual;
  }

 private:
  Context& context_;
  const DialectConv& call_;
  const Context::Offer* offer_;
};

void choose(void* handle, const Shapes& shapes, int preference, size_t limit, int* algorithm) {
  need(algorithm, "algo") = 0;
  if (preference < 0 || preference > dnn::CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT) {
    reject("preference ", preference, " is not from 0 to 2");
  }
  if (preference == dnn::CONVOLUTION_FWD_NO_WORKSPACE) limit = 0;
  const bool unlimited = preference == dnn::CONVOLUTION_FWD_PREFER_FASTEST;
  try {
    const DialectConv call(shapes);
    const int best = Numbers(Lease(handle).context(), call)
                         .best({unlimited ? kDefaultWorkspace : limit_of(limit)});
    *algorithm = unlimited || limit >= kMemoryAlignment ? best : 0;
  } catch (const PassOn&) {
    *algorithm = 1;  // the one that int8 has, in every version
  }
}

struct Results {
  int capacity;
  int* count;
  void* entries;

  size_t room() const { return static_cast<size_t>(capacity); }
  void fill(const std::vector<TimingResult>& results) const {
    const size_t size = major_of(dialect()) < 6 ? kShortTimingResult : sizeof(TimingResult);
    for (size_t i = 0; i < results.size(); ++i) {
      std::memcpy(static_cast<char*>(entries) + size * i, &results[i], size);
    }
    give(count, static_cast<int>(results.size()));
  }
};

// What FindEx was given.
struct Given {
  const void *x, *w, *y;
  void* workspace;
  size_t bytes;
};

// Every number of the pass, as programs expect of cuDNN's lists.
std::vector<int> in_order(Pass pass, int best, size_t room) {
  std::vector<int> numbers = numbers_with_workspace(pass);
  numbers.push_back(0);
  const auto first = std::find(numbers.begin(), numbers.end(), best);
  std::rotate(numbers.begin(), first, first + 1);
  numbers.resize(std::min(numbers.size(), room));
  return numbers;
}

TimingResult result_for(const Shapes& shapes, int number, int status, float time, size_t memory) {
  return {number,
          status,
          time,
          memory,
          names_deterministic(shapes.pass, number) ? 1 : 0,
          as<Convolution>(shapes.convolution).math,
          {}};
}

std::vector<TimingResult> results_for(Context& context, const Shapes& shapes, bool timed,
                                      const Given* given, size_t room) {
  const Given tensors = given != nullptr ? *given : Given{};
  const DialectConv call(shapes, {tensors.x, tensors.w, tensors.y});
  const Context::Offer offered{call.request({}).data, {tensors.workspace, tensors.bytes}};
  const Context::Offer* const offer = given != nullptr ? &offered : nullptr;
  const Numbers numbers(context, call, offer);
  const int64_t limit = given == nullptr               ? kDefaultWorkspace
                        : tensors.workspace == nullptr ? 0
                                                       : limit_of(tensors.bytes);
  Timings timings(context, offer);
  std::vector<TimingResult> results;
  for (const int number : in_order(shapes.pass, numbers.best({limit, timed}), room)) {
    const PlanPtr plan = numbers.plan(number);
    results.push_back(result_for(shapes, number, 0, timed ? timings.milliseconds(*plan) : -1,
                                 workspace_of(*plan, number)));
  }
  return results;
}

void list(const char* function, void* handle, const Shapes& shapes, bool timed, const Results& out,
          const Given* given) {
  if (timed) need(out.count, "returnedAlgoCount");
  give(out.count, 0);
  if (out.capacity < (timed ? 1 : 0) || out.entries == nullptr)
    reject("there is no room for results");
  if (given != nullptr && (given->x == nullptr || given->w == nullptr || given->y == nullptr)) {
    reject("the address of a tensor is null");
  }
  tensor_of(&as<Tensor>(shapes.x), "x");
  tensor_of(&as<Filter>(shapes.w), "w");
  tensor_of(&as<Tensor>(shapes.y), "y");
  const Lease lease(handle);
  try {
    out.fill(results_for(lease.context(), shapes, timed, given, out.room()));
  } catch (const Error& error) {
    // cuDNN then succeeds, with a list in which every algorithm has failed.
    if (error.status() != Status::not_supported && !(timed && error.status() == Status::bad_param))
      throw;
    std::vector<TimingResult> results;
    for (const int number : in_order(shapes.pass, 0, out.room())) {
      results.push_back(result_for(shapes, number, status_number(error.status()), -1, 0));
    }
    out.fill(results);
    report(record_failure(function, error.status(), error.what()));
  }
}

int answer(const char* function, void* handle, const Shapes& shapes, bool timed, const Results& out,
           const Given* given = nullptr) {
  return entry(function, [&] { list(function, handle, shapes, timed, out, given); });
}

int translated(int status, const Results& out) {
  if (status != 0) return status;
  // Without a place for the count, only the first entry is known to have been written.
  const int count = out.count != nullptr ? *out.count : std::min(out.capacity, 1);
  return entry("cudnnFind", [&] { translate_results(out.entries, count); });
}

void measure(void* handle, const Shapes& shapes, int algorithm, size_t* bytes) {
  need(bytes, "sizeInBytes") = 0;
  const DialectConv call(shapes);
  *bytes = workspace_of(*Numbers(Lease(handle).context(), call).plan(algorithm), algorithm);
}

void count_algorithms(void* handle, Pass pass, int* count) {
  handle_of(handle);
  need(count, "count") = algorithm_count(pass);
}

}  // namespace

int ours_GetConvolutionForwardAlgorithm(void* handle, void* xDesc, void* wDesc, void* convDesc,
                                        void* yDesc, int preference, size_t memoryLimitInBytes,
                                        int* algo) {
  return entry(__func__, [&] {
    choose(handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}, preference, memoryLimitInBytes,
           algo);
  });
}

int ours_GetConvolutionForwardAlgorithmMaxCount(void* handle, int* count) {
  return entry(__func__, [&] { count_algorithms(handle, Pass::fwd, count); });
}

int ours_GetConvolutionForwardAlgorithm_v7(void* handle, void* srcDesc, void* filterDesc,
                                           void* convDesc, void* destDesc, int requestedAlgoCount,
                                           int* returnedAlgoCount, void* perfResults) {
  const int status = answer(__func__, handle, {Pass::fwd, srcDesc, filterDesc, destDesc, convDesc},
                            false, {requestedAlgoCount, returnedAlgoCount, perfResults});
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_GetConvolutionForwardAlgorithm_v7_700(
                        handle, srcDesc, filterDesc, convDesc, destDesc, requestedAlgoCount,
                        returnedAlgoCount, perfResults),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_FindConvolutionForwardAlgorithm(void* handle, void* xDesc, void* wDesc, void* convDesc,
                                         void* yDesc, int requestedAlgoCount,
                                         int* returnedAlgoCount, void* perfResults) {
  const int status = answer(__func__, handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}, true,
                            {requestedAlgoCount, returnedAlgoCount, perfResults});
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_FindConvolutionForwardAlgorithm_400(handle, xDesc, wDesc, convDesc,
                                                               yDesc, requestedAlgoCount,
                                                               returnedAlgoCount, perfResults),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_FindConvolutionForwardAlgorithmEx(void* handle, void* xDesc, const void* x, void* wDesc,
                                           const void* w, void* convDesc, void* yDesc, void* y,
                                           int requestedAlgoCount, int* returnedAlgoCount,
                                           void* perfResults, void* workSpace,
                                           size_t workSpaceSizeInBytes) {
  const Given given{x, w, y, workSpace, workSpaceSizeInBytes};
  const int status = answer(__func__, handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}, true,
                            {requestedAlgoCount, returnedAlgoCount, perfResults}, &given);
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_FindConvolutionForwardAlgorithmEx_500(
                        handle, xDesc, x, wDesc, w, convDesc, yDesc, y, requestedAlgoCount,
                        returnedAlgoCount, perfResults, workSpace, workSpaceSizeInBytes),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_GetConvolutionForwardWorkspaceSize(void* handle, void* xDesc, void* wDesc, void* convDesc,
                                            void* yDesc, int algo, size_t* sizeInBytes) {
  return entry(__func__, [&] {
    measure(handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}, algo, sizeInBytes);
  });
}

int ours_GetConvolutionBackwardDataAlgorithm(void* handle, void* wDesc, void* dyDesc,
                                             void* convDesc, void* dxDesc, int preference,
                                             size_t memoryLimitInBytes, int* algo) {
  return entry(__func__, [&] {
    choose(handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}, preference, memoryLimitInBytes,
           algo);
  });
}

int ours_GetConvolutionBackwardDataAlgorithmMaxCount(void* handle, int* count) {
  return entry(__func__, [&] { count_algorithms(handle, Pass::dx, count); });
}

int ours_GetConvolutionBackwardDataAlgorithm_v7(void* handle, void* filterDesc, void* diffDesc,
                                                void* convDesc, void* gradDesc,
                                                int requestedAlgoCount, int* returnedAlgoCount,
                                                void* perfResults) {
  const int status = answer(__func__, handle, {Pass::dx, gradDesc, filterDesc, diffDesc, convDesc},
                            false, {requestedAlgoCount, returnedAlgoCount, perfResults});
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_GetConvolutionBackwardDataAlgorithm_v7_700(
                        handle, filterDesc, diffDesc, convDesc, gradDesc, requestedAlgoCount,
                        returnedAlgoCount, perfResults),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_FindConvolutionBackwardDataAlgorithm(void* handle, void* wDesc, void* dyDesc,
                                              void* convDesc, void* dxDesc, int requestedAlgoCount,
                                              int* returnedAlgoCount, void* perfResults) {
  const int status = answer(__func__, handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}, true,
                            {requestedAlgoCount, returnedAlgoCount, perfResults});
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_FindConvolutionBackwardDataAlgorithm_400(handle, wDesc, dyDesc, convDesc,
                                                                    dxDesc, requestedAlgoCount,
                                                                    returnedAlgoCount, perfResults),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_FindConvolutionBackwardDataAlgorithmEx(void* handle, void* wDesc, const void* w,
                                                void* dyDesc, const void* dy, void* convDesc,
                                                void* dxDesc, void* dx, int requestedAlgoCount,
                                                int* returnedAlgoCount, void* perfResults,
                                                void* workSpace, size_t workSpaceSizeInBytes) {
  const Given given{dx, w, dy, workSpace, workSpaceSizeInBytes};
  const int status = answer(__func__, handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}, true,
                            {requestedAlgoCount, returnedAlgoCount, perfResults}, &given);
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_FindConvolutionBackwardDataAlgorithmEx_500(
                        handle, wDesc, w, dyDesc, dy, convDesc, dxDesc, dx, requestedAlgoCount,
                        returnedAlgoCount, perfResults, workSpace, workSpaceSizeInBytes),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_GetConvolutionBackwardDataWorkspaceSize(void* handle, void* wDesc, void* dyDesc,
                                                 void* convDesc, void* dxDesc, int algo,
                                                 size_t* sizeInBytes) {
  return entry(__func__, [&] {
    measure(handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}, algo, sizeInBytes);
  });
}

int ours_GetConvolutionBackwardFilterAlgorithm(void* handle, void* xDesc, void* dyDesc,
                                               void* convDesc, void* dwDesc, int preference,
                                               size_t memoryLimitInBytes, int* algo) {
  return entry(__func__, [&] {
    choose(handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}, preference, memoryLimitInBytes,
           algo);
  });
}

int ours_GetConvolutionBackwardFilterAlgorithmMaxCount(void* handle, int* count) {
  return entry(__func__, [&] { count_algorithms(handle, Pass::dw, count); });
}

int ours_GetConvolutionBackwardFilterAlgorithm_v7(void* handle, void* srcDesc, void* diffDesc,
                                                  void* convDesc, void* gradDesc,
                                                  int requestedAlgoCount, int* returnedAlgoCount,
                                                  void* perfResults) {
  const int status = answer(__func__, handle, {Pass::dw, srcDesc, gradDesc, diffDesc, convDesc},
                            false, {requestedAlgoCount, returnedAlgoCount, perfResults});
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_GetConvolutionBackwardFilterAlgorithm_v7_700(
                        handle, srcDesc, diffDesc, convDesc, gradDesc, requestedAlgoCount,
                        returnedAlgoCount, perfResults),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_FindConvolutionBackwardFilterAlgorithm(void* handle, void* xDesc, void* dyDesc,
                                                void* convDesc, void* dwDesc,
                                                int requestedAlgoCount, int* returnedAlgoCount,
                                                void* perfResults) {
  const int status = answer(__func__, handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}, true,
                            {requestedAlgoCount, returnedAlgoCount, perfResults});
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_FindConvolutionBackwardFilterAlgorithm_400(
                        handle, xDesc, dyDesc, convDesc, dwDesc, requestedAlgoCount,
                        returnedAlgoCount, perfResults),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_FindConvolutionBackwardFilterAlgorithmEx(void* handle, void* xDesc, const void* x,
                                                  void* dyDesc, const void* y, void* convDesc,
                                                  void* dwDesc, void* dw, int requestedAlgoCount,
                                                  int* returnedAlgoCount, void* perfResults,
                                                  void* workSpace, size_t workSpaceSizeInBytes) {
  const Given given{x, dw, y, workSpace, workSpaceSizeInBytes};
  const int status = answer(__func__, handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}, true,
                            {requestedAlgoCount, returnedAlgoCount, perfResults}, &given);
  if (status != DNNSHIM_PASS_ON) return status;
  return translated(passed_FindConvolutionBackwardFilterAlgorithmEx_500(
                        handle, xDesc, x, dyDesc, y, convDesc, dwDesc, dw, requestedAlgoCount,
                        returnedAlgoCount, perfResults, workSpace, workSpaceSizeInBytes),
                    {requestedAlgoCount, returnedAlgoCount, perfResults});
}

int ours_GetConvolutionBackwardFilterWorkspaceSize(void* handle, void* xDesc, void* dyDesc,
                                                   void* convDesc, void* gradDesc, int algo,
                                                   size_t* sizeInBytes) {
  return entry(__func__, [&] {
    measure(handle, {Pass::dw, xDesc, gradDesc, dyDesc, convDesc}, algo, sizeInBytes);
  });
}
