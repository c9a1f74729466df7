// The fingertip forces of a recorded episode, as a table and as a plot.
#pragma once

#include <deft/playback.hpp>

namespace deft {

class ForceReport {
 public:
  ForceReport(const Catalog& catalog, const Scene& scene, const Recording& recording);

  /// A row per control step: the time, then each finger's magnitude, normal and shear force.
  [[nodiscard]] std::string csv() const;
  /// Whether a file is such a table.
  static bool is_csv(std::string_view bytes);
  /// Each finger's magnitude over time.
  [[nodiscard]] std::string svg() const;

 private:
  std::vector<std::string> fingers_;
  float period_;
  Matrix magnitudes_, normals_, shears_;  ///< A row per step and a column per finger, N.
};

}  // namespace deft
