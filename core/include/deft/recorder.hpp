#pragma once

#include <algorithm>
#include <deft/math.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace deft {

struct Field {
  std::string name;
  int size = 0;

  bool operator==(const Field&) const = default;
};

/// The names of a flat vector's parts, in order.
struct Layout {
  std::vector<Field> fields;

  [[nodiscard]] int size() const;
  /// Where a field starts. A wrong name throws InputError with the right ones.
  [[nodiscard]] int offset(std::string_view name) const;
  /// The field that holds value `index`.
  [[nodiscard]] const std::string& name_at(int index) const;
  bool operator==(const Layout&) const = default;
};

/// A group is the fields whose names share a prefix. These are its fields, without the prefix.
Layout fields_of_group(const Layout& layout, std::string_view group);

/// The column in `layout` of each value of `wanted`, whose fields are looked up in `group`. Fields
/// of one name are taken in turn. Throws InputError that names one which is absent or of another
/// size.
std::vector<int> columns_of(const Layout& wanted, const Layout& layout, std::string_view group);

/// Takes named values and lays them end to end. The same code serves twice: once at set-up, to
/// learn the Layout, and then at every step, where names are ignored and nothing is allocated.
class Recorder {
 public:
  explicit Recorder(Layout& learned) : learned_(&learned) {}
  explicit Recorder(std::span<float> values) : free_(values) {}

  /// Room for `size` values, valid until the next call.
  std::span<float> field(std::string_view name, std::size_t size) {
    if (size > free_.size()) return grow(name, size);
    const auto room = free_.first(size);
    free_ = free_.subspan(size);
    return room;
  }
  /// Room for `count` vectors, one per column.
  Eigen::Map<Eigen::Matrix3Xf> vectors(std::string_view name, std::size_t count) {
    return {field(name, 3 * count).data(), 3, static_cast<Eigen::Index>(count)};
  }

  void put(std::string_view name, float value) { field(name, 1)[0] = value; }
  void put(std::string_view name, const Vec3& value) { vectors(name, 1).col(0) = value; }
  void put(std::string_view name, std::span<const float> values, float scale = 1) {
    std::ranges::transform(values, field(name, values.size()).begin(),
                           [scale](float value) { return scale * value; });
  }
  /// As wxyz with w >= 0, so that q and -q read alike.
  void put(std::string_view name, const Quat& value) {
    const std::array wxyz{value.w(), value.x(), value.y(), value.z()};
    put(name, wxyz, value.w() < 0 ? -1.F : 1.F);
  }
  /// The first two columns of the rotation matrix: six values, continuous over all rotations.
  void put_axes(std::string_view name, const Mat3& orientation) {
    vectors(name, 2) = orientation.leftCols<2>();
  }

  /// Goes before the names of the fields that follow. It must outlive them.
  void set_prefix(std::string_view prefix) { prefix_ = prefix; }

  /// Throws if fewer values were recorded than at set-up.
  void finish() const;

 private:
  std::span<float> grow(std::string_view name, std::size_t size);

  std::span<float> free_;
  Layout* learned_ = nullptr;
  std::string_view prefix_;
  std::vector<float> scratch_;
};

}  // namespace deft
