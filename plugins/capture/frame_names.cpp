#include "frame_names.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>
#include <set>

namespace deft::capture {
namespace {

/// The last run of digits.
std::optional<long> number_in(const std::string& name) {
  constexpr const char* digits = "0123456789";
  const std::size_t end = name.find_last_of(digits) + 1;
  const std::size_t start = end == 0 ? 0 : name.find_last_not_of(digits, end - 1) + 1;
  long number = 0;
  const bool read = std::from_chars(&name[start], &name[end], number).ec == std::errc();
  return read ? std::optional(number) : std::nullopt;
}

/// For each entry, its frame; anything for an entry that is null.
std::vector<long> frames_of_entries(const Keypoints& keypoints, int frame_count,
                                    const Progress& progress) {
  const std::vector<std::string>& names = keypoints.names;
  std::vector<long> frames(names.size());
  std::set<long> numbers;
  for (std::size_t entry = 0; entry < names.size(); ++entry) {
    const std::optional<long> number = number_in(names[entry]);
    if (number) numbers.insert(frames[entry] = *number);
    if (number || !keypoints.frames[entry]) continue;
    // It is known by its place in the list, and so must all be.
    if (!names[entry].empty() && std::ssize(names) != frame_count)
      throw InputError(fmt::format("frames[{}]: its name has no frame number", entry));
    numbers.clear();
    break;
  }
  const bool has_place_holders = std::ranges::any_of(names, &std::string::empty);
  if (numbers.empty() || (has_place_holders && std::ssize(names) == frame_count)) {
    if (std::ssize(names) > frame_count)
      throw InputError(
          fmt::format("it has {} frames, but the video has {}", names.size(), frame_count));
    std::iota(frames.begin(), frames.end(), 0);
    return frames;
  }
  if (std::ssize(numbers) == frame_count && !keypoints.first_number) {
    // Every frame is there, so the numbers need only rise, as times do.
    const std::vector<long> sorted(numbers.begin(), numbers.end());
    for (long& frame : frames) frame = std::ranges::lower_bound(sorted, frame) - sorted.begin();
    return frames;
  }
  const int first = keypoints.first_number.value_or(numbers.contains(0) ? 0 : 1);
  if (!keypoints.first_number && first == 1 && !numbers.contains(frame_count))
    progress.note(
        R"(the keypoints' names are taken to count from 1, as ffmpeg's do; if not, give "first_number")");
  if (*numbers.begin() < first || *numbers.rbegin() >= first + frame_count) {
    throw InputError(fmt::format(
        R"(its names count from {} to {}, but the video's frames from {} to {}; is "first_number" right?)",
        *numbers.begin(), *numbers.rbegin(), first, first + frame_count - 1));
  }
  for (long& frame : frames) frame -= first;
  return frames;
}

}  // namespace

std::vector<std::vector<HandSighting>> hands_by_frame(const Path& file, int frame_count,
                                                      const Progress& progress) {
  const Keypoints keypoints = read_keypoints(file);
  const std::vector<long> frames =
      about(file, [&] { return frames_of_entries(keypoints, frame_count, progress); });
  std::vector<std::vector<HandSighting>> hands(frame_count);
  for (std::size_t entry = 0; entry < frames.size(); ++entry) {
    if (const std::optional<HandSighting>& hand = keypoints.frames[entry])
      hands[frames[entry]].push_back(*hand);
  }
  return hands;
}

}  // namespace deft::capture
