// The object's texture, learnt from the video: some views of it, each with corners to look for.
#pragma once

#include "view.hpp"

namespace deft::trackers {

struct Landmark {
  Pixel pixel;  ///< In its keyframe. Its place on the mesh follows from that and the pose.
  SurfacePoint surface;
};

struct Keyframe {
  View view;
  Pose pose;
  std::vector<Landmark> landmarks{};
  Evidence evidence{};  ///< Its points are other keyframes' landmarks.
  /// SIFT's, made when the object is first searched for.
  std::vector<cv::KeyPoint> features{};
  cv::Mat descriptors{};
};

/// A side with fewer places to look for counts as plain.
inline constexpr int printed_places = 15;

using Keyframes = std::vector<Keyframe>;

/// How unlike the mesh looks in two poses: the turn of the line of sight, rad, and a part for size.
float view_distance(const Pose& one, const Pose& other);

struct LandmarkSearch {
  std::vector<PointMatch> matches;
  int places_tried = 0;
};

/// Landmarks of several keyframes may be one corner, so this counts the grid cells that hold any.
int count_places(const std::vector<Pixel>& pixels);

/// Looks for those of the keyframes that are most like `pose`, but for that numbered `except`.
LandmarkSearch find_landmarks(const Model& model, const Keyframes& keyframes, const View& view,
                              const Pose& pose, int level, int except = -1);

/// Corners on the mesh that are neither skin nor unlike what the keyframes show there.
std::vector<Landmark> pick_landmarks(const Model& model, const Keyframes& keyframes,
                                     const View& view, const Pose& pose);

/// Whether a keyframe's landmarks are those of a print, and not just of shadows and dents.
bool is_printed(const View& view, const std::vector<Landmark>& landmarks);

/// Edges by their gradients alone, within `reach` pixels, and depths.
Evidence match_shape(const Model& model, const View& view, const Pose& pose, int reach);

/// Drops the keyframe that is most like another, but never the first.
void drop_redundant(Keyframes& keyframes);

}  // namespace deft::trackers
