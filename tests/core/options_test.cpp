#include "support/support.hpp"

namespace deft::test {

TEST_CASE("options resolve defaults, overlays and assignments") {
  Options options(Json::parse(R"({"ppo": {"rate": 0.1, "layers": [4, 2]}, "name": "a"})"),
                  "recipe.json");
  options.set("ppo.rate=2e-3");
  options.set("name=two words=3");
  const Options ppo = options.section("ppo");
  CHECK(ppo.number("rate", 1) == 2e-3F);
  CHECK(ppo.integers("layers", {}) == std::vector{4, 2});
  CHECK(ppo.integer("epochs", 5) == 5);
  CHECK(options.text("name", "") == "two words=3");
  options.reject_unknown();
  CHECK(options.json()["ppo"]["epochs"] == 5);
}

TEST_CASE("an unknown option names its source and the nearest key") {
  const Options options(Json::parse(R"({"ppo": {"learning_rat": 1}})"), "mine.json");
  std::ignore = options.section("ppo").number("learning_rate", 0);
  CHECK_THAT(refusal([&] { options.reject_unknown(); }),
             ContainsSubstring("mine.json: option ppo.learning_rat") &&
                 ContainsSubstring("did you mean 'learning_rate'"));
}

TEST_CASE("an option of the wrong type or range says what was expected") {
  const auto [assignment, cause] =
      GENERATE(table<std::string, std::string>({{"count=2.5", "whole number"},
                                                {"count=1e30", "above the maximum"},
                                                {"rate=0,5", "expected a number, found \"0,5\""},
                                                {"rate=-1", "below the minimum of 0"},
                                                {"rate=nan", "expected a number"},
                                                {"rate.x=1", "expected a number"},
                                                {"on=1", "true or false"},
                                                {"mode=fats", "did you mean 'fast'"},
                                                {"range=[2,1]", "below the minimum"},
                                                {"mode=\xff", "not UTF-8"},
                                                {"rate", "expected key=value"}}));
  CHECK_THAT(refusal([&] {
               Options options;
               options.set(assignment);
               std::ignore =
                   std::tuple{options.integer("count", 1), options.number("rate", 1, non_negative),
                              options.flag("on", true), options.choice("mode", {"fast", "slow"}),
                              options.interval("range", {0, 1})};
             }),
             ContainsSubstring(cause));
}

}  // namespace deft::test
