#include <atomic>
#include <csignal>
#include <deft/training.hpp>

namespace deft {
namespace {

std::atomic<int> caught_signal = 0;

}  // namespace

int interrupting_signal() { return caught_signal; }

const std::atomic<bool>* stop_on_interrupt() {
  static std::atomic<bool> requested = false;
  struct sigaction action = {};
  action.sa_handler = [](int signal) {
    caught_signal = signal;
    requested = true;
  };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return &requested;
}

}  // namespace deft
