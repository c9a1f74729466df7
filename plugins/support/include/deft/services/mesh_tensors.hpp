// A mesh as two tensors of a TensorFile: NAME.vertices and NAME.triangles.
#pragma once

#include <deft/solid.hpp>
#include <deft/tensor_file.hpp>

namespace deft {

void put_mesh(TensorFile& file, const std::string& name, const TriangleMesh& mesh);
/// Throws InputError if it is absent or a triangle names no vertex.
TriangleMesh get_mesh(const TensorFile& file, const std::string& name);

}  // namespace deft
