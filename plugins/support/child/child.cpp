#include "child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

namespace deft {

int start_child(std::vector<std::string> arguments, const Wiring& wiring) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) {
    if (wiring.socket >= 0) posix_spawn_file_actions_adddup2(&actions, wiring.socket, stream);
  }
  const auto redirect = [&](int stream, const Path& file) {
    if (!file.empty())
      posix_spawn_file_actions_addopen(&actions, stream, file.c_str(), O_WRONLY | O_CREAT, 0600);
  };
  redirect(STDOUT_FILENO, wiring.output);
  redirect(STDERR_FILENO, wiring.errors);
  if (!wiring.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, wiring.folder.c_str());
  pid_t process = 0;
  const int error = posix_spawnp(&process, arguments.front().c_str(), &actions, nullptr,
                                 pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot start " + arguments.front());
  return process;
}

}  // namespace deft
