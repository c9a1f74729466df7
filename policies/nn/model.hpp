#pragma once

#include <deft/catalog.hpp>
#include <deft/network.hpp>
#include <deft/tensor_file.hpp>
#include <mutex>

#include "formats.hpp"
#include "slices.hpp"

namespace deft::learning {

/// The Network plugin that PPO and DAgger use unless their option "network" names another.
inline constexpr const char* default_network = "mlp";

/// A Network plugin, with its place in a flat vector of parameters and a pool of passes.
class Model {
 public:
  /// A Network::Pass, on loan while this lives. Its vectors are the whole flat ones.
  class Pass {
   public:
    Pass(const Model& model, Compute compute);
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    const Matrix& infer(const Vector& parameters, const ConstMatrixView& inputs);
    const Matrix& forward(const Vector& parameters, const ConstMatrixView& inputs);
    /// Follows `forward`. Overwrites the model's part of `gradient`.
    void backward(const Vector& parameters, const ConstMatrixView& inputs,
                  const Matrix& output_gradient, Vector& gradient);

   private:
    const Model& model_;
    Compute compute_;
    std::unique_ptr<Network::Pass> pass_;
  };

  /// Its parameters begin at `start`. Throws InputError if the plugin is absent or unsound.
  Model(const Catalog& catalog, std::string name, Network::Context context, int start = 0);
  /// The model that `save_policy` described.
  static Model of_policy(const Catalog& catalog, const TensorFile& file, const Layout& inputs);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Network::Context& context() const { return context_; }
  /// Under their names in files. The last two are the output layer's weight and bias.
  [[nodiscard]] const std::vector<Slice>& slices() const { return slices_; }
  [[nodiscard]] int end() const { return end_; }
  /// The outputs of all its matrices, for one sample.
  [[nodiscard]] double width() const;

  void initialize(Vector& parameters, float output_gain, Random& random) const;
  /// Safe to call from several threads.
  [[nodiscard]] Pass pass(Compute compute = {}) const { return {*this, compute}; }
  /// Adds the tensors, and what runs them. The first `actions` outputs are the policy's.
  void save_policy(TensorFile& file, const Vector& parameters, int actions) const;
  /// Throws InputError if a checkpoint's `record` of its trainer names another Network plugin.
  void require_same_network(const TensorFile& file, const Json& record) const;

 private:
  template <class Flat>
  [[nodiscard]] auto own(Flat& flat) const {
    return flat.segment(start_, end_ - start_);
  }

  std::string name_;
  Network::Context context_;
  std::shared_ptr<const Network> network_;
  int start_, end_;
  std::vector<Slice> slices_;
  mutable std::mutex pool_lock_;
  /// The latest to be returned is lent first, while its buffers are still in the cache.
  mutable std::vector<std::pair<Compute, std::unique_ptr<Network::Pass>>> pool_;
};

/// Reads a trainer's option "network". Throws InputError if no plugin has that name.
std::string network_name(const Catalog& catalog, const Options& options);

}  // namespace deft::learning
