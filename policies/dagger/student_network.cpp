#include "student_network.hpp"

#include <nn/footprint.hpp>
#include <nn/formats.hpp>

namespace deft::learning {
namespace {

std::vector<int> widths_of(const Options& options, const std::string& key,
                           const std::vector<int>& fallback) {
  constexpr std::size_t most_layers = 16;
  std::vector<int> widths = options.integers(key, fallback, {1, 4096});
  if (widths.empty() || widths.size() > most_layers) options.fail(key, "from 1 to 16 layers");
  return widths;
}

std::optional<PointNet> make_encoder(const Options& options, int features, bool needed) {
  PointNet encoder(0, widths_of(options, "point_layers", {32, 64}), features,
                   options.flag("layer_norm", false));
  return needed ? std::optional(encoder) : std::nullopt;
}

}  // namespace

StudentNetwork::StudentNetwork(const Options& options, const Layout& observations, int actions)
    : cloud_size_(observations.fields.back().name == cloud_field ? observations.fields.back().size
                                                                 : 0),
      vector_size_(observations.size() - cloud_size_),
      features_(options.integer("features", 64, {1, 4096})),
      activation_(options.choice("activation", {"relu", "elu"})),
      encoder_(make_encoder(options, features_, cloud_size_ > 0)),
      head_(encoder_ ? encoder_->last().end() : 0, vector_size_ + (encoder_ ? features_ : 0),
            widths_of(options, "head", {256, 128}), actions, activation_) {}

std::vector<Mlp::Layer> StudentNetwork::inner_layers() const {
  std::vector<Mlp::Layer> layers(head_.layers().begin(), head_.layers().end() - 1);
  if (!encoder_) return layers;
  layers.insert(layers.end(), encoder_->each().layers().begin() + 1,
                encoder_->each().layers().end());
  layers.push_back(encoder_->last().layers().front());
  return layers;
}

double StudentNetwork::width() const {
  return width_of(head_) + (encoder_ ? width_of(encoder_->each()) : 0);
}

std::vector<Slice> StudentNetwork::slices() const {
  std::vector<Slice> found;
  add_slices("actor", head_, found);
  if (!encoder_) return found;
  add_slices("point", encoder_->each(), found);
  add_slices("features", encoder_->last(), found);
  return found;
}

void StudentNetwork::describe(TensorFile& file) const {
  file.description["policy"] = encoder_ ? "student" : "mlp";
  file.description["activation"] = activation_;
}

void StudentNetwork::initialize(Vector& parameters, Random& random) const {
  if (encoder_) encoder_->initialize(parameters, random);
  head_.initialize(parameters, 0.01F, random);
}

const Matrix& StudentNetwork::forward(const Vector& parameters, const Normalizer& normalizer,
                                      const ConstMatrixView& observations, Pass& pass) const {
  pass.inputs.resize(observations.rows(), head_.layers().front().inputs);
  normalizer.apply(observations.leftCols(vector_size_), pass.inputs.leftCols(vector_size_));
  if (encoder_) {
    pass.inputs.rightCols(features_) = encoder_->forward(
        parameters, observations.middleCols(vector_size_, cloud_size_), pass.cloud);
  }
  return head_.forward(parameters, pass.inputs, pass.head);
}

void StudentNetwork::backward(const Vector& parameters, const ConstMatrixView& observations,
                              const Matrix& action_gradient, Pass& pass, Vector& gradient) const {
  head_.backward(parameters, pass.inputs, action_gradient, pass.head, gradient,
                 encoder_ ? &pass.input_gradient : nullptr);
  if (!encoder_) return;
  encoder_->backward(parameters, observations.middleCols(vector_size_, cloud_size_),
                     pass.input_gradient.rightCols(features_), pass.cloud, gradient);
}

}  // namespace deft::learning
