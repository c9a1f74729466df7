// Everything about a scene that the vector solver can work out once, in scalars.
#pragma once

#include <cstdint>
#include <deft/mechanism.hpp>
#include <deft/solid.hpp>
#include <memory>
#include <vector>

namespace deft::simd {

inline constexpr int max_pair_contacts = 6;
inline constexpr int object_dofs = 6;

/// Frames are numbered: the robot's bodies, the free object, the world, then the fixtures.
struct Plan {
  struct Body {
    int parent = 0;
    bool slides = false;
    Vec3 axis;
    Quat turned_origin;  ///< The origin's orientation times the axis as a pure quaternion.
    int chain = 0;       ///< The dof whose chain holds every dof that moves this body.
  };
  /// The mass matrix couples a dof only to its chain: the dofs above it, root first, and itself.
  /// A chain's dofs have chains that are its prefixes, so matrix rows are stored along chains.
  struct Chain {
    int start = 0;  ///< In `chain_dofs`, and likewise in each matrix.
    int size = 0;
  };
  /// One term of the mass matrix: weight * (motion of `ancestor`) . (momentum of a body's subtree).
  struct MassTerm {
    int ancestor = 0;
    int entry = 0;
    float weight = 1;
  };
  struct Edge {
    Vec3 center;  ///< In the shape's frame.
    int axis = 2;
  };
  /// A Solid, laid out for gathers, in coordinates centred on its bounds.
  struct Mesh {
    static constexpr float unit = 1e-5F;  ///< m per count in `nodes`.

    Vec3 origin;
    float spacing = 0;
    std::array<int, 3> size{};
    /// Each node's distance in the low 16 bits and its x neighbour's in the high, halving gathers.
    std::vector<std::int32_t> nodes;
    std::vector<Vec3> outline;
  };
  struct Collider {
    int frame = 0;
    Shape shape;  ///< In that frame. For a mesh, its bounds.
    Mat3 axes;
    int dimensions = 0;
    float bound = 0;
    std::vector<Edge> edges;
    std::vector<Vec3> corners;  ///< In the shape's frame.
    std::shared_ptr<const Mesh> mesh{};
  };
  /// The probe's edges are tested against the target, and the target's corners against the probe.
  struct Test {
    int probe = 0;
    int target = 0;
    float sign = 1;  ///< 1 if the probe belongs to the pair's first part, else -1.
  };
  struct Pair {
    std::array<Part, 2> parts;
    std::array<int, 2> frames{};
    std::vector<Test> tests;
    int capacity = 1;
    float margin = 0;
    float reach = 0;
    /// The first frame's chain, then the rest of the second's; the two share `shared` dofs.
    std::vector<int> dofs;
    int shared = 0;
  };

  /// Throws UnsupportedScene.
  Plan(const Scene& source, int solver_iterations);

  [[nodiscard]] int object_frame() const { return static_cast<int>(bodies.size()); }
  [[nodiscard]] int world_frame() const { return object_frame() + 1; }
  [[nodiscard]] int frame_count() const {
    return world_frame() + 1 + static_cast<int>(fixtures.size());
  }
  [[nodiscard]] int dof_count() const { return static_cast<int>(mechanism.dofs.size()); }

  const Scene& scene;
  Mechanism mechanism;
  int iterations;
  int object = -1;  ///< The free object's index in the scene, if there is one.
  Inertia::Principal object_inertia;
  std::vector<int> fixtures;  ///< Their indices in the scene.
  /// The solver's coordinates are centred here, near the robot, where floats are finest.
  Vec3 origin = Vec3::Zero();

  std::vector<Body> bodies;
  std::vector<Chain> chains;
  std::vector<int> chain_dofs;
  std::vector<std::vector<MassTerm>> mass_terms;  ///< Per body.
  /// Per frame: its whitened motions' place in the workspace, and their number.
  std::vector<Chain> motions;
  int motion_count = 0;
  std::vector<Collider> colliders;
  std::vector<Pair> pairs;
  std::size_t most_contacts = 0;
  std::size_t most_columns = 0;  ///< Of all contacts' Jacobians.
};

}  // namespace deft::simd
