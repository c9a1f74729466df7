#pragma once

#include <deft/files.hpp>
#include <functional>

namespace deft {

/// A URDF's text, with the name that `rename` gives for the file of each mesh. `packages` is that
/// key of its description. A mesh that is nowhere to be found, as one for show may be, is left.
std::string rename_meshes(const Path& urdf, const Json& packages,
                          const std::function<std::string(const Path&)>& rename);

}  // namespace deft
