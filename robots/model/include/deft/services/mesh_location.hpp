#pragma once

#include <deft/files.hpp>
#include <map>

namespace deft {

/// The file of a mesh that a URDF in `folder` names. A package that is not among `packages` is a
/// folder of its name at or beside the URDF or a folder above it. Failing that, it is one of those
/// folders under another name. Failing that too, the path is empty.
Path locate_mesh(std::string name, const Path& folder, const std::map<std::string, Path>& packages);

}  // namespace deft
