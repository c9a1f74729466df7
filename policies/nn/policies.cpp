// Runs trained actors. The default network needs no LibTorch here, so evaluation starts at once.
#include <deft/error.hpp>
#include <deft/policy.hpp>

#include "formats.hpp"
#include "model.hpp"
#include "stored.hpp"

namespace deft {
namespace {

class MlpPolicy : public Policy {
 public:
  explicit MlpPolicy(const Context& context)
      : actor_(context.file, context.observations, context.action_size) {}
  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    actor_.act(observations, actions);
  }

 private:
  stored::Actor actor_;
};

/// An actor that its own Network plugin computes.
class NetworkPolicy : public Policy {
 public:
  NetworkPolicy(const Context& context, const Catalog& catalog)
      : model_(learning::Model::of_policy(catalog, context.file, context.observations)),
        normalizer_(context.file, context.observations.size() - unnormalized_columns()),
        parameters_(model_.end()),
        actions_(context.action_size) {
    if (model_.context().outputs < actions_)
      throw InputError(context.file.source + ": its network has fewer outputs than actions");
    learning::take(context.file, model_.slices(), parameters_);
  }

  /// Row by row, since a matrix product would round a row differently in batches of other sizes.
  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    stored::require_shapes(observations.cols() == model_.context().inputs.size(), observations,
                           actions, actions_);
    static thread_local Matrix input;
    learning::Model::Pass pass = model_.pass();
    for (Eigen::Index row = 0; row < observations.rows(); ++row) {
      input = observations.row(row);
      normalizer_.apply(observations.row(row), input);
      actions.row(row) = pass.infer(parameters_, input).leftCols(actions_);
    }
  }

 private:
  [[nodiscard]] int unnormalized_columns() const {
    const Network::Context& context = model_.context();
    return context.role == Network::Role::student ? cloud_size(context.inputs) : 0;
  }

  learning::Model model_;
  stored::Normalizer normalizer_;
  learning::Vector parameters_;
  int actions_;
};

std::unique_ptr<const Policy> make_actor(const Policy::Context& context) {
  if (!context.file.description.contains(network_key)) return std::make_unique<MlpPolicy>(context);
  if (context.catalog == nullptr)
    throw InputError(context.file.source + ": its network is a plugin; load it with make_policy");
  return std::make_unique<NetworkPolicy>(context, *context.catalog);
}

class OneActor : public Policy {
 public:
  explicit OneActor(const Context& context) : actor_(make_actor(context)) {}
  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    actor_->act(observations, actions);
  }

 private:
  std::unique_ptr<const Policy> actor_;
};

/// A frozen imitator's action, plus a share of a second network's.
class ImitatorAndResidual : public Policy {
 public:
  explicit ImitatorAndResidual(const Context& context)
      : imitator_(make_actor({context.file.part("imitator"), context.observations,
                              context.action_size, context.catalog})),
        residual_(make_actor(context)),
        scale_(context.file.at("residual_scale", {1}).values[0]) {}

  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    static thread_local Matrix correction;
    correction.resize(actions.rows(), actions.cols());
    imitator_->act(observations, actions);
    residual_->act(observations, correction);
    actions += scale_ * correction.cwiseMax(-1).cwiseMin(1);
  }

 private:
  std::unique_ptr<const Policy> imitator_, residual_;
  float scale_;
};

}  // namespace
}  // namespace deft

DEFT_POLICY(mlp, deft::OneActor);
DEFT_POLICY(dapg, deft::OneActor);
DEFT_POLICY(student, deft::OneActor);
DEFT_POLICY(network, deft::OneActor);
DEFT_POLICY(maniptrans, deft::ImitatorAndResidual);
