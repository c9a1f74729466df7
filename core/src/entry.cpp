#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/services/entry.hpp>
#include <nlohmann/json.hpp>

namespace deft {

void Entry::fail(const std::string& cause) const {
  throw InputError(place_.empty() ? cause : place_ + ": " + cause);
}

void Entry::expect(bool found, std::string_view what) const {
  if (!found)
    fail(fmt::format("expected {}, found {:.60}", what,
                     value_->dump(-1, ' ', false, Json::error_handler_t::replace)));
}

bool Entry::has(const std::string& key) const {
  return value_->contains(key) && !value_->at(key).is_null();
}

Entry Entry::operator[](const std::string& key) const {
  expect(value_->is_object(), "an object");
  if (!value_->contains(key)) fail(fmt::format("\"{}\" is missing", key));
  return {value_->at(key), place_.empty() ? key : place_ + "." + key};
}

std::vector<Entry> Entry::items(std::size_t count) const {
  expect(value_->is_array(), R"(a list such as [1,2] or ["a","b"])");
  if (count > 0 && value_->size() != count)
    fail(fmt::format("expected {} items, found {}", count, value_->size()));
  std::vector<Entry> found;
  found.reserve(value_->size());
  for (const Json& item : *value_)
    found.emplace_back(item, fmt::format("{}[{}]", place_, found.size()));
  return found;
}

double Entry::precise_number(Bounds bounds) const {
  expect(value_->is_number(), "a number");
  const double value = *value_;
  if (value < bounds.low) fail(fmt::format("{} is below the minimum of {}", value, bounds.low));
  if (value > bounds.high) fail(fmt::format("{} is above the maximum of {}", value, bounds.high));
  return value;
}

float Entry::number(Bounds bounds) const { return static_cast<float>(precise_number(bounds)); }

int Entry::integer(Bounds bounds) const {
  expect(value_->is_number() && value_->get<double>() == std::floor(value_->get<double>()),
         "a whole number");
  return static_cast<int>(
      precise_number({std::max<double>(bounds.low, std::numeric_limits<int>::min()),
                      std::min<double>(bounds.high, std::numeric_limits<int>::max())}));
}

Vec3 Entry::vector() const {
  const std::vector<Entry> parts = items(3);
  return {parts[0].number(), parts[1].number(), parts[2].number()};
}

Vec3 Entry::vector_or_zero(const std::string& key) const {
  return has(key) ? (*this)[key].vector() : Vec3::Zero();
}

Quat Entry::turn(const std::string& key) const {
  return rotation(vector_or_zero(key) * radians(1));
}

Quat Entry::orientation() const {
  const std::vector<Entry> parts = items(4);
  const Quat raw(parts[0].number(), parts[1].number(), parts[2].number(), parts[3].number());
  if (raw.norm() < 1e-6F) fail("it is zero, which is no rotation");
  return raw.normalized();
}

bool Entry::flag() const {
  expect(value_->is_boolean(), "true or false");
  return *value_;
}

std::string Entry::text() const {
  expect(value_->is_string(), "text");
  return *value_;
}

int Entry::choice(const std::string& key, const std::vector<std::string>& choices) const {
  return has(key) ? index_of(key, (*this)[key].text(), choices) : 0;
}

void Entry::reject_near_misses(std::initializer_list<std::string_view> known) const {
  // Words in their own right, which happen to be a letter from "mass", "frames" and "box".
  constexpr std::array<std::string_view, 3> other_words{"mask", "frame", "bbox"};
  if (!value_->is_object()) return;
  for (const auto& [key, value] : value_->items()) {
    if (std::ranges::contains(known, key) || std::ranges::contains(other_words, key)) continue;
    for (const std::string_view right : known) {
      if (is_near_miss(key, right))
        fail(fmt::format(R"(unknown key "{}"; did you mean "{}"?)", key, right));
    }
  }
}

Json list_of(const Eigen::Ref<const Eigen::VectorXf>& values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(std::round(1e6 * value) / 1e6 + 0.0);
  return list;
}

Json list_of(const Quat& turn) {
  return list_of(Eigen::Vector4f(turn.w(), turn.x(), turn.y(), turn.z()));
}

}  // namespace deft
