// Gathers the contacts of a control step, as ContactMean does for one environment.
#pragma once

#include <span>

#include "../contact_mean.hpp"
#include "data.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

class ContactSums {
 public:
  void clear(const Plan& plan) {
    for (const int index : loaded_) pairs_[index].size = 0;
    loaded_.clear();
    if (pairs_.size() < plan.pairs.size()) pairs_.resize(plan.pairs.size());
  }

  /// The rows of a physics step that has been solved. They are sorted by pair.
  void add(std::span<const ContactRows> rows) {
    while (!rows.empty()) {
      std::size_t count = 1;
      while (count < rows.size() && rows[count].pair == rows[0].pair) ++count;
      add_pair(rows.first(count));
      rows = rows.subspan(count);
    }
  }

  void write(const Plan& plan, std::span<State> states) {
    for (State& state : states) state.contacts.clear();
    std::ranges::sort(loaded_);  // The order of arrival depends on the other lanes.
    const Real rate(1 / plan.scene.control_period);
    for (const int index : loaded_) {
      const auto& [first, second] = plan.pairs[index].parts;
      const Pair& pair = pairs_[index];
      const Load mean{pair.total.normal * rate, pair.total.force * rate};
      for (const Point& point : std::span(pair.points).first(pair.size)) {
        const Vector force = physics::share_of_mean(point.impulse, pair.last, mean);
        for (auto lanes_left = (point.impulse.normal > 0.F).mask(); lanes_left != 0;
             lanes_left &= lanes_left - 1) {
          const int lane = std::countr_zero(lanes_left);
          states[lane].contacts.push_back({first, second, point.position.lane(lane) + plan.origin,
                                           point.normal.lane(lane), force.lane(lane)});
        }
      }
    }
  }

 private:
  using Load = physics::PairLoad<Real, Vector>;
  struct Point {
    Vector position, normal;
    Load impulse;
  };
  /// In each lane, the points are those of the last step in which the pair carried load there.
  struct Pair {
    std::array<Point, max_pair_contacts> points;
    Load last, total;
    std::size_t size = 0;
  };

  void add_pair(std::span<const ContactRows> rows) {
    Load sum{Real(0), Vector::zero()};
    for (const ContactRows& row : rows) sum.normal += row.impulse.x;
    const Mask loaded = sum.normal > 0.F;
    if (none(loaded)) return;
    Pair& pair = pairs_[rows[0].pair];
    const Load nothing{Real(0), Vector::zero()};
    if (pair.size == 0) {
      loaded_.push_back(rows[0].pair);
      pair.total = nothing;
      pair.last = {Real(1), Vector::zero()};
    }
    for (; pair.size < rows.size(); ++pair.size)
      pair.points[pair.size] = {Vector::zero(), Vector::zero(), nothing};
    for (std::size_t slot = 0; slot < pair.size; ++slot) {
      Point& point = pair.points[slot];
      Load impulse = nothing;
      if (slot < rows.size()) {
        const ContactRows& row = rows[slot];
        impulse = {row.impulse.x,
                   select(row.impulse.x > 0.F, row.axes * row.impulse, Vector::zero())};
        sum.force += impulse.force;
        point.position = select(loaded, row.point, point.position);
        point.normal = select(loaded, row.axes.column[0], point.normal);
      }
      point.impulse = either(loaded, impulse, point.impulse);
    }
    pair.last = either(loaded, sum, pair.last);
    pair.total = {pair.total.normal + sum.normal, pair.total.force + sum.force};
  }

  static Load either(Mask mask, const Load& a, const Load& b) {
    return {select(mask, a.normal, b.normal), select(mask, a.force, b.force)};
  }

  std::vector<Pair> pairs_;
  std::vector<int> loaded_;
};

}  // namespace deft::simd::DEFT_SIMD_ISA
