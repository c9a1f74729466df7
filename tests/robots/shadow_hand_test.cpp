// The maker's model is read by MuJoCo, which shares no code with our description.
#include <deft/kinematics.hpp>

#include "support/support.hpp"

#ifdef DEFT_HAS_MUJOCO
#include "support/makers_model.hpp"
#endif

namespace deft::test {

TEST_CASE("the Shadow Hand has DICE's joints, gains and efforts") {
  const Robot hand = *catalog().make<Robot>("shadow_hand");
  CHECK(hand.joints.size() == 24);
  CHECK(hand.actuators.size() == 20);
  CHECK(hand.couplings.size() == 4);
  CHECK_FALSE(hand.feels_gravity);
  const auto actuator = [&](const char* joint) {
    return *std::ranges::find(hand.actuators, hand.joint(joint), &Actuator::joint);
  };
  CHECK(actuator("WRJ2").kp == 5);
  CHECK(actuator("WRJ2").effort == 4.785F);
  CHECK(actuator("RFJ2").kd == 0.1F);
  CHECK(actuator("RFJ2").effort == 0.7245F);
  CHECK(actuator("THJ5").effort == 2.3722F);
  const auto collides = [&](const char* first, const char* second) {
    return std::ranges::count(hand.self_collisions,
                              std::array{hand.link(first), hand.link(second)}) == 1;
  };
  CHECK(collides("ffdistal", "mfdistal"));
  CHECK(collides("ffdistal", "thdistal"));
  CHECK(collides("palm", "thdistal"));
  CHECK_FALSE(collides("ffmiddle", "ffdistal"));
}

#ifdef DEFT_HAS_MUJOCO

TEST_CASE("the Shadow Hand has the maker's kinematics, limits and inertias") {
  MakersModel maker(data("robots/shadow_hand_mjcf/right_hand.xml"), "rh_");
  Robot hand = *catalog().make<Robot>("shadow_hand");
  hand.place(maker.pose("forearm"));
  maker.check_joints(hand);
  float mass = 0;
  for (const Link& link : hand.links) {
    if (link.name.ends_with("tip")) continue;
    CAPTURE(link.name);
    const Inertia theirs = maker.inertia(link.name);
    mass += theirs.mass;
    CHECK(link.inertia.mass == Approx(theirs.mass));
    CHECK((link.inertia.center - theirs.center).norm() < 1e-6);
    CHECK(link.inertia.tensor.isApprox(theirs.tensor, 1e-4F));
  }
  CHECK(hand.mass() == Approx(mass));

  Random random(1);
  float worst = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const std::vector<float> positions = random_joint_positions(hand, random);
    maker.set_joints(hand, positions);
    const std::vector<Pose> poses = link_poses(hand, positions);
    for (const Finger& finger : hand.fingers()) {
      const Vec3 theirs =
          maker.pose(hand.links[finger.pad].name) * hand.links[finger.tip].origin.position;
      worst = std::max(worst, (poses[finger.tip].position - theirs).norm());
    }
  }
  CHECK(worst < 1e-5);
}

TEST_CASE("the Shadow Hand's palm side lies within 2 mm of the maker's collision surfaces") {
  const MakersModel maker(data("robots/shadow_hand_mjcf/right_hand.xml"), "rh_");
  Robot hand = *catalog().make<Robot>("shadow_hand");
  hand.place(maker.pose("forearm"));
  const std::vector<Pose> poses = link_poses(hand, std::vector<float>(hand.joints.size()));
  const auto distance_to_ours = [&](const Vec3& point) {
    float least = unlimited;
    for (std::size_t link = 0; link < poses.size(); ++link) {
      for (const Shape& shape : hand.links[link].shapes)
        least = std::min(least, distance(shape.moved(poses[link]), point).distance);
    }
    return least;
  };

  // Rays come down on the open hand, 3 mm apart, from the wrist to past the fingertips.
  const Pose palm = maker.pose("palm");
  const Vec3 down = palm.orientation * Vec3::UnitY();
  double distances = 0;
  double heights = 0;
  int hits = 0;
  int shared_hits = 0;
  for (int across = -60; across < 130; across += 3) {
    for (int along = -10; along < 210; along += 3) {
      const Vec3 origin = palm * Vec3(0.001F * (static_cast<float>(across) + 0.3F), -0.05F,
                                      0.001F * (static_cast<float>(along) + 0.3F));
      const float theirs = maker.cast(origin, down);
      if (theirs < 0) continue;
      ++hits;
      distances += std::abs(distance_to_ours(origin + theirs * down));
      float ours = 0;
      for (int march = 0; march < 60 && ours < 0.1F; ++march)
        ours += distance_to_ours(origin + ours * down);
      if (ours >= 0.1F) continue;
      ++shared_hits;
      heights += std::abs(ours - theirs);
    }
  }
  REQUIRE(hits > 1000);
  CHECK(shared_hits > 0.93 * hits);
  CHECK(distances / hits < 1e-3);
  CHECK(heights / shared_hits < 2e-3);
}

#else

TEST_CASE("the Shadow Hand agrees with the maker's model") {
  SKIP("MuJoCo, which reads that model, is not installed");
}

#endif

}  // namespace deft::test
