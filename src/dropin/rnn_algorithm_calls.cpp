// Persistent plans, algorithm descriptors and the RNN searches. An algorithm is only a hint, so a
// plan holds nothing, and a search times the one way that the network runs.
#include <cstring>

#include "api/rnn_descriptors.h"
#include "dropin/wrapping.h"

using namespace dnnshim::dropin;

namespace {

struct PersistentPlan {};

struct Algorithm {
  int number = 0;
};

struct Performance {
  Algorithm* given = nullptr;
  Algorithm own;  // for a search, when the caller gave none
  int status = 0;
  float milliseconds = 0;
  size_t memory = 0;
};

dnnshimRNNStruct& set_rnn(void* descriptor) {
  return rnn_of(static_cast<dnnshimRNNDescriptor_t>(descriptor));
}

int give_one(const char* function, void* rnn, int* count) {
  return entry(function, [&] {
    set_rnn(rnn);
    need(count, "count") = 1;
  });
}

struct Results {
  int wanted;
  int* count;
  void** performances;
  size_t workspace;
};

// The pass runs once, since the data gradient's uses up its reserve.
template <class Pass>
int search(const char* function, void* handle, void* rnn, const Results& results,
           const Pass& pass) {
  int status = 0;
  const int own = entry(function, [&] {
    if (results.wanted < 1)
      reject("requestedAlgoCount is ", results.wanted, "; it must be at least 1");
    int& count = need(results.count, "returnedAlgoCount");
    auto& found = as<Performance>(need(results.performances, "perfResults"));
    const Handle& user = handle_of(handle);
    const DeviceScope scope(user.device());
    if (user.device().capturing(user.stream)) refuse("a search cannot time a graph capture");
    const double microseconds = user.device().microseconds(user.stream, [&] { status = pass(); });
    if (status != 0) return;
    if (found.given == nullptr) found.given = &found.own;
    found.given->number = set_rnn(rnn).network.algorithm;
    found.status = 0;
    found.milliseconds = static_cast<float>(microseconds / 1000);
    found.memory = results.workspace;
    count = 1;
  });
  return own != 0 ? own : status;
}

void check_space(const void* space, size_t bytes) {
  need(static_cast<const char*>(space), "algoSpace");
  if (bytes < sizeof(Algorithm))
    reject("algoSpace has ", bytes, " bytes, and needs ", sizeof(Algorithm));
}

}  // namespace

int ours_CreatePersistentRNNPlan(void* rnnDesc, int /*minibatch*/, int /*dataType*/, void** plan) {
  const int status = entry(__func__, [&] { set_rnn(rnnDesc); });
  return status != 0 ? status : create_descriptor<PersistentPlan>(__func__, plan);
}

int ours_DestroyPersistentRNNPlan(void* plan) { return destroy_descriptor<PersistentPlan>(plan); }

int ours_SetPersistentRNNPlan(void* rnnDesc, void* /*plan*/) {
  return entry(__func__, [&] { set_rnn(rnnDesc); });
}

int ours_BuildRNNDynamic(void* /*handle*/, void* rnnDesc, int /*miniBatch*/) {
  return entry(__func__, [&] { set_rnn(rnnDesc); });
}

int ours_CreateAlgorithmDescriptor(void** algoDesc) {
  return create_descriptor<Algorithm>(__func__, algoDesc);
}

int ours_DestroyAlgorithmDescriptor(void* algoDesc) {
  return destroy_descriptor<Algorithm>(algoDesc);
}

int ours_SetAlgorithmDescriptor(void* algoDesc, int algorithm) {
  return entry(__func__, [&] { as<Algorithm>(algoDesc).number = algorithm; });
}

int ours_GetAlgorithmDescriptor(void* algoDesc, int* algorithm) {
  return entry(__func__, [&] { give(algorithm, as<Algorithm>(algoDesc).number); });
}

int ours_CopyAlgorithmDescriptor(void* src, void* dest) {
  return entry(__func__, [&] { as<Algorithm>(dest) = as<Algorithm>(src); });
}

