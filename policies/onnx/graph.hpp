#pragma once

#include <onnx/onnx_pb.h>

#include <deft/json.hpp>
#include <deft/math.hpp>
#include <string>
#include <vector>

namespace deft::exporting {

/// Builds an ONNX model with one input and one output, each a batch of rows. Values are names.
class Graph {
 public:
  using Value = std::string;
  using Integers = std::vector<std::int64_t>;

  Value constant(const float* values, const Integers& shape);
  Value constant(float value) { return constant(&value, {}); }
  Value constant(const Eigen::RowVectorXf& row) { return constant(row.data(), {row.size()}); }
  Value integers(const Integers& values);
  /// An attribute is a float, a whole number or a list of whole numbers.
  Value apply(const std::string& operation, const std::vector<Value>& inputs);
  Value apply(const std::string& operation, const std::vector<Value>& inputs,
              const Json& attributes);

  /// Checks the model and returns its bytes. Metadata that is not text is stored as JSON.
  std::string finish(const Value& result, int inputs, int outputs, const Json& metadata);

  static constexpr const char* input = "observations";
  static constexpr const char* output = "actions";

 private:
  onnx::TensorProto& add_tensor(const Integers& shape, int type);

  onnx::ModelProto model_;
};

}  // namespace deft::exporting
