#pragma once

#include "data.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

/// Gathers one pair's contacts, deepest first in each lane. Packing them per lane means that a
/// pair costs as many rows as its busiest lane, not as many as all lanes' features together.
class Manifold {
 public:
  Manifold(const Plan::Pair& pair, const Workspace& work, float step)
      : pair_(pair),
        first_(work.frames[pair.frames[0]]),
        second_(work.frames[pair.frames[1]]),
        step_(step) {}

  void offer(Mask near, Touch touch) {
    constexpr float same_point = 0.002F;  // m
    const Real opening = dot((first_.velocity - second_.velocity).at(touch.point), touch.normal);
    near &= touch.gap + min(opening, Real(0)) * step_ < pair_.margin;
    for (int slot = 0; slot < size_; ++slot) {
      const Vector apart = touches_[slot].point - touch.point;
      near &= (dot(apart, apart) > square(same_point)) | (touches_[slot].gap > touch.gap + 1e-4F);
    }
    if (none(near)) return;

    touch.gap = select(near, touch.gap, Real(no_gap));
    for (int slot = 0; slot < size_; ++slot) {
      const Touch held = touches_[slot];
      const Mask deeper = touch.gap < held.gap;
      touches_[slot] = either(deeper, touch, held);
      touch = either(deeper, held, touch);
    }
    if (size_ < pair_.capacity && any(touch.gap < no_gap)) touches_[size_++] = touch;
  }

  [[nodiscard]] float reach() const { return pair_.reach; }
  [[nodiscard]] std::span<const Touch> touches() const { return std::span(touches_).first(size_); }

 private:
  static Touch either(Mask mask, const Touch& a, const Touch& b) {
    return {select(mask, a.point, b.point), select(mask, a.normal, b.normal),
            select(mask, a.gap, b.gap), select(mask, a.feature, b.feature)};
  }

  const Plan::Pair& pair_;
  const Frame& first_;
  const Frame& second_;
  float step_;
  int size_ = 0;
  std::array<Touch, max_pair_contacts> touches_;
};

}  // namespace deft::simd::DEFT_SIMD_ISA
