// What a plugin library needs in order to export its classes.
#pragma once

#include <array>
#include <deft/options.hpp>
#include <deft/state.hpp>
#include <memory>
#include <type_traits>

namespace deft {

class Catalog;

/// Handed to the constructors of robots and services.
struct PluginContext {
  const Catalog& catalog;
  Options options{};
};

/// Handed to the constructors of sensors and rewards. Turn names into indices there.
struct SceneContext {
  const Scene& scene;  ///< Valid during the call only.
  Options options{};
};

/// Implements `clone` for a class that can be copied.
template <class Derived, class Interface>
class Copyable : public Interface {
 public:
  [[nodiscard]] std::unique_ptr<Interface> clone() const override {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
};

/// Raised whenever an interface changes in a way that needs plugins to be rebuilt.
inline constexpr int abi_version = 5;

struct PluginRecord {
  int abi = abi_version;
  /// Catches compiler flags that change the layout of shared types.
  std::array<std::size_t, 4> layout{sizeof(Scene), sizeof(State), alignof(Pose),
                                    EIGEN_MAX_ALIGN_BYTES};
  std::shared_ptr<void> (*create)(const void* context) = nullptr;
};

template <class Interface, class Class>
constexpr PluginRecord plugin_record() noexcept {
  return {.create = [](const void* context) -> std::shared_ptr<void> {
    using Context = typename Interface::Context;
    if constexpr (std::is_constructible_v<Class, const Context&>) {
      return std::shared_ptr<Interface>(
          std::make_shared<Class>(*static_cast<const Context*>(context)));
    } else {
      return std::shared_ptr<Interface>(std::make_shared<Class>());
    }
  }};
}

}  // namespace deft

/// Exports `Class` under `name`. The symbol spells out both, so listing plugins loads none of them.
#define DEFT_EXPORT(kind, Interface, name, Class)          \
  extern "C" __attribute__((visibility("default")))        \
  const ::deft::PluginRecord deft_plugin_##kind##_##name = \
      ::deft::plugin_record<::deft::Interface, Class>()

#define DEFT_TASK(name, Class) DEFT_EXPORT(task, Env, name, Class)
#define DEFT_ROBOT(name, Class) DEFT_EXPORT(robot, Robot, name, Class)
/// The Robot that is made from the option "file".
#define DEFT_ROBOT_READER(Class) DEFT_EXPORT(reader, Robot, robot, Class)
#define DEFT_SENSOR(name, Class) DEFT_EXPORT(sensor, Sensor, name, Class)
#define DEFT_REWARD(name, Class) DEFT_EXPORT(reward, Reward, name, Class)
#define DEFT_POLICY(name, Class) DEFT_EXPORT(policy, Policy, name, Class)
#define DEFT_TRAINER(name, Class) DEFT_EXPORT(trainer, Trainer, name, Class)
#define DEFT_PHYSICS(name, Class) DEFT_EXPORT(physics, Physics, name, Class)
