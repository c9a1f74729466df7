#pragma once

#include <deft/catalog.hpp>

namespace deft {

/// Writes a CMake project with a small task of this name, its recipe and its test, into a folder
/// that is new or empty. Returns the files. Throws InputError.
std::vector<Path> write_task_project(const Catalog& catalog, const std::string& name,
                                     const Path& out);

}  // namespace deft
