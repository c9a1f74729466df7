#include "sight.hpp"

#include <fmt/format.h>

#include <deft/kinematics.hpp>
#include <deft/sensor.hpp>
#include <deft/services/point_cloud.hpp>
#include <deft/solid.hpp>

namespace deft::tracking {
namespace {

constexpr std::size_t most_placements = 32;
/// A small object may fall between the sampled pixels now and then; its next image shows it.
constexpr double most_blind_share = 0.1;
constexpr float on_surface = 0.003F;  // m

/// The share of the clip's placements in which a faultless camera gets no point of the object.
double blind_share(const Catalog& catalog, const Clip& clip, Json camera, const Json& changes) {
  camera.update(changes);
  camera.update({{"output", "points"}, {"noise", 0}, {"shift", 0}, {"turn", 0}});
  // A hand may hide the object wherever the camera stands.
  Scene scene = clip.scene;
  for (Link& link : scene.robot.links) link.shapes.clear();
  MountedSensor sensor(catalog, "depth_point_cloud", {scene, Options(camera, "option camera")});
  State state(scene);
  update_links(scene.robot, state);
  Random random;
  const auto is_blind = [&](const Augmentation& augmentation) {
    const Pose& object = state.objects[workcell::object].pose =
        augmentation.tracks.front()[0].object.pose;
    for (int index = workcell::first_fixture; const Pose& pose : augmentation.fixtures) {
      state.objects[index].pose = pose;
      ++index;
    }
    sensor.reset(state, random);
    const std::span<const float> values = sensor[sensor.handle("points")];
    const Eigen::Map<const Cloud> cloud(values.data(), CloudPoint::channels,
                                        std::ssize(values) / CloudPoint::channels);
    for (const auto& point : cloud.colwise()) {
      if (point[CloudPoint::type_channel] == CloudPoint::scene &&
          distance(clip.object(), object.to_local(point.head<3>())).distance < on_surface)
        return false;
    }
    return true;
  };
  const auto augmentations =
      std::span(clip.augmentations).first(std::min(clip.augmentations.size(), most_placements));
  return static_cast<double>(std::ranges::count_if(augmentations, is_blind)) /
         static_cast<double>(augmentations.size());
}

}  // namespace

void require_object_in_sight(const Catalog& catalog, const Clip& clip, const Options& camera,
                             bool cropped) {
  const Json every_point = {{"scene_points", 4096}, {"pixels_per_tile", 64}};
  Json above_table = every_point;
  above_table.update(
      {{"crop_low", {-10, -10, clip.table_height() + 0.0005}}, {"crop_high", {10, 10, 10}}});
  const auto blind = [&](const Json& changes) {
    return blind_share(catalog, clip, camera.json(), changes);
  };
  const double share = blind(cropped ? Json::object() : above_table);
  if (share <= most_blind_share) return;

  const char* cause =
      "it is outside the camera's view, or hidden; see camera.position and camera.orientation";
  if (cropped && blind(above_table) <= most_blind_share) {
    cause = blind(every_point) <= most_blind_share
                ? "none of the cloud's points is left for it; see camera.scene_points and the "
                  "camera's crop"
                : "it is outside the camera's crop; see camera.crop_low and camera.crop_high";
  }
  const Pose& start = clip.track()[0].object.pose;
  clip.refuse(fmt::format(
      "the student would not see the object in {:.0f}% of its placements: {}. It starts near x = "
      "{:.2f}, y = {:.2f}, from z = {:.3f} to {:.3f} m",
      100 * share, cause, start.position.x(), start.position.y(),
      lowest_point(clip.object(), start),
      start.position.z() +
          reach_along(clip.object(), start.orientation.conjugate() * Vec3::UnitZ())));
}

}  // namespace deft::tracking
