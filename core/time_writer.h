// Writes an instant in a column's format.
#pragma once

#include <cstdint>
#include <string>

#include "tabgen/v1/table.pb.h"

namespace tabgen {

// Appends an instant, as ParseInstant gives it, in the format's first pattern.
void WriteInstant(int64_t micros, const v1::TimeFormat& format, std::string& out);

}  // namespace tabgen
