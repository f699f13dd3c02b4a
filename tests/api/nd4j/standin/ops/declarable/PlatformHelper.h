// A stand-in for the few of libnd4j's classes that our helpers use, for tests only.
#pragma once

#include <string>
#include <vector>

#include "dnnshim/nd4j.hpp"

namespace samediff {
enum Engine { ENGINE_CPU };
}

namespace sd {

struct NDArray {
  using List = std::vector<const NDArray*>;
  static void prepareSpecialUse(const List& /*written*/, const List& /*read*/) {}
  static void registerSpecialUse(const List& written, const List& /*read*/) {
    for (const NDArray* array : written) ++array->writes;
  }
  void syncToHost() const {}
  void syncToDevice() const {}
  void* buffer() const { return data; }
  const int64_t* shapeInfo() const { return shape.data(); }
  bool isZ() const { return (shape.words()[2 * shape.rank() + 1] & 3 << 17) != 0; }

  void* data;
  dnnshim::nd4j::ShapeInfo shape;
  mutable int writes = 0;
};

namespace graph {
struct Context {
  size_t width() const { return inputs.size(); }
  NDArray* array(int index) const { return inputs.at(index); }
  std::vector<int>* getIArguments() { return &integers; }
  std::vector<double>* getTArguments() { return &reals; }
  std::vector<bool>* getBArguments() { return &booleans; }

  std::vector<NDArray*> inputs, outputs;
  std::vector<int> integers = {};
  std::vector<double> reals = {};
  std::vector<bool> booleans = {};
};
}  // namespace graph

namespace ops::platforms {
struct PlatformHelper {
  PlatformHelper(const char* op, samediff::Engine /*engine*/) : name(op) {}
  virtual ~PlatformHelper() = default;
  virtual bool isUsable(graph::Context& context) = 0;
  virtual int invokeHelper(graph::Context& context) = 0;
  static NDArray* getZ(graph::Context& context, int index) { return context.outputs.at(index); }

  std::string name;
};
}  // namespace ops::platforms

}  // namespace sd
