/* The interface from C99: ask for the shape, ask whether it can run, and run it. */
#include <stdio.h>

#include "dnnshim/nd4j.h"

int main(void) {
  float x[] = {1, 5, 2, 0, 3, 4, 9, 7}, y[] = {0, 0};
  const int64_t extents[] = {1, 1, 2, 4}, arguments[] = {2, 2, 2, 2, 0, 0, 1, 1, 0};
  int64_t x_info[DNNSHIM_ND4J_SHAPE_WORDS], y_info[DNNSHIM_ND4J_SHAPE_WORDS];
  const dnnshimNd4jArray_t in = {x, x_info}, out = {y, y_info};
  dnnshimHandle_t handle = NULL;
  size_t outputs = 0;
  const int failed =
      dnnshimCreateOnDevice(&handle, "cpu") ||
      dnnshimNd4jInitShapeInfo(x_info, DNNSHIM_DATA_FLOAT, 'c', 4, extents, NULL) ||
      dnnshimNd4jGetOutputShapes("maxpool2d", &in, 1, arguments, 9, NULL, 0, y_info, 1, &outputs) ||
      dnnshimNd4jCheck(handle, "maxpool2d", &in, 1, &out, outputs, arguments, 9, NULL, 0) ||
      dnnshimNd4jRun(handle, "maxpool2d", &in, 1, &out, outputs, arguments, 9, NULL, 0);
  if (failed) fprintf(stderr, "%s\n", dnnshimGetLastError());
  dnnshimDestroy(handle);
  return failed || y[0] != 5 || y[1] != 9;
}
