// The small files that a user supplies. docs/reconstruction.md describes each.
#pragma once

#include <deft/error.hpp>
#include <deft/services/capture.hpp>

namespace deft::capture {

/// Runs `read`, and puts the file's name before any InputError that lacks it.
template <class Read>
auto about(const Path& file, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    const std::string message = error.what();
    throw InputError(message.starts_with(file.string()) ? message : file.string() + ": " + message);
  }
}

/// `size` is the image's, or zero if that is not known.
Pinhole read_camera(const Path& file, const Pixel& size);

/// A 4 x 4 matrix as text, from the mesh's frame to the camera's.
Pose read_pose_matrix(const Path& file);
/// That, or JSON with a pose or with clicked points. `scale` is in metres per unit of the mesh.
Pose read_first_pose(const Path& file, const Pinhole& camera, float scale);

struct Keypoints {
  bool left = false;
  std::vector<std::optional<HandSighting>> frames;
  std::vector<std::string> names;  ///< Of each frame's image, less any folder and extension; or "".
  std::optional<int> first_number{};  ///< In the name of the video's first frame.
};
Keypoints read_keypoints(const Path& file);
/// What `read_keypoints` reads.
Json json_of(const Keypoints& keypoints);

}  // namespace deft::capture
