// Tracks a printed object by a texture that it learns from the video, together with its edges and
// any depth. Where the object is plain, its contours take over.
#include <Eigen/LU>

#include "../contour_tracker.hpp"
#include "bundle.hpp"
#include "guesses.hpp"

namespace deft::trackers {
namespace {

constexpr std::size_t most_keyframes = 120;
constexpr float keyframe_distance = 0.17F;  // As `view_distance` gives it.
constexpr int fewest_places = 8;            // That must be found.
constexpr float least_share = 0.1F;         // Of those tried; chance finds nearly as many.
constexpr float inlier = 3;                 // Deviations.
constexpr int edge_reach = 4;               // Pixels.

/// A pose that landmarks were looked for at.
struct Attempt {
  Pose pose;
  Evidence evidence{};  ///< Only its inliers, of the points.
  int places = 0;
  int places_tried = 0;
  float edge_share = 0;  ///< Of the edges found, those that are where the pose has them.

  [[nodiscard]] float support() const { return static_cast<float>(places) * (1 + edge_share); }
  [[nodiscard]] float share() const {
    return static_cast<float>(places) / static_cast<float>(std::max(1, places_tried));
  }
  [[nodiscard]] bool holds() const { return places >= fewest_places && share() >= least_share; }
};

/// From how much was found, and from how well that fixes the pose.
float confidence_of(const Attempt& attempt, const Pinhole& camera) {
  constexpr float tolerated_turn = 0.06F;  // rad; as a deviation.
  PoseEquations equations;
  equations.add({attempt.pose, 1, 1}, attempt.pose);
  equations.add(attempt.evidence, camera, attempt.pose, inlier);
  const Matrix6 covariance = equations.hessian.cast<double>().inverse().cast<float>();
  const float turn_variance = covariance.diagonal().tail<3>().sum();
  return std::max(
      0.05F, ramp(static_cast<float>(attempt.places), fewest_places / 2.F, 2.5F * fewest_places) *
                 ramp(attempt.share(), 0, 3 * least_share) /
                 (1 + turn_variance / square(tolerated_turn)));
}

class TextureTracker : public ContourTracker {
 public:
  explicit TextureTracker(const Context& context) : ContourTracker(context) {
    cv::setNumThreads(1);  // Its jobs are tiny here, and its idle threads spin.
  }

 private:
  Pose start(const Picture& picture, const Pose& rough) override {
    const Window window(model, picture, {rough}, 0.15F);
    if (window.empty()) return rough;
    const View view(picture, window);
    if (!is_printed(view, pick_landmarks(model, {}, view, rough)))
      return ContourTracker::start(picture, rough);
    Pose pose = rough;
    for (const int reach : {8, 6, edge_reach})
      pose = fit_pose(match_shape(model, view, pose, reach), view.camera(), pose, clicked(rough),
                      {8, 4, 2.5F});
    silhouette.learn_colors(picture, pose, 1);
    add_keyframe(picture, pose);
    first_ = clicked(rough);
    return pose;
  }

  Estimate follow(const Picture& picture, const Course& course) override {
    const Pose predicted = course.predict(picture);
    const Window window(model, picture, {course.pose(), predicted}, 0.3F);
    if (window.empty()) return {};
    Attempt best{predicted};
    if (!keyframes_.empty()) {
      const View view(picture, window);
      const std::optional<Pose> flowed = guess_from_flow(course, window, view, predicted);
      best = attempt(view, flowed.value_or(predicted), course.frames_to(picture));
      // Flow is dragged along by whatever passes before the object.
      constexpr float plenty = 0.5F;
      if (best.share() < plenty) {
        const Attempt still = attempt(view, course.pose(), course.frames_to(picture));
        if (still.places >= best.places) best = still;
      }
      if (best.holds()) best = or_mirrored(view, best);
      if (best.holds()) return learn_from(picture, estimate_of(best, view));
    }
    // The colours of a printed side say too little to be trusted when its print is not found.
    if (best.places_tried >= printed_places) return {};
    return learn_from(picture, {silhouette.align(picture, predicted, course.frames_to(picture))});
  }

  Estimate search(const Picture& picture, const Pose& last) override {
    if (keyframes_.empty()) return ContourTracker::search(picture, last);
    for (const Pose& guess : guess_from_features(model, keyframes_, picture)) {
      const Window window(model, picture, {guess}, 0.3F);
      if (window.empty()) continue;
      const View view(picture, window);
      const Attempt found = or_mirrored(view, attempt(view, attempt(view, guess, 4).pose, 1));
      if (found.places >= 1.5F * fewest_places && found.share() >= 3 * least_share)
        return estimate_of(found, view);
    }
    return {};
  }

  Estimate revisit(const Picture& picture, const ObjectSighting& earlier) override {
    const Window window(model, picture, {earlier.pose}, 0.15F);
    if (window.empty()) return {earlier};
    const View view(picture, window);
    const Attempt found = attempt(view, earlier.pose, 1);
    if (found.holds()) return estimate_of(found, view);
    return found.places_tried < printed_places ? Estimate{earlier} : Estimate{};
  }

  bool consolidate() override {
    for (int round = 0; round < 3 && keyframes_.size() > 1; ++round) {
      for (int index = 0; index < std::ssize(keyframes_); ++index) link(index);
      adjust_bundle(model, keyframes_, first_, 3);
    }
    return keyframes_.size() > 1;
  }

