#pragma once

#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <map>
#include <span>
#include <vector>

#include "geometry.hpp"

namespace deft::bullet {

/// A corner of the area in which two faces meet, on the second of them.
struct OutlinePoint {
  btVector3 point;
  double gap;
};

/// One copy's contact manifolds, found with Bullet's GJK, EPA and face clipping.
///
/// Bullet's broad phase orders its tree by memory address, so its pairs come in an order that
/// depends on the process's history. Walking the scene's own list of pairs keeps episodes exact.
class Collisions {
 public:
  struct Touching {
    btPersistentManifold manifold;  ///< A is the first collider, B the second.
    btVector3 axis{0, 0, 0};        ///< From B to A when they were last measured.
    bool near = false;
  };
  using Manifolds = std::map<std::array<int, 2>, Touching>;

  explicit Collisions(const Geometry& geometry);

  void clear() { manifolds_.clear(); }
  /// `frames` holds the world frame that carries each of Geometry::parts.
  void update(std::span<const btTransform> frames);
  /// By pair of colliders.
  Manifolds& manifolds() { return manifolds_; }

 private:
  struct Bounds {
    btVector3 low, high;

    [[nodiscard]] bool overlaps(const Bounds& other) const;
  };

  void place(std::span<const btTransform> frames);
  void measure(int first, int second, Touching& touching);
  /// Gives a face contact its whole outline at once, rather than one point per step. Returns the
  /// least gap among the points added.
  double add_outline(int first, int second, const btVector3& normal, double gap,
                     btPersistentManifold& manifold);

  const Geometry& geometry_;
  std::vector<btTransform> poses_;
  std::vector<Bounds> bounds_;
  std::vector<Bounds> part_bounds_;
  btAlignedObjectArray<btVector3> clipped_, clipping_;
  std::vector<OutlinePoint> outline_;
  Manifolds manifolds_;
};

}  // namespace deft::bullet
