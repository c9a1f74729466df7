#include "demo_folder.hpp"

#include <deft/services/entry.hpp>

namespace deft::capture {

void write_demo(const Path& folder, Json description, bool left, const Motion& motion,
                const std::optional<Vec3>& center) {
  if (description.contains("mesh") && description["mesh"].is_string()) {
    const Path mesh = description["mesh"].get<std::string>();
    const std::string copy = "object" + mesh.extension().string();
    write_file(folder / copy, read_file(mesh));
    description["mesh"] = copy;
  }
  Json header = {
      {"version", 1}, {"handedness", left ? "left" : "right"}, {"fps", demo_rate}, {"units", "m"}};
  header.update(description);
  // A line for each frame keeps the file readable.
  std::string text = header.dump(2, ' ', false, Json::error_handler_t::replace);
  text.replace(text.size() - 2, 2, ",\n  \"frames\": [");
  for (const char* separator = "\n    "; const Motion::Frame& frame : motion.frames) {
    Json entry;
    if (frame.basis != Motion::Basis::lost) {
      entry = {{"time", std::round(1e6 * frame.seconds) / 1e6},
               {"confidence", std::round(100.0 * frame.confidence) / 100}};
      for (const Vec3& point : frame.hand) entry["keypoints"].push_back(list_of(point));
    }
    if (center && !entry.is_null()) {
      const auto [position, turn] = frame.object * Pose{-*center};
      entry["object_position"] = list_of(position);
      entry["object_quaternion_wxyz"] = list_of(turn);
    }
    text += std::exchange(separator, ",\n    ") + entry.dump();
  }
  write_file(folder / "demo.json", text + "\n  ]\n}\n");
}

Json report_on(const Motion& motion) {
  Json report = {{"frames", motion.frames.size()}};
  for (const auto& [basis, name] :
       {std::pair{Motion::Basis::bridged, std::string("bridged")}, {Motion::Basis::lost, "lost"}}) {
    report[name + "_frames"] = std::ranges::count(motion.frames, basis, &Motion::Frame::basis);
    Json& spans = report[name + "_s"] = Json::array();
    for (bool within = false; const Motion::Frame& frame : motion.frames) {
      const double seconds = std::round(100 * frame.seconds) / 100;
      if (frame.basis == basis && !within) spans.push_back({seconds, seconds});
      within = frame.basis == basis;
      if (within) spans.back()[1] = seconds;
    }
  }
  double confidence = 0;
  for (const Motion::Frame& frame : motion.frames) confidence += frame.confidence;
  report.update({{"mean_confidence", confidence / static_cast<double>(motion.frames.size())},
                 {"palm_length_m", motion.palm_length},
                 {"penetration_m", motion.penetration}});
  return report;
}

}  // namespace deft::capture
