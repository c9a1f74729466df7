#pragma once

#include <array>
#include <deft/json.hpp>
#include <string>
#include <vector>

namespace deft {

/// The Wilson 95% interval of a proportion.
std::array<double, 2> wilson_interval(int successes, int trials);

/// Sets summary[name] to the proportion and summary[name + "_ci95"] to its Wilson interval.
void add_rate(Json& summary, const std::string& name, int successes, int trials);

/// A proportion of trials that count unequally.
class WeightedRate {
 public:
  void add(bool success, double weight);
  /// As `add_rate`. The interval is that of Kish's effective number of trials.
  void add_to(Json& summary, const std::string& name) const;

 private:
  double successes_ = 0;
  double weights_ = 0;
  double squared_weights_ = 0;
};

/// JSON null when there are no values.
Json mean_of(const std::vector<double>& values);
Json median_of(std::vector<double> values);
/// The normal 95% interval of the mean, cut at zero if no value is below that; null for fewer than
/// two values.
Json mean_interval(const std::vector<double>& values);

}  // namespace deft
