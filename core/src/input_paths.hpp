// The options that name files: "demos", "robot" and "dagger.teachers".
#pragma once

#include <deft/catalog.hpp>
#include <deft/tensor_file.hpp>
#include <functional>

namespace deft {

enum class InputKind : unsigned char { demo, robot, teacher };

/// Replaces each name of an input, in a student's tasks too, by those that `rename` gives for it.
/// Only a demo's may become several.
void rename_inputs(
    Json& options,
    const std::function<std::vector<std::string>(InputKind, const std::string&)>& rename);

/// Where a name that was read from `folder` leads.
std::string anchored(const Catalog& catalog, InputKind kind, const std::string& name,
                     const Path& folder);

/// Makes the paths in options that were read from `folder` start there. Names of what deft ships
/// are left, unless something in the working folder would be taken for them.
void anchor_inputs(const Catalog& catalog, Json& options, const Path& folder);

/// A policy's options, with the paths of the inputs that its run keeps. If the file has been copied
/// out of the run, the originals serve, as long as they are unchanged.
Json options_of_policy(const Catalog& catalog, const TensorFile& file);

}  // namespace deft
