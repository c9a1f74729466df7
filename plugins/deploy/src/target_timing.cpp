#include "target_timing.hpp"

#include <algorithm>
#include <cmath>
#include <deft/services/demo.hpp>

namespace deft {
namespace {

constexpr double period = 1 / static_cast<double>(demo_rate);
constexpr double rounding = 6e-4;  // s, of times that are written to the millisecond.
constexpr int phases = 16;
/// A log that starts within this time of zero, s, may be on the sweep's own clock.
constexpr double latest_start = 1;

Eigen::ArrayXd earlier_rows(const Eigen::ArrayXd& times) {
  Eigen::ArrayXd earlier(times.size());
  earlier << times[0] - period, times.head(times.size() - 1);
  return earlier;
}

/// The last tick of a steady clock before each row.
Eigen::ArrayXd ticks_before(const Eigen::ArrayXd& times, double phase) {
  const Eigen::ArrayXd ticks = phase + period * ((times - phase + rounding) / period).floor();
  return ticks.min(times).max(earlier_rows(times));
}

}  // namespace

std::vector<TargetTiming> possible_timings(const Eigen::ArrayXd& times) {
  const Eigen::Index last = times.size() - 1;
  const double interval = (times[last] - times[0]) / static_cast<double>(last);
  const bool faster_than_sender = interval < 0.8 * period;
  const bool on_sweeps_clock = std::abs(times[0]) < latest_start;
  // Sparse rows say too little of the timing to overrule the sweep's clock.
  const bool sent_with_rows = !faster_than_sender && !(on_sweeps_clock && interval > 1.5 * period);
  const Eigen::ArrayXd midway = times - (times - earlier_rows(times)).min(period) / 2;
  std::vector<TargetTiming> timings{{times, sent_with_rows},
                                    {midway, faster_than_sender},
                                    {ticks_before(times, 0), on_sweeps_clock}};
  for (int phase = 0; phase < phases; ++phase)
    timings.push_back({ticks_before(times, times[0] - period * phase / phases)});
  return timings;
}

std::vector<HeldTarget> held_targets(const TargetTiming& timing, const Eigen::ArrayXd& values) {
  const Eigen::ArrayXd& sent = timing.sent;
  const auto slope_at = [&](Eigen::Index row) {
    const Eigen::Index before = std::max<Eigen::Index>(row - 1, 0);
    const Eigen::Index after = std::min(row + 1, values.size() - 1);
    return (values[after] - values[before]) / (sent[after] - sent[before]);
  };
  std::vector<HeldTarget> targets{{sent[0], values[0]}};
  for (Eigen::Index row = 1; row < values.size(); ++row) {
    const double rise = values[row] - values[row - 1];
    if (rise == 0) continue;
    const double gap = sent[row] - sent[row - 1];
    const int steps = static_cast<int>(std::lround(gap / period));
    for (int step = 1; step < steps; ++step) {
      // A cubic, since straight lines would shrink the sine.
      const double share = static_cast<double>(step) / steps;
      const double bend =
          (1 - share) * (gap * slope_at(row - 1) - rise) - share * (gap * slope_at(row) - rise);
      targets.push_back(
          {sent[row - 1] + share * gap, values[row - 1] + share * (rise + (1 - share) * bend)});
    }
    targets.push_back({sent[row], values[row]});
  }
  return targets;
}

}  // namespace deft