int ours_GetAlgorithmSpaceSize(void* /*handle*/, void* /*algoDesc*/, size_t* algoSpaceSizeInBytes) {
  return entry(__func__,
               [&] { need(algoSpaceSizeInBytes, "the place for the size") = sizeof(Algorithm); });
}

int ours_SaveAlgorithm(void* /*handle*/, void* algoDesc, void* algoSpace,
                       size_t algoSpaceSizeInBytes) {
  return entry(__func__, [&] {
    check_space(algoSpace, algoSpaceSizeInBytes);
    std::memcpy(algoSpace, &as<Algorithm>(algoDesc).number, sizeof(Algorithm));
  });
}

int ours_RestoreAlgorithm(void* /*handle*/, void* algoSpace, size_t algoSpaceSizeInBytes,
                          void* algoDesc) {
  return entry(__func__, [&] {
    check_space(algoSpace, algoSpaceSizeInBytes);
    std::memcpy(&as<Algorithm>(algoDesc).number, algoSpace, sizeof(Algorithm));
  });
}

int ours_SetRNNAlgorithmDescriptor(void* /*handle*/, void* rnnDesc, void* algoDesc) {
  return entry(__func__, [&] {
    set_rnn(rnnDesc).network.algorithm =
        checked_choice("algoDesc's algorithm", as<Algorithm>(algoDesc).number,
                       DNNSHIM_RNN_ALGO_PERSIST_STATIC_SMALL_H);
  });
}

int ours_CreateAlgorithmPerformance(void** algoPerf, int numberToCreate) {
  return entry(__func__, [&] {
    if (numberToCreate < 1) reject("numberToCreate is ", numberToCreate, "; it must be at least 1");
    need(algoPerf, "algoPerf");
    std::vector<std::unique_ptr<Performance>> made(numberToCreate);
    for (auto& one : made) one = std::make_unique<Performance>();
    for (int i = 0; i < numberToCreate; ++i) algoPerf[i] = made[i].release();
  });
}

int ours_DestroyAlgorithmPerformance(void** algoPerf, int numberToDestroy) {
  for (int i = 0; algoPerf != nullptr && i < numberToDestroy; ++i)
    destroy_descriptor<Performance>(algoPerf[i]);
  return 0;
}

int ours_SetAlgorithmPerformance(void* algoPerf, void* algoDesc, int status, float time,
                                 size_t memory) {
  return entry(__func__, [&] {
    auto& own = as<Performance>(algoPerf);
    own = {static_cast<Algorithm*>(algoDesc), own.own, status, time, memory};
  });
}

int ours_GetAlgorithmPerformance(void* algoPerf, void** algoDesc, int* status, float* time,
                                 size_t* memory) {
  return entry(__func__, [&] {
    const auto& own = as<Performance>(algoPerf);
    give(algoDesc, own.given);
    give(status, own.status);
    give(time, own.milliseconds);
    give(memory, own.memory);
  });
}

int ours_GetRNNForwardInferenceAlgorithmMaxCount(void* /*handle*/, void* rnnDesc, int* count) {
  return give_one(__func__, rnnDesc, count);
}

int ours_GetRNNForwardTrainingAlgorithmMaxCount(void* /*handle*/, void* rnnDesc, int* count) {
  return give_one(__func__, rnnDesc, count);
}

int ours_GetRNNBackwardDataAlgorithmMaxCount(void* /*handle*/, void* rnnDesc, int* count) {
  return give_one(__func__, rnnDesc, count);
}

int ours_GetRNNBackwardWeightsAlgorithmMaxCount(void* /*handle*/, void* rnnDesc, int* count) {
  return give_one(__func__, rnnDesc, count);
}

