#include "keyframes.hpp"

#include <numeric>
#include <opencv2/features.hpp>
#include <opencv2/imgproc.hpp>
#include <set>

#include "patch.hpp"

namespace deft::trackers {
namespace {

constexpr int most_landmarks = 120;
constexpr float landmark_spacing = 7;  // Pixels.
constexpr float corner_reach = 4;      // Pixels about a corner that must be on one smooth surface.
constexpr float least_facing = 0.25F;  // The cosine between a normal and the line of sight.
constexpr float least_correlation = 0.8F;
constexpr float furthest_view = 0.9F;  // Past this, a patch no longer looks the same.

std::array<Pixel, 4> around(const Pixel& corner) {
  const Pixel right(corner_reach, 0);
  const Pixel down(0, corner_reach);
  return {corner + right, corner - right, corner + down, corner - down};
}

bool faces_camera(const SurfacePoint& surface, const Pose& pose) {
  return surface.normal.dot((pose.to_local(Vec3::Zero()) - surface.point).normalized()) >
         least_facing;
}

bool is_visible(const Model& model, const SurfacePoint& surface, const Pose& pose) {
  constexpr float nearly = 0.99F;
  const Vec3 eye = pose.to_local(Vec3::Zero());
  return faces_camera(surface, pose) &&
         model.rays.cast(eye, surface.point - eye, 0, nearly).along >= nearly;
}

/// The few that are most like the pose, and the oldest that is fairly so: it has drifted least.
std::vector<int> keyframes_near(const Keyframes& keyframes, const Pose& pose, int except) {
  constexpr std::size_t nearest = 3;
  constexpr float fairly_near = 0.5F;
  const auto distance = [&](int index) { return view_distance(keyframes[index].pose, pose); };
  std::vector<int> chosen;
  for (int index = 0; index < std::ssize(keyframes); ++index) {
    if (index != except && distance(index) < furthest_view) chosen.push_back(index);
  }
  const auto oldest =
      std::ranges::find_if(chosen, [&](int index) { return distance(index) < fairly_near; });
  const bool has_oldest = oldest != chosen.end();
  if (has_oldest) std::iter_swap(chosen.begin(), oldest);
  std::ranges::sort(chosen.begin() + (has_oldest ? 1 : 0), chosen.end(), {}, distance);
  chosen.resize(std::min(chosen.size(), nearest + 1));
  return chosen;
}

/// A hand's outline also covers an object that is before it, so its colour must be there too.
class Skin {
 public:
  Skin(const Model& model, const Picture& picture, const Pose& pose) : picture_(picture) {
    for (const Pixel& pixel : picture.on_hands()) {
      if (!surface_at(model, picture.camera(), pose, pixel)) hue_ += picture.color(pixel);
    }
    hue_.normalize();
  }

  [[nodiscard]] bool covers(const Pixel& pixel) const {
    constexpr float same_hue = 0.1F;  // rad
    return !picture_.shows(pixel) &&
           (hue_.isZero() || (picture_.color(pixel).normalized() - hue_).norm() < same_hue);
  }

