#include <deft/kinematics.hpp>
#include <deft/services/reference.hpp>
#include <deft/services/stand_in.hpp>

namespace deft {
namespace {

Options image_options(Options camera) {
  camera.set("output=image");
  return camera;
}

}  // namespace

StandIn::StandIn(const Catalog& catalog, const Controller& controller, const std::string& physics)
    : scene_(controller.scene()),
      state_(controller.start_state()),
      places_(state_.objects),
      physics_(catalog.make<Physics>(physics, {catalog, scene_})),
      camera_(catalog, "depth_point_cloud", {scene_, image_options(controller.camera_options())}),
      pads_(catalog, "fingertip_force", {scene_}) {
  std::ranges::transform(scene_.robot.joints, state_.joint_positions.begin(), &Joint::rest);
  std::ranges::fill(state_.joint_velocities, 0);
  update_links(scene_.robot, state_);
  const Object& table = scene_.objects[workcell::table];
  const Vec3 to_corner(0.69F, 0.72F,
                       0);  // From the work area, in shares of the table's half sides.
  const Vec3 table_corner =
      table.pose.orientation * to_corner.cwiseProduct(table.shapes.front().half_extents);
  for (BodyState& body : std::span(state_.objects).subspan(workcell::object))
    body.pose.position += table_corner;
  physics_->reset(0, state_, Dynamics(scene_));
  camera_.reset(state_, random_);
  pads_.reset(state_, random_);
}

void StandIn::lay_table() {
  state_.objects = places_;
  physics_->reset(0, state_, Dynamics(scene_));
}

RobotReport StandIn::report() {
  camera_.update(state_, random_);
  pads_.update(state_, random_);
  return {state_.joint_positions,
          state_.joint_velocities,
          {camera_[camera_.handle("depth")], pads_[pads_.handle("force")]},
          time_,
          time_,
          time_};
}

void StandIn::drive(std::span<const float> targets) {
  if (targets.size() != scene_.robot.actuators.size())
    throw InputError("the stand-in needs one target for each actuator");
  physics_->step(0, targets, {&state_, 1});
  time_ += scene_.control_period;
}

}  // namespace deft
