#pragma once

#include <deft/tracking/judge.hpp>

namespace deft::tracking {

/// An episode at one step, as one hand sees it. `observe` and `act` may read the robot's own state,
/// the reference and the senses, and nothing else of the object.
struct HandStep {
  Episode episode;
  const Senses& senses;
  const Judge& judge;
  const State& state;

  [[nodiscard]] const Anatomy& anatomy() const { return episode.anatomy(); }
  [[nodiscard]] const BodyState& link(int index) const { return anatomy().link(state, index); }
  [[nodiscard]] BodyState wrist() const { return anatomy().wrist(state); }
  [[nodiscard]] std::span<const float> joints() const {
    return anatomy().own(state.joint_positions);
  }
  [[nodiscard]] const Grip& grip() const { return judge.grip(episode.hand); }
};

/// What a recipe chooses: what the policy sees, how it acts, and how it is trained. Each hand has
/// one.
class ControlScheme {
 public:
  virtual ~ControlScheme() = default;
  [[nodiscard]] virtual std::unique_ptr<ControlScheme> clone() const = 0;

  [[nodiscard]] virtual int action_size(const Anatomy& anatomy) const = 0;
  virtual void begin(const Episode& episode, Senses& senses, const State& state,
                     Random& random) = 0;
  /// Sets its limb's targets, after the episode's action delay.
  virtual void act(const HandStep& now, std::span<const float> action,
                   std::span<float> targets) = 0;
  /// Follows a physics step.
  virtual void advance(const HandStep& /*now*/) {}
  virtual void observe(const HandStep& now, Recorder& out) const = 0;
  virtual void observe_privileged(const HandStep& now, Recorder& out) const = 0;
  virtual void reward(const HandStep& now, Recorder& terms) const = 0;

  virtual void describe_actions(const Anatomy& anatomy, Json& description) const = 0;

  // For students only.
  /// Records what a student is shown of this scheme's own state.
  virtual void observe_memory(const HandStep& /*now*/, Recorder& /*out*/) const {}
  /// Records the right values of the actions that only a student has.
  virtual void observe_labels(const HandStep& /*now*/, Recorder& /*out*/) const {}

  // For training only.
  [[nodiscard]] virtual int choose_start(const Track& track, Random& random) const = 0;
  [[nodiscard]] virtual Outcome training_outcome(const HandStep& now) const = 0;
};

/// Corrections to the reference, from a short observation in the wrist's frame.
std::unique_ptr<ControlScheme> make_residual_scheme(const Options& options, bool student);
/// Joint targets, from the same observation and the action that would replay the reference.
std::unique_ptr<ControlScheme> make_direct_scheme(const Options& options);
/// Dex-X's own. It needs tracks with keypoints.
std::unique_ptr<ControlScheme> make_paper_scheme();

}  // namespace deft::tracking
