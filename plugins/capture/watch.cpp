#include "watch.hpp"

#include <fmt/format.h>

#include "inputs.hpp"

namespace deft::capture {
namespace {

/// Faster videos are thinned to about the demo's rate.
constexpr double least_interval = 0.022;  // s
/// A phone's main camera, for a hand alone: its distance matters little.
constexpr float usual_field = radians(65);

void read_depths(const VideoFrame& frame, HandSighting& hand) {
  for (int point = 0; hand.pixels && !frame.depth.empty() && point < hand_point_count; ++point) {
    const Eigen::Vector2i pixel = (*hand.pixels)[point].array().round().cast<int>();
    if (Eigen::AlignedBox2i(Eigen::Vector2i::Zero(),
                            Eigen::Vector2i(frame.image.width - 1, frame.image.height - 1))
            .contains(pixel))
      hand.depths[point] = frame.depth[pixel.y() * frame.image.width + pixel.x()];
  }
}

void require_in_view(const Path& file, const Pose& pose, const Pinhole& camera,
                     const Image& image) {
  const Pixel pixel = camera.project(pose.position);
  if (pose.position.z() < 0.05F || pose.position.z() > 10 ||
      !Eigen::AlignedBox2f(Pixel::Zero(), Pixel(image.width, image.height)).contains(pixel)) {
    throw InputError(
        fmt::format("{}: it puts the object {:.3g} m ahead, at pixel ({:.0f}, {:.0f}); it must be "
                    "in metres, with x right, y down and z forward",
                    file.string(), pose.position.z(), pixel.x(), pixel.y()));
  }
}

}  // namespace

Watcher::Watcher(const Request& request)
    : request_(request),
      side_(request.options.choice("hand", {"auto", "right", "left"})),
      estimator_(request.options.text("hand_estimator", "mediapipe")),
      tracker_(request.options.text("object_tracker", "contours")),
      depth_unit_(request.options.number("depth_unit", 0.001, {1e-6, 1})) {}

Pinhole Watcher::camera_for(const Image& image) const {
  const Pixel size(image.width, image.height);
  if (const Path& file = request_.settings.sources.camera; !file.empty())
    return read_camera(file, size);
  request_.settings.progress.note(
      "no --camera was given, so a field of view of 65 degrees is assumed");
  return {Pixel::Constant(size.maxCoeff() / 2 / std::tan(usual_field / 2)), (size.array() - 1) / 2};
}

Footage Watcher::watch(const CenteredObject* object, float metres_per_mesh_unit) const {
  const Catalog& catalog = request_.catalog;
  const CaptureSources& sources = request_.settings.sources;
  if (object != nullptr && (sources.camera.empty() || sources.first_pose.empty()))
    throw InputError("tracking an object needs the --camera's intrinsics and its --first-pose");
  if (object == nullptr && !sources.first_pose.empty())
    throw InputError("--first-pose needs the object's --mesh");
  const auto video =
      catalog.make<VideoReader>("ffmpeg", {sources.input, sources.depth, depth_unit_});
  const std::vector<double>& times = video->times();
  const double end = std::min(times.back(), request_.to);
  if (end - request_.from > max_demo_seconds || end <= request_.from) refuse_length(times.back());
  std::optional<Keypoints> given;
  std::shared_ptr<HandEstimator> estimator;
  if (sources.keypoints.empty()) {
    if (estimator_ == "mediapipe" && !catalog.has(HandEstimator::kind, estimator_))
      throw InputError("this deft was built without OpenCV; `./run reconstruct` adds it");
    estimator = catalog.make<HandEstimator>(estimator_);
  } else if (given = read_keypoints(sources.keypoints); given->frames.size() > times.size()) {
    throw InputError(fmt::format("it has {} frames, but {} has {}", times.size(),
                                 sources.keypoints.string(), given->frames.size()));
  }

  Footage footage;
  Capture& capture = footage.capture;
  Sightings sightings;
  std::shared_ptr<ObjectTracker> tracker;
  for (VideoFrame frame; video->read(frame) && frame.seconds <= end;) {
    if (frame.seconds < request_.from ||
        (!capture.frames.empty() && frame.seconds < capture.frames.back().seconds + least_interval))
      continue;
    if (!capture.camera) {
      const Pinhole camera = capture.camera.emplace(camera_for(frame.image));
      if (object != nullptr) {
        const Pose first = read_first_pose(sources.first_pose, camera, metres_per_mesh_unit) *
                           Pose{object->center};
        require_in_view(sources.first_pose, first, camera, frame.image);
        tracker =
            catalog.make<ObjectTracker>(tracker_, {surface_of(object->object), camera, first});
      }
    }
    std::vector<HandSighting>& hands = sightings.emplace_back();
    if (estimator) hands = estimator->find(frame);
    if (given && frame.number < std::ssize(given->frames)) {
      if (const std::optional<HandSighting>& hand = given->frames[frame.number])
        hands.push_back(*hand);
    }
    for (HandSighting& hand : hands) read_depths(frame, hand);
    capture.frames.push_back({frame.seconds});
    footage.numbers.push_back(frame.number);
    if (const ObjectSighting seen = tracker ? tracker->track(frame, hands) : ObjectSighting{{}, 0};
        seen.confidence > 0)
      capture.frames.back().object = seen;

    request_.settings.progress.update("watching",
                                      (frame.seconds - request_.from) / (end - request_.from));
  }
  choose_hand(sightings, capture);
  return footage;
}

void Watcher::choose_hand(const Sightings& sightings, Capture& capture) const {
  int with_any = 0;
  int with_two = 0;
  float rightness = 0;
  for (const std::vector<HandSighting>& hands : sightings) {
    if (hands.empty()) continue;
    ++with_any;
    with_two += hands.size() > 1 ? 1 : 0;
    rightness += hands.front().rightness;
  }
  if (side_ == "auto" && 5 * with_two > with_any) {
    throw InputError(fmt::format(
        "two hands are in {} of its {} frames; choose one with --set hand=right or --set hand=left",
        with_two, sightings.size()));
  }
  capture.left = side_ == "auto" ? 2 * rightness < static_cast<float>(with_any) : side_ == "left";
  // A hand that looks like the other side's is that one, or has its thumb wrongly placed.
  constexpr float least_likeness = 0.25F;
  const auto likeness = [&](const HandSighting& hand) {
    return capture.left ? 1 - hand.rightness : hand.rightness;
  };
  int chosen = 0;
  for (std::size_t index = 0; index < sightings.size(); ++index) {
    if (sightings[index].empty()) continue;
    const HandSighting& best = *std::ranges::max_element(sightings[index], {}, likeness);
    if (likeness(best) < least_likeness) continue;
    capture.frames[index].hand = best;
    ++chosen;
  }
  if (10 * chosen < with_any)
    throw InputError(fmt::format("it shows no {} hand, only the other", side_));
}

}  // namespace deft::capture
