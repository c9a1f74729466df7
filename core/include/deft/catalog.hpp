#pragma once

#include <deft/files.hpp>
#include <deft/plugin.hpp>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace deft {

/// The folder deft/ beside the library, which holds the plugins that come with it.
Path own_plugin_directory();

/// The plugins on the search path. Libraries are read to list them, loaded on first use, and never
/// unloaded, so objects and exceptions may outlive the Catalog.
class Catalog {
 public:
  /// Searches `directories`, those in DEFT_PLUGIN_PATH, and deft's own.
  explicit Catalog(const std::vector<Path>& directories = {});

  /// `kind` is an interface's, such as Env::kind.
  [[nodiscard]] std::vector<std::string> names(std::string_view kind) const;
  [[nodiscard]] bool has(std::string_view kind, const std::string& name) const;
  /// Libraries on the search path that offer nothing, each with the reason.
  [[nodiscard]] const std::vector<std::string>& problems() const { return problems_; }
  /// Where a plugin keeps its files: the folder with its name, beside its library.
  [[nodiscard]] Path data_directory(std::string_view kind, const std::string& name) const;

  /// Throws InputError that says why, if the plugin is unknown, ambiguous or does not load.
  template <class Interface>
  [[nodiscard]] std::shared_ptr<Interface> make(const std::string& name,
                                                const typename Interface::Context& context) const {
    return std::static_pointer_cast<Interface>(load(Interface::kind, name).create(&context));
  }

  /// For plugins that take a PluginContext and need no options.
  template <class Interface>
  [[nodiscard]] std::shared_ptr<Interface> make(const std::string& name) const {
    return make<Interface>(name, PluginContext{*this});
  }

 private:
  void scan(const Path& library);
  [[nodiscard]] const Path& library_of(std::string_view kind, const std::string& name) const;
  [[nodiscard]] const PluginRecord& load(std::string_view kind, const std::string& name) const;

  std::vector<Path> directories_;
  std::map<std::pair<std::string, std::string>, std::vector<Path>> libraries_;
  std::vector<std::string> problems_;
};

/// Whether a robot's name is that of a file, rather than a plugin's.
inline bool names_robot_file(const std::string& name) {
  return name.find_first_of("./") != std::string::npos;
}

/// A robot may also be named by its file, which goes to the plugin of DEFT_ROBOT_READER.
template <>
std::shared_ptr<Robot> Catalog::make<Robot>(const std::string& name) const;

}  // namespace deft
