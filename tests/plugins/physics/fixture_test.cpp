#include <deft/services/reference.hpp>

#include "support/demos.hpp"
#include "support/scenes.hpp"

namespace deft::test {

TEST_CASE("a fixture stands where each reset puts it") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Object shelf = Object::box("shelf", {0.2F, 0.1F, 0.02F}, 1);
  shelf.fixed = true;
  Simulation sim(backend, {.objects = {shelf, make_die(0)}});
  for (const float height : {0.3F, -0.2F}) {
    sim.state.clear(sim.scene);
    // On its edge, the shelf reaches 5 cm above its centre.
    sim.state.objects[0].pose = {{1, 0, height}, rotation(Vec3::UnitX(), pi / 2)};
    sim.state.objects[1].pose.position = {1, 0, height + 0.085F};
    sim.start();
    sim.run(0.5);
    CHECK(sim.state.objects[1].pose.position.z() == near(height + 0.08, 5e-4));
  }
}

TEST_CASE("a finely faceted round base stands") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Simulation sim(backend, workcell::make_scene(Workcell(), load_demo("peg_round").object));
  sim.dynamics.objects[workcell::object].center_offset = {0.004F, -0.003F, 0.01F};
  sim.start();
  sim.run(2);
  CHECK(sim.state.objects[workcell::object].pose.orientation.angularDistance(Quat::Identity()) <
        0.01);
}

TEST_CASE("a peg drops through its 1 mm of play, and rests on the rim beyond it") {
  const std::string backend = EVERY_BACKEND();
  const Demo demo = load_demo(GENERATE("peg_round", "peg_square"));
  const float offset = GENERATE(0.0008F, 0.0035F);
  CAPTURE(backend, demo.name, offset);
  Scene scene{.objects = {demo.fixtures[0], demo.object}, .substeps = 4};
  scene.objects[0].pose = {};
  scene.objects[1].pose.position = {offset, 0, 0.041F};
  Simulation sim(backend, scene);
  // The peg's weight is put over the rim that it is to rest on.
  sim.dynamics.objects[1].center_offset = {offset < 0.001F ? 0 : 0.011F, 0, 0};
  sim.start();
  sim.run(0.15);
  const float fall = 0.041F - sim.state.objects[1].pose.position.z();
  CHECK(fall == (offset < 0.001F ? near(9.81 * 0.15 * 0.15 / 2, 0.01) : near(0.001, 0.002)));
}

}  // namespace deft::test
