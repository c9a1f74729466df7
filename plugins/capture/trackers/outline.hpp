#pragma once

#include <deft/services/pinhole.hpp>
#include <mesh_rays.hpp>
#include <optional>

namespace deft::trackers {

/// The tracked mesh.
struct Model {
  explicit Model(const TriangleMesh& mesh) : rays(mesh), bounds(mesh.bounds()) {}

  /// Where its bounds are in the picture; empty if they reach behind the camera.
  [[nodiscard]] Eigen::AlignedBox2f area(const Pinhole& camera, const Pose& pose) const;

  MeshRays rays;
  Eigen::AlignedBox3f bounds;
};

/// In the mesh's frame.
struct SurfacePoint {
  Vec3 point, normal;
};

/// What a pixel sees of the mesh at `pose`, in the camera's frame, if anything.
std::optional<SurfacePoint> surface_at(const Model& model, const Pinhole& camera, const Pose& pose,
                                       const Pixel& pixel);

/// What a camera should see of a mesh. Points and normals are in the mesh's frame.
struct Outline {
  struct Edge {
    Vec3 point;
    Pixel normal;        ///< In the image, away from the surface that has the point.
    bool outer = false;  ///< On the silhouette; otherwise a crease, or one part before another.
  };

  /// `pose` is the mesh's in the camera's frame. Nothing is found if it is too near or too small.
  Outline(const Model& model, const Pinhole& camera, const Pose& pose);

  std::vector<Edge> edges;
  std::vector<SurfacePoint> patches;
  float size = 0;  ///< The square root of the silhouette's area, in pixels.
};

}  // namespace deft::trackers
