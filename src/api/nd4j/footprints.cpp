#include "api/nd4j/footprints.h"

#include "core/error.h"

namespace dnnshim::impl::nd4j {

Footprints::Footprints(const Invocation& call) {
  for (const Array& input : call.inputs) add(input, false, -1);
  const Array& source = call.op.backward ? call.dy() : call.x();
  const bool in_place =
      call.op.kind == Kind::batchnorm && source.strides == call.outputs[0].strides;
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    add(call.outputs[i], true, i == 0 && in_place ? source.place.base : -1);
  }
}

void Footprints::add(const Array& array, bool written, int may_replace) {
  if (array.count() == 0) return;
  const int64_t element = size_of(array.type);
  if (array.alignment < element) {
    reject(array.name, " is aligned to ", array.alignment, " bytes; ", name_of(array.type),
           " needs ", element);
  }
  int64_t begin = 0;
  int64_t end = 1;
  for (int axis = 0; axis < array.rank(); ++axis) {
    (array.strides[axis] < 0 ? begin : end) += (array.dims[axis] - 1) * array.strides[axis];
  }
  all_.push_back({array.name, array.place.base, begin * element, end * element, written,
                  end - begin == array.count() && has_distinct_elements(array), may_replace});
}

void Footprints::check(const Pointers& data, bool required) const {
  for (auto output = all_.begin(); output != all_.end(); ++output) {
    const auto address = reinterpret_cast<uintptr_t>(data[output->place]);
    if (address == 0 && required) reject("the address of ", output->name, " is null");
    if (address == 0 || !output->written) continue;
    for (auto other = all_.begin(); other != output; ++other) {
      const auto gap =
          static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(data[other->place]));
      // Views with gaps may interleave without touching.
      const bool meets = output->dense && other->dense && gap < other->end - output->begin &&
                         gap > other->begin - output->end;
      if (data[other->place] != nullptr &&
          (gap == 0 ? output->may_replace != other->place : meets)) {
        reject(output->name, " overlaps ", other->name, " in memory; give it memory of its own");
      }
    }
  }
}

void Footprints::check_reachable(const Pointers& data, const Device& device) const {
  for (const Footprint& array : all_) {
    if (data[array.place] == nullptr || device.reaches(data[array.place])) continue;
    reject(array.name, " is not in memory that the ", device.name(),
           " can read; pass its device buffer, or use a handle on the device 'cpu'");
  }
}

}  // namespace dnnshim::impl::nd4j
