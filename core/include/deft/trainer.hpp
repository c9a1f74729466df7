#pragma once

#include <cstdint>
#include <deft/plugin.hpp>
#include <deft/services/communicator.hpp>
#include <map>
#include <string>

namespace deft {

class Batch;
class Task;
struct TensorFile;

using Metrics = std::map<std::string, double>;

/// Produces a Policy. `train` (training.hpp) owns the loop, the clock and the run folder.
class Trainer {
 public:
  struct Context {
    const Task& task;
    Options options{};  ///< The recipe's section with the trainer's name.
    std::uint64_t seed = 0;
    std::string device = "cpu";
    const Communicator& ranks = alone();
  };
  static constexpr std::string_view kind = "trainer";

  virtual ~Trainer() = default;

  /// Whether it keeps several ranks' policies equal. If not, it is refused more than one.
  [[nodiscard]] virtual bool joins_ranks() const { return false; }
  /// How many environments this rank's Batch should have.
  [[nodiscard]] virtual int environments() const = 0;
  /// Roughly the bytes that learning will add to what it holds already, apart from the Batch.
  [[nodiscard]] virtual double memory_needed() const { return 0; }
  /// Asked after each round. If not, the run ends, whatever its budget.
  [[nodiscard]] virtual bool learns() const { return true; }
  /// One round of collecting and learning. `progress` is the share of the budget already spent.
  virtual Metrics iterate(Batch& batch, double progress) = 0;

  /// Adds the policy's tensors, and its plugin's name as description["policy"].
  virtual void save_policy(TensorFile& file) const = 0;
  /// Adds everything that `restore` needs to continue as if never stopped.
  virtual void save(TensorFile& file) const = 0;
  virtual void restore(const TensorFile& file) = 0;
};

}  // namespace deft
