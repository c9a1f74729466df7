#include "guesses.hpp"

#include <map>
#include <opencv2/features.hpp>
#include <opencv2/geometry/3d.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/video/tracking.hpp>

namespace deft::trackers {
namespace {

constexpr std::size_t fewest_points = 6;

/// Points of the mesh, and where a picture may show them.
struct Pairs {
  std::vector<cv::Point3f> points;
  std::vector<cv::Point2f> pixels;

  void add(const Vec3& point, const cv::Point2f& pixel) {
    points.emplace_back(point.x(), point.y(), point.z());
    pixels.push_back(pixel);
  }
};

/// The pose that most pairs agree on, within `tolerance` pixels.
std::optional<Pose> consensus(const Pairs& pairs, const Pinhole& camera, float tolerance) {
  constexpr int most_samples = 300;
  const cv::Matx33d intrinsics(camera.focal.x(), 0, camera.center.x(), 0, camera.focal.y(),
                               camera.center.y(), 0, 0, 1);
  cv::Vec3d turn;
  cv::Vec3d shift;
  std::vector<int> inliers;
  if (pairs.points.size() < fewest_points ||
      !cv::solvePnPRansac(pairs.points, pairs.pixels, intrinsics, cv::noArray(), turn, shift, false,
                          most_samples, tolerance, 0.99, inliers, cv::SOLVEPNP_AP3P) ||
      inliers.size() < fewest_points)
    return std::nullopt;
  const Pose pose{Eigen::Vector3d(shift.val).cast<float>(),
                  rotation(Eigen::Vector3d(turn.val).cast<float>().eval())};
  return pose.position.z() > 0 ? std::optional(pose) : std::nullopt;
}

void describe(const Model& model, Keyframe& keyframe) {
  constexpr int most_features = 200;
  const cv::Mat gray = keyframe.view.gray();
  cv::Mat mask = cv::Mat::zeros(gray.size(), CV_8U);
  // Near landmarks, which are known not to be of a hand or of something else before the object.
  for (const Landmark& landmark : keyframe.landmarks)
    cv::circle(mask, point_of(landmark.pixel), 10, 255, cv::FILLED);
  const auto sift = cv::SIFT::create(0, 3, 0.02);
  sift->detect(gray, keyframe.features, mask);
  std::erase_if(keyframe.features, [&](const cv::KeyPoint& feature) {
    return !surface_at(model, keyframe.view.camera(), keyframe.pose, pixel_of(feature.pt));
  });
  cv::KeyPointsFilter::retainBest(keyframe.features, most_features);
  sift->compute(gray, keyframe.features, keyframe.descriptors);
}

/// Keyframes that differ enough for their features to add something.
std::vector<Keyframe*> spread_out(Keyframes& keyframes) {
  constexpr float apart = 0.4F;
  std::vector<Keyframe*> chosen;
  for (Keyframe& keyframe : keyframes) {
    if (std::ranges::all_of(chosen, [&](const Keyframe* other) {
          return view_distance(other->pose, keyframe.pose) > apart;
        }))
      chosen.push_back(&keyframe);
  }
  return chosen;
}

}  // namespace

std::optional<Pose> guess_from_flow(const Course& course, const Window& window, const View& view,
                                    const Pose& predicted) {
  constexpr std::size_t most_points = 60;
  constexpr float flow_noise = 1.5F;  // Pixels.
  const std::vector<Vec3>& anchors = course.estimate.anchors;
  if (anchors.size() < fewest_points) return std::nullopt;
  const Pinhole& camera = view.camera();
  std::vector<Vec3> points;
  std::vector<cv::Point2f> before;
  std::vector<cv::Point2f> after;
  for (std::size_t index = 0; index < anchors.size(); index += 1 + anchors.size() / most_points) {
    points.push_back(anchors[index]);
    before.push_back(point_of(camera.project(course.pose() * anchors[index])));
    after.push_back(point_of(camera.project(predicted * anchors[index])));
  }
  std::vector<std::uint8_t> followed;
  cv::calcOpticalFlowPyrLK(View(*course.picture, window).gray(), view.gray(), before, after,
                           followed, cv::noArray(), {17, 17}, 3,
                           {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 15, 0.03},
                           cv::OPTFLOW_USE_INITIAL_FLOW);
  Evidence evidence;
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (followed[index] != 0)
      evidence.points.push_back(
          {0, 0, points[index], pixel_of(after[index]), Eigen::Matrix2f::Identity() / flow_noise});
  }
  if (evidence.points.size() < fewest_points) return std::nullopt;
  // From the prediction, since a flat face has two poses that RANSAC could not tell apart.
  return fit_pose(evidence, camera, predicted, {predicted, 0.03F, 0.1F}, {40, 20, 10, 5, 3, 3});
}

std::vector<Pose> guess_from_features(const Model& model, Keyframes& keyframes,
                                      const Picture& picture) {
  constexpr float narrowest = 480;
  constexpr float widest = 960;         // Pixels.
  constexpr float clearly_best = 0.8F;  // Lowe's ratio.
  constexpr std::size_t most_guesses = 4;
  const Image& image = picture.frame().image;
  const auto side = static_cast<float>(std::max(image.width, image.height));
  const float zoom = std::clamp(side, narrowest, widest) / side;
  cv::Mat gray;
  cv::cvtColor(mat_of(image), gray, cv::COLOR_RGB2GRAY);
  cv::resize(gray, gray, {}, zoom, zoom, zoom < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  const Pinhole camera{zoom * picture.camera().focal,
                       zoom * (picture.camera().center.array() + 0.5F) - 0.5F};
  std::vector<cv::KeyPoint> features;
  cv::Mat descriptors;
  cv::SIFT::create(2000, 3, 0.02)->detectAndCompute(gray, cv::noArray(), features, descriptors);
  if (features.size() < fewest_points) return {};

  std::multimap<std::size_t, Pairs, std::greater<>> candidates;
  for (Keyframe* keyframe : spread_out(keyframes)) {
    if (keyframe->descriptors.empty()) describe(model, *keyframe);
    std::vector<std::vector<cv::DMatch>> nearest;
    cv::BFMatcher().knnMatch(keyframe->descriptors, descriptors, nearest, 2);
    Pairs pairs;
    for (const std::vector<cv::DMatch>& two : nearest) {
      if (two[0].distance > clearly_best * two[1].distance) continue;
      if (const auto surface = surface_at(model, keyframe->view.camera(), keyframe->pose,
                                          pixel_of(keyframe->features[two[0].queryIdx].pt)))
        pairs.add(surface->point, features[two[0].trainIdx].pt);
    }
    candidates.emplace(pairs.points.size(), pairs);
  }
  std::vector<Pose> poses;
  for (const auto& [count, pairs] : candidates | std::views::take(most_guesses)) {
    if (const std::optional<Pose> pose = consensus(pairs, camera, 4)) poses.push_back(*pose);
  }
  return poses;
}

}  // namespace deft::trackers
