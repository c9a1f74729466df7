#include "mlp_network.hpp"

#include <fmt/format.h>

#include <ranges>

#include "formats.hpp"
#include "layer_widths.hpp"

namespace deft::learning {
namespace {

using ParameterType = Network::Parameter::Type;

std::optional<PointNet> make_encoder(const Network::Context& context) {
  if (context.role != Network::Role::student) return std::nullopt;
  const Options& options = context.options;
  PointNet encoder(0, layer_widths(options, "point_layers", {32, 64}, /*least=*/1),
                   options.integer("features", 64, {1, max_width}),
                   options.flag("layer_norm", false));
  return cloud_size(context.inputs) > 0 ? std::optional(encoder) : std::nullopt;
}

/// Appends PREFIX0.weight, PREFIX0.bias and so on. The matrix of `outer_layer`, if it is one of
/// them, faces the inputs or outputs, where Muon does not suit.
void add_parameters(const std::string& prefix, const Mlp& layers, const Mlp::Layer* outer_layer,
                    std::vector<Network::Parameter>& parameters) {
  for (const auto [index, layer] : std::views::enumerate(layers.layers())) {
    const std::string name = fmt::format("{}{}.", prefix, index);
    parameters.push_back(
        {name + "weight",
         {layer.outputs, layer.inputs},
         &layer == outer_layer ? ParameterType::plain : ParameterType::hidden_matrix});
    parameters.push_back({name + "bias", {layer.outputs}});
    if (!layer.normalized) continue;
    parameters.push_back({name + "gain", {layer.outputs}});
    parameters.push_back({name + "shift", {layer.outputs}});
  }
}

class PlainPass : public Network::Pass {
 public:
  PlainPass(const Mlp& layers, Compute compute) : layers_(layers), activations_{compute} {}

  const Matrix& forward(const ConstVectorView& weights, const ConstMatrixView& inputs) override {
    return layers_.forward(weights, inputs, activations_);
  }
  void backward(const ConstVectorView& weights, const ConstMatrixView& inputs,
                const Matrix& output_gradient, VectorView gradient) override {
    layers_.backward(weights, inputs, output_gradient, activations_, gradient);
  }

 private:
  const Mlp& layers_;
  Mlp::Activations activations_;
};

class CloudPass : public Network::Pass {
 public:
  CloudPass(const PointNet& encoder, const Mlp& head, Compute compute)
      : encoder_(encoder),
        head_(head),
        vector_size_(head.layers().front().inputs - encoder.features()),
        of_encoder_{.each{compute}, .last{compute}},
        of_head_{compute} {}

  const Matrix& forward(const ConstVectorView& weights, const ConstMatrixView& inputs) override {
    joined_.resize(inputs.rows(), vector_size_ + encoder_.features());
    joined_ << inputs.leftCols(vector_size_), encoder_.forward(weights, cloud(inputs), of_encoder_);
    return head_.forward(weights, joined_, of_head_);
  }
  void backward(const ConstVectorView& weights, const ConstMatrixView& inputs,
                const Matrix& output_gradient, VectorView gradient) override {
    head_.backward(weights, joined_, output_gradient, of_head_, gradient, &joined_gradient_);
    encoder_.backward(weights, cloud(inputs), joined_gradient_.rightCols(encoder_.features()),
                      of_encoder_, gradient);
  }

 private:
  [[nodiscard]] ConstMatrixView cloud(const ConstMatrixView& inputs) const {
    return inputs.rightCols(inputs.cols() - vector_size_);
  }

  const PointNet& encoder_;
  const Mlp& head_;
  int vector_size_;
  PointNet::Activations of_encoder_;
  Mlp::Activations of_head_;
  Matrix joined_, joined_gradient_;
};

}  // namespace

MlpNetwork::MlpNetwork(const Context& context)
    : student_(context.role == Role::student),
      vector_size_(context.inputs.size() - (student_ ? cloud_size(context.inputs) : 0)),
      encoder_(make_encoder(context)),
      head_(encoder_ ? encoder_->last().end() : 0,
            vector_size_ + (encoder_ ? encoder_->features() : 0), context.hidden, context.outputs,
            context.activation) {}

std::vector<Network::Parameter> MlpNetwork::parameters() const {
  std::vector<Parameter> found;
  if (encoder_) {
    add_parameters("point.", encoder_->each(), &encoder_->each().layers().front(), found);
    add_parameters("features.", encoder_->last(), nullptr, found);
  }
  add_parameters(student_ ? "actor." : "", head_, &head_.layers().back(), found);
  return found;
}

void MlpNetwork::initialize(VectorView weights, float output_gain, Random& random) const {
  if (encoder_) encoder_->initialize(weights, random);
  head_.initialize(weights, output_gain, random);
}

std::unique_ptr<Network::Pass> MlpNetwork::make_pass(Compute compute) const {
  if (encoder_) return std::make_unique<CloudPass>(*encoder_, head_, compute);
  return std::make_unique<PlainPass>(head_, compute);
}

}  // namespace deft::learning
