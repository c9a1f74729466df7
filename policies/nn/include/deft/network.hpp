// What PPO and DAgger learn. docs/networks.md walks through writing one.
#pragma once

#include <cstdint>
#include <deft/plugin.hpp>
#include <deft/random.hpp>
#include <deft/recorder.hpp>
#include <memory>
#include <string>
#include <vector>

namespace deft {

using VectorView = Eigen::Ref<Eigen::VectorXf>;
using ConstVectorView = Eigen::Ref<const Eigen::VectorXf>;

/// Where a network's passes run, and in which numbers. Weights and optimisers stay in float32, in
/// the computer's own memory.
struct Compute {
  bool cuda = false;
  bool bfloat16 = false;

  bool operator==(const Compute&) const = default;
};

/// A differentiable map from rows of inputs to rows of outputs, each row by itself.
///
/// It owns no weights. The trainer keeps them in one flat vector, which it optimises, shares among
/// ranks and saves. For a torch::nn module, deft/torch_network.hpp implements all of this.
class Network {
 public:
  enum class Role : unsigned char { actor, critic, student };

  struct Context {
    Role role = Role::actor;
    Layout inputs{};  ///< They arrive normalised, but for a student's cloud.
    int outputs = 0;
    std::vector<int> hidden{};  ///< Widths: the option ppo.actor, ppo.critic or dagger.head.
    std::string activation = "elu";
    Options options{};  ///< The trainer's section of the recipe.
  };
  static constexpr std::string_view kind = "network";

  struct Parameter {
    enum class Type : unsigned char {
      plain,
      hidden_matrix,  ///< Outputs by inputs, of a hidden layer: the optimiser Muon suits it.
      frozen,         ///< Saved, and never changed. Its gradient must be zero.
    };

    std::string name;
    std::vector<std::int64_t> shape;
    Type type = Type::plain;
  };

  /// The activations of one batch. Each is used by one thread at a time, and results are valid
  /// until its next call.
  class Pass {
   public:
    virtual ~Pass() = default;
    virtual const Matrix& forward(const ConstVectorView& weights,
                                  const ConstMatrixView& inputs) = 0;
    /// Follows `forward`, with the same arguments. Overwrites `gradient`, which is laid out as the
    /// weights are, with the sum over the rows.
    virtual void backward(const ConstVectorView& weights, const ConstMatrixView& inputs,
                          const Matrix& output_gradient, VectorView gradient) = 0;
    /// Like `forward`, when no `backward` will follow.
    virtual const Matrix& infer(const ConstVectorView& weights, const ConstMatrixView& inputs) {
      return forward(weights, inputs);
    }
  };

  virtual ~Network() = default;

  /// They lie end to end in the weights, each row-major. The last two are the matrix and the bias
  /// of a linear output layer, which PPO rescales as the values' range changes.
  [[nodiscard]] virtual std::vector<Parameter> parameters() const = 0;
  /// Draws the first weights. Those of the output layer are scaled by `output_gain`.
  virtual void initialize(VectorView weights, float output_gain, Random& random) const = 0;
  /// Safe to call from several threads.
  [[nodiscard]] virtual std::unique_ptr<Pass> make_pass(Compute compute) const = 0;
  /// A Policy plugin that runs the saved parameters by itself, if there is one. Otherwise the
  /// policy file names this plugin, and needs it in order to run.
  [[nodiscard]] virtual std::string standalone_policy() const { return {}; }
};

}  // namespace deft

#define DEFT_NETWORK(name, Class) DEFT_EXPORT(network, Network, name, Class)
