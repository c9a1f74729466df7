// Finds a mesh by its colours. Along short lines across its predicted edges, colour statistics find
// the silhouette and gradients sharpen it. The lines are after Stoiber et al. 2020.
#pragma once

#include "color_model.hpp"
#include "evidence.hpp"

namespace deft::trackers {

class Silhouette {
 public:
  /// The model must outlive it.
  explicit Silhouette(const Model& model) : model_(model) {}

  /// Learns the colours at a rough pose, and returns a better one.
  Pose start(const Picture& picture, Pose pose);
  /// `share` is the weight of this picture against all before it, and `margin` how far the pose may
  /// be off, in the object's sizes.
  void learn_colors(const Picture& picture, const Pose& pose, float share, float margin = 0.04F);

  /// `slack` widens the search, from 1 for one frame's motion. The confidence is the share of the
  /// silhouette that is confirmed, with an allowance for what hands hide; 0 if that is too little.
  [[nodiscard]] ObjectSighting align(const Picture& picture, const Pose& predicted, float slack,
                                     const std::vector<PointMatch>& points = {}) const;
  /// Looks all over the picture. Of poses that look alike, it takes the nearest to `last`.
  [[nodiscard]] ObjectSighting search(const Picture& picture, const Pose& last) const;

 private:
  [[nodiscard]] std::optional<EdgeMatch> divide(const Picture& picture, const Outline::Edge& edge,
                                                const Pixel& expected, float step) const;
  [[nodiscard]] std::vector<EdgeMatch> match(const Picture& picture, const Outline& seen,
                                             const Pose& pose, float step, bool sharp) const;
  [[nodiscard]] std::vector<Pixel> largest_blob(const Picture& picture, float size,
                                                float spacing) const;

  const Model& model_;
  ColorModel colors_;
};

}  // namespace deft::trackers
