/* An all-reduce by NCCL, which is opened at run time: the libnccl.so.2 that the process has, or
 * else the loader's. Without one, these answer NOT_INITIALIZED. */
#ifndef DNNSHIM_NCCL_H
#define DNNSHIM_NCCL_H

#include "dnnshim/handle.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  char bytes[128];
} dnnshimNcclId_t;

/* A `sum` for dnnshimAllReduce_t, whose `user` is an ncclComm_t. It only queues work on the stream.
 */
DNNSHIM_API dnnshimStatus_t dnnshimNcclSum(void* communicator, void* values, dnnshimDataType_t type,
                                           size_t count, dnnshimStream_t stream);

/* For a program without nccl.h. One process makes an id and sends it to the others, and then all
 * create their communicators at once, each on a GPU of its own. */
DNNSHIM_API dnnshimStatus_t dnnshimNcclGetId(dnnshimNcclId_t* id);
DNNSHIM_API dnnshimStatus_t dnnshimNcclCreate(dnnshimHandle_t handle, const dnnshimNcclId_t* id,
                                              int rank, int processes, void** communicator);
/* Accepts null. */
DNNSHIM_API dnnshimStatus_t dnnshimNcclDestroy(void* communicator);

#ifdef __cplusplus
}
#endif

#endif
