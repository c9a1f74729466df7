#include <deft/services/assets.hpp>
#include <deft/services/support_polygon.hpp>

#include "support/scenes.hpp"
#include "support/support.hpp"

namespace deft::test {
namespace {

/// An open channel along y: 100 mm wide outside, with walls and floor of 10 mm. Its base is at 0.
Object make_channel() {
  Object channel = catalog().make<MeshLoader>("assimp")->make_object(
      {box_mesh({0.1F, 0.1F, 0.01F}, {{0, 0, 0.005F}}),
       box_mesh({0.01F, 0.1F, 0.05F}, {{-0.045F, 0, 0.035F}}),
       box_mesh({0.01F, 0.1F, 0.05F}, {{0.045F, 0, 0.035F}})},
      0.2F, /*convex=*/true);
  channel.name = "channel";
  return channel;
}

}  // namespace

TEST_CASE("the die as a hull rests at 30 mm and weighs 2.119 N, however it lands") {
  const std::string backend = EVERY_BACKEND();
  const float tilt = GENERATE(0.F, 0.5F, 2.F);
  CAPTURE(backend, tilt);
  Object die = as_solid(make_die(0.06F));
  die.pose.orientation = rotation(Vec3(1, 0.3F, 0.5F).normalized(), tilt);
  Simulation sim(backend, {.objects = {make_table(), die}});
  sim.run(2);
  CHECK(sim.state.objects[1].pose.position.z() == near(0.03, 3e-4));
  CHECK(sim.state.force_on(Part::of_object(1)).z() == near(2.119, 0.02));
}

TEST_CASE("a concave mesh holds things in its hollow and on its rims") {
  const std::string backend = EVERY_BACKEND();
  const auto [shape, start, rest] = GENERATE(table<Shape, float, float>(
      {{Shape::sphere(Vec3::Zero(), 0.02F), 0.05F, 0.03F},
       {Shape::box({0.04F, 0.04F, 0.04F}, {}, 0.008F), 0.04F, 0.03F},
       {Shape::capsule({-0.07F, 0, 0}, {0.07F, 0, 0}, 0.01F), 0.08F, 0.07F}}));
  CAPTURE(backend, start);
  Object channel = make_channel();
  channel.fixed = true;
  Object body = make_die(start);
  body.shapes = {shape};
  Simulation sim(backend, {.objects = {channel, body}});
  sim.run(1);
  CHECK(sim.state.objects[1].pose.position.z() == near(rest, 5e-4));
}

TEST_CASE("a concave mesh hangs on a finger that reaches into it") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Object finger = make_table();
  finger.pose = {};
  finger.shapes = {Shape::capsule({0, -0.08F, 0}, {0, 0.08F, 0}, 0.009F)};
  Object channel = make_channel();
  channel.pose = {{0, 0, 0.022F}, rotation(Vec3::UnitY(), pi)};
  Simulation sim(backend, {.objects = {finger, channel}});
  sim.run(1);
  CHECK(sim.state.objects[1].pose.position.z() == near(0.019, 5e-4));
}

TEST_CASE("a foot keeps a round-bottomed scan upright") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  const auto loader = catalog().make<MeshLoader>("assimp");
  const Quat lean = rotation(Vec3::UnitY(), radians(4));
  Object post = loader->make_object({box_mesh({0.02F, 0.02F, 0.14F}, {Vec3::Zero(), lean})}, 0.1F,
                                    /*convex=*/true);
  post.inertia.center.x() = -0.004F;
  post.pose.position.z() = -lowest_point(post, {});
  const auto final_lean = [&] {
    Simulation sim(backend, {.objects = {make_table(), post}});
    sim.run(1);
    return sim.state.objects[1].pose.orientation.angularDistance(Quat::Identity());
  };
  CHECK(final_lean() > radians(2));
  CHECK(SupportPolygon(post, Quat::Identity()).margin(post.inertia.center) < 0);
  post.solid = std::make_shared<Solid>(post.solid->with_foot(-Vec3::UnitZ(), 0.004F));
  CHECK(final_lean() < radians(0.5F));
  CHECK(SupportPolygon(post, Quat::Identity()).margin(post.inertia.center) == near(0.0091, 2e-4));
}

}  // namespace deft::test
