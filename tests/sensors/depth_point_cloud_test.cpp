#include <deft/kinematics.hpp>
#include <deft/sensor.hpp>
#include <deft/services/point_cloud.hpp>
#include <deft/services/reference.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

Json flawless() { return {{"noise", 0}, {"shift", 0}, {"turn", 0}}; }

/// The workcell with a box as a mesh, and a rounded box and a ball as fixtures.
Scene cluttered_cell() {
  Object fixture{.name = "fixture",
                 .shapes = {Shape::box({0.04F, 0.1F, 0.06F}, {{0.1F, 0, 0.03F}}, 0.01F),
                            Shape::sphere({0.1F, 0.08F, 0.05F}, 0.03F)},
                 .fixed = true};
  return workcell::make_scene(Workcell(*catalog().make<Robot>("fr3_sharpa")),
                              as_solid(Object::box("", {0.05F, 0.08F, 0.12F}, 0.1F)), {fixture});
}

/// The hand in any shape near its rest pose, and the object beside its fingertips.
State random_state(const Scene& scene, Random& random) {
  State state(scene);
  state.joint_positions = random_joint_positions(scene.robot, random);
  for (int joint = 0; joint < 7; ++joint)
    state.joint_positions[joint] = scene.robot.joints[joint].rest + random.uniform(-0.2F, 0.2F);
  state.joint_positions[1] += 0.3F;
  update_links(scene.robot, state);
  state.objects[workcell::object].pose = {Vec3(0.5F, 0, 0.55F) + random.in_cube(0.08F),
                                          random.orientation()};
  return state;
}

/// To the nearest surface of anything, by closed forms.
float clearance(const Scene& scene, const State& state, const Vec3& point) {
  const Shape mesh = Shape::box({0.05F, 0.08F, 0.12F});
  float least = distance(mesh, state.objects[workcell::object].pose.to_local(point)).distance;
  const auto visit = [&](const std::vector<Shape>& shapes, const BodyState& body) {
    for (const Shape& shape : shapes)
      least = std::min(least, distance(shape, body.pose.to_local(point)).distance);
  };
  for (int link = 0; const Link& own : scene.robot.links) visit(own.shapes, state.links[link++]);
  for (int index = 0; const Object& own : scene.objects) visit(own.shapes, state.objects[index++]);
  return least;
}

std::vector<float> reading(const Scene& scene, const State& state, const Json& options) {
  MountedSensor sensor(catalog(), "depth_point_cloud", {scene, Options(options)});
  Random random(5);
  sensor.reset(state, random);
  const auto values = sensor[sensor.handle(options.contains("output") ? "depth" : "points")];
  return {values.begin(), values.end()};
}

Cloud cloud_of(const std::vector<float>& values) {
  return Eigen::Map<const Cloud>(values.data(), CloudPoint::channels,
                                 std::ssize(values) / CloudPoint::channels);
}

}  // namespace

TEST_CASE("without noise, every scene point is on a surface that the camera can see") {
  const Scene scene = cluttered_cell();
  const CloudBuilder builder(scene.robot, Options());
  Random random(GENERATE(1, 2, 3));
  const State state = random_state(scene, random);
  const Cloud cloud = cloud_of(reading(scene, state, flawless()));
  REQUIRE(cloud.cols() == 1055);
  for (int index = 0; index < 1024; index += 13) {
    const Vec3 point = cloud.col(index).head<3>();
    REQUIRE(cloud(CloudPoint::type_channel, index) == CloudPoint::scene);
    CHECK(builder.crop().contains(point));
    // Stepping by the clearance cannot pass through anything.
    const Vec3 along = (point - builder.camera().pose.position).normalized();
    Vec3 reached = builder.camera().pose.position;
    for (float step = 1; step > 1e-4F && (point - reached).dot(along) > 0;) {
      step = clearance(scene, state, reached);
      reached += along * std::max(step, 5e-4F);
      step += 2e-4F;
    }
    CHECK((point - reached).dot(along) < 0.001F);
    CHECK(clearance(scene, state, point) == near(0, 1e-4));
  }
}

