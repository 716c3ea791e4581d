// Gives each protected value a fixed invented one, so that what went with it still does.
#pragma once

#include <cstddef>

#include "worker/profile/privacy/vocabulary.h"

namespace tabgen {

// A look-alike has its value's pattern, and as much of the first `prefix` characters as many rows
// share. No two are equal, and none is a cell of the input, except where identifiers fill most of
// their pattern. A label whose pattern has no free text left is withheld.
Replacements InventLookAlikes(const Vocabulary& vocabulary, size_t prefix,
                              const NameWords& name_words);

}  // namespace tabgen
