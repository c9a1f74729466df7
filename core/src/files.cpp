#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <deft/error.hpp>
#include <deft/files.hpp>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>
#include <utility>

namespace deft {

std::string read_file(const Path& path, std::size_t max_bytes) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(fmt::format("{}: {}", path.string(), cause));
  };
  std::error_code error;
  std::ignore = std::filesystem::file_size(path, error);  // It refuses folders and pipes.
  if (error) throw refusal(error.message());
  // The size is the open file's, since a run in training may rename another into its place.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) throw refusal(std::generic_category().message(errno));
  const std::streamsize size = file.tellg();
  if (std::cmp_greater(size, max_bytes))
    throw refusal(
        fmt::format("{} bytes is over the limit of {} for this kind of file", size, max_bytes));
  std::string bytes(std::max<std::streamsize>(size, 0), '\0');
  if (!file.seekg(0).read(bytes.data(), std::ssize(bytes)))
    throw refusal(std::generic_category().message(errno));
  return bytes;
}

std::string read_text(const Path& path, std::size_t max_bytes) {
  std::string text = read_file(path, max_bytes);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    throw InputError(path.string() + ": this is UTF-16 text; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

void write_file(const Path& path, std::string_view bytes) {
  static std::atomic<int> serial = 0;
  const Path partial =
      fmt::format("{}.{}-{}{}", path.string(), getpid(), serial++, partial_extension);
  std::FILE* file = std::fopen(partial.c_str(), "wb");
  bool written = file != nullptr;
  if (written) {
    written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
              std::fflush(file) == 0 && fsync(fileno(file)) == 0;
    written = std::fclose(file) == 0 && written;
  }
  if (!written || std::rename(partial.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
  }
}

void make_folder(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw InputError(
        fmt::format("{}: cannot create the folder: {}", folder.string(), error.message()));
}

void check_new_folder(const Path& folder) {
  namespace fs = std::filesystem;
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder)))
    throw InputError(folder.string() + ": already exists; choose another --out");
}

std::vector<Path> numbered_files(const Path& folder, const std::string& extension) {
  std::vector<Path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    const Path& file = entry.path();
    if (file.extension() == extension && !file.filename().string().starts_with('.'))
      files.push_back(file);
  }
  if (files.empty())
    throw InputError(fmt::format("{}: not a folder with {} files", folder.string(), extension));
  std::ranges::sort(files, [](const Path& one, const Path& other) {
    return strverscmp(one.c_str(), other.c_str()) < 0;
  });
  return files;
}

Json parse_json(std::string_view text, const std::string& source) {
  std::vector<std::set<std::string>> open_objects;
  const auto check = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > max_json_depth) {
      throw InputError(fmt::format("{}: nested deeper than {} levels", source, max_json_depth));
    }
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key &&
        !open_objects.back().insert(value.get<std::string>()).second) {
      throw InputError(
          fmt::format("{}: the key {} appears twice in one object", source, value.dump()));
    }
    return true;
  };
  try {
    return Json::parse(text, check, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    throw InputError(fmt::format("{}: not valid UTF-8 JSON: {}", source,
                                 cause.substr(cause.find(']') + 2, 300)));
  }
}

Json read_json(const Path& path) {
  return parse_json(read_text(path, max_json_bytes), path.string());
}

void write_json(const Path& path, const Json& value) {
  write_file(path, value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

}  // namespace deft