TEST_CASE("a hidden object gives no points, and the cloud is padded") {
  Scene scene = cluttered_cell();
  scene.objects.back().shapes = {Shape::box({0.01F, 2, 2}, {{0.42F, 0, 0}})};  // Beyond the crop.
  Random random;
  const Cloud cloud = cloud_of(reading(scene, random_state(scene, random), flawless()));
  CHECK((cloud.row(CloudPoint::type_channel).head(1024).array() == CloudPoint::padding).all());
}

TEST_CASE("casting only the sampled pixels gives the cloud of the whole image") {
  const Scene scene = cluttered_cell();
  Json options = Json::parse(GENERATE(
      "{}", R"({"scene_points": 48, "robot_margin": 0.008, "pixels_per_tile": 32})",
      R"({"noise": 0.02, "turn": 0.03, "robot_margin": 0.008, "width": 301, "height": 203})"));
  const CloudBuilder builder(scene.robot, Options(options));
  Random random;
  for (int trial = 0; trial < 4; ++trial) {
    const State state = random_state(scene, random);
    const Cloud sampled = cloud_of(reading(scene, state, options));
    Json whole = options;
    whole["output"] = "image";
    Cloud built(CloudPoint::channels, builder.size());
    builder.build(reading(scene, state, whole), state, built);
    CHECK(sampled(CloudPoint::type_channel, 20) == CloudPoint::scene);
    CHECK((sampled - built).cwiseAbs().maxCoeff() < 1e-6F);
  }
}

TEST_CASE("the depth image of the table is a plane's, within the stated noise") {
  const Scene scene = cluttered_cell();
  State state(scene);
  update_links(scene.robot, state);
  const float noise = GENERATE(0.F, 0.003F);
  Json options = flawless();
  options.update({{"output", "image"}, {"noise", noise}});
  const std::vector<float> image = reading(scene, state, options);
  const DepthCamera camera{Options()};
  Eigen::ArrayXf errors(camera.width);
  for (int column = 0, row = 230; column < camera.width; ++column) {
    const Vec3 ray =
        camera.pose.orientation * Vec3((column - 160.08F) / 193.33F, (row - 121.05F) / 193.06F, 1);
    const float expected = (Workcell::standard_table_height - camera.pose.position.z()) / ray.z();
    errors[column] = (image[row * camera.width + column] - expected) * ray.norm();
  }
  CHECK(errors.abs().maxCoeff() < noise + 5e-5F);
  CHECK(std::sqrt(errors.square().mean()) == near(noise / std::sqrt(6), 0.05 * noise + 5e-5));
  CHECK(image.front() == 0);
}

TEST_CASE("a margin leaves the robot out, and tactile points lie on the pads with their force") {
  const Scene scene = cluttered_cell();
  const std::vector<Finger> fingers = scene.robot.fingers();
  Random random;
  State state = random_state(scene, random);
  state.contacts.push_back({Part::of_link(fingers[1].pad),
                            Part::of_object(workcell::object),
                            Vec3::Zero(),
                            Vec3::UnitZ(),
                            {3, 0, 4}});
  const Cloud cloud =
      cloud_of(reading(scene, state, {{"robot_margin", 0.008}, {"scene_points", 40}}));
  const auto height = [&](int link, int point) {
    float least = unlimited;
    for (const Shape& shape : scene.robot.links[link].shapes)
      least = std::min(
          least,
          distance(shape, state.links[link].pose.to_local(cloud.col(point).head<3>())).distance);
    return least;
  };
  for (int point = 0; point < 40; ++point) {
    for (int link = 0; link < std::ssize(state.links); ++link)
      REQUIRE(height(link, point) > 0.00799F);
  }
  for (int finger = 0; finger < 5; ++finger) {
    CHECK(cloud.col(41 + finger).head<3>() == state.links[fingers[finger].tip].pose.position);
    for (int point = 46 + 5 * finger; point < 51 + 5 * finger; ++point) {
      CHECK(height(fingers[finger].pad, point) == near(0, 1e-5));
      CHECK(cloud(CloudPoint::type_channel, point) == CloudPoint::tactile);
      CHECK(cloud(CloudPoint::force_channel, point) == (finger == 1 ? 5 : 0));
    }
  }
}

}  // namespace deft::test
