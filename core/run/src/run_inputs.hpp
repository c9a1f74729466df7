#pragma once

#include <map>

#include "input_paths.hpp"

namespace deft {

/// The copies of demos, meshes, robots and teachers that a run keeps under inputs/. Each is in a
/// folder named by its checksum, so later inputs never replace those that a checkpoint needs.
class RunInputs {
 public:
  static constexpr const char* folder_name = "inputs";

  explicit RunInputs(const Catalog& catalog) : catalog_(catalog) {}

  /// Reads the inputs that `options` name. Returns the options with the copies' paths within the
  /// run, and with "run.origins", which says where each came from.
  Json add_all(Json options);
  /// The same for one name. A demo that deft ships keeps its name.
  std::vector<std::string> add(InputKind kind, const std::string& name);

  /// Writes the copies that `run` lacks.
  void write(const Path& run) const;

 private:
  /// Each returns the copy's path within the run.
  Path add_demo(const Path& file);
  Path add_robot(const std::string& name);
  Path add_copy(const Path& file);
  Path add_file(const std::string& title, const std::string& file_name, std::string bytes);

  const Catalog& catalog_;
  std::map<Path, std::string> files_;  // By their paths within the run.
  std::map<Path, Path> copies_;        // Of the files that are kept unchanged.
  std::map<std::string, std::string> origins_;
};

}  // namespace deft
