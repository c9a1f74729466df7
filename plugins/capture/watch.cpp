#include "watch.hpp"

#include <fmt/format.h>

#include <deft/threads.hpp>

#include "chosen_frames.hpp"
#include "frame_names.hpp"

namespace deft::capture {
namespace {

constexpr double longest_recording = 3600;  // s, when it is split.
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
      estimator_(request.options.text("hand_estimator", "mediapipe")),
      tracker_(request.options.text(
          "object_tracker",
          request.catalog.has(ObjectTracker::kind, "texture") ? "texture" : "contours")),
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
  if (object != nullptr && (sources.camera.empty() || sources.first_pose.empty())) {
    throw InputError(
        "tracking an object needs the --camera's intrinsics and its --first-pose; `deft pose` "
        "writes a page on which to click that");
  }
  if (object == nullptr && (!sources.first_pose.empty() || request_.settings.split))
    throw InputError("--first-pose and --split need the object's --mesh");
  ChosenFrames video(request_, depth_unit_);
  const double longest = request_.settings.split ? longest_recording : max_demo_seconds;
  if (video.seconds() > longest) refuse_length(video.video_seconds(), longest);
  std::vector<std::vector<HandSighting>> given;
  std::shared_ptr<HandEstimator> estimator;
  if (sources.keypoints.empty()) {
    if (estimator_ == "mediapipe" && !catalog.has(HandEstimator::kind, estimator_))
      throw InputError("this deft was built without OpenCV; `./run reconstruct` adds it");
    estimator = catalog.make<HandEstimator>(estimator_);
  } else {
    given = hands_by_frame(sources.keypoints, video.frame_count(), request_.settings.progress);
  }

  VideoFrame frame;
  if (!video.read(frame)) refuse_length(video.video_seconds());
  Footage footage{camera_for(frame.image), {}};
  std::shared_ptr<ObjectTracker> tracker;
  if (object != nullptr) {
    const Pose first = read_first_pose(sources.first_pose, footage.camera, metres_per_mesh_unit) *
                       Pose{object->center};
    require_in_view(sources.first_pose, first, footage.camera, frame.image);
    tracker =
        catalog.make<ObjectTracker>(tracker_, {surface_of(object->object), footage.camera, first});
  }
  const auto hands_in = [&](const VideoFrame& shown) {
    std::vector<HandSighting> hands = estimator ? estimator->find(shown) : given[shown.number];
    for (HandSighting& hand : hands) read_depths(shown, hand);
    return hands;
  };
  std::vector<ObjectSighting> sightings;
  std::vector<HandSighting> hands = hands_in(frame);
  VideoFrame next;
  for (bool more = true; more; std::swap(frame, next)) {
    footage.frames.push_back({frame.number, frame.seconds, std::exchange(hands, {})});
    request_.settings.progress.update("watching", video.share_read());
    // The object in this frame, beside the hands in the next.
    parallel_for(2, [&](int job) {
      if (job == 0 && tracker)
        sightings.push_back(tracker->track(frame, footage.frames.back().hands));
      if (job == 0) return;
      more = video.read(next);
      if (more) hands = hands_in(next);
    });
  }
  if (tracker) review(*tracker, std::move(sightings), footage);
  return footage;
}

void Watcher::review(ObjectTracker& tracker, std::vector<ObjectSighting> sightings,
                     Footage& footage) const {
  while (tracker.review(sightings)) {
    ChosenFrames video(request_, depth_unit_);
    VideoFrame frame;
    for (int index = 0; index < footage.size() && video.read(frame); ++index) {
      sightings[index] = tracker.track(frame, footage.frames[index].hands);
      request_.settings.progress.update("watching again", video.share_read());
    }
  }
  for (int index = 0; index < footage.size(); ++index) {
    if (sightings[index].confidence > 0) footage.frames[index].object = sightings[index];
  }
}

}  // namespace deft::capture
