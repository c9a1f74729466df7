// Which description belongs to a URDF, and whether anyone has edited it.
#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/crc.hpp>
#include <deft/services/described_robot.hpp>

namespace deft {
namespace {

std::uint32_t draft_checksum(Json description) {
  description.erase("checksum");
  const std::string text = description.dump();
  boost::crc_32_type crc;
  crc.process_bytes(text.data(), text.size());
  return crc.checksum();
}

/// One that names no URDF counts as this one's, so that reading it says what is wrong.
bool describes_another(const Path& description, const Path& urdf) {
  std::error_code absent;
  if (!std::filesystem::exists(description, absent)) return false;
  const Json stored = read_json(description);
  if (!stored.contains("urdf") || !stored["urdf"].is_string()) return false;
  const Path named = description.parent_path() / stored["urdf"].get<std::string>();
  return !std::filesystem::equivalent(named, urdf, absent);
}

}  // namespace

bool is_description(const Path& file) { return boost::iequals(file.extension().string(), ".json"); }

Path description_in(const Path& folder, const Path& urdf) {
  const std::string stem = urdf.stem().string();
  Path file = folder / (stem + ".deft.json");
  for (int number = 2; describes_another(file, urdf); ++number)
    file = folder / fmt::format("{}.{}.deft.json", stem, number);
  return file.lexically_normal();
}

bool is_edited(const Path& description) {
  if (std::error_code absent; !std::filesystem::exists(description, absent)) return false;
  const Json stored = read_json(description);
  return !stored.contains("checksum") || stored["checksum"] != draft_checksum(stored);
}

Path robot_source(const Path& file) {
  if (is_description(file)) return file;
  for (const Path& folder : {Path("."), file.parent_path()}) {
    if (Path description = description_in(folder, file); is_edited(description)) return description;
  }
  return file;
}

void write_draft(const DescribedRobot& robot, const Path& file) {
  const Path folder =
      std::filesystem::weakly_canonical(std::filesystem::absolute(file)).parent_path();
  const Path urdf = robot.description.at("urdf").get<std::string>();
  const Path relative = urdf.lexically_relative(folder);
  // Nearby, the two can then be moved together.
  const bool nearby = !relative.string().starts_with("../..");
  Json draft = {{"version", robot_description_version}};
  draft.update(robot.description);
  draft["urdf"] = (nearby ? relative : urdf).string();
  draft["checksum"] = draft_checksum(draft);
  write_json(file, draft);
}

}  // namespace deft
