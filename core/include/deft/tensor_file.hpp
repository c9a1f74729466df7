#pragma once

#include <cstdint>
#include <deft/files.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace deft {

struct Tensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;  ///< Row-major.
};

/// Named float32 tensors and a description, stored as safetensors with a version and a checksum.
struct TensorFile {
  static constexpr int version = 1;

  std::string format;  ///< What the file is, such as "deft.policy".
  Json description = Json::object();
  std::map<std::string, Tensor> tensors{};
  std::string source{};  ///< Where it was read from, for errors.

  /// Throws InputError that names the file and the damage, or says what else the file is.
  /// An empty `format` accepts any of deft's.
  static TensorFile read(const Path& path, const std::string& format);
  void write(const Path& path) const;

  /// Stores another file within this one: its tensors as "name.TENSOR", its description as `name`.
  void put_part(const std::string& name, const TensorFile& inner);
  [[nodiscard]] TensorFile part(const std::string& name) const;

  /// Throws InputError that names the tensor if it is absent, of another shape or not finite.
  /// A size of -1 matches any.
  [[nodiscard]] const Tensor& at(const std::string& name,
                                 const std::vector<std::int64_t>& shape) const;
};

}  // namespace deft
