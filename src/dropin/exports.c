/* The exported functions of one dialect, built once for each against its own cudnn.h. Each has
 * cuDNN's name, for binaries, and the name that our header sends calls to. */
#define DNNSHIM_SYMBOL(name)
#include <cudnn.h>

#include "dropin/find_core.h"

#define VISIBLE __attribute__((visibility("default")))
#define PASTE(major, name) dnnshim##major##_##name
#define OWN_NAME(major, name) PASTE(major, name)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists */
#ifdef DNNSHIM_SUBLIBRARY
/* A file named like one of cuDNN 8's parts hands every call to the main library. */
#define EXPORT(returns, name, parameters, arguments, failure, on_real, ...) \
  returns OWN_NAME(CUDNN_MAJOR, name) parameters;                           \
  VISIBLE returns name parameters { return OWN_NAME(CUDNN_MAJOR, name) arguments; }
#else

#ifdef DNNSHIM_FACE
/* libcudnn.so.9; see face.h. It has no version of its own, but asks the core for that. */
#define VERSION 0
#define ON_REAL(...)  \
  if (is_on_real()) { \
    __VA_ARGS__       \
  }
#define ADOPT(call)                                   \
  const int adopted = enter_core(VERSION)->to_##call; \
  if (adopted != DNNSHIM_PASS_ON) return (cudnnStatus_t)adopted;
#define FIND(name, absent)                     \
  static void* found;                          \
  void* const real = find_real(&found, #name); \
  if (real == NULL) return absent;
#define REAL(name) ((__typeof__(name)*)(uintptr_t)real)

/* A framework makes thousands of calls a step, so one that is passed on never enters the core. */
static inline int is_on_real(void) {
  static int answer = -1;
  if (__atomic_load_n(&answer, __ATOMIC_RELAXED) < 0) {
    const struct CoreTable* const core = enter_core(VERSION);
    if (core == NULL) return 0;
    __atomic_store_n(&answer, core->to_face_is_on_real(), __ATOMIC_RELEASE);
  }
  return __atomic_load_n(&answer, __ATOMIC_ACQUIRE);
}

static inline void* find_real(void** found, const char* name) {
  if (__atomic_load_n(found, __ATOMIC_RELAXED) == NULL)
    __atomic_store_n(found, enter_core(VERSION)->to_face_function(name), __ATOMIC_RELEASE);
  return __atomic_load_n(found, __ATOMIC_ACQUIRE);
}
#else
#define VERSION CUDNN_VERSION
#define ON_REAL(...)
#endif

#define EXPORT(returns, name, parameters, arguments, failure, on_real, ...) \
  VISIBLE returns name parameters {                                         \
    on_real;                                                                \
    const struct CoreTable* const core = enter_core(VERSION);               \
    if (core == NULL) return failure;                                       \
    __VA_ARGS__                                                             \
  }                                                                         \
  VISIBLE returns OWN_NAME(CUDNN_MAJOR, name)                               \
  parameters __attribute__((alias(#name)));

#if CUDNN_MAJOR == 7
/* `dnnshim build --cudnn 7.0` sends a program here, for descriptors with that release's ways. */
#define EARLY(name, type)                                        \
  VISIBLE cudnnStatus_t dnnshim7_early_cudnn##name(type* made) { \
    const struct CoreTable* const core = enter_core(7005);       \
    if (core == NULL) return CUDNN_STATUS_NOT_INITIALIZED;       \
    return (cudnnStatus_t)core->to_ours_##name((void**)made);    \
  }
EARLY(CreateRNNDescriptor, cudnnRNNDescriptor_t)
EARLY(CreateCTCLossDescriptor, cudnnCTCLossDescriptor_t)
#endif

/* The mark by which our loader knows that this is not the real library. */
VISIBLE size_t dnnshimDropInDialect(void) { return CUDNN_VERSION; }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#include "dropin/generated/exports.inc"
