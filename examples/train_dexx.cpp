// Dex-X from a demo to a student: train_dexx FOLDER [DEMO [MINUTES_PER_STAGE]]
#include <fmt/format.h>

#include <cstdio>
#include <deft/distillation.hpp>
#include <deft/services/retargeting.hpp>

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw std::runtime_error("usage: train_dexx FOLDER [DEMO [MINUTES_PER_STAGE]]");
    const deft::Path folder = argv[1];
    const std::string demo = argc > 2 ? argv[2] : "cube_lift";
    const deft::Catalog catalog;
    deft::TrainingSettings stage{.settings = {"run.closing_episodes=32"},
                                 .minutes = argc > 3 ? std::stod(argv[3]) : 1,
                                 .progress = deft::Progress::to_stderr()};

    // Training retargets by itself. This copy is for `deft play`.
    const deft::Json reference =
        deft::retarget(catalog, {.demo = demo, .out = folder / "reference"});
    fmt::print("reference: fingertips within {:.1f} mm\n",
               1000 * reference["fingertip_error_m"].get<double>());

    deft::TrainingSettings teaching = stage;
    teaching.task = "pick_up";
    teaching.settings.push_back("demos=" + deft::Json::array({demo}).dump());
    teaching.out = folder / "teacher";
    const deft::TrainingResult teacher = deft::train(catalog, teaching);
    fmt::print("teacher: {:.0f}% success\n",
               100 * teacher.evaluation["success_rate"].get<double>());

    stage.out = folder / "student";
    const deft::TrainingResult student = deft::distill(catalog, {teacher.run}, stage);
    fmt::print("student: {:.0f}% success\n",
               100 * student.evaluation["success_rate"].get<double>());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