int ours_FindRNNForwardInferenceAlgorithmEx(void* handle, void* rnnDesc, int seqLength,
                                            const void** xDesc, const void* x, void* hxDesc,
                                            const void* hx, void* cxDesc, const void* cx,
                                            void* wDesc, const void* w, const void** yDesc, void* y,
                                            void* hyDesc, void* hy, void* cyDesc, void* cy,
                                            float /*findIntensity*/, int requestedAlgoCount,
                                            int* returnedAlgoCount, void** perfResults,
                                            void* workspace, size_t workSpaceSizeInBytes) {
  const Results results{requestedAlgoCount, returnedAlgoCount, perfResults, workSpaceSizeInBytes};
  return search(__func__, handle, rnnDesc, results, [&] {
    return ours_RNNForwardInference(handle, rnnDesc, seqLength, xDesc, x, hxDesc, hx, cxDesc, cx,
                                    wDesc, w, yDesc, y, hyDesc, hy, cyDesc, cy, workspace,
                                    workSpaceSizeInBytes);
  });
}

int ours_FindRNNForwardTrainingAlgorithmEx(
    void* handle, void* rnnDesc, int seqLength, const void** xDesc, const void* x, void* hxDesc,
    const void* hx, void* cxDesc, const void* cx, void* wDesc, const void* w, const void** yDesc,
    void* y, void* hyDesc, void* hy, void* cyDesc, void* cy, float /*findIntensity*/,
    int requestedAlgoCount, int* returnedAlgoCount, void** perfResults, void* workspace,
    size_t workSpaceSizeInBytes, void* reserveSpace, size_t reserveSpaceSizeInBytes) {
  const Results results{requestedAlgoCount, returnedAlgoCount, perfResults, workSpaceSizeInBytes};
  return search(__func__, handle, rnnDesc, results, [&] {
    return ours_RNNForwardTraining(handle, rnnDesc, seqLength, xDesc, x, hxDesc, hx, cxDesc, cx,
                                   wDesc, w, yDesc, y, hyDesc, hy, cyDesc, cy, workspace,
                                   workSpaceSizeInBytes, reserveSpace, reserveSpaceSizeInBytes);
  });
}

int ours_FindRNNBackwardDataAlgorithmEx(
    void* handle, void* rnnDesc, int seqLength, const void** yDesc, const void* y,
    const void** dyDesc, const void* dy, void* dhyDesc, const void* dhy, void* dcyDesc,
    const void* dcy, void* wDesc, const void* w, void* hxDesc, const void* hx, void* cxDesc,
    const void* cx, const void** dxDesc, void* dx, void* dhxDesc, void* dhx, void* dcxDesc,
    void* dcx, float /*findIntensity*/, int requestedAlgoCount, int* returnedAlgoCount,
    void** perfResults, void* workspace, size_t workSpaceSizeInBytes, void* reserveSpace,
    size_t reserveSpaceSizeInBytes) {
  const Results results{requestedAlgoCount, returnedAlgoCount, perfResults, workSpaceSizeInBytes};
  return search(__func__, handle, rnnDesc, results, [&] {
    return ours_RNNBackwardData(handle, rnnDesc, seqLength, yDesc, y, dyDesc, dy, dhyDesc, dhy,
                                dcyDesc, dcy, wDesc, w, hxDesc, hx, cxDesc, cx, dxDesc, dx, dhxDesc,
                                dhx, dcxDesc, dcx, workspace, workSpaceSizeInBytes, reserveSpace,
                                reserveSpaceSizeInBytes);
  });
}

int ours_FindRNNBackwardWeightsAlgorithmEx(void* handle, void* rnnDesc, int seqLength,
                                           const void** xDesc, const void* x, void* hxDesc,
                                           const void* hx, const void** yDesc, const void* y,
                                           float /*findIntensity*/, int requestedAlgoCount,
                                           int* returnedAlgoCount, void** perfResults,
                                           const void* workspace, size_t workSpaceSizeInBytes,
                                           void* dwDesc, void* dw, const void* reserveSpace,
                                           size_t reserveSpaceSizeInBytes) {
  const Results results{requestedAlgoCount, returnedAlgoCount, perfResults, workSpaceSizeInBytes};
  return search(__func__, handle, rnnDesc, results, [&] {
    return ours_RNNBackwardWeights(handle, rnnDesc, seqLength, xDesc, x, hxDesc, hx, yDesc, y,
                                   workspace, workSpaceSizeInBytes, dwDesc, dw, reserveSpace,
                                   reserveSpaceSizeInBytes);
  });
}