 private:
  const Picture& picture_;
  Vec3 hue_ = Vec3::Zero();
};

/// Whether keyframes that know this spot all show something else, so that it is now hidden.
bool contradicts(const Model& model, const Keyframes& keyframes, const std::vector<int>& judges,
                 const View& view, const Pose& pose, const SurfacePoint& surface) {
  constexpr float alike = 0.65F;
  bool known = false;
  for (const int index : judges) {
    const Keyframe& judge = keyframes[index];
    const Pixel there = judge.view.camera().project(judge.pose * surface.point);
    if (!is_visible(model, surface, judge.pose) ||
        std::ranges::none_of(judge.landmarks, [&](const Landmark& landmark) {
          return (landmark.pixel - there).norm() < 2 * landmark_spacing;
        }))
      continue;
    const auto found = Patch(surface, judge.view, judge.pose, view, pose, 0).locate();
    if (found && found->correlation > alike) return false;
    known = true;
  }
  return known;
}

/// The strongest first.
std::vector<cv::Point2f> corners_on(const Model& model, const View& view, const Pose& pose) {
  constexpr double least_share = 0.01;       // Of the strongest corner.
  constexpr float least_strength = 1.5e-4F;  // Compression leaves weaker ones on a plain surface.
  const Outline seen(model, view.camera(), pose);
  const cv::Mat gray = view.gray();
  cv::Mat mask = cv::Mat::zeros(gray.size(), CV_8U);
  for (const SurfacePoint& patch : seen.patches)
    cv::circle(mask, point_of(view.camera().project(pose * patch.point)), 4, 255, cv::FILLED);
  cv::erode(mask, mask, {}, {-1, -1}, 6);
  std::vector<cv::Point2f> corners;
  std::vector<float> strengths;
  cv::goodFeaturesToTrack(gray, corners, 0, least_share, landmark_spacing, mask, strengths, 5);
  corners.resize(std::ranges::count_if(strengths, [](float s) { return s > least_strength; }));
  return corners;
}

}  // namespace

float view_distance(const Pose& one, const Pose& other) {
  const Vec3 first = one.to_local(Vec3::Zero());
  const Vec3 second = other.to_local(Vec3::Zero());
  return std::atan2(first.cross(second).norm(), first.dot(second)) +
         0.5F * std::abs(std::log(first.norm() / second.norm()));
}

int count_places(const std::vector<Pixel>& pixels) {
  constexpr float cell = 10;
  std::set<std::pair<long, long>> cells;
  for (const Pixel& pixel : pixels)
    cells.emplace(std::lround(pixel.x() / cell), std::lround(pixel.y() / cell));
  return static_cast<int>(cells.size());
}

LandmarkSearch find_landmarks(const Model& model, const Keyframes& keyframes, const View& view,
                              const Pose& pose, int level, int except) {
  const int most_each = level == 0 ? 90 : 35;
  LandmarkSearch search;
  std::vector<Pixel> tried;
  for (const int index : keyframes_near(keyframes, pose, except)) {
    const Keyframe& keyframe = keyframes[index];
    for (int number = 0, count = 0; number < std::ssize(keyframe.landmarks) && count < most_each;
         ++number) {
      const SurfacePoint& surface = keyframe.landmarks[number].surface;
      const Pixel expected = view.camera().project(pose * surface.point);
      if (!view.picture().contains(expected) || !is_visible(model, surface, pose)) continue;
      ++count;
      tried.push_back(expected);
      const auto found = Patch(surface, keyframe.view, keyframe.pose, view, pose, level).locate();
      if (found && found->correlation > least_correlation)
        search.matches.push_back({index, number, surface.point, found->pixel, found->whitening});
    }
  }
  search.places_tried = count_places(tried);
  return search;
}

std::vector<Landmark> pick_landmarks(const Model& model, const Keyframes& keyframes,
                                     const View& view, const Pose& pose) {
  constexpr float crease = 0.8F;  // The cosine between normals.
  const Skin skin(model, view.picture(), pose);
  const std::vector<int> judges = keyframes_near(keyframes, pose, -1);
  std::vector<Landmark> landmarks;
  for (const cv::Point2f& corner : corners_on(model, view, pose)) {
    const Pixel pixel = pixel_of(corner);
    const auto surface = surface_at(model, view.camera(), pose, pixel);
    if (!surface || !faces_camera(*surface, pose)) continue;
    const bool clear = std::ranges::all_of(around(pixel), [&](const Pixel& near) {
      const auto beside = surface_at(model, view.camera(), pose, near);
      return beside && beside->normal.dot(surface->normal) > crease && !skin.covers(near);
    });
    if (clear && !contradicts(model, keyframes, judges, view, pose, *surface))
      landmarks.push_back({pixel, *surface});
    if (landmarks.size() == most_landmarks) break;
  }
  return landmarks;
}

bool is_printed(const View& view, const std::vector<Landmark>& landmarks) {
  constexpr float other_hue = 0.12F;  // rad
  constexpr float shade_weight = 0.4F;
  float count = 0;
  for (const Landmark& landmark : landmarks) {
    const auto hue = [&](const Pixel& pixel) { return view.picture().color(pixel).normalized(); };
    const bool colored = std::ranges::any_of(around(landmark.pixel), [&](const Pixel& near) {
      return (hue(near) - hue(landmark.pixel)).norm() > other_hue;
    });
    count += colored ? 1 : shade_weight;
  }
  return count > printed_places;
}

Evidence match_shape(const Model& model, const View& view, const Pose& pose, int reach) {
  // Print, shadows and clutter mislead whole edges at once, so many samples count as one.
  constexpr float edge_weight = 0.1F;
  const Picture& picture = view.picture();
  const Outline seen(model, view.camera(), pose);
  Evidence evidence{.depths = match_depths(picture, seen, pose), .edge_weight = edge_weight};
  for (const Outline::Edge& edge : seen.edges) {
    const Pixel expected = view.camera().project(pose * edge.point);
    if (!picture.contains(expected)) continue;
    if (const std::optional<float> offset = steepest(picture, expected, edge.normal, 0, reach))
      evidence.edges.push_back({edge, expected + *offset * edge.normal, edge.outer ? 1 : 1.5F,
                                !picture.shows(expected)});
  }
  return evidence;
}

void drop_redundant(Keyframes& keyframes) {
  int dropped = 1;
  float least = unlimited;
  for (int index = 1; index < std::ssize(keyframes); ++index) {
    for (int earlier = 0; earlier < index; ++earlier) {
      const float distance = view_distance(keyframes[index].pose, keyframes[earlier].pose);
      if (distance < least) std::tie(least, dropped) = std::pair(distance, index);
    }
  }
  keyframes.erase(keyframes.begin() + dropped);
  for (Keyframe& keyframe : keyframes) {
    std::erase_if(keyframe.evidence.points,
                  [&](const PointMatch& match) { return match.keyframe == dropped; });
    for (PointMatch& match : keyframe.evidence.points)
      match.keyframe -= match.keyframe > dropped ? 1 : 0;
  }
}

}  // namespace deft::trackers
