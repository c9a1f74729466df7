#include <deft/catalog.hpp>
#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/sensor.hpp>

namespace deft {

MountedSensor::MountedSensor(const Catalog& catalog, const std::string& name,
                             const SceneContext& context)
    : sensor_(catalog.make<Sensor>(name, context)->clone()) {
  State state(context.scene);
  update_links(context.scene.robot, state);
  Random random;
  Layout layout;
  Recorder learner(layout);
  sensor_->reset(state, random);
  sensor_->measure(state, random, learner);
  values_.resize(layout.size());
  layout_ = std::make_shared<Layout>(std::move(layout));
}

MountedSensor::MountedSensor(const MountedSensor& other)
    : sensor_(other.sensor_->clone()), layout_(other.layout_), values_(other.values_) {}

MountedSensor::Handle MountedSensor::handle(std::string_view field) const {
  return {layout_->offset(field),
          layout_->fields[index_of("field", field, names_of(layout_->fields))].size};
}

void MountedSensor::reset(const State& state, Random& random) {
  sensor_->reset(state, random);
  update(state, random);
}

void MountedSensor::update(const State& state, Random& random) {
  Recorder recorder(values_);
  sensor_->measure(state, random, recorder);
  recorder.finish();
}

}  // namespace deft
