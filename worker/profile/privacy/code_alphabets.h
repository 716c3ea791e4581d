// Learns which characters each place of a code may have.
#pragma once

#include <vector>

#include "worker/profile/privacy/habits.h"
#include "worker/profile/privacy/pattern.h"

namespace tabgen {

// An alphabet for each token of the group's pattern that `IsCodeMask`, and an empty one otherwise.
//
// A place keeps to the characters that the group has there, if many of its values show which those
// are. The last digits or letters are freed as far as it takes to have room for several times the
// group's values, and for `room` cells.
std::vector<Characters> CodeAlphabets(const PatternGroup& group, const Habits& habits, double room);

}  // namespace tabgen
