#pragma once

#include <deft/files.hpp>

namespace deft {

/// A recipe's own values, without those of its base.
Json read_recipe_file(const Path& file);

}  // namespace deft
