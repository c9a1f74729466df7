#include "npz.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <deft/error.hpp>
#include <memory>

#include "npy.hpp"

namespace deft::dexycb {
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
  if (bytes.size() == most_bytes) throw fail("it is too large");
  try {
    return parse_npy(bytes);
  } catch (const InputError& error) {
    throw fail(error.what());
  }
}

}  // namespace deft::dexycb
