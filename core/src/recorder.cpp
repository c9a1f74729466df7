#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/recorder.hpp>

namespace deft {

int Layout::size() const {
  int total = 0;
  for (const Field& field : fields) total += field.size;
  return total;
}

int Layout::offset(std::string_view name) const {
  int total = 0;
  for (const Field& field : std::span(fields).first(index_of("field", name, names_of(fields)))) {
    total += field.size;
  }
  return total;
}

const std::string& Layout::name_at(int index) const {
  for (const Field& field : fields) {
    index -= field.size;
    if (index < 0) return field.name;
  }
  throw std::out_of_range("Layout::name_at");
}

std::span<float> Recorder::grow(std::string_view name, std::size_t size) {
  if (learned_ == nullptr) {
    throw std::logic_error(
        fmt::format("field '{}' does not fit: every step must record the same fields", name));
  }
  learned_->fields.push_back({std::string(prefix_).append(name), static_cast<int>(size)});
  scratch_.resize(size);
  return scratch_;
}

void Recorder::finish() const {
  if (!free_.empty()) {
    throw std::logic_error(
        fmt::format("{} values are missing: every step must record the same fields", free_.size()));
  }
}

}  // namespace deft
