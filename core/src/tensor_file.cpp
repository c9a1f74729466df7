#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <boost/crc.hpp>
#include <cmath>
#include <cstring>
#include <deft/error.hpp>
#include <deft/tensor_file.hpp>

namespace deft {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");
constexpr std::size_t length_bytes = sizeof(std::uint64_t);

/// Covers the description and each tensor's name, shape and values.
std::string checksum(const TensorFile& file) {
  boost::crc_32_type crc;
  const auto add = [&crc](const auto& items) {
    crc.process_bytes(items.data(), items.size() * sizeof(*items.data()));
  };
  add(file.description.dump());
  for (const auto& [name, tensor] : file.tensors) {
    add(name);
    add(tensor.shape);
    add(tensor.values);
  }
  return fmt::format("{:08x}", crc.checksum());
}

Tensor read_tensor(const Json& entry, std::string_view data, const std::string& place) {
  if (entry.at("dtype") != "F32") throw InputError(place + " is not float32");
  Tensor tensor{entry.at("shape"), {}};
  const std::size_t begin = entry.at("data_offsets").at(0);
  const std::size_t end = entry.at("data_offsets").at(1);
  if (begin > end || end > data.size())
    throw InputError(place + " lies past the end: the file is cut short");
  double count = 1;
  for (const auto size : tensor.shape) count *= size < 0 ? std::nan("") : static_cast<double>(size);
  if (count * sizeof(float) != static_cast<double>(end - begin)) {
    throw InputError(place + " has a shape that disagrees with its size");
  }
  tensor.values.resize((end - begin) / sizeof(float));
  std::ranges::copy(data.substr(begin, end - begin), reinterpret_cast<char*>(tensor.values.data()));
  return tensor;
}

}  // namespace

TensorFile TensorFile::read(const Path& path, const std::string& format) {
  const std::string bytes = read_file(path);
  TensorFile file{.format = format, .source = path.string()};
  const auto refusal = [&](const std::string& cause) {
    return InputError(file.source + ": " + cause);
  };

  std::uint64_t header_size = 0;
  std::memcpy(&header_size, bytes.data(), std::min(length_bytes, bytes.size()));
  if (bytes.size() < length_bytes ||
      header_size > std::min(bytes.size() - length_bytes, max_json_bytes)) {
    throw refusal("not a safetensors file, or cut short");
  }
  const Json header = parse_json(std::string_view(bytes).substr(length_bytes, header_size),
                                 file.source + " (header)");
  const std::string_view data = std::string_view(bytes).substr(length_bytes + header_size);
  try {
    const Json metadata = header.value("__metadata__", Json::object());
    file.format = metadata.value("format", "not deft's");
    if (format.empty() ? !file.format.starts_with("deft.") : file.format != format) {
      throw refusal(fmt::format("expected a {} file, but its format is {}",
                                format.empty() ? "deft" : format, file.format));
    }
    if (const std::string found = metadata.at("version"); found != std::to_string(version)) {
      throw refusal(fmt::format("format version {}; this deft reads version {}", found, version));
    }
    file.description =
        parse_json(metadata.at("description").get<std::string>(), file.source + " (description)");
    std::size_t claimed = 0;
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") continue;
      file.tensors[name] =
          read_tensor(entry, data, fmt::format("{}: tensor '{}'", file.source, name));
      claimed += file.tensors[name].values.size() * sizeof(float);
      if (claimed > data.size()) throw refusal("damaged: its tensors overlap");
    }
    if (claimed != data.size() || metadata.at("crc32") != checksum(file)) {
      throw refusal("damaged: its content does not match its checksum");
    }
  } catch (const Json::exception& error) {
    throw refusal(fmt::format("damaged header: {}", error.what()));
  }
  return file;
}

void TensorFile::write(const Path& path) const {
  Json header = {{"__metadata__",
                  {{"format", format},
                   {"version", std::to_string(version)},
                   {"crc32", checksum(*this)},
                   {"description", description.dump()}}}};
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(tensor.values.data()),
                tensor.values.size() * sizeof(float));
    header[name] = {
        {"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');  // Readers that map the file want aligned data.
  const auto length = std::bit_cast<std::array<char, length_bytes>>(std::uint64_t{text.size()});
  write_file(path, std::string(length.data(), length.size()) + text + data);
}

void TensorFile::put_part(const std::string& name, const TensorFile& inner) {
  description[name] = inner.description;
  for (const auto& [key, tensor] : inner.tensors) tensors[fmt::format("{}.{}", name, key)] = tensor;
}

TensorFile TensorFile::part(const std::string& name) const {
  TensorFile inner{
      format, description.value(name, Json()), {}, fmt::format("{}: {}", source, name)};
  if (!inner.description.is_object()) throw InputError(inner.source + ": it is missing");
  for (const auto& [key, tensor] : tensors) {
    if (key.starts_with(name + ".")) inner.tensors[key.substr(name.size() + 1)] = tensor;
  }
  return inner;
}

const Tensor& TensorFile::at(const std::string& name,
                             const std::vector<std::int64_t>& shape) const {
  const auto found = tensors.find(name);
  if (found == tensors.end())
    throw InputError(fmt::format("{}: tensor '{}' is missing", source, name));
  const Tensor& tensor = found->second;
  if (!std::ranges::equal(shape, tensor.shape,
                          [](auto wanted, auto size) { return wanted < 0 || wanted == size; })) {
    throw InputError(fmt::format("{}: tensor '{}' has shape {}, but {} is needed", source, name,
                                 tensor.shape, shape));
  }
  if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
    throw InputError(fmt::format("{}: tensor '{}' holds a value that is not finite", source, name));
  }
  return tensor;
}

}  // namespace deft
