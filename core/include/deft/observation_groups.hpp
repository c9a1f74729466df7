// Fields of an observation are found by name. A group is the fields whose names share a prefix.
#pragma once

#include <deft/recorder.hpp>
#include <string_view>
#include <vector>

namespace deft {

/// Among a student's privileged fields: all that a teacher may see.
inline constexpr std::string_view teacher_group = "teacher.";
/// Likewise: the right values of the actions that a student has after its teacher's.
inline constexpr std::string_view label_group = "label.";

/// A group's fields, without the prefix.
Layout fields_of_group(const Layout& layout, std::string_view group);

/// The column in `layout` of each value of `wanted`, whose fields are looked up in `group`. Fields
/// of one name are taken in turn. Throws InputError that names one which is absent or of another
/// size.
std::vector<int> columns_of(const Layout& wanted, const Layout& layout, std::string_view group);

}  // namespace deft
