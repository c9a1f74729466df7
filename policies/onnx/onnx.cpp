// Each kind of learnt policy as an ONNX graph, with its normaliser inside.
#include <deft/error.hpp>
#include <deft/services/exporter.hpp>
#include <deft/services/point_cloud.hpp>
#include <nn/formats.hpp>
#include <nn/stored.hpp>

#include "graph.hpp"

namespace deft::exporting {
namespace {

using Value = Graph::Value;

Value add_layers(Graph& graph, const stored::Layers& network, Value values) {
  for (const stored::Layers::Layer& layer : network.layers) {
    const Matrix weight = layer.weight.transpose();
    values = graph.apply("MatMul",
                         {values, graph.constant(weight.data(), {weight.rows(), weight.cols()})});
    values = graph.apply("Add", {values, graph.constant(layer.bias)});
    if (layer.gain.size() > 0) {
      values = graph.apply("LayerNormalization",
                           {values, graph.constant(layer.gain), graph.constant(layer.shift)},
                           {{"epsilon", layer_norm_epsilon}});
    }
    if (&layer != &network.layers.back())
      values = graph.apply(network.elu ? "Elu" : "Relu", {values});
  }
  return values;
}

Value slice(Graph& graph, const Value& values, int axis, std::int64_t from, std::int64_t to) {
  return graph.apply(
      "Slice", {values, graph.integers({from}), graph.integers({to}), graph.integers({axis})});
}

Value clip(Graph& graph, const Value& values, float low, float high) {
  return graph.apply("Clip", {values, graph.constant(low), graph.constant(high)});
}

Value add_encoder(Graph& graph, const stored::Actor::Encoder& encoder, const Value& cloud) {
  const Value points =
      graph.apply("Reshape", {cloud, graph.integers({0, -1, CloudPoint::channels})});
  const Value types =
      slice(graph, points, 2, CloudPoint::type_channel, CloudPoint::type_channel + 1);
  const Value zero = graph.constant(0.F);
  const Value values = graph.apply("Relu", {add_layers(graph, encoder.each, points)});
  const Value masked = graph.apply("Where", {graph.apply("Less", {types, zero}), zero, values});
  const Value pooled = graph.apply("ReduceMax", {masked}, {{"axes", {1}}, {"keepdims", 0}});
  return graph.apply("Relu", {add_layers(graph, encoder.last, pooled)});
}

Value add_actor(Graph& graph, const Policy::Context& policy) {
  const stored::Actor actor(policy.file, policy.observations, policy.action_size);
  const stored::Normalizer& normalizer = actor.normalizer;
  Value values = slice(graph, Graph::input, 1, 0, normalizer.mean.size());
  values = graph.apply("Sub", {values, graph.constant(normalizer.mean)});
  values = graph.apply("Mul", {values, graph.constant(normalizer.scale)});
  values = clip(graph, values, -normalizer.clip, normalizer.clip);
  if (actor.encoder) {
    const Value cloud =
        slice(graph, Graph::input, 1, normalizer.mean.size(), policy.observations.size());
    values =
        graph.apply("Concat", {values, add_encoder(graph, *actor.encoder, cloud)}, {{"axis", 1}});
  }
  return add_layers(graph, actor.head, values);
}

class Onnx : public Exporter {
 public:
  [[nodiscard]] std::string encode(const Policy::Context& policy,
                                   const Json& metadata) const override {
    const TensorFile& file = policy.file;
    const std::string kind = file.description["policy"];
    if (file.description.contains(network_key)) {
      throw InputError(file.source +
                       ": its network is a plugin's own code, which deft cannot write as ONNX; "
                       "docs/networks.md says how else to run it");
    }
    if (kind != "mlp" && kind != "dapg" && kind != "student" && kind != "maniptrans")
      throw InputError(file.source + ": policy '" + kind + "' has no network that deft can export");
    Graph graph;
    Value actions = add_actor(graph, policy);
    if (kind == "maniptrans") {
      const Value correction = graph.apply(
          "Mul",
          {clip(graph, actions, -1, 1), graph.constant(file.at("residual_scale", {1}).values[0])});
      actions = graph.apply(
          "Add", {correction, add_actor(graph, {file.part("imitator"), policy.observations,
                                                policy.action_size})});
    }
    return graph.finish(actions, policy.observations.size(), policy.action_size, metadata);
  }
};

}  // namespace
}  // namespace deft::exporting

DEFT_EXPORTER(onnx, deft::exporting::Onnx);
