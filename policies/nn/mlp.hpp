#pragma once

#include <deft/network.hpp>
#include <memory>
#include <string>
#include <vector>

namespace deft::learning {

/// A multilayer perceptron computed by LibTorch on the calling thread. Its weights are a part of
/// a Network's.
///
/// Back-propagation is written out, into buffers that are reused. Callers spread batches over
/// deft's threads, so LibTorch's own stay idle.
class Mlp {
 public:
  struct Layer {
    int inputs = 0;
    int outputs = 0;
    int weight = 0;  ///< Where its outputs x inputs weights start in the flat vector.
    int bias = 0;
    bool normalized = false;  ///< If so, LayerNorm's gains and then its shifts follow the biases.

    [[nodiscard]] int end() const { return bias + (normalized ? 3 : 1) * outputs; }
  };
  /// One thread's activations.
  struct Activations {
    struct Tensors;

    Compute compute{};
    Matrix result{};
    std::shared_ptr<Tensors> tensors{};  ///< Made on first use.
  };

  /// Its parameters start at `offset` in the flat vector. `activation` is "elu" or "relu".
  /// `layer_norm` applies to every layer, the last included.
  Mlp(int offset, int inputs, const std::vector<int>& hidden, int outputs,
      const std::string& activation, bool layer_norm = false);

  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_; }
  [[nodiscard]] int end() const { return layers_.back().end(); }

  void initialize(VectorView& parameters, float output_gain, Random& random) const;
  const Matrix& forward(const ConstVectorView& parameters, const ConstMatrixView& inputs,
                        Activations& pass) const;
  /// Follows `forward`. Overwrites these layers' part of `gradient`.
  void backward(const ConstVectorView& parameters, const ConstMatrixView& inputs,
                const Matrix& output_gradient, Activations& pass, VectorView& gradient,
                Matrix* input_gradient = nullptr) const;

 private:
  std::vector<Layer> layers_;
  bool elu_;
};

}  // namespace deft::learning
