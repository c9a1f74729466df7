#include "program.hpp"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <child.hpp>
#include <iterator>
#include <sstream>
#include <system_error>
#include <utility>

namespace deft::video {
Program::Program(const std::string& arguments, const Scratch& folder) {
  std::istringstream line(arguments);
  const std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
  // Unlike a pipe, a socket can report a dead reader without a signal.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), "socketpair");
  try {
    process_ = start_child(words, {.folder = folder.path(), .socket = ends[0]});
  } catch (const std::system_error& error) {
    for (const int end : ends) close(end);
    throw std::system_error(error.code(), "cannot start " + words[0] +
                                              ", which must be on PATH (`./run play` installs it)");
  }
  close(ends[0]);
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
