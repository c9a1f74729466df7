#include "parsers.hpp"

#include <deft/scratch.hpp>
#include <deft/services/number_table.hpp>
#include <deft/trained_policy.hpp>
#include <fstream>
#include <hot3d_files.hpp>
#include <inputs.hpp>
#include <npy.hpp>

namespace deft::test {
namespace {

const Catalog& plugins() {
  static const Catalog instance({DEFT_TEST_PLUGINS "/good"});
  return instance;
}

Path sample(const char* name) { return Path(DEFT_SOURCE "/tests/formats/1") / name; }

void read_hands(const Path& file, const Path& profile) {
  capture::read_hands(file, capture::UmeTrackHand(profile));
}

/// A checksum would stop every mutation, so this puts a description into a whole file.
void read_description(const Path& file) {
  static const TensorFile stored = read_policy(plugins(), sample("tensors.slider.safetensors"));
  TensorFile changed = stored;
  changed.description = read_json(file);
  changed.write(file);
  std::ignore = TrainedPolicy(plugins(), read_policy(plugins(), file));
}

struct Parser {
  std::string name;
  const char* extension;
  void (*read)(const Path& file);
};

const std::vector<Parser>& parsers() {
  static const Pinhole camera{{600, 600}, {320, 240}};
  const auto robot = [](const Path& file) { plugins().make<Robot>(file)->validate(); };
  static const std::vector<Parser> all{
      {"tensors", "", [](const Path& file) { TensorFile::read(file, ""); }},
      {"description", "", read_description},
      {"recipe", ".json", [](const Path& file) { Task::from_recipe(plugins(), "slider", file); }},
      {"setting", "", [](const Path& file) { Options().set(read_file(file)); }},
      {"demo", ".json", [](const Path& file) { load_demos(plugins(), {file}); }},
      {"urdf", ".urdf", robot},
      {"robot", ".json", robot},
      {"log", ".csv", [](const Path& file) { std::ignore = NumberTable(file).column("time"); }},
      {"keypoints", ".json", [](const Path& file) { capture::read_keypoints(file); }},
      {"camera", "", [](const Path& file) { capture::read_camera(file, {640, 480}); }},
      {"pose", "", [](const Path& file) { capture::read_first_pose(file, camera, 1); }},
      {"npy", "", [](const Path& file) { dexycb::parse_npy(read_file(file)); }},
      {"hot3d_objects", ".csv", [](const Path& file) { capture::read_objects(file); }},
      {"hot3d_hands", "", [](const Path& file) { read_hands(file, sample("hot3d_profile.json")); }},
      {"hot3d_profile", "",
       [](const Path& file) { read_hands(sample("hot3d_hands.jsonl"), file); }}};
  return all;
}

}  // namespace

std::vector<std::string> parser_names() { return names_of(parsers()); }

bool parse(const std::string& parser, std::string_view bytes) {
  static const Scratch folder(std::filesystem::temp_directory_path());
  // For the robot's description to name.
  std::filesystem::copy_file(sample("urdf.urdf"), folder.path() / "urdf.urdf",
                             std::filesystem::copy_options::skip_existing);
  const Parser& chosen = parsers()[index_of("parser", parser, parser_names())];
  const Path file = folder.path() / (std::string("input") + chosen.extension);
  std::ofstream(file, std::ios::binary) << bytes;
  try {
    chosen.read(file);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace deft::test
