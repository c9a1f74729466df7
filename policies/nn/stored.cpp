#include "stored.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/services/point_cloud.hpp>

#include "formats.hpp"

namespace deft::stored {
namespace {

Row row_named(const TensorFile& file, const std::string& name, std::int64_t size) {
  return Eigen::Map<const Row>(file.at(name, {size}).values.data(), size);
}

bool uses_elu(const TensorFile& file) {
  const Json activation = file.description.value("activation", Json());
  if (activation != "elu" && activation != "relu")
    throw InputError(fmt::format("{}: unknown activation {}", file.source, activation.dump()));
  return activation == "elu";
}

std::optional<Actor::Encoder> read_encoder(const TensorFile& file, const Layout& observations) {
  if (file.description.value("policy", Json()) != "student") return std::nullopt;
  if (const int size = cloud_size(observations); size == 0 || size % CloudPoint::channels != 0)
    throw InputError(file.source + ": this student needs an observation that ends in a cloud");
  const Layers each(file, "point", CloudPoint::channels, -1, /*elu=*/false);
  return Actor::Encoder{each, {file, "features", each.outputs(), -1, /*elu=*/false}};
}

}  // namespace

Layers::Layers(const TensorFile& file, const std::string& name, Eigen::Index inputs,
               Eigen::Index outputs, bool elu)
    : elu(elu) {
  for (bool last = false; !last;) {
    const std::string prefix = fmt::format("{}.{}.", name, layers.size());
    last = !file.tensors.contains(fmt::format("{}.{}.weight", name, layers.size() + 1));
    const Tensor& weight = file.at(prefix + "weight", {last ? outputs : -1, inputs});
    const std::int64_t width = weight.shape[0];
    const auto norm = [&](const char* part) {
      return file.tensors.contains(prefix + "gain") ? row_named(file, prefix + part, width) : Row();
    };
    layers.push_back({Eigen::Map<const Matrix>(weight.values.data(), width, inputs),
                      row_named(file, prefix + "bias", width), norm("gain"), norm("shift")});
    inputs = width;
  }
}

const Matrix& Layers::apply(const ConstMatrixView& inputs, std::vector<Matrix>& activations) const {
  activations.resize(layers.size());
  for (std::size_t index = 0; const Layer& layer : layers) {
    const ConstMatrixView below = index == 0 ? inputs : ConstMatrixView(activations[index - 1]);
    Matrix& values = activations[index] = layer.bias.replicate(inputs.rows(), 1);
    if (inputs.rows() == 1) {
      values.row(0).transpose().noalias() += layer.weight * below.row(0).transpose();
    } else {
      values.noalias() += below * layer.weight.transpose();
    }
    for (Eigen::Index at = 0; at < values.rows() && layer.gain.size() > 0; ++at) {
      auto row = values.row(at).array();
      row -= row.mean();
      row = row / std::sqrt(row.square().mean() + layer_norm_epsilon) * layer.gain.array() +
            layer.shift.array();
    }
    if (++index == layers.size()) break;
    if (elu) {
      values = values.array().max(0) + values.array().min(0).exp() - 1;
    } else {
      values = values.cwiseMax(0);
    }
  }
  return activations.back();
}

Normalizer::Normalizer(const TensorFile& file, Eigen::Index columns)
    : mean(row_named(file, "normalizer.mean", columns)),
      scale(row_named(file, "normalizer.scale", columns)),
      clip(row_named(file, "normalizer.clip", 1)[0]) {}

void Normalizer::apply(const ConstMatrixView& observation, Matrix& input) const {
  input.leftCols(mean.size()) = (observation.row(0).head(mean.size()) - mean)
                                    .cwiseProduct(scale)
                                    .cwiseMax(-clip)
                                    .cwiseMin(clip);
}

void require_shapes(bool observations_fit, const ConstMatrixView& observations,
                    const ConstMatrixView& actions, Eigen::Index action_size) {
  if (observations_fit && actions.rows() == observations.rows() && actions.cols() == action_size)
    return;
  throw InputError(fmt::format(
      "the policy turns a row of the actor's observations into {} actions, not {} x {} into {} x "
      "{}",
      action_size, observations.rows(), observations.cols(), actions.rows(), actions.cols()));
}

Actor::Actor(const TensorFile& file, const Layout& observations, int actions)
    : encoder(read_encoder(file, observations)),
      normalizer(file, observations.size() - (encoder ? cloud_size(observations) : 0)),
      head(file, "actor", normalizer.mean.size() + (encoder ? encoder->last.outputs() : 0), actions,
           uses_elu(file)) {}

/// Row by row, since a matrix product would round a row differently in batches of other sizes.
void Actor::act(const ConstMatrixView& observations, MatrixView actions) const {
  const Eigen::Index cloud = observations.cols() - normalizer.mean.size();
  require_shapes(cloud >= 0 && (!encoder || cloud % CloudPoint::channels == 0), observations,
                 actions, head.outputs());
  static thread_local Matrix input;
  static thread_local Matrix pooled;
  static thread_local std::array<std::vector<Matrix>, 3> activations;
  input.resize(1, head.layers.front().weight.cols());
  for (Eigen::Index row = 0; row < observations.rows(); ++row) {
    normalizer.apply(observations.row(row), input);
    if (encoder) {
      const Eigen::Map<const Matrix> points(observations.row(row).tail(cloud).data(),
                                            cloud / CloudPoint::channels, CloudPoint::channels);
      const Matrix& values = encoder->each.apply(points, activations[0]);
      pooled.setZero(1, values.cols());
      for (Eigen::Index point = 0; point < points.rows(); ++point) {
        if (points(point, CloudPoint::type_channel) >= 0)
          pooled = pooled.cwiseMax(values.row(point));
      }
      input.rightCols(encoder->last.outputs()) =
          encoder->last.apply(pooled, activations[1]).cwiseMax(0);
    }
    actions.row(row) = head.apply(input, activations[2]);
  }
}

}  // namespace deft::stored
