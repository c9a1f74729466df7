// The stages that an episode passes. docs/pick_up.md defines them.
#pragma once

#include <deft/tracking/cloned.hpp>
#include <deft/tracking/rule.hpp>

namespace deft::tracking {

/// One hand's contact with the object.
struct Grip {
  unsigned fingers = 0;     ///< A bit for each finger that has a link on it.
  bool in_contact = false;  ///< With any link of the hand or its arm.
  float force = 0;          ///< Summed along the normals, N.

  [[nodiscard]] bool touching(int finger) const { return (fingers >> finger & 1U) != 0; }
  /// Whether the thumb and another finger touch.
  [[nodiscard]] bool pinching() const { return touching(0) && fingers > 1; }
};

class Judge {
 public:
  /// From the reference's end, m.
  static constexpr float strict_tolerance = 0.03F;
  static constexpr float relaxed_tolerance = 0.05F;
  /// A body that is ever this far off the reference's path has strayed.
  static constexpr float stray_distance = 0.08F;
  static constexpr float stray_angle = radians(60);

  /// How far a body is from where the reference has it.
  struct Error {
    float position = 0;  ///< m
    float angle = 0;     ///< rad, ignoring its symmetry.
  };

  explicit Judge(const Rule& rule = {}) : rule_(rule) {}

  void begin(const Episode& episode, const State& state);
  /// Follows each physics step.
  void watch(const Episode& episode, const State& state);

  /// One for each of the clip's bodies.
  [[nodiscard]] const std::vector<Error>& errors() const { return errors_; }
  /// The largest among the bodies.
  [[nodiscard]] float position_error() const { return now_.worst.position; }
  [[nodiscard]] float angle_error() const { return now_.worst.angle; }
  [[nodiscard]] const Grip& grip(int hand) const { return now_.grips[hand]; }
  /// Whether the table or a fixture touches the object.
  [[nodiscard]] bool supported() const { return now_.supported; }
  [[nodiscard]] const Rule& rule() const { return *rule_; }
  [[nodiscard]] const Rule::Status& rule_status() const { return now_.status; }
  [[nodiscard]] bool grasped() const { return past_.grasped; }
  /// Once it has, the episode cannot succeed.
  [[nodiscard]] bool strayed() const { return past_.strayed; }
  [[nodiscard]] bool succeeded() const { return ended_within(strict_tolerance); }
  [[nodiscard]] bool succeeded_relaxed() const { return ended_within(relaxed_tolerance); }

  void report(Json& episode) const;
  /// The episodes' reports must also hold "demo".
  static void summarize(const std::vector<Json>& episodes, Json& summary);
  [[nodiscard]] const char* stage() const;

 private:
  struct Step {
    Error worst{};
    std::array<Grip, 2> grips{};
    bool supported = false;
    Rule::Status status{.met = false};
  };
  struct History {
    Vec3 start = Vec3::Zero();
    bool needs_grasp = true;
    bool reached = false;
    bool grasped = false;
    bool strayed = false;
    bool rule_failed = false;
    bool finished = false;
    float end_error = 0;
    int held_steps = 0;
    float grip_sum = 0;
    float needed_grip = 0;
  };

  [[nodiscard]] bool manipulated() const {
    return (past_.grasped || !past_.needs_grasp) && !past_.strayed && past_.finished &&
           !past_.rule_failed;
  }
  [[nodiscard]] bool ended_within(float tolerance) const {
    return manipulated() && past_.end_error <= tolerance;
  }
  void read_contacts(const Episode& episode, const State& state);
  void measure_errors(const Episode& episode, const State& state);
  /// The summed force of the hands that have the object in a grasp, N; none if none has.
  [[nodiscard]] std::optional<float> grasp_force(Motion motion) const;

  Cloned<Rule> rule_;
  std::vector<Error> errors_;
  Step now_;
  History past_;
};

}  // namespace deft::tracking
