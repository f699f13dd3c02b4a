#include "ops/footprints.h"

namespace dnnshim::impl {

Footprints::Footprints(const Problem& p) {
  for (int slot = 0; slot < kSlotCount; ++slot) {
    const Layout& tensor = p[slot];
    if (tensor.count() == 0) continue;
    SlotSet overwrites = p.role(slot).overwrites;
    for (int input = 0; input < kSlotCount && overwrites.any(); ++input) {
      if (p[input].type != tensor.type || p[input].dims != tensor.dims ||
          !same_strides(p[input], tensor))
        overwrites.reset(input);
    }
    const int64_t element = size_of(tensor.type);
    add({operand_name(p, slot), slot, tensor.span_begin() * element, tensor.span_end() * element,
         p.writes(slot), tensor.span() == tensor.count() && !may_overlap_itself(tensor),
         overwrites});
  }
}

void Footprints::check_present(const Pointers& data) const {
  for (const Footprint& tensor : all_) {
    if (data[tensor.slot] == nullptr) reject("the address of ", tensor.name, " is null");
  }
}

SlotSet Footprints::check_overlap(const Pointers& data, SlotSet aliasable) const {
  SlotSet overwritten;
  for (auto b = all_.begin(); b != all_.end(); ++b) {
    for (auto a = all_.begin(); a != b; ++a) {
      if (!a->written && !b->written) continue;
      const auto gap = static_cast<int64_t>(reinterpret_cast<uintptr_t>(data[b->slot]) -
                                            reinterpret_cast<uintptr_t>(data[a->slot]));
      // Views with gaps, such as slices of channels, may interleave without touching.
      const bool overlap =
          gap == 0 ? !a->overwrites[b->slot] && !b->overwrites[a->slot]
                   : a->dense && b->dense && gap < a->end - b->begin && gap > a->begin - b->end;
      if (!overlap || data[a->slot] == nullptr || data[b->slot] == nullptr) continue;
      if (!aliasable[a->slot] || !aliasable[b->slot]) {
        reject(a->name, " and ", b->name, " overlap in memory; give the output memory of its own");
      }
      if (a->written != b->written) overwritten.set(a->written ? b->slot : a->slot);
    }
  }
  return overwritten;
}

void Footprints::check_reachable(const Pointers& data, const Device& device) {
  for (const Footprint& tensor : all_) {
    void* const address = data[tensor.slot];
    if (address == nullptr || address == reachable_[tensor.slot] || device.reaches(address))
      continue;
    reject(tensor.name, " is not in memory that the ", device.name(),
           " can read; copy it there, or use a handle on the device 'cpu'");
  }
  reachable_ = data;
}

}  // namespace dnnshim::impl
