#include "level.hpp"

namespace deft::capture {
namespace {

/// An object stands where tilting it any way raises its centre of mass. This tilts it while one
/// lowers that.
Vec3 nearest_rest(const Object& object, Vec3 down) {
  const auto height = [&](const Vec3& way) {
    return reach_along(object, way) - object.inertia.center.dot(way);
  };
  constexpr int ways = 12;
  for (int halving = 0, tries = 0; halving < 7 && tries < 400; ++tries) {
    const Vec3 tilted = rotation(down.unitOrthogonal(), std::ldexp(0.08F, -halving)) * down;
    std::array<Vec3, ways> around;
    for (int way = 0; way < ways; ++way)
      around[way] = (rotation(down, 2 * pi * static_cast<float>(way) / ways) * tilted).normalized();
    const Vec3 best = std::ranges::min(around, {}, height);
    if (height(best) < height(down) - 1e-7F) {
      down = best;
    } else {
      ++halving;
    }
  }
  return down;
}

}  // namespace

Vec3 settled_up(const Object& object, const Quat& orientation, const Vec3& up) {
  return orientation * -nearest_rest(object, orientation.conjugate() * -up);
}

std::vector<Vec3> resting_ups(const Object& object, const Quat& orientation, const Vec3& guess) {
  constexpr int starts = 100;
  constexpr float same_face = 0.99F;  // The cosine between normals.
  std::vector<Vec3> ups{settled_up(object, orientation, guess)};
  for (int index = 0; index < starts; ++index) {
    const Vec3 start = orientation * -spread_direction(index, starts);
    if (start.dot(guess) < 0.3F) continue;
    ups.push_back(settled_up(object, orientation, start));
  }
  std::ranges::stable_sort(ups, std::greater(), [&](const Vec3& up) { return up.dot(guess); });
  std::vector<Vec3> distinct;
  for (const Vec3& up : ups) {
    if (std::ranges::none_of(distinct,
                             [&](const Vec3& other) { return up.dot(other) > same_face; }))
      distinct.push_back(up);
  }
  return distinct;
}

Pose level(Motion& motion, const Vec3& up, const Object* object) {
  const auto first = std::ranges::find(motion.frames, Motion::Basis::seen, &Motion::Frame::basis);
  Pose change{Vec3::Zero(), Quat::FromTwoVectors(up, Vec3::UnitZ())};
  const Pose start = change * (object != nullptr ? first->object : Pose{first->hand[0]});
  change.position = -Vec3(start.position.x(), start.position.y(),
                          object != nullptr ? lowest_point(*object, start) : start.position.z());
  for (Motion::Frame& frame : motion.frames) {
    frame.object = change * frame.object;
    for (Vec3& point : frame.hand) point = change * point;
  }
  return change;
}

float lift_out_of_table(Motion& motion, float table_z, bool with_object) {
  constexpr float tolerated = 0.01F;  // m; a table's height is seldom known better.
  // Retargeting copes with less than this by itself, so good recordings are left as they are.
  constexpr float worth_raising = 0.02F;  // m
  constexpr double easing = 0.5;          // s
  std::vector<Motion::Frame>& frames = motion.frames;
  std::vector<float> lifts(frames.size());
  for (const Motion::Frame& frame : frames) {
    const float lowest =
        std::ranges::min(frame.hand, {}, [](const Vec3& point) { return point.z(); }).z();
    const float depth = table_z - tolerated - lowest;
    if (depth <= 0 || frame.basis == Motion::Basis::lost) continue;
    for (std::size_t index = 0; index < frames.size(); ++index) {
      const double apart = std::abs(frames[index].seconds - frame.seconds) / easing;
      if (apart < 1)
        lifts[index] =
            std::max(lifts[index], depth * static_cast<float>(1 + std::cos(pi * apart)) / 2);
    }
  }
  if (std::ranges::max(lifts) < worth_raising) return 0;
  // The object's share starts and ends with its motion, so that it never jumps.
  const auto moving = std::ranges::find(frames, false, &Motion::Frame::resting) - frames.begin();
  float carried = 0;
  for (long index = 0; Motion::Frame& frame : frames) {
    if (with_object && !frame.resting) carried = std::max(0.F, lifts[index] - lifts[moving]);
    frame.object.position.z() += carried;
    for (Vec3& point : frame.hand) point.z() += lifts[index];
    ++index;
  }
  return std::ranges::max(lifts);
}

}  // namespace deft::capture
