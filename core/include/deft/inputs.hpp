// Options that name files. Their paths start at the recipe that holds them, and a run keeps copies.
#pragma once

#include <deft/catalog.hpp>
#include <functional>
#include <map>

namespace deft {

/// The copies that a run keeps under inputs/. Each is in a folder named by its checksum, so later
/// inputs never replace those that a checkpoint needs.
class InputCopies {
 public:
  static constexpr const char* folder_name = "inputs";

  /// Both return the copy's path within the run. `title` begins its folder's name.
  Path add(const std::string& title, const std::string& file_name, std::string bytes);
  Path add_unchanged(const Path& file);
  /// How one copy refers to another. All their folders are side by side.
  static std::string from_sibling(const Path& copy);

  /// Writes the copies that `run` lacks.
  void write(const Path& run) const;

 private:
  std::map<Path, std::string> files_;  // By their paths within the run.
  std::map<Path, Path> unchanged_;     // By the originals' paths.
};

/// A kind of file that options name. Each kind is a plugin, and all are loaded with any recipe.
class InputKind {
 public:
  using Context = PluginContext;
  static constexpr std::string_view kind = "input";

  struct Option {
    std::string key;    ///< As --set takes it.
    bool list = false;  ///< Whether it holds a list of names, or else one.
    /// It says what a policy is tested on, so a change is no departure from the protocol.
    bool test_cases = false;
  };
  struct Copy {
    Path kept;  ///< Within the run.
    Path origin;
  };

  virtual ~InputKind() = default;
  [[nodiscard]] virtual std::vector<Option> options() const = 0;
  /// What deft ships under this name; empty if nothing.
  [[nodiscard]] virtual Path shipped(const std::string& /*name*/) const { return {}; }
  /// Where a name that was read from `folder` leads. By default the name of something shipped is
  /// left, unless something in the working folder would be taken for it.
  [[nodiscard]] virtual std::string anchor(const std::string& name, const Path& folder) const;
  /// Copies all that the name stands for, with the files that those refer to. With no copies, the
  /// name stays as it is. Only in a list may there be several. Throws InputError.
  virtual std::vector<Copy> keep(const std::string& name, InputCopies& copies) const = 0;
};

/// The options of all kinds.
std::vector<InputKind::Option> input_options(const Catalog& catalog);

/// Replaces each name of an input, in the tasks of a mixture too, by those that `rename` gives.
void rename_inputs(
    const Catalog& catalog, Json& options,
    const std::function<std::vector<std::string>(const InputKind&, const std::string&)>& rename);

/// Makes the paths in options that were read from `folder` start there.
void anchor_inputs(const Catalog& catalog, Json& options, const Path& folder);

}  // namespace deft

#define DEFT_INPUT(name, Class) DEFT_EXPORT(input, InputKind, name, Class)
