#pragma once

#include <string>

namespace deft {

/// Bytes that this process has allocated and not freed.
double heap_bytes();

/// Throws InputError that gives both figures if `what` needs more `bytes` than the machine, the
/// container or the process's limits have left.
void require_memory(double bytes, const std::string& what);

}  // namespace deft
