#include "program.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <sstream>
#include <system_error>
#include <utility>

namespace deft::video {
namespace {

[[noreturn]] void throw_system_error(int code, const std::string& what) {
  throw std::system_error(code, std::generic_category(), what);
}

}  // namespace

Program::Program(const std::string& arguments, const Scratch& folder) {
  std::istringstream line(arguments);
  std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  // Unlike a pipe, a socket can report a dead reader without a signal.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_system_error(errno, "socketpair");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDOUT_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, folder.path().c_str());
  const int error =
      posix_spawnp(&process_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  if (error != 0) {
    close(ends[1]);
    throw_system_error(
        error, "cannot start " + words[0] + ", which must be on PATH (`./run play` installs it)");
  }
  socket_ = ends[1];
}

bool Program::write(std::span<const std::uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return false;
    bytes = bytes.subspan(sent);
  }
  return true;
}

bool Program::read(std::span<std::uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t received = recv(socket_, bytes.data(), bytes.size(), MSG_WAITALL);
    if (received <= 0) return false;
    bytes = bytes.subspan(received);
  }
  return true;
}

std::string Program::read_line() const {
  std::string line;
  for (std::uint8_t letter = 0; read({&letter, 1}) && letter != '\n';)
    line += static_cast<char>(letter);
  return line;
}

bool Program::wait() {
  if (socket_ < 0) return false;
  close(std::exchange(socket_, -1));
  int status = 0;
  return waitpid(process_, &status, 0) == process_ && status == 0;
}

}  // namespace deft::video
