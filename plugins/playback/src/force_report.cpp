#include "force_report.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/sensor.hpp>
#include <ranges>

namespace deft {
namespace {

/// A plugin's names become column headings and labels, so only word characters are kept.
std::string plain(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return name;
}

/// A round step that divides `range` into about five.
float tick_step(float range) {
  const float decade = std::pow(10.F, std::floor(std::log10(range / 5)));
  const float share = range / 5 / decade;
  if (share > 5) return 10 * decade;
  return (share > 2 ? 5.F : 2.F) * decade;
}

}  // namespace

ForceReport::ForceReport(const Catalog& catalog, const Scene& scene, const Recording& recording)
    : period_(scene.control_period) {
  for (const Finger& finger : scene.robot.fingers()) fingers_.push_back(plain(finger.name));
  if (fingers_.empty())
    throw InputError(fmt::format("robot '{}' has no fingertips to report on", scene.robot.name));
  magnitudes_ = normals_ = shears_ = Matrix(recording.states.size(), fingers_.size());
  MountedSensor sensor(catalog, "fingertip_force", {scene});
  Random random;
  for (const auto [step, state] : std::views::enumerate(recording.states)) {
    sensor.update(state, random);
    std::ranges::copy(sensor[sensor.handle("magnitude")], magnitudes_.row(step).begin());
    std::ranges::copy(sensor[sensor.handle("normal")], normals_.row(step).begin());
    std::ranges::copy(sensor[sensor.handle("shear")], shears_.row(step).begin());
  }
}

std::string ForceReport::csv() const {
  std::string text = "time_s";
  for (const std::string& finger : fingers_)
    text += fmt::format(",{0}_n,{0}_normal_n,{0}_shear_n", finger);
  for (int step = 0; step < magnitudes_.rows(); ++step) {
    text += fmt::format("\n{:.4f}", period_ * static_cast<float>(step + 1));
    for (int finger = 0; finger < magnitudes_.cols(); ++finger)
      text += fmt::format(",{:.4f},{:.4f},{:.4f}", magnitudes_(step, finger),
                          normals_(step, finger), shears_(step, finger));
  }
  return text + "\n";
}

bool ForceReport::is_csv(std::string_view bytes) {
  const std::string_view heading = bytes.substr(0, bytes.find('\n'));
  return heading.starts_with("time_s,") && heading.ends_with("_shear_n");
}

std::string ForceReport::svg() const {
  constexpr std::array colors{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};
  constexpr float left = 56;
  constexpr float right = 620;
  constexpr float top = 16;
  constexpr float bottom = 276;
  const float seconds = period_ * static_cast<float>(magnitudes_.rows());
  const float newtons = std::max(1.F, 1.05F * magnitudes_.maxCoeff());
  const auto x = [&](float time) { return std::lerp(left, right, time / seconds); };
  const auto y = [&](float force) { return std::lerp(bottom, top, force / newtons); };

  std::string text =
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="720" height="320" font-family="sans-serif" font-size="13">)"
      "\n"
      R"(<rect width="720" height="320" fill="white"/>)"
      "\n";
  const auto label = [&](float at_x, float at_y, const char* anchor, const std::string& words,
                         const char* color = "black") {
    text += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)"
                        "\n",
                        at_x, at_y, anchor, color, words);
  };
  for (int tick = 0; static_cast<float>(tick) * tick_step(newtons) <= newtons; ++tick) {
    const float force = static_cast<float>(tick) * tick_step(newtons);
    text += fmt::format(R"(<path d="M{} {:.1f}H{}" stroke="#ddd"/>)"
                        "\n",
                        left, y(force), right);
    label(left - 6, y(force) + 4, "end", fmt::format("{:.4g} N", force));
  }
  for (int tick = 0; static_cast<float>(tick) * tick_step(seconds) <= seconds; ++tick) {
    const float time = static_cast<float>(tick) * tick_step(seconds);
    label(x(time), bottom + 18, "middle", fmt::format("{:.4g} s", time));
  }
  label((left + right) / 2, bottom + 38, "middle", "Simulated fingertip force");
  for (int finger = 0; finger < magnitudes_.cols(); ++finger) {
    const char* color = colors[finger % colors.size()];
    text += fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="1.6" points=")", color);
    for (int step = 0; step < magnitudes_.rows(); ++step)
      text += fmt::format("{:.1f},{:.1f} ", x(period_ * static_cast<float>(step + 1)),
                          y(magnitudes_(step, finger)));
    text += "\"/>\n";
    label(right + 12, top + 14 + 20 * static_cast<float>(finger), "start", fingers_[finger], color);
  }
  return text + "</svg>\n";
}

}  // namespace deft
