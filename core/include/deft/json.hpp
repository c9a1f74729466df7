// Declares Json only. Include <nlohmann/json.hpp> where values are read or built.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace deft {

using Json = nlohmann::ordered_json;

}  // namespace deft
