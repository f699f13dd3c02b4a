// How a pass uses each of its tensors. Shared code reads these, and never asks which op it holds.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>

#include "core/slot.h"

namespace dnnshim::impl {

// The values are those of dnnshimPass_t.
enum class Pass { fwd, dx, dw, infer, train, bwd, db };
constexpr int kPassCount = static_cast<int>(Pass::db) + 1;

// The values are those of dnnshimOperand_t.
enum class Operand {
  x,
  w,
  b,
  y,
  dx,
  dw,
  db,
  dy,
  scale,
  shift,
  mean,
  var,
  invstd,
  running_mean,
  running_var,
  dscale,
  dshift,
  z,
  dz,
  indices,
  seed,
};
constexpr int kOperandCount = static_cast<int>(Operand::seed) + 1;

const char* name_of(Pass pass);
const char* name_of(Operand operand);

using SlotSet = std::bitset<kSlotCount>;

enum class Use {
  read,
  added,           // to the result, after alpha and beta: a fused bias
  residual,        // beta scales it, in place of the result's old value
  result,          // written; alpha, beta and the activation apply to it
  param_gradient,  // written, with the alpha and beta of the parameters
  written,
  updated,  // read and written
};

enum class Kind {
  data,    // has the extents of the input if it is in kX or kDx, and else those of the output
  shaped,  // has extents of its own, which the definition checks
  grid,    // the same, and holds coordinates, which usually lie side by side
  filter,
  per_channel,  // 1 x C x 1...
};

enum class Need {
  required,
  usual,     // optional; a problem line has it unless `without` names it
  extra,     // optional; a problem line has it if asked to
  ignored,   // accepted for symmetry, never read
  internal,  // only normalising or lowering adds it. These come last
};

// Its element type, given the data's.
enum class Typing { same, wide, same_or_wide, any, integer };

struct Role {
  Operand operand;
  Slot slot;
  Use use;
  Kind kind = Kind::data;
  Need need = Need::required;
  Typing typing = Typing::same;
  SlotSet overwrites{};  // the inputs whose memory it may take, if it is laid out as they are

  bool is_output() const { return use != Use::read && use != Use::added && use != Use::residual; }
  bool has_own_extents() const { return kind != Kind::data && kind != Kind::per_channel; }
};

template <class... Slots>
constexpr Role in_place(Role role, Slots... inputs) {
  role.overwrites = SlotSet((0ULL | ... | (1ULL << inputs)));
  return role;
}

// Those that most ops have.
namespace roles {
constexpr Role kInput{Operand::x, kX, Use::read};
constexpr Role kUnusedInput{Operand::x, kX, Use::read, Kind::data, Need::ignored};
constexpr Role kOutput{Operand::y, kY, Use::result};
constexpr Role kOutputGradient{Operand::dy, kY, Use::read};
constexpr Role kInputGradient{Operand::dx, kDx, Use::result};
}  // namespace roles

template <class T>
struct Span {
  const T* first;
  const T* last;
  constexpr const T* begin() const { return first; }
  constexpr const T* end() const { return last; }
};

// What may follow the op in the same call.
enum class Fusion { none, relu };

// One pass of an op.
struct Signature {
  template <size_t N>
  constexpr Signature(Pass which, const Role (&all)[N], Fusion fuses = Fusion::none)
      : pass(which), fusion(fuses), roles{all, all} {
    for (const Role& role : all) {
      by_slot[role.slot] = &role;
      if (role.use == Use::result) result = role.slot;
      if (role.need != Need::internal) roles.last = &role + 1;
    }
  }

  Pass pass;
  Fusion fusion;
  Span<Role> roles;  // those that callers give
  std::array<const Role*, kSlotCount> by_slot{};
  Slot result = kSlotCount;
};

}  // namespace dnnshim::impl
