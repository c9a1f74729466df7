// Which files a command may replace.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <deft/error.hpp>
#include <deft/files.hpp>

namespace deft {
namespace {

using namespace std::string_literals;

constexpr std::string_view output_mark = "Written by deft, which may replace it";

std::string big_endian(std::size_t value) {
  std::string bytes;
  for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string png_comment() {
  const std::string text = "Comment\0"s.append(output_mark);
  const std::string chunk = "tEXt" + text;
  boost::crc_32_type checksum;
  checksum.process_bytes(chunk.data(), chunk.size());
  return big_endian(text.size()) + chunk + big_endian(checksum.checksum());
}

}  // namespace

std::string with_output_mark(std::string bytes, std::string_view extension) {
  const auto before_last = [&](std::size_t count, const std::string& comment) {
    return bytes.insert(bytes.size() - count, comment);
  };
  const std::string mark(output_mark);
  constexpr std::size_t png_end_chunk = 12;
  constexpr std::size_t mp4_box_header = 8;
  if (extension == ".png") return before_last(png_end_chunk, png_comment());
  if (extension == ".gif")
    return before_last(1, "\x21\xFE"s + static_cast<char>(mark.size()) + mark + '\0');
  if (extension == ".mp4") return bytes + big_endian(mp4_box_header + mark.size()) + "free" + mark;
  if (extension == ".svg") return bytes + "<!-- " + mark + " -->\n";
  throw std::invalid_argument(fmt::format("a {} file cannot be marked", extension));
}

bool has_output_mark(std::string_view bytes) {
  // Only at the end, since an editor that keeps comments puts them elsewhere.
  constexpr std::size_t most_after = 16;
  const std::size_t place = bytes.rfind(output_mark);
  return place != std::string_view::npos && bytes.size() - place <= output_mark.size() + most_after;
}

void check_output(const Path& file, const std::vector<std::string>& extensions,
                  bool (*is_own)(std::string_view bytes)) {
  namespace fs = std::filesystem;
  if (std::ranges::find(extensions, file.extension().string()) == extensions.end()) {
    throw InputError(
        fmt::format("{}: the name must end in {}", file.string(), fmt::join(extensions, " or ")));
  }
  if (fs::is_directory(file) || !fs::is_directory(fs::absolute(file).parent_path()))
    throw InputError(fmt::format("{}: not a file in a folder that exists", file.string()));
  if (!fs::exists(file)) return;
  const bool readable = fs::is_regular_file(file) && fs::file_size(file) <= max_file_bytes;
  if (!readable || !(fs::is_empty(file) || is_own(read_file(file)))) {
    throw InputError(fmt::format(
        "{}: already exists, and this command did not write it; choose another name, or delete it",
        file.string()));
  }
}

}  // namespace deft
