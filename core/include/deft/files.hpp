#pragma once

#include <cstddef>
#include <deft/json.hpp>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace deft {

using Path = std::filesystem::path;

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;
inline constexpr std::size_t max_json_bytes = std::size_t{256} << 20U;
inline constexpr int max_json_depth = 32;

/// Throws InputError if the file is missing, unreadable or larger than `max_bytes`.
std::string read_file(const Path& path, std::size_t max_bytes = max_file_bytes);

/// The same for UTF-8 text, less any byte-order mark. Throws InputError for UTF-16.
std::string read_text(const Path& path, std::size_t max_bytes = max_file_bytes);

/// Readers see the old content or the new, never a part, even if the disk fills or power fails.
void write_file(const Path& path, std::string_view bytes);
/// The extension of what `write_file` leaves if its process is killed.
inline constexpr std::string_view partial_extension = ".partial";

/// The bytes of a .png, .gif, .mp4 or .svg, with a comment that says that deft wrote it.
std::string with_output_mark(std::string bytes, std::string_view extension);
bool has_output_mark(std::string_view bytes);

/// No command replaces a file that it did not write. Throws InputError unless the file could be
/// made, has one of the extensions, such as ".csv", and is absent, empty, or taken by `is_own` for
/// an earlier output of the same kind.
void check_output(const Path& file, const std::vector<std::string>& extensions,
                  bool (*is_own)(std::string_view bytes) = has_output_mark);

/// With any folders above it. Throws InputError if it cannot be made.
void make_folder(const Path& folder);

/// Throws InputError unless the folder is absent or empty.
void check_new_folder(const Path& folder);

/// The files of a folder that have the extension, with "9" before "10". Throws InputError if none.
std::vector<Path> numbered_files(const Path& folder, const std::string& extension);

/// Accepts comments and a byte-order mark; refuses repeated keys. Errors start with `source`.
Json parse_json(std::string_view text, const std::string& source);
Json read_json(const Path& path);
void write_json(const Path& path, const Json& value);

}  // namespace deft
