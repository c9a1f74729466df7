#include "graph.hpp"

#include <onnx/checker.h>

#include <nlohmann/json.hpp>

namespace deft::exporting {
namespace {

// The oldest that have LayerNormalization, so that most runtimes read the file.
constexpr int opset_version = 17;
constexpr int ir_version = 8;

void declare(onnx::ValueInfoProto& value, const char* name, int columns) {
  value.set_name(name);
  auto& tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(onnx::TensorProto::FLOAT);
  tensor.mutable_shape()->add_dim()->set_dim_param("batch");
  tensor.mutable_shape()->add_dim()->set_dim_value(columns);
}

}  // namespace

onnx::TensorProto& Graph::add_tensor(const Integers& shape, int type) {
  onnx::TensorProto& tensor = *model_.mutable_graph()->add_initializer();
  tensor.set_name("constant_" + std::to_string(model_.graph().initializer_size()));
  tensor.set_data_type(type);
  tensor.mutable_dims()->Add(shape.begin(), shape.end());
  return tensor;
}

Graph::Value Graph::constant(const float* values, const Integers& shape) {
  std::int64_t size = 1;
  for (const std::int64_t side : shape) size *= side;
  onnx::TensorProto& tensor = add_tensor(shape, onnx::TensorProto::FLOAT);
  tensor.mutable_float_data()->Add(values, values + size);
  return tensor.name();
}

Graph::Value Graph::integers(const Integers& values) {
  onnx::TensorProto& tensor = add_tensor({std::ssize(values)}, onnx::TensorProto::INT64);
  tensor.mutable_int64_data()->Add(values.begin(), values.end());
  return tensor.name();
}

Graph::Value Graph::apply(const std::string& operation, const std::vector<Value>& inputs) {
  return apply(operation, inputs, Json::object());
}

Graph::Value Graph::apply(const std::string& operation, const std::vector<Value>& inputs,
                          const Json& attributes) {
  onnx::NodeProto& node = *model_.mutable_graph()->add_node();
  node.set_op_type(operation);
  for (const Value& value : inputs) node.add_input(value);
  node.add_output(operation + "_" + std::to_string(model_.graph().node_size()));
  for (const auto& [name, value] : attributes.items()) {
    onnx::AttributeProto& attribute = *node.add_attribute();
    attribute.set_name(name);
    if (value.is_array()) {
      attribute.set_type(onnx::AttributeProto::INTS);
      for (const Json& item : value) attribute.add_ints(item);
    } else if (value.is_number_float()) {
      attribute.set_type(onnx::AttributeProto::FLOAT);
      attribute.set_f(value);
    } else {
      attribute.set_type(onnx::AttributeProto::INT);
      attribute.set_i(value);
    }
  }
  return node.output(0);
}

std::string Graph::finish(const Value& result, int inputs, int outputs, const Json& metadata) {
  apply("Identity", {result});
  onnx::GraphProto& graph = *model_.mutable_graph();
  graph.mutable_node()->rbegin()->set_output(0, output);
  graph.set_name("policy");
  declare(*graph.add_input(), input, inputs);
  declare(*graph.add_output(), output, outputs);
  model_.set_ir_version(ir_version);
  model_.add_opset_import()->set_version(opset_version);
  model_.set_producer_name("deft");
  for (const auto& [key, value] : metadata.items()) {
    auto& entry = *model_.add_metadata_props();
    entry.set_key(key);
    entry.set_value(value.is_string() ? value.get<std::string>() : value.dump());
  }
  onnx::checker::check_model(model_, /*full_check=*/true);
  return model_.SerializeAsString();
}

}  // namespace deft::exporting
