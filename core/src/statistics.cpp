#include <algorithm>
#include <cmath>
#include <deft/statistics.hpp>
#include <nlohmann/json.hpp>
#include <numeric>

namespace deft {
namespace {

constexpr double z = 1.959963984540054;  // 95% of a normal distribution lies within it.

std::array<double, 2> wilson_bounds(double successes, double count) {
  if (count == 0) return {0, 1};
  const double center = (successes + z * z / 2) / (count + z * z);
  const double half =
      z * std::sqrt(successes * (count - successes) / count + z * z / 4) / (count + z * z);
  return {successes == 0 ? 0 : center - half, successes == count ? 1 : center + half};
}

}  // namespace

std::array<double, 2> wilson_interval(int successes, int trials) {
  return wilson_bounds(successes, trials);
}

void WeightedRate::add(bool success, double weight) {
  successes_ += success ? weight : 0;
  weights_ += weight;
  squared_weights_ += weight * weight;
}

void WeightedRate::add_to(Json& summary, const std::string& name) const {
  const double scale = weights_ == 0 ? 0 : weights_ / squared_weights_;
  summary[name] = weights_ == 0 ? Json() : Json(successes_ / weights_);
  summary[name + "_ci95"] = wilson_bounds(scale * successes_, scale * weights_);
}

void add_rate(Json& summary, const std::string& name, int successes, int trials) {
  summary[name] = trials == 0 ? Json() : Json(static_cast<double>(successes) / trials);
  summary[name + "_ci95"] = wilson_interval(successes, trials);
}

Json mean_of(const std::vector<double>& values) {
  if (values.empty()) return {};
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Json mean_interval(const std::vector<double>& values) {
  if (values.size() < 2) return {};
  const double mean = mean_of(values);
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double half = z * std::sqrt(squares / (count - 1) / count);
  return {std::ranges::min(values) < 0 ? mean - half : std::max(0.0, mean - half), mean + half};
}

Json median_of(std::vector<double> values) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace deft
