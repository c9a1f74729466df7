#pragma once

#include <deft/inputs.hpp>

namespace deft {

/// Copies the inputs that `options` name. Returns the options with the copies' paths within the
/// run, and with "run.origins", which says where each came from.
Json keep_inputs(const Catalog& catalog, Json options, InputCopies& copies);

}  // namespace deft
