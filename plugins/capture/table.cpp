#include "table.hpp"

#include <Eigen/Cholesky>

#include "level.hpp"
#include "series.hpp"

namespace deft::capture {
namespace {

// Of a rest's pose.
constexpr float lean_noise = radians(2);
constexpr float height_noise = 0.002F;  // m
constexpr float most_lean = radians(12);

/// An error in the normal adds to that in height, the further from where the plane was fixed.
float height_tolerance(const Pose& pose, const Pose& fixed_at) {
  return 0.012F + 0.1F * (pose.position - fixed_at.position).norm();
}

Table table_under(const Still& still, const Object& object, const Vec3& up) {
  Table table{up};
  table.level = table.height(object, still.pose);
  return table;
}

/// Least squares on the rests' normals and heights.
void fit_plane(Table& table, const Object& object, bool up_is_known) {
  Eigen::Matrix4d hessian = Eigen::Matrix4d::Zero();
  Eigen::Vector4d gradient = Eigen::Vector4d::Zero();
  for (const Still& rest : table.rests) {
    const Vec3 up = up_is_known ? table.up : settled_up(object, rest.pose.orientation, table.up);
    const double weight = 1 / square(up_is_known ? 1e-5F : lean_noise);
    hessian.diagonal().head<3>().array() += weight;
    gradient.head<3>() += weight * up.cast<double>();
    const Vec3 foot =
        rest.pose.position - reach_along(object, rest.pose.orientation.conjugate() * -up) * up;
    const Eigen::Vector4d row = Eigen::Vector4d(foot.x(), foot.y(), foot.z(), -1) / height_noise;
    hessian += row * row.transpose();
  }
  const Eigen::Vector4f plane = hessian.ldlt().solve(gradient).cast<float>();
  table.up = plane.head<3>().normalized();
  table.level = plane.w() / plane.head<3>().norm();
}

/// The share of its sure sightings in which the object is well under the table.
float share_under(const Table& table, const Pose& fixed_at, const Footage& footage,
                  const Object& object) {
  constexpr int most_samples = 300;
  float sure = 0;
  float under = 0;
  for (int index = 0; index < footage.size(); index += 1 + footage.size() / most_samples) {
    const std::optional<ObjectSighting>& seen = footage.frames[index].object;
    if (!seen || seen->confidence < 0.5F) continue;
    ++sure;
    under += table.height(object, seen->pose) < -2 * height_tolerance(seen->pose, fixed_at) ? 1 : 0;
  }
  return under / std::max(1.F, sure);
}

}  // namespace

std::optional<Table> find_table(const Footage& footage, const Object& object,
                                const std::vector<Still>& stills, const std::optional<Vec3>& up,
                                std::optional<bool> starts_in_hand) {
  constexpr std::size_t most_seeds = 8;
  constexpr float most_under = 0.05F;
  constexpr float most_roll = 0.7F;  // The sine of the camera's.
  const auto starts = [&](const Still& still) { return still.span.first < footage.after(0, 0.2); };
  std::optional<Table> best;
  float best_support = 0;
  std::size_t seeds = 0;
  for (const Still& seed : stills) {
    // Unless something speaks against it, the object starts on the table.
    const bool declared = starts(seed) && starts_in_hand == false;
    if (starts(seed) ? starts_in_hand == true : !seed.firm) continue;
    if (seeds++ == most_seeds) break;
    bool likeliest = true;
    for (const Vec3& normal :
         up ? std::vector{*up} : resting_ups(object, seed.pose.orientation, usual_up())) {
      // Another face than the likeliest takes a rest's word for it, as well as the motion's.
      const bool plain = std::exchange(likeliest, false);
      if (!plain &&
          (std::abs(normal.x()) > most_roll || normal.dot(usual_up()) < 0.3F || !seed.firm))
        continue;
      Table table = table_under(seed, object, normal);
      float support = normal.dot(usual_up());
      for (const Still& still : stills) {
        const Vec3 own = settled_up(object, still.pose.orientation, normal);
        if (&still != &seed &&
            ((starts(still) && starts_in_hand == true) || own.dot(normal) < std::cos(most_lean) ||
             std::abs(table.height(object, still.pose)) > height_tolerance(still.pose, seed.pose)))
          continue;
        table.rests.push_back(still);
        support += still.firm ? 2 : 1;
      }
      fit_plane(table, object, up.has_value());
      const bool stays_above = share_under(table, seed.pose, footage, object) < most_under;
      // A firm rest is no less one because the track later errs; that is reported as what it is.
      if (!stays_above && !(plain && (declared || seed.firm))) continue;
      support += stays_above ? 2 * static_cast<float>(stills.size()) + 2 : 1;
      if (support > best_support) std::tie(best_support, best) = std::pair(support, table);
    }
  }
  return best;
}

void settle_on(const Table& table, const Object& object, Footage& footage) {
  // Each as a shift, and a turn about the object's centre.
  std::vector<Pose> corrections;
  for (const Still& rest : table.rests) {
    const Vec3 own = settled_up(object, rest.pose.orientation, table.up);
    const Quat turn = own.dot(table.up) < std::cos(most_lean) ? Quat::Identity()
                                                              : Quat::FromTwoVectors(own, table.up);
    corrections.push_back(
        {-table.height(object, {rest.pose.position, turn * rest.pose.orientation}) * table.up,
         turn});
  }
  std::size_t next = 0;
  for (int index = 0; index < footage.size(); ++index) {
    while (next + 1 < corrections.size() && table.rests[next].span.last < index) ++next;
    const std::size_t before = next > 0 ? next - 1 : 0;
    const Pose correction = interpolate(
        corrections[before], corrections[next],
        ramp(static_cast<float>(index), static_cast<float>(table.rests[before].span.last),
             static_cast<float>(
                 std::max(table.rests[next].span.first, table.rests[before].span.last + 1))));
    if (std::optional<ObjectSighting>& seen = footage.frames[index].object)
      seen->pose = {seen->pose.position + correction.position,
                    correction.orientation * seen->pose.orientation};
  }
}

}  // namespace deft::capture
