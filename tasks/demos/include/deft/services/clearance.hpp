// Whether a robot's motion keeps it off the table and out of itself.
#pragma once

#include <deft/robot.hpp>
#include <span>
#include <string>
#include <vector>

namespace deft {

/// The table is taken to have no edges. The links of one hand may touch each other.
class Clearance {
 public:
  /// `robot` must outlive it.
  Clearance(const Robot& robot, float table_height);

  // Poses are one position for each actuator; those left off the end are at rest. The result says
  // what is too near; empty if nothing.

  /// On the straight line in joint space. What is already too near at `from` may stay so, but come
  /// no nearer; likewise for what is near at `to`, short of being inside.
  [[nodiscard]] std::string between(std::span<const float> from, std::span<const float> to) const;
  /// The same with no allowance for the ends.
  [[nodiscard]] std::string along(std::span<const float> from, std::span<const float> to) const;
  /// In one pose.
  [[nodiscard]] std::string at(std::span<const float> pose) const;

 private:
  static constexpr int table = -1;

  [[nodiscard]] std::string breach(std::span<const float> pose,
                                   const std::vector<float>& least) const;
  /// For each pair, m. Those that are far apart get a lower bound.
  [[nodiscard]] std::vector<float> gaps(std::span<const float> pose) const;
  [[nodiscard]] std::string first_breach(std::span<const float> from, std::span<const float> to,
                                         const std::vector<float>& least) const;

  const Robot& robot_;
  float table_height_;
  std::vector<std::array<int, 2>> pairs_;  // A link, then a link or the table.
  std::vector<float> least_gaps_;
  std::vector<float> link_radii_;  // About each link's origin.
};

}  // namespace deft
