#include "npy.hpp"

#include <deft/error.hpp>

namespace deft::dexycb {
namespace {

template <class Number>
std::vector<float> numbers_in(std::string_view bytes) {
  std::vector<Number> values(bytes.size() / sizeof(Number));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Number));
  return {values.begin(), values.end()};
}

}  // namespace

std::vector<float> parse_npy(std::string_view bytes) {
  // A magic word, a version and a length; then a line that describes the array.
  const std::size_t end = bytes.find('\n', 10);
  if (!bytes.starts_with("\x93NUMPY") || end == std::string_view::npos)
    throw InputError("it is damaged");
  const std::string_view header = bytes.substr(0, end);
  const auto says = [&](const char* text) { return header.contains(text); };
  if (!says("'fortran_order': False") || !(says("'<f4'") || says("'<f8'")))
    throw InputError("expected floats in C order");
  return (says("'<f4'") ? numbers_in<float> : numbers_in<double>)(bytes.substr(end + 1));
}

}  // namespace deft::dexycb
