// The contacts of a whole control step, so that no blow or chatter falls between two of them.
#pragma once

#include <algorithm>
#include <deft/state.hpp>
#include <vector>

namespace deft::physics {

/// What two parts exert on each other, summed over their points.
template <class Real, class Vector>
struct PairLoad {
  Real normal;
  Vector force;
};

/// A pair is reported at the points of the `last` step in which it carried load, since earlier ones
/// have moved away. This is one point's force, such that together they bear the pair's `mean`. It
/// is the point's own force if the load is steady.
template <class Real, class Vector>
Vector share_of_mean(const PairLoad<Real, Vector>& point, const PairLoad<Real, Vector>& last,
                     const PairLoad<Real, Vector>& mean) {
  const Real scale = mean.normal / last.normal;
  return point.force * scale + (mean.force - last.force * scale) * (point.normal / last.normal);
}

/// For backends that step one environment at a time.
class ContactMean {
 public:
  void clear() {
    pairs_.clear();
    points_.clear();
  }

  /// A loaded point of physics step number `step`. Steps come in order.
  void add(int step, const Contact& contact) {
    const Load load{contact.force.dot(contact.normal), contact.force};
    if (!(load.normal > 0)) return;
    const auto found = std::ranges::find_if(pairs_, [&](const Pair& pair) {
      return pair.first == contact.first && pair.second == contact.second;
    });
    const auto index = found - pairs_.begin();
    if (found == pairs_.end()) pairs_.push_back({contact.first, contact.second});
    Pair& pair = pairs_[index];
    if (pair.last_step != step) pair.last = {0, Vec3::Zero()};
    pair.last_step = step;
    for (Load* sum : {&pair.last, &pair.total})
      *sum = {sum->normal + load.normal, sum->force + load.force};
    points_.push_back({contact, load, step, index});
  }

  void write(int steps, std::vector<Contact>& contacts) const {
    const float share = 1 / static_cast<float>(steps);
    contacts.clear();
    for (const auto& [contact, load, step, index] : points_) {
      const Pair& pair = pairs_[index];
      if (step != pair.last_step) continue;
      contacts.emplace_back(contact).force =
          share_of_mean(load, pair.last, {share * pair.total.normal, share * pair.total.force});
    }
  }

 private:
  using Load = PairLoad<float, Vec3>;
  struct Pair {
    Part first, second;
    int last_step = -1;
    Load last{0, Vec3::Zero()}, total{0, Vec3::Zero()};
  };
  struct Point {
    Contact contact;
    Load load;
    int step;
    std::ptrdiff_t pair;
  };

  std::vector<Pair> pairs_;
  std::vector<Point> points_;
};

}  // namespace deft::physics
