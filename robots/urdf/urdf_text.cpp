// Mends the XML that makers ship and urdfdom refuses, or reads as something that they did not mean.
#include <fmt/format.h>
#include <tinyxml2.h>

#include <boost/algorithm/string/trim_all.hpp>
#include <charconv>
#include <deft/error.hpp>
#include <model.hpp>
#include <sstream>

namespace deft::urdf_robot {
namespace {

using Element = tinyxml2::XMLElement;

std::vector<Element*> children_of(Element& parent, const char* tag = nullptr) {
  std::vector<Element*> children;
  for (Element* child = parent.FirstChildElement(tag); child != nullptr;
       child = child->NextSiblingElement(tag))
    children.push_back(child);
  return children;
}

Element& child_of(Element& parent, const char* tag) {
  Element* child = parent.FirstChildElement(tag);
  return child != nullptr ? *child : *parent.InsertNewChildElement(tag);
}

std::string text_of(const Element& element, const char* attribute) {
  const char* text = element.Attribute(attribute);
  return text == nullptr ? "" : text;
}

/// Returns whether the attribute was absent or empty.
bool fill_in(Element& element, const char* attribute, const char* value) {
  if (!text_of(element, attribute).empty()) return false;
  element.SetAttribute(attribute, value);
  return true;
}

std::optional<double> number_in(const std::string& text) {
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

bool is_colour(const std::string& text) {
  std::istringstream words(text);
  int count = 0;
  for (std::string word; words >> word; ++count) {
    const std::optional<double> value = number_in(word);
    if (!value || *value < 0 || *value > 1) return false;
  }
  return count == 4;
}

/// Numbers may be padded, or parted by tabs and line breaks.
void tidy_numbers(Element& element) {
  for (const auto* attribute = element.FirstAttribute(); attribute != nullptr;
       attribute = attribute->Next()) {
    const std::string name = attribute->Name();
    if (name != "name" && name != "link" && name != "joint" && name != "filename")
      element.SetAttribute(name.c_str(),
                           boost::trim_fill_copy(std::string(attribute->Value()), " ").c_str());
  }
  for (Element* child : children_of(element)) tidy_numbers(*child);
}

class Mender {
 public:
  explicit Mender(std::vector<std::string>& repairs) : repairs_(repairs) {}

  void mend_robot(Element& robot) {
    tidy_numbers(robot);
    fill_in(robot, "name", "robot");
    drop_materials(robot);
    const std::vector<Element*> links = children_of(robot, "link");
    for (Element* link : links) {
      mend_inertial(*link);
      drop_empty(*link, "collision");
      for (Element* visual : children_of(*link, "visual")) drop_materials(*visual);
    }
    const bool collides = std::ranges::any_of(
        links, [](const Element* link) { return link->FirstChildElement("collision") != nullptr; });
    for (Element* link : links) {
      drop_empty(*link, "visual");
      if (collides) drop(*link, "visual");
    }
    for (Element* joint : children_of(robot, "joint")) mend_joint(*joint);
  }

 private:
  void report(const Element& part, const std::string& repair) {
    repairs_.push_back(fmt::format("{} '{}' {}", part.Name(), text_of(part, "name"), repair));
  }

  static void drop(Element& parent, const char* tag) {
    for (Element* child : children_of(parent, tag)) parent.DeleteChild(child);
  }

  /// deft draws in colours of its own.
  void drop_materials(Element& owner) {
    for (const Element* material : children_of(owner, "material")) {
      const Element* colour = material->FirstChildElement("color");
      const std::string name = text_of(*material, "name");
      std::string repair;
      if (colour != nullptr && !is_colour(text_of(*colour, "rgba")))
        repair =
            fmt::format("material '{}' has a colour that is not four numbers from 0 to 1", name);
      if (material->Attribute("name") == nullptr) repair = "a material has no name";
      if (repair.empty()) continue;
      repair += ", and is left out";
      if (!std::ranges::contains(repairs_, repair)) repairs_.push_back(repair);
    }
    drop(owner, "material");
  }

  void drop_empty(Element& link, const char* tag) {
    for (Element* part : children_of(link, tag)) {
      if (child_of(*part, "geometry").FirstChildElement() != nullptr) continue;
      link.DeleteChild(part);
      report(link, fmt::format("has a <{}> with no geometry, which is left out", tag));
    }
  }

  /// The zeros are replaced, and reported, with the other inertias that cannot be.
  static void mend_inertial(Element& link) {
    for (Element* inertial : children_of(link, "inertial")) {
      fill_in(child_of(*inertial, "mass"), "value", "0");
      for (const char* moment : {"ixx", "iyy", "izz", "ixy", "ixz", "iyz"})
        fill_in(child_of(*inertial, "inertia"), moment, "0");
    }
  }

  void mend_joint(Element& joint) {
    drop(joint, "safety_controller");
    drop(joint, "calibration");
    for (Element* dynamics : children_of(joint, "dynamics")) {
      for (const char* loss : {"damping", "friction"}) fill_in(*dynamics, loss, "0");
    }
    const std::string type = text_of(joint, "type");
    if (type != "revolute" && type != "prismatic" && type != "continuous") {
      drop(joint, "limit");
      return;
    }
    Element& limit = child_of(joint, "limit");
    fill_in(limit, "effort", "0");
    const bool no_speed = fill_in(limit, "velocity", "0");
    const bool no_lower = fill_in(limit, "lower", "0");
    const bool no_upper = fill_in(limit, "upper", "0");
    if (type == "continuous") return;
    const auto value = [&limit](const char* name) { return number_in(text_of(limit, name)); };
    if (!value("lower") || value("lower") != value("upper")) {
      if (no_speed) report(joint, "has no speed limit, and is given none");
      return;
    }
    // CAD exporters write zeros for whatever was left blank.
    if (!no_lower && !no_upper && (value("lower") != 0 || value("effort") != 0)) {
      report(joint, "has limits that are equal, and is locked there");
      return;
    }
    const bool slides = type == "prismatic";
    limit.SetAttribute("lower", slides ? "-0.1" : "-3.1415927");
    limit.SetAttribute("upper", slides ? "0.1" : "3.1415927");
    report(joint, slides ? "has no range, and is limited to 0.1 m each way"
                         : "has no range, and is limited to one turn");
  }

  std::vector<std::string>& repairs_;
};

}  // namespace

std::string mended_urdf(const std::string& text, std::vector<std::string>& repairs) {
  if (text.empty()) throw InputError("not a valid URDF: it is empty");
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS)
    throw InputError(fmt::format("not a valid URDF: {:.300}", document.ErrorStr()));
  if (Element* robot = document.FirstChildElement("robot")) Mender(repairs).mend_robot(*robot);
  tinyxml2::XMLPrinter printer;
  document.Print(&printer);
  return printer.CStr();
}

}  // namespace deft::urdf_robot
