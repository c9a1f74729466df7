// The project is examples/point_finger or examples/place_gently under another name.
#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <deft/env.hpp>
#include <deft/error.hpp>
#include <deft/services/new_task.hpp>

namespace deft {
namespace {

void check_task_name(const Catalog& catalog, const std::string& name) {
  constexpr std::size_t longest = 40;
  if (name.empty() || name.size() > longest || name.front() < 'a' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw InputError(
        fmt::format("'{:.60}' cannot name a task: use up to {} lower-case letters, digits and "
                    "underscores, starting with a letter",
                    name, longest));
  }
  if (catalog.has(Env::kind, name))
    throw InputError(fmt::format("a task named '{}' exists already; choose another name", name));
}

std::string camel_case(const std::string& name) {
  std::string joined;
  for (char before = '_'; const char letter : name) {
    if (letter != '_')
      joined += before == '_' && letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
    before = letter;
  }
  return joined;
}

}  // namespace

std::vector<Path> write_task_project(const Catalog& catalog, const std::string& name,
                                     const Path& out, TaskTemplate kind) {
  namespace fs = std::filesystem;
  check_task_name(catalog, name);
  check_new_folder(out);
  const bool follow = kind == TaskTemplate::follow;
  const Path pattern = own_plugin_directory() / (follow ? "new_tracking_task" : "new_task");
  const std::string example = follow ? "place_gently" : "point_finger";
  const Path prefix = fs::canonical(pattern / "../../..");
  const auto renamed = [&](std::string text) {
    boost::replace_all(text, example, name);
    boost::replace_all(text, camel_case(example), camel_case(name) + "Task");
    boost::replace_all(
        text, "find_package(deft REQUIRED)",
        fmt::format("find_package(deft REQUIRED HINTS [==[{}]==])", prefix.string()));
    return text;
  };
  std::vector<Path> written;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(pattern)) {
    if (entry.is_directory()) continue;
    const Path& file =
        written.emplace_back(out / renamed(entry.path().lexically_relative(pattern)));
    make_folder(file.parent_path());
    write_file(file, renamed(read_file(entry)));
  }
  std::ranges::sort(written);
  return written;
}

}  // namespace deft
