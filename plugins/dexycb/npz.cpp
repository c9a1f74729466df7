#include "npz.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <deft/error.hpp>
#include <memory>

namespace deft::dexycb {
namespace {

template <class Number>
std::vector<float> numbers_in(std::string_view bytes) {
  std::vector<Number> values(bytes.size() / sizeof(Number));
  bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Number));
  return {values.begin(), values.end()};
}

}  // namespace

std::vector<float> read_npz(const Path& file, const std::string& name) {
  const auto fail = [&](const char* cause) {
    return InputError(fmt::format("{}: {}: {}", file.string(), name, cause));
  };
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(
      zip_open(file.c_str(), ZIP_RDONLY, nullptr), zip_discard);
  if (!archive) throw fail("the file is missing, or not a .npz");
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(
      zip_fopen(archive.get(), (name + ".npy").c_str(), 0), zip_fclose);
  if (!entry) throw fail("no such array");
  constexpr std::size_t most_bytes = 1 << 16;
  std::string bytes(most_bytes, 0);
  bytes.resize(std::max<zip_int64_t>(0, zip_fread(entry.get(), bytes.data(), bytes.size())));
  // A magic word, a version and a length; then a line that describes the array.
  const std::size_t end = bytes.find('\n', 10);
  if (!bytes.starts_with("\x93NUMPY") || end == std::string::npos || bytes.size() == most_bytes)
    throw fail("it is damaged, or too large");
  const std::string_view header = std::string_view(bytes).substr(0, end);
  const auto says = [&](const char* text) { return header.find(text) != std::string_view::npos; };
  if (!says("'fortran_order': False") || !(says("'<f4'") || says("'<f8'")))
    throw fail("expected floats in C order");
  return (says("'<f4'") ? numbers_in<float>
                        : numbers_in<double>)(std::string_view(bytes).substr(end + 1));
}

}  // namespace deft::dexycb
