#pragma once

#include <deft/sensor.hpp>

#include "command.hpp"

namespace deft::die {

/// What the observations are made from.
struct View {
  const Robot& robot;
  const State& state;
  const Command& command;
  std::span<const float> targets;
  std::span<const float> forces;  ///< Three per finger, in its pad's frame.
  std::span<const float> torques;
};

/// DICE's 126 actor values, and the 121 that make its critic's 247.
void observe_paper(const View& view, Recorder& out);
void observe_paper_privileged(const View& view, Recorder& out);

/// The same for all 24 ways that the die can lie in one place, so each skill is learnt once.
void observe_symmetric(const View& view, Recorder& out);

}  // namespace deft::die
