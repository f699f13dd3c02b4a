#pragma once

#include <list>
#include <unordered_map>

#include "ops/plan.h"

namespace dnnshim::impl {

// The plans used most recently, found by the value of their problem and their routine's key.
class PlanCache {
 public:
  PlanPtr find(const Problem& problem, std::string_view routine) {
    const auto found = index_.find({&problem, routine});
    if (found == index_.end()) return nullptr;
    plans_.splice(plans_.begin(), plans_, found->second);
    return *found->second;
  }

  void add(const PlanPtr& plan) {
    // Spliced in last, so that running out of memory leaves the two containers in step.
    std::list<PlanPtr> node{plan};
    index_.emplace(key_of(*plan), node.begin());
    plans_.splice(plans_.begin(), node);
    set_capacity(capacity_);
  }

  void clear() {
    index_.clear();
    plans_.clear();
  }

  size_t size() const { return plans_.size(); }
  size_t capacity() const { return capacity_; }
  void set_capacity(size_t capacity) {
    capacity_ = capacity;
    for (; plans_.size() > capacity_; plans_.pop_back()) index_.erase(key_of(*plans_.back()));
  }

 private:
  using Key = std::pair<const Problem*, std::string_view>;
  struct ByValue {
    size_t operator()(const Key& key) const {
      const size_t hash = ProblemHash()(*key.first);
      return key.second.empty() ? hash : hash ^ std::hash<std::string_view>()(key.second);
    }
    bool operator()(const Key& a, const Key& b) const {
      return a.second == b.second && *a.first == *b.first;
    }
  };

  static Key key_of(const Plan& plan) {
    return {&plan.problem(),
            plan.routine() != nullptr ? std::string_view(plan.routine()->key) : ""};
  }

  size_t capacity_ = 1024;
  std::list<PlanPtr> plans_;
  std::unordered_map<Key, std::list<PlanPtr>::iterator, ByValue, ByValue> index_;
};

}  // namespace dnnshim::impl
