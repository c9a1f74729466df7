#pragma once

#include <deft/files.hpp>
#include <vector>

namespace deft::dexycb {

/// The values of a float array in NumPy's .npz, in C order. Throws InputError.
std::vector<float> read_npz(const Path& file, const std::string& name);

}  // namespace deft::dexycb
