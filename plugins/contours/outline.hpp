#pragma once

#include <deft/services/pinhole.hpp>
#include <mesh_rays.hpp>

namespace deft::contours {

/// What a camera should see of a mesh. Points and normals are in the mesh's frame.
struct Outline {
  struct Edge {
    Vec3 point;
    Pixel normal;        ///< In the image, away from the surface that has the point.
    bool outer = false;  ///< On the silhouette; otherwise a crease, or one part before another.
  };
  struct Patch {
    Vec3 point, normal;
  };

  /// `pose` is the mesh's in the camera's frame. Nothing is found if it is too near or too small.
  Outline(const MeshRays& mesh, const Eigen::AlignedBox3f& bounds, const Pinhole& camera,
          const Pose& pose);

  std::vector<Edge> edges;
  std::vector<Patch> patches;
  float size = 0;  ///< The square root of the silhouette's area, in pixels.
};

}  // namespace deft::contours
