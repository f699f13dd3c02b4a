/** @file
 * An all-reduce by NCCL, which is opened at run time: the libnccl.so.2 that the process has, or
 * else the loader's. Without one, these answer NOT_INITIALIZED. */
#ifndef DNNSHIM_NCCL_H
#define DNNSHIM_NCCL_H

#include "dnnshim/handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** What the processes of one communicator share. */
typedef struct {
  char bytes[128]; /**< opaque */
} dnnshimNcclId_t;

/** A `sum` for dnnshimAllReduce_t, whose `user` is an ncclComm_t. It only queues work on the
 * stream. */
DNNSHIM_API dnnshimStatus_t dnnshimNcclSum(void* communicator, void* values, dnnshimDataType_t type,
                                           size_t count, dnnshimStream_t stream);

/** @name For a program without NCCL's header
 * @{ */

/** Makes an id. One process calls this, and sends the id to the others. */
DNNSHIM_API dnnshimStatus_t dnnshimNcclGetId(dnnshimNcclId_t* id);
/** Creates a communicator. All processes call this at once, each on a GPU of its own. */
DNNSHIM_API dnnshimStatus_t dnnshimNcclCreate(dnnshimHandle_t handle, const dnnshimNcclId_t* id,
                                              int rank, int processes, void** communicator);
/** Destroys a communicator. Accepts null. */
DNNSHIM_API dnnshimStatus_t dnnshimNcclDestroy(void* communicator);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
