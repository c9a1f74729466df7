#pragma once

#include <deft/catalog.hpp>

namespace deft {

enum class TaskTemplate : unsigned char {
  plain,   ///< An Env of its own.
  follow,  ///< A success rule and a demo, on the tracking library.
};

/// Writes a CMake project with a small task of this name, its recipe and its test, into a folder
/// that is new or empty. Returns the files. Throws InputError.
std::vector<Path> write_task_project(const Catalog& catalog, const std::string& name,
                                     const Path& out, TaskTemplate kind = TaskTemplate::plain);

}  // namespace deft
