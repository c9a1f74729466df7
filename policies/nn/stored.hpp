// The networks of a policy file, checked, and evaluated with Eigen.
#pragma once

#include <deft/math.hpp>
#include <deft/recorder.hpp>
#include <deft/tensor_file.hpp>
#include <optional>

namespace deft::stored {

using Row = Eigen::RowVectorXf;

/// The layers NAME.0, NAME.1 and so on. All but the last are followed by the activation.
struct Layers {
  struct Layer {
    Matrix weight;  ///< Outputs by inputs.
    Row bias;
    Row gain, shift;  ///< Of LayerNorm; empty without it.
  };

  /// `outputs` of -1 accepts any number.
  Layers(const TensorFile& file, const std::string& name, Eigen::Index inputs, Eigen::Index outputs,
         bool elu);

  [[nodiscard]] Eigen::Index outputs() const { return layers.back().bias.size(); }
  /// `activations` has a matrix for each layer, and is reused. Returns the last.
  const Matrix& apply(const ConstMatrixView& inputs, std::vector<Matrix>& activations) const;

  std::vector<Layer> layers;
  bool elu;
};

/// Centres, scales and clips the leading columns of an observation.
struct Normalizer {
  Normalizer(const TensorFile& file, Eigen::Index columns);

  /// From one row to the same columns of another.
  void apply(const ConstMatrixView& observation, Matrix& input) const;

  Row mean, scale;
  float clip;
};

/// Throws InputError unless the `observations_fit` and each has a row of `action_size` actions.
void require_shapes(bool observations_fit, const ConstMatrixView& observations,
                    const ConstMatrixView& actions, Eigen::Index action_size);

/// An actor: the normalised observation, joined by PointNet's features if it has them, and layers.
struct Actor {
  struct Encoder {
    Layers each, last;
  };

  Actor(const TensorFile& file, const Layout& observations, int actions);

  /// Safe to call from several threads.
  void act(const ConstMatrixView& observations, MatrixView actions) const;

  std::optional<Encoder> encoder;
  Normalizer normalizer;
  Layers head;
};

}  // namespace deft::stored
