#pragma once

#include <deft/catalog.hpp>
#include <memory>
#include <span>

namespace deft {

/// The processes that train one policy together. Every rank must make the same calls in the same
/// order, each from one thread. This base class is a process on its own.
class Communicator {
 public:
  using Context = PluginContext;
  static constexpr std::string_view kind = "communicator";

  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const { return 0; }
  [[nodiscard]] virtual int size() const { return 1; }
  /// Replaces each value by its sum over the ranks.
  virtual void sum(std::span<float> /*values*/) const {}
  virtual void sum(std::span<double> /*values*/) const {}
  /// Replaces the values by the leader's.
  virtual void broadcast(std::span<float> /*values*/) const {}

  /// The leader writes the files and reports.
  [[nodiscard]] bool leads() const { return rank() == 0; }
  /// One rank's part of `count` things, rounded up.
  [[nodiscard]] int share(int count) const { return (count + size() - 1) / size(); }
};

/// A process on its own.
const Communicator& alone();

/// The ranks that mpirun or srun started along with this process; without them, only this one.
/// Call it once in a program. Destroying the result waits for the other ranks.
std::shared_ptr<const Communicator> join_ranks(const Catalog& catalog);

}  // namespace deft

#define DEFT_COMMUNICATOR(name, Class) DEFT_EXPORT(communicator, Communicator, name, Class)
