#include "stills.hpp"

#include "series.hpp"

namespace deft::capture {
namespace {

constexpr double shortest_still = 0.4;  // s
/// A video may start just before the object is taken.
constexpr double shortest_first_still = 0.1;  // s
constexpr int lasting = 4;                    // Frames away from its place that end a still.
/// As an angle at the camera, rad: 4 mm at half a metre.
constexpr float tolerance = 0.008F;
constexpr float hand_tremor = 0.001F;  // The same; of the object's centre alone.

/// How far an object of that radius appears to have moved, as an angle. A camera sees a motion
/// along its ray and a tilt least well.
float apparent_motion(const Pose& from, const Pose& to, float radius) {
  constexpr float unclear = 0.3F;
  const Vec3 ray = from.position.normalized();
  const Vec3 shift = to.position - from.position;
  const Vec3 turn = turn_between(from, to);
  const Vec3 clear_shift = shift - (1 - unclear) * ray.dot(shift) * ray;
  const Vec3 clear_turn = 2 * unclear * turn + (1 - 2 * unclear) * ray.dot(turn) * ray;
  return std::hypot(clear_shift.norm(), radius * clear_turn.norm()) / from.position.norm();
}

/// From a tracked frame on, for as long as the object stays near its running mean.
Still still_from(const Footage& footage, int first, float radius) {
  Still still{{first, first}, {}};
  std::vector<Vec3> rays;
  float weight = 0;
  for (int index = first, away = 0; index < footage.size() && away < lasting; ++index) {
    const std::optional<ObjectSighting>& seen = footage.frames[index].object;
    if (!seen) continue;
    // A pose that is unsure is also noisy.
    if (weight > 0 && apparent_motion(still.pose, seen->pose, radius) >
                          tolerance / std::max(seen->confidence, 0.4F)) {
      ++away;
      continue;
    }
    away = 0;
    weight += seen->confidence;
    still.pose = interpolate(still.pose, seen->pose, seen->confidence / weight);
    still.span.last = index;
    rays.push_back(seen->pose.position.normalized());
  }
  std::vector<float> offsets;
  offsets.reserve(rays.size());
  for (const Vec3& ray : rays) offsets.push_back((ray - rays[rays.size() / 2]).norm());
  still.firm = median(offsets) < hand_tremor / 2;
  return still;
}

}  // namespace

std::vector<Still> find_stills(const Footage& footage, const Object& object) {
  const float radius = surface_of(object).bounds().sizes().norm() / 2;
  std::vector<Still> stills;
  bool first = true;
  for (int index = 0; index < footage.size(); ++index) {
    if (!footage.frames[index].object) continue;
    const Still still = still_from(footage, index, radius);
    if (still.span.seconds(footage) <
        (std::exchange(first, false) ? shortest_first_still : shortest_still) - 1e-3)
      continue;
    index = still.span.last;
    // Noise, or a brush of the fingers, does not make two of one.
    if (!stills.empty() &&
        apparent_motion(stills.back().pose, still.pose, radius) < 2 * tolerance &&
        Span{stills.back().span.last, still.span.first}.seconds(footage) < shortest_still) {
      stills.back().span.last = still.span.last;
      stills.back().firm = stills.back().firm || still.firm;
    } else {
      stills.push_back(still);
    }
  }
  return stills;
}

}  // namespace deft::capture
