#include "ops/lower/pieces.h"

#include <algorithm>

namespace dnnshim::impl {
namespace {

// Adding thousands of terms into a half tensor would lose most of them.
void sum_in_float(const Call& whole, std::vector<Call>& pieces, Program& program) {
  const Value result = whole.result();
  const Format format = nearest_format(result.layout);
  const Value term = program.temporary(result.layout, result.layout.type, format);
  const Value sum = program.temporary(result.layout, Type::f32, format);
  double keep = 0;
  for (Call& piece : pieces) {
    piece.set(whole.problem.result_slot(), term);
    piece.terms.scaling.beta = 0;
    program.compute(piece);
    program.copy(term, sum, {1, keep});
    keep = 1;
  }
  program.copy(sum, result, {1, whole.terms.scaling.beta});
}

}  // namespace

void add_pieces(const Call& whole, std::vector<Call> pieces, Overlap overlap, Program& program) {
  const Problem& p = whole.problem;
  if (overlap != Overlap::none && p.has_epilogue()) return kEpilogue.expand(whole, {}, program);
  if (overlap == Overlap::whole && is_half(p.type()) && pieces.size() > 1) {
    return sum_in_float(whole, pieces, program);
  }
  if (overlap == Overlap::partial) program.scale(whole.result(), whole.terms.scaling.beta);
  bool adds = overlap == Overlap::partial;
  for (Call& piece : pieces) {
    if (adds) piece.terms.scaling.beta = 1;
    program.compute(piece);
    adds = overlap != Overlap::none;
  }
}

void check_piece_count(int64_t count) {
  if (count > Program::kMaxPieces) refuse("it would take ", count, " pieces");
}

}  // namespace dnnshim::impl
