// Reverse-mode differentiation of scalars, so that the stand-ins need only forward formulas and
// share no derivative with the code that they test.
#pragma once

#include <cmath>
#include <vector>

namespace standin {

struct Var {
  double value = 0;
  size_t node = 0;  // 0 is every constant's
};

class Tape {
 public:
  Var input(double value) { return record(value, {}, 0); }
  Var add(Var a, Var b) { return record(a.value + b.value, a, 1, b, 1); }
  Var subtract(Var a, Var b) { return record(a.value - b.value, a, 1, b, -1); }
  Var multiply(Var a, Var b) { return record(a.value * b.value, a, b.value, b, a.value); }
  Var exp(Var a) { return record(std::exp(a.value), a, std::exp(a.value)); }
  Var log(Var a) { return record(std::log(a.value), a, 1 / a.value); }
  Var power(Var a, double p) {
    return record(std::pow(a.value, p), a, p * std::pow(a.value, p - 1));
  }
  Var tanh(Var a) { return record(std::tanh(a.value), a, std::pow(std::cosh(a.value), -2)); }
  Var sigmoid(Var a) { return multiply({0.5}, add({1}, tanh(multiply({0.5}, a)))); }
  static Var clamp(Var a, double low, double high) {
    return a.value < low ? Var{low} : a.value > high ? Var{high} : a;
  }

  // The derivative of `result` by each node.
  std::vector<double> gradient(Var result) const {
    std::vector<double> by(nodes_.size());
    by[result.node] = 1;
    for (size_t i = result.node; i > 0; --i) {
      by[nodes_[i].a] += nodes_[i].by_a * by[i];
      by[nodes_[i].b] += nodes_[i].by_b * by[i];
    }
    return by;
  }

 private:
  struct Node {
    size_t a, b;
    double by_a, by_b;
  };

  Var record(double value, Var a, double by_a, Var b = {}, double by_b = 0) {
    nodes_.push_back({a.node, b.node, by_a, by_b});
    return {value, nodes_.size() - 1};
  }

  std::vector<Node> nodes_{Node()};
};

}  // namespace standin