  /// How well a pose from a few clicked points is known.
  static Prior clicked(const Pose& pose) { return {pose, 0.01F, 0.05F}; }

  /// Coarse to fine. `slack` is how many frames' motion the guess may be off.
  [[nodiscard]] Attempt attempt(const View& view, const Pose& guess, float slack) const {
    const Pinhole& camera = view.camera();
    const Prior prior{guess, 0.008F * slack, 0.04F * slack};
    Attempt result{fit_pose({.points = find_landmarks(model, keyframes_, view, guess, 1).matches},
                            camera, guess, prior, {8, 4, inlier})};
    LandmarkSearch search = find_landmarks(model, keyframes_, view, result.pose, 0);
    result.evidence = match_shape(model, view, result.pose, edge_reach);
    result.evidence.points = std::move(search.matches);
    result.pose = fit_pose(result.evidence, camera, result.pose, prior, {6, 4, inlier, inlier});
    std::erase_if(result.evidence.points, [&](const PointMatch& match) {
      return match.miss(camera, result.pose).norm() > inlier;
    });
    std::vector<Pixel> pixels;
    pixels.reserve(result.evidence.points.size());
    for (const PointMatch& match : result.evidence.points)
      pixels.push_back(camera.project(result.pose * match.point));
    result.places = count_places(pixels);
    result.places_tried = search.places_tried;
    for (const EdgeMatch& match : result.evidence.edges)
      result.edge_share += robust_weight(match.miss(camera, result.pose), 2) /
                           static_cast<float>(result.evidence.edges.size());
    return result;
  }

  /// A flat side looks nearly the same tilted either way from the line of sight. The edges and the
  /// other sides tell which it is.
  [[nodiscard]] Attempt or_mirrored(const View& view, const Attempt& found) const {
    constexpr float flat = 0.9F;         // The length of the mean normal.
    constexpr float least_tilt = 0.06F;  // rad
    constexpr float beyond_doubt = 0.9F;
    SurfacePoint mean{Vec3::Zero(), Vec3::Zero()};
    for (const PointMatch& match : found.evidence.points) {
      const float share = 1 / static_cast<float>(found.evidence.points.size());
      mean.point += share * match.point;
      mean.normal += share * keyframes_[match.keyframe].landmarks[match.landmark].surface.normal;
    }
    const Vec3 pivot = found.pose * mean.point;
    const Quat tilt = Quat::FromTwoVectors(found.pose.orientation * mean.normal, -pivot);
    if (mean.normal.norm() < flat || rotation_vector(tilt).norm() < least_tilt ||
        (found.share() > beyond_doubt && view.picture().frame().number % 3 != 0))
      return found;
    const Quat orientation = (tilt * tilt * found.pose.orientation).normalized();
    const Attempt mirrored = attempt(view, {pivot - orientation * mean.point, orientation}, 1);
    return mirrored.support() > 1.03F * found.support() ? mirrored : found;
  }

  static Estimate estimate_of(const Attempt& attempt, const View& view) {
    Estimate estimate{{attempt.pose, confidence_of(attempt, view.camera())}};
    for (const PointMatch& match : attempt.evidence.points) estimate.anchors.push_back(match.point);
    return estimate;
  }

  /// Keeps a view that is new. Adjusting the bundle then corrects its pose.
  Estimate learn_from(const Picture& picture, Estimate estimate) {
    constexpr float sure = 0.4F;
    Pose& pose = estimate.sighting.pose;
    const bool is_new = std::ranges::all_of(keyframes_, [&](const Keyframe& keyframe) {
      return view_distance(keyframe.pose, pose) > keyframe_distance;
    });
    if (estimate.sighting.confidence > sure && is_new && add_keyframe(picture, pose)) {
      if (keyframes_.size() == 1) first_ = clicked(pose);
      adjust_bundle(model, keyframes_, first_, 2);
      pose = keyframes_.back().pose;
      if (keyframes_.size() > most_keyframes) drop_redundant(keyframes_);
    }
    return learnt(picture, std::move(estimate));
  }

  bool add_keyframe(const Picture& picture, const Pose& pose) {
    const Window window(model, picture, {pose}, 0.1F);
    if (window.empty()) return false;
    Keyframe keyframe{View(picture, window), pose};
    keyframe.landmarks = pick_landmarks(model, keyframes_, keyframe.view, pose);
    if (!is_printed(keyframe.view, keyframe.landmarks)) return false;
    keyframes_.push_back(std::move(keyframe));
    link(static_cast<int>(keyframes_.size()) - 1);
    return true;
  }

  /// Finds a keyframe's edges, and its neighbours' landmarks in it.
  void link(int index) {
    Keyframe& keyframe = keyframes_[index];
    keyframe.evidence = match_shape(model, keyframe.view, keyframe.pose, edge_reach);
    keyframe.evidence.points =
        find_landmarks(model, keyframes_, keyframe.view, keyframe.pose, 0, index).matches;
  }

  Keyframes keyframes_;
  Prior first_;
};

}  // namespace
}  // namespace deft::trackers

DEFT_OBJECT_TRACKER(texture, deft::trackers::TextureTracker);
