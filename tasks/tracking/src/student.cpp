#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/tracking/student.hpp>
#include <nlohmann/json.hpp>

#include "compact.hpp"
#include "paper.hpp"
#include "sight.hpp"

namespace deft::tracking {
namespace {

constexpr float least_touch = 0.1F;  // N, for binary touch.
constexpr float cloud_unit = 0.03F;  // m
constexpr int patch_side = 24;       // Pixels.
constexpr float patch_depth = 0.1F;  // m either side of the target.
/// A camera that works sees at least the table.
constexpr float least_share_of_returns = 0.1F;
/// The camera's part of the protocol: m, m and rad. Dex-X gives no figures for them.
constexpr std::array camera_errors{std::pair{"camera.noise", 0.003},
                                   std::pair{"camera.shift", 0.002},
                                   std::pair{"camera.turn", 0.0035}};

template <class Kind>
Kind kind_of(const Options& options, const std::string& key,
             const std::vector<std::string>& names) {
  return static_cast<Kind>(index_of(key, options.section("student").choice(key, names), names));
}

void require_size(std::string_view what, std::span<const float> given, Eigen::Index size) {
  if (std::ssize(given) != size)
    throw InputError(fmt::format("the student needs {} {}, not {}", size, what, given.size()));
}

Eigen::Map<Cloud> as_cloud(std::span<float> room) {
  return {room.data(), CloudPoint::channels, std::ssize(room) / CloudPoint::channels};
}

}  // namespace

bool Student::needs_keypoints(const Options& options) {
  return options.section("student").choice("view", {"compact", "paper"}) == "paper";
}

Student::Student(const Env::Context& context, const Clip& clip, bool deployed)
    : paper_view_(needs_keypoints(context.options)),
      vision_(kind_of<Vision>(context.options, "vision", {"cloud", "image", "none"})),
      touch_(kind_of<Touch>(context.options, "touch", {"scalar", "binary", "vector", "none"})),
      forces_(Values::Zero(std::ssize(clip.limbs[0].hand.fingers))),
      directions_(Eigen::Matrix3Xf::Zero(3, forces_.size())) {
  if (clip.limbs.size() > 1) clip.refuse("it has two hands, and a student has one");
  encode_touch();
  context.options.ignore("camera");
  if (vision_ == Vision::none) return;
  Options camera = context.options.section("camera");
  clip.cell->aim_camera(camera);
  builder_ = std::make_shared<CloudBuilder>(clip.scene.robot, camera);
  const bool image = vision_ == Vision::image;
  if (image && std::min(builder_->camera().width, builder_->camera().height) < patch_side)
    camera.fail("width", fmt::format("the image must be at least {0} by {0} pixels", patch_side));
  sight_.setZero(image ? builder_->camera().pixels() : CloudPoint::channels * builder_->size());
  for (const auto& [key, standard] : camera_errors)
    context.protocol.declare(context.options, key, standard);
  require_object_in_sight(context.catalog, clip, camera, /*cropped=*/!image);
  if (deployed) {
    camera.ignore("output");
    return;
  }
  camera.merge({{"output", image ? "image" : "points"}}, "option student.vision");
  camera_.emplace(context.catalog, "depth_point_cloud", SceneContext{clip.scene, camera});
  output_ = camera_->handle(image ? "depth" : "points");
}

void Student::simulate(const HandStep& now, bool first, Random& random) {
  forces_ = values(now.senses.touch(now.anatomy()));
  for (int finger = 0; finger < forces_.size() && touch_ == Touch::vector; ++finger)
    directions_.col(finger) = now.senses.touch_direction(now.anatomy(), finger);
  encode_touch();
  if (!camera_) return;
  first ? camera_->reset(now.state, random) : camera_->update(now.state, random);
  sight_ = values((*camera_)[output_]);
}

bool Student::take(const State& state, const Readings& readings) {
  const Eigen::Index fingers = forces_.size();
  const auto given = values(readings.fingertip_forces);
  if (touch_ == Touch::vector || given.size() == 3 * fingers) {
    require_size("components of fingertip force", readings.fingertip_forces, 3 * fingers);
    for (int finger = 0; finger < fingers; ++finger) {
      forces_[finger] = given.segment<3>(3L * finger).norm();
      directions_.col(finger) = given.segment<3>(3L * finger).normalized();
    }
  } else if (touch_ != Touch::none) {
    require_size("fingertip forces", readings.fingertip_forces, fingers);
    forces_ = given.cwiseMax(0);
  }
  encode_touch();
  if (vision_ == Vision::none) return true;

  require_size("pixels of depth", readings.depth, builder_->camera().pixels());
  const auto returned = [](float depth) { return depth > 0 && depth < unlimited; };
  if (static_cast<float>(std::ranges::count_if(readings.depth, returned)) <
      least_share_of_returns * static_cast<float>(readings.depth.size()))
    return false;
  if (vision_ == Vision::cloud) {
    builder_->build(readings.depth, state, as_cloud(sight_));
  } else {
    std::ranges::transform(readings.depth, sight_.begin(),
                           [&](float depth) { return returned(depth) ? depth : 0; });
  }
  return true;
}

void Student::encode_touch() {
  if (touch_ == Touch::none) {
    forces_.setZero();
  } else if (touch_ == Touch::binary) {
    forces_ = (forces_.array() > least_touch).cast<float>();
  } else if (!paper_view_) {
    for (float& force : forces_) force = std::sqrt(force);
  }
  if (touch_ == Touch::vector) {
    shown_touch_ = (directions_ * forces_.asDiagonal()).reshaped();
  } else {
    shown_touch_ = forces_;
  }
}

void Student::observe(const HandStep& now, const ControlScheme& scheme, Recorder& out) const {
  if (paper_view_) {
    paper::observe_motion(now, out);
    paper::observe_touch(now, shown_touch_, out);
  } else {
    const HandAxes axes(now.wrist().pose.orientation, now.anatomy().hand.left);
    observe_errors(now, axes, out);
    scheme.observe_memory(now, out);
    out.put("touch", std::span<const float>(shown_touch_));
    observe_reference_fingers(now, out);
    observe_reference_motion(now, axes, out);
    const Mat3 target(now.episode.ahead(0).object.pose.orientation);
    out.vectors("reference_object_axes", 2) << axes.vector(target.col(0)),
        axes.vector(target.col(2));
    out.put("phase", phase_of(now.episode));
  }
  if (vision_ == Vision::none) return;
  if (!paper_view_) {
    const Vec3 to_camera =
        builder_->camera().pose.position - now.episode.ahead(0).object.pose.position;
    out.put("camera_direction", reference_axes(now.episode, lead).vector(to_camera.normalized()));
  }
  vision_ == Vision::cloud ? observe_cloud(now, out) : observe_image(now, out);
}

/// The compact view has it about the target's position, in the axes that actions use. What is left
/// to learn is then nearly the same wherever the motion takes place.
void Student::observe_cloud(const HandStep& now, Recorder& out) const {
  const std::span<float> room = out.field("points", sight_.size());
  values(room) = sight_;
  auto cloud = as_cloud(room);
  builder_->set_forces(forces_, cloud);
  if (paper_view_) return;
  const HandAxes axes = reference_axes(now.episode, lead);
  const Vec3& target = now.episode.ahead(0).object.pose.position;
  for (auto point : cloud.colwise())
    point.head<3>() = axes.vector(point.head<3>() - target) / cloud_unit;
}

/// A patch about where the target would be seen, as depths beyond the target's.
void Student::observe_image(const HandStep& now, Recorder& out) const {
  const DepthCamera& camera = builder_->camera();
  const Vec3 target = camera.pose.to_local(now.episode.ahead(0).object.pose.position);
  const Eigen::Array2f wanted = camera.project(target).array() - (patch_side - 1) / 2.F;
  const Eigen::Array2i corner = wanted.round().cast<int>().max(0).min(
      Eigen::Array2i(camera.width, camera.height) - patch_side);
  values(out.field("patch_offset", 2)) = wanted - corner.cast<float>();
  const auto patch = Eigen::Map<const Matrix>(sight_.data(), camera.height, camera.width)
                         .block<patch_side, patch_side>(corner.y(), corner.x())
                         .array();
  Eigen::Map<Matrix>(out.field("depth", patch.size()).data(), patch_side, patch_side) =
      (patch > 0).select((patch - target.z()).max(-patch_depth).min(patch_depth), patch_depth);
}

}  // namespace deft::tracking
