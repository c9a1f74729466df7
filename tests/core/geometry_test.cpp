#include <deft/kinematics.hpp>
#include <deft/solid.hpp>
#include <deft/statistics.hpp>

#include "support/support.hpp"

namespace deft::test {

TEST_CASE("Wilson intervals match DICE's table") {
  CHECK(wilson_interval(97, 1000)[0] == near(0.0802, 5e-5));
  CHECK(wilson_interval(97, 1000)[1] == near(0.1169, 5e-5));
  CHECK(wilson_interval(453, 1000)[0] == near(0.4224, 5e-5));
  CHECK(median_of({4, 1, 3, 2}) == 2.5);
  CHECK(mean_of({}).is_null());
}

TEST_CASE("rotation vectors round-trip, and q and -q give the same") {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Quat turn = random.orientation();
    CHECK(rotation(rotation_vector(turn)).angularDistance(turn) < 1e-5);
    CHECK(rotation_vector(Quat(-turn.coeffs())).isApprox(rotation_vector(turn)));
  }
}

TEST_CASE("two halves of a box have the box's inertia") {
  const Inertia half = Inertia::solid_box(1, {1, 2, 3}, {0.5F, 0, 0});
  const Inertia whole = half + half.moved({Vec3::Zero(), rotation(Vec3::UnitZ(), pi)});
  CHECK(whole.center.norm() < 1e-6);
  CHECK(whole.tensor.isApprox(Inertia::solid_box(2, {2, 2, 3}).tensor));
}

TEST_CASE("a tessellated shape lies on its surface and has Steiner's volume") {
  Random random(GENERATE(range(0, 8)));
  Shape shape{{random.in_cube(1), random.orientation()},
              random.in_cube(1).cwiseMax(0),
              random.uniform(0.1F, 0.5F)};
  const TriangleMesh mesh = tessellate(shape, 24);
  float worst = 0;
  for (const Vec3& vertex : mesh.vertices)
    worst = std::max(worst, std::abs(distance(shape, vertex).distance));
  CHECK(worst < 1e-5);
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    volume += mesh.vertices[a].dot(mesh.vertices[b].cross(mesh.vertices[c])) / 6;
  const Vec3 s = 2 * shape.half_extents;
  const float r = shape.radius;
  CHECK(volume == Approx(s.prod() + 2 * r * (s.x() * s.y() + s.y() * s.z() + s.z() * s.x()) +
                         pi * r * r * (s.sum() + 4 * r / 3))
                      .epsilon(5e-3));
}

TEST_CASE("the gap between shapes matches closed forms") {
  const Shape rod = Shape::capsule({-1, 0, 0}, {1, 0, 0}, 0.1F);
  CHECK(gap(rod, Shape::capsule({0.3F, -1, 0.5F}, {0.3F, 1, 0.5F}, 0.2F)) == near(0.2, 1e-3));
  CHECK(gap(Shape::box({1, 1, 1}, {{0, 0, 1}, rotation(Vec3::UnitY(), pi / 4)}), rod) ==
        near(0.9 - std::sqrt(0.5), 1e-3));
  CHECK(gap(rod, Shape::sphere({1.1F, 0, 0}, 0.1F)) == near(-0.1, 1e-3));
}

TEST_CASE("link velocities are the derivatives of link poses") {
  const Scene scene{.robot = *catalog().make<Robot>("shadow_hand")};
  Random random(2);
  State state(scene);
  state.joint_positions = random_joint_positions(scene.robot, random);
  for (float& speed : state.joint_velocities) speed = random.uniform(-1, 1);
  update_links(scene.robot, state);
  const auto poses_at = [&](float time) {
    std::vector<float> positions = state.joint_positions;
    for (std::size_t joint = 0; joint < positions.size(); ++joint)
      positions[joint] += time * state.joint_velocities[joint];
    return link_poses(scene.robot, positions);
  };
  const auto before = poses_at(-0.005F);
  const auto after = poses_at(0.005F);
  for (std::size_t link = 0; link < after.size(); ++link) {
    CHECK(((after[link].position - before[link].position) / 0.01F - state.links[link].velocity)
              .norm() < 1e-4);
    CHECK((rotation_vector(after[link].orientation * before[link].orientation.conjugate()) / 0.01F -
           state.links[link].angular_velocity)
              .norm() < 1e-3);
  }
}

TEST_CASE("a robot that cannot be simulated is refused by part") {
  Robot robot = *catalog().make<Robot>("shadow_hand");
  robot.drive("FFJ1", 1, 1);
  CHECK_THAT(refusal([&] { robot.validate(); }),
             ContainsSubstring("joint FFJ1") && ContainsSubstring("driven and coupled"));
  CHECK_THAT(refusal([&] { std::ignore = robot.link("plam"); }),
             ContainsSubstring("did you mean 'palm'"));
}

}  // namespace deft::test
