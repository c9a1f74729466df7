#include <cstdio>
#include <deft/error.hpp>

#include "common.hpp"

namespace {

constexpr int bad_input = 2;

int run(int argc, char** argv) {
  using namespace deft::cli;
  CLI::App app("Teaches robot hands dexterous skills in simulation.", "deft");
  app.set_version_flag("--version", DEFT_VERSION);
  app.require_subcommand(1);
  for (const auto add :
       {add_list, add_train, add_eval, add_play, add_reconstruct, add_import, add_retarget,
        add_distill, add_export, add_calibrate, add_bench, add_table, add_check, add_new})
    add(app);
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
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "deft: %s\n", error.what());
    return dynamic_cast<const deft::InputError*>(&error) != nullptr ? bad_input : 1;
  }
}
