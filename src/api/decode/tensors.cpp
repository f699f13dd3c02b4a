// From the public struct's tensors to a Problem's.
#include "api/decode/fields.h"

namespace dnnshim::impl {
namespace {

template <class Tensors>
int highest_rank(const Tensors& tensors) {
  int rank = 0;
  for (const dnnshimTensor_t* tensor : tensors) rank = std::max(rank, tensor ? tensor->rank : 0);
  return rank;
}

// Joins an axis to the next if it can in every tensor that has all the axes. A tensor that repeats
// or is reduced along one must be so along both.
bool join_axes(std::vector<dnnshimTensor_t>& tensors, int rank, int axis) {
  const dnnshimTensor_t* wide = nullptr;
  std::vector<dnnshimTensor_t> joined = tensors;
  for (dnnshimTensor_t& t : joined) {
    if (t.rank != rank) continue;
    if (t.dims[axis] != 1 || t.dims[axis + 1] != 1) {
      if (wide != nullptr && !std::equal(t.dims + axis, t.dims + axis + 2, wide->dims + axis))
        return false;
      wide = &tensors[&t - joined.data()];
    }
    if (t.dims[axis] > 1 && t.dims[axis + 1] > 1 &&
        t.strides[axis] != t.dims[axis + 1] * t.strides[axis + 1]) {
      return false;
    }
    if (t.dims[axis + 1] > 1) t.strides[axis] = t.strides[axis + 1];
    t.dims[axis] *= t.dims[axis + 1];
    std::copy(t.dims + axis + 2, t.dims + rank, t.dims + axis + 1);
    std::copy(t.strides + axis + 2, t.strides + rank, t.strides + axis + 1);
    --t.rank;
  }
  tensors = joined;
  return true;
}

}  // namespace

int Fields::rank_of(Operand operand) const {
  const dnnshimTensor_t* const tensor = op_.tensors[static_cast<int>(operand)];
  return tensor != nullptr ? tensor->rank : 0;
}

Fields::Tensors Fields::by_slot() const {
  const Problem& p = request_.problem;
  Tensors tensors{};
  uint32_t taken = 0;
  for (const Role& role : roles_of(p)) {
    const int index = static_cast<int>(role.operand);
    const dnnshimTensor_t* const tensor = op_.tensors[index];
    taken |= 1U << index;
    if (role.need == Need::ignored ||
        (!with_output_ && role.slot != kX && role.slot != kW && role.slot != kZ))
      continue;
    if (tensor == nullptr && role.need == Need::required) {
      reject(name_of(role.operand), " is missing; ", name_of(p.op), " pass=", name_of(p.pass),
             " needs it");
    }
    if (tensor != nullptr && (tensor->rank < 1 || tensor->rank > DNNSHIM_DIM_MAX)) {
      reject(name_of(role.operand), " has rank ", tensor->rank, "; it must be from 1 to ",
             DNNSHIM_DIM_MAX);
    }
    tensors[role.slot] = tensor;
  }
  for (int index = 0; index < DNNSHIM_MAX_OPERANDS; ++index) {
    if (op_.tensors[index] == nullptr || (taken >> index & 1) != 0) continue;
    reject(index < kOperandCount ? name_of(static_cast<Operand>(index)) : "an unknown tensor",
           " was given, but ", name_of(p.op), " pass=", name_of(p.pass), " does not take it");
  }
  return tensors;
}

void Fields::set_layouts(const Tensors& tensors) {
  for (int slot = 0; slot < kSlotCount; ++slot) {
    const dnnshimTensor_t* const tensor = tensors[slot];
    if (tensor == nullptr) continue;
    Layout& layout = request_.problem[slot];
    layout.type = element_type_from(tensor->type);
    layout.rank = tensor->rank;
    layout.alignment = alignment_of(tensor->data);
    std::copy_n(tensor->dims, tensor->rank, layout.dims.begin());
    std::copy_n(tensor->strides, tensor->rank, layout.strides.begin());
    request_.data[slot] = tensor->data;
  }
}

void Fields::tensors() {
  const Tensors given = by_slot();
  if (const int rank = highest_rank(given); rank > kMaxRank) {
    const Op op = request_.problem.op;
    reject("a tensor has rank ", rank, "; ", name_of(op), " takes rank ", op->least_rank, " to ",
           kMaxRank);
  }
  set_layouts(given);
}

AxisSet Fields::tensors_joined(AxisSet apart) {
  const Problem& p = request_.problem;
  Tensors given = by_slot();
  int rank = highest_rank(given);
  if (rank <= kMaxRank) {
    set_layouts(given);
    return apart;
  }
  std::vector<dnnshimTensor_t> joined(kSlotCount);
  const Role* first = nullptr;
  for (const Role& role : roles_of(p)) {
    const dnnshimTensor_t* const t = given[role.slot];
    if (t == nullptr) continue;
    check_tensor(joined[role.slot] = *t);
    // Joining would hide a difference such as 2x3 against 3x2.
    if (role.kind != Kind::data) continue;
    if (first == nullptr) first = &role;
    const dnnshimTensor_t& like = *given[first->slot];
    if (!std::equal(t->dims, t->dims + t->rank, like.dims, like.dims + like.rank)) {
      reject(name_of(role.operand), " has shape ", extents_text(t->dims, t->rank), ", but ",
             name_of(first->operand), " has ", extents_text(like.dims, like.rank));
    }
  }
  for (int axis = rank - 2; rank > kMaxRank; --axis) {
    if (axis < 0) {
      reject("past rank ", kMaxRank, ", neighbouring spatial axes must be contiguous in every ",
             "tensor, so that they can be joined; repack the tensors or lower their rank");
    }
    if (apart[axis] || apart[axis + 1] || !join_axes(joined, rank, axis)) continue;
    --rank;
    const AxisSet later = apart >> axis << axis;
    apart = (apart ^ later) | later >> 1;
  }
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (given[slot] != nullptr) given[slot] = &joined[slot];
  }
  set_layouts(given);
  return apart;
}

}  // namespace dnnshim::impl
