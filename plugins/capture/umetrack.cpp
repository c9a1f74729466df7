#include "umetrack.hpp"

#include <ranges>

#include "inputs.hpp"

namespace deft::capture {
namespace {

constexpr float millimetre = 0.001F;
/// The landmark of each keypoint. The thumb's base has none, and is its first hinge.
constexpr std::array<int, hand_point_count> landmark_of{5,  -1, 6,  7,  0,  8, 9,  10, 1,  11, 12,
                                                        13, 2,  14, 15, 16, 3, 17, 18, 19, 4};

}  // namespace

UmeTrackHand::UmeTrackHand(const Path& profile) {
  about(profile, [&] {
    const Json json = read_json(profile);
    const Entry model = Entry(json, "")["hand_model"];
    const auto at_least = [](const Entry& list, int count) {
      std::vector<Entry> items = list.items();
      if (std::ssize(items) < count) list.fail("it is too short");
      return items;
    };
    const std::vector<Entry> pivots = at_least(model["joint_rest_positions"], hinges);
    const std::vector<Entry> axes = at_least(model["joint_rotation_axes"], hinges);
    for (int hinge = 0; hinge < hinges; ++hinge) {
      pivots_[hinge] = millimetre * pivots[hinge].vector();
      axes_[hinge] = axes[hinge].vector();
    }
    const std::vector<Entry> rests =
        at_least(model["landmark_rest_positions"], hand_point_count - 1);
    const std::vector<Entry> indices = model["landmark_rest_bone_indices"].items(rests.size());
    const std::vector<Entry> weights = model["landmark_rest_bone_weights"].items(rests.size());
    for (std::size_t index = 0; index < rests.size(); ++index) {
      Landmark& landmark =
          landmarks_.emplace_back(Landmark{millimetre * rests[index].vector(), {}});
      const std::vector<Entry> own = indices[index].items();
      for (const auto [k, weight] : std::views::enumerate(weights[index].items(own.size()))) {
        const Entry& bone = own.at(k);
        if (weight.number() != 0)
          landmark.weights.emplace_back(static_cast<int>(bone.number({0, bones - 1})),
                                        weight.number());
      }
    }
  });
}

HandPoints UmeTrackHand::points(const Entry& pose, bool left) const {
  const std::vector<Entry> angles = pose["joint_angles"].items(hinges + 2);
  std::array<Pose, bones> moved;
  for (int finger = 0; finger < human_fingers; ++finger) {
    Pose chain;
    for (int step = 0; step < 4; ++step) {
      const int hinge = 4 * finger + step;
      chain = chain * Pose{pivots_[hinge], rotation(Vec3(angles[hinge].number() * axes_[hinge]))} *
              Pose{-pivots_[hinge]};
      if (step > 0) moved[1 + 3 * finger + step] = chain;  // The first two hinges share a bone.
    }
  }
  const Pose wrist{pose["wrist_xform"]["t_xyz"].vector(),
                   pose["wrist_xform"]["q_wxyz"].orientation()};
  HandPoints hand;
  for (int point = 0; point < hand_point_count; ++point) {
    Vec3 local = pivots_[0];
    if (landmark_of[point] >= 0) {
      const auto& [rest, weights] = landmarks_[landmark_of[point]];
      local.setZero();
      for (const auto& [bone, weight] : weights) local += weight * (moved[bone] * rest);
    }
    hand[point] = wrist * Vec3(left ? local.x() : -local.x(), local.y(), local.z());
  }
  return hand;
}

}  // namespace deft::capture
