#include <fmt/format.h>

#include "support/demos.hpp"

namespace deft::test {
namespace {

/// The places of all the keys in a value, at any depth.
void list_keys(const Json& value, const Json::json_pointer& place,
               std::vector<Json::json_pointer>& found) {
  if (!value.is_structured()) return;
  for (const auto& [key, inner] : value.items()) {
    if (value.is_object()) found.push_back(place / key);
    list_keys(inner, place / key, found);
  }
}

}  // namespace

TEST_CASE("a slip in any key of a demo is an error that names it") {
  const Json clean = read_json(
      find_demos(catalog(), GENERATE("hammer_strike", "peg_square", "bar_handover", "dial_turn"))
          .front());
  std::vector<Json::json_pointer> places;
  list_keys(clean, Json::json_pointer(), places);
  Random random;
  for (const Json::json_pointer& place : places) {
    const std::string& key = place.back();
    if (key == "description") continue;
    std::array slips{key, key, key.substr(0, key.size() - 1), key + key.back()};
    slips[0][0] = static_cast<char>(std::toupper(key[0]));
    std::swap(slips[1][0], slips[1][1]);
    const std::string slip = slips[random.below(slips.size())];
    Json json = clean;
    Json& owner = json[place.parent_pointer()];
    owner[slip] = clean[place];
    owner.erase(key);
    CAPTURE(place.to_string());
    CHECK_THAT(refusal([&] { load_json(json); }),
               ContainsSubstring(fmt::format(R"("{}"; did you mean "{}")", slip, key)));
  }
}

TEST_CASE("a recording may have keys of its own, but none that is nearly one of deft's") {
  Json json = recorded_cube();
  for (const char* key : {"licence", "source", "task", "mask", "bbox", "mesh_licence", "tool_chain",
                          "textures", "date", "frame", "keypoints_2d"})
    json[key] = json["frames"][3][key] = "theirs";
  CHECK(!load_json(json).stated_mass);
  for (const char* slip : {"mass_kg", "Mass", "startsInHand", "up-axis", "unit"}) {
    Json changed = json;
    changed[slip] = 1;
    CHECK_THAT(refusal([&] { load_json(changed); }), ContainsSubstring(slip));
  }
  json["mass"] = 0.25;
  CHECK(load_json(json).stated_mass == 0.25F);
  json["frames"][3]["Time"] = 0.1;
  CHECK_THAT(refusal([&] { load_json(json); }), ContainsSubstring("frames[3]: unknown key"));
}

}  // namespace deft::test
