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
#define EXPORT(returns, name, parameters, arguments, failure, ...) \
  returns OWN_NAME(CUDNN_MAJOR, name) parameters;                  \
  VISIBLE returns name parameters { return OWN_NAME(CUDNN_MAJOR, name) arguments; }
#else
#define EXPORT(returns, name, parameters, arguments, failure, ...)  \
  VISIBLE returns name parameters {                                 \
    const struct CoreTable* const core = enter_core(CUDNN_VERSION); \
    if (core == NULL) return failure;                               \
    __VA_ARGS__                                                     \
  }                                                                 \
  VISIBLE returns OWN_NAME(CUDNN_MAJOR, name)                       \
  parameters __attribute__((alias(#name)));

/* The mark by which our loader knows that this is not the real library. */
VISIBLE size_t dnnshimDropInDialect(void) { return CUDNN_VERSION; }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#include "dropin/generated/exports.inc"
