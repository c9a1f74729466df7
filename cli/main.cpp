#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <deft/error.hpp>
#include <deft/training.hpp>

#include "common.hpp"
#include "numbers.hpp"

namespace {

constexpr int bad_input = 2;
constexpr int stopped_by_signal = 128;  // Plus its number, as shells have it.

/// A closed stream's number would go to the next file that is opened, and a pipe whose reader has
/// left would end the program. Writing to either now only fails.
void guard_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) == -1) std::ignore = open("/dev/null", O_RDONLY);
  }
  // Unlike SIG_IGN, a handler is not passed on to the programs that deft runs.
  std::ignore = std::signal(SIGPIPE, [](int /*signal*/) {});
}

int run(int argc, char** argv) {
  using namespace deft::cli;
  CLI::App app("Teaches robot hands dexterous skills in simulation.", "deft");
  app.set_version_flag("--version", DEFT_VERSION);
  app.require_subcommand(1);
  for (const auto add :
       {add_list, add_train, add_eval, add_play, add_reconstruct, add_import, add_retarget,
        add_distill, add_export, add_calibrate, add_bench, add_table, add_check, add_new})
    add(app);
  require_plain_numbers(app);
  try {
    if (argc > 1 && argv[1][0] != '-') {
      std::vector<std::string> commands;
      for (const CLI::App* command : app.get_subcommands({}))
        commands.push_back(command->get_name());
      deft::index_of("command", argv[1], commands);
    }
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_input;
  }
  const int signal = deft::interrupting_signal();
  return signal == 0 ? 0 : stopped_by_signal + signal;
}

}  // namespace

int main(int argc, char** argv) {
  guard_standard_streams();
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "deft: %s\n", error.what());
    return dynamic_cast<const deft::InputError*>(&error) != nullptr ? bad_input : 1;
  }
}
