// Tells the objects whose keys are data, such as user names, from those whose keys are columns.
#pragma once

#include "core/nested/place.h"

namespace tabgen {

// Makes a map of each object below `records` that has many keys, most of them rare. Returns whether
// there was one, in which case the records must be read again.
bool FindMaps(Place& records);

}  // namespace tabgen
