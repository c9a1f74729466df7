#pragma once

#include <string_view>
#include <vector>

namespace deft::dexycb {

/// The values of a float array in NumPy's .npy format, in C order. Throws InputError.
std::vector<float> parse_npy(std::string_view bytes);

}  // namespace deft::dexycb
