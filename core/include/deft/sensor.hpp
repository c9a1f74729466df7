#pragma once

#include <deft/plugin.hpp>
#include <deft/random.hpp>
#include <deft/recorder.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace deft {

/// Turns one environment's State into named readings.
class Sensor {
 public:
  using Context = SceneContext;
  static constexpr std::string_view kind = "sensor";

  virtual ~Sensor() = default;
  [[nodiscard]] virtual std::unique_ptr<Sensor> clone() const = 0;

  /// Forgets the previous episode.
  virtual void reset(const State& /*state*/, Random& /*random*/) {}
  /// Called once per control step. Records the same fields every time.
  virtual void measure(const State& state, Random& random, Recorder& out) = 0;
};

/// A sensor plugin and its latest readings, as a member of a task. Copies are independent.
class MountedSensor {
 public:
  struct Handle {
    int offset = 0;
    int size = 0;
  };

  MountedSensor(const Catalog& catalog, const std::string& name, const SceneContext& context);
  MountedSensor(const MountedSensor& other);
  MountedSensor& operator=(const MountedSensor&) = delete;

  /// A wrong name throws InputError with the right ones.
  [[nodiscard]] Handle handle(std::string_view field) const;
  /// Resets the sensor and takes the episode's first reading.
  void reset(const State& state, Random& random);
  void update(const State& state, Random& random);

  std::span<const float> operator[](Handle field) const {
    return std::span(values_).subspan(field.offset, field.size);
  }
  /// Vector `index` of a field that holds vectors.
  [[nodiscard]] Vec3 vector(Handle field, std::size_t index = 0) const {
    return Vec3(&values_[field.offset + 3 * index]);
  }

 private:
  std::unique_ptr<Sensor> sensor_;
  std::shared_ptr<const Layout> layout_;
  std::vector<float> values_;
};

}  // namespace deft
