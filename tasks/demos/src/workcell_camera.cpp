// The camera that suits a workcell: Dex-X's, moved with the work area.
#include <deft/services/workcell.hpp>
#include <nlohmann/json.hpp>

#include "pose_option.hpp"

namespace deft {
namespace {

Json camera_of(const Workcell& cell) {
  // In the work area's frame, m. The crop's floor keeps the table out, whatever the camera's error.
  const Pose across{{0.5F, 0, 0.435F}, Quat(0.3142F, -0.6335F, -0.6335F, 0.3142F)};
  const Eigen::AlignedBox3f volume(Vec3(-0.45F, -0.4F, 0.01F), Vec3(0.35F, 0.4F, 0.385F));
  const Pose work = cell.work_frame();
  const Pose eye = cell.camera.value_or(work * across);
  Eigen::AlignedBox3f crop;
  for (int corner = 0; corner < 8; ++corner)
    crop.extend(work * volume.corner(static_cast<Eigen::AlignedBox3f::CornerType>(corner)));
  return {{"position", workcell::list_of(eye.position)},
          {"orientation", workcell::list_of(eye.orientation)},
          {"crop_low", workcell::list_of(crop.min())},
          {"crop_high", workcell::list_of(crop.max())}};
}

}  // namespace

/// A student keeps its camera's options resolved. Those that were drafts are noted under "drafted",
/// so that they follow a later change of the workcell while the user's own stay.
void Workcell::aim_camera(Options camera) const {
  camera.ignore("drafted");
  const Json standard = camera_of(Workcell());
  const Json wanted = camera_of(*this);
  const Json& stored = camera.json();
  if (wanted == standard && !camera.has("drafted")) return;
  // A student of the standard workcell has no such note, but has every key.
  const bool resolved = camera.has("position") && camera.has("orientation") &&
                        camera.has("crop_low") && camera.has("crop_high");
  const Json earlier = stored.value("drafted", resolved ? standard : Json::object());
  Json changes = {{"drafted", wanted}};
  for (const auto& [key, value] : wanted.items()) {
    if (!camera.has(key) || (earlier.contains(key) && earlier[key] == stored[key]))
      changes[key] = value;
  }
  camera.merge(changes, "the workcell");
}

}  // namespace deft
