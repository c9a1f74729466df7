#include <algorithm>
#include <deft/services/mesh_location.hpp>

namespace deft {

Path locate_mesh(std::string name, const Path& folder,
                 const std::map<std::string, Path>& packages) {
  std::ranges::replace(name, '\\', '/');
  if (constexpr std::string_view scheme = "file://"; name.starts_with(scheme))
    name.erase(0, scheme.size());
  constexpr std::string_view scheme = "package://";
  if (!name.starts_with(scheme)) return folder / name;
  const std::string whole = name.substr(scheme.size());
  const std::string package = whole.substr(0, whole.find('/'));
  const std::string rest = whole.substr(std::min(whole.size(), package.size() + 1));
  if (packages.contains(package)) return packages.at(package) / rest;
  for (const std::string& tail : {whole, rest}) {
    for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
      if (std::error_code absent; std::filesystem::is_regular_file(above / tail, absent))
        return above / tail;
    }
  }
  return {};
}

}  // namespace deft
