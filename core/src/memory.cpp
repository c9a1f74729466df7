#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <deft/error.hpp>
#include <deft/files.hpp>
#include <deft/memory.hpp>
#include <fstream>
#include <limits>
#include <sstream>

namespace deft {
namespace {

constexpr double no_memory_limit = std::numeric_limits<double>::infinity();

/// The number after `key` at the start of a line of one of the kernel's files; else `fallback`.
double kernel_figure(const Path& file, std::string_view key, double fallback) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key)) continue;
    std::istringstream text(line.substr(key.size()));
    text.imbue(std::locale::classic());
    double value = 0;
    return text >> value ? value : fallback;
  }
  return fallback;
}

/// Under the tightest of the control groups that hold this process. Cached files give way.
double room_in_control_groups() {
  double room = kernel_figure("/sys/fs/cgroup/memory/memory.limit_in_bytes", "", no_memory_limit);
  std::ifstream lines("/proc/self/cgroup");
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("0::/")) continue;
    Path group = "/sys/fs";
    for (const Path& part : Path("cgroup") / line.substr(4)) {
      group /= part;
      room = std::min(room, kernel_figure(group / "memory.max", "", no_memory_limit) -
                                kernel_figure(group / "memory.stat", "anon ", 0));
    }
  }
  return room;
}

double available_memory() {
  constexpr double kilobyte = 1024;
  double room =
      std::min(room_in_control_groups(),
               kilobyte * kernel_figure("/proc/meminfo", "MemAvailable:", no_memory_limit));
  for (const auto& [resource, usage] :
       {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      room = std::min(room, static_cast<double>(limit.rlim_cur) -
                                kilobyte * kernel_figure("/proc/self/status", usage, 0));
    }
  }
  return std::max(0.0, room);
}

}  // namespace

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

void require_memory(double bytes, const std::string& what) {
  if (const double room = available_memory(); bytes > room) {
    throw InputError(fmt::format("{} would need about {:.1f} GB of memory, and {:.1f} GB is free",
                                 what, bytes / 1e9, room / 1e9));
  }
}

}  // namespace deft
