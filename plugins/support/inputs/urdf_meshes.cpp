#include "urdf_meshes.hpp"

#include <boost/property_tree/xml_parser.hpp>
#include <deft/error.hpp>
#include <deft/services/mesh_location.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

namespace deft {
namespace {

using Xml = boost::property_tree::ptree;

void visit_mesh_names(Xml& element, const std::function<void(std::string&)>& visit) {
  for (auto& [tag, child] : element) {
    if (const auto name = child.get_child_optional("<xmlattr>.filename"); name && tag == "mesh")
      visit(name->data());
    visit_mesh_names(child, visit);
  }
}

}  // namespace

std::string rename_meshes(const Path& urdf, const Json& packages,
                          const std::function<std::string(const Path&)>& rename) {
  namespace xml = boost::property_tree::xml_parser;
  Xml root;
  std::istringstream text(read_text(urdf));
  try {
    xml::read_xml(text, root, xml::no_comments | xml::trim_whitespace);
  } catch (const xml::xml_parser_error& error) {
    throw InputError(urdf.string() + ": not valid XML: " + error.what());
  }
  std::map<std::string, Path> folders;
  for (const auto& [package, folder] : packages.items())
    folders[package] = folder.get<std::string>();
  visit_mesh_names(root, [&](std::string& name) {
    const Path file = locate_mesh(name, urdf.parent_path(), folders);
    if (std::error_code absent; std::filesystem::is_regular_file(file, absent)) name = rename(file);
  });
  std::ostringstream renamed;
  xml::write_xml(renamed, root, xml::xml_writer_make_settings<std::string>(' ', 2));
  return renamed.str();
}

}  // namespace deft
