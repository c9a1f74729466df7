// calibrate.
#include <deft/error.hpp>
#include <deft/services/calibration.hpp>

#include "common.hpp"

namespace deft::cli {

void add_calibrate(CLI::App& app) {
  struct Calibration {
    std::string robot = "auto";
    Path log, sweep;
    std::vector<float> about;
  };
  const auto given = std::make_shared<Calibration>();
  CLI::App& command = add_command(
      app, "calibrate", "Fit the arm's damping to a logged sine sweep",
      [given](const Invocation& call) {
        const std::vector<std::string>& settings = call.common.settings;
        if (!given->sweep.empty())
          return write_sweep(call.catalog, given->robot, given->sweep, given->about, settings);
        if (given->log.empty())
          throw InputError("name a log to fit, or write the --sweep to replay");
        return calibrate_arm(call.catalog, given->robot, given->log, settings);
      });
  auto* log =
      command.add_option("log", given->log, "A .csv of the targets and the measured positions");
  auto* sweep =
      command.add_option("--sweep", given->sweep, "Write the targets to replay, as a .csv")
          ->type_name("FILE")
          ->excludes(log);
  command.add_option("--about", given->about, "The sweep's middle pose in radians (default: rest)")
      ->type_name("A,B,...")
      ->delimiter(',')
      ->needs(sweep);
  command.add_option("--robot", given->robot,
                     "Default: fr3_sharpa. Another arm: --set workcell.arm=ARM.urdf");
}

}  // namespace deft::cli
