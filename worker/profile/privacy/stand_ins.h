// Replaces the values of a column that has nearly as many as rows by a few stand-ins. The model
// learns which stand-in a row has, and an `Inventor` makes up the rest of the cell.
#pragma once

#include "tabgen/v1/privacy.pb.h"
#include "worker/profile/privacy/prefix.h"
#include "worker/profile/privacy/vocabulary.h"

namespace tabgen {

// Fills the empty `invention`. A stand-in is a pattern, with the prefix if there is one.
Replacements ChooseStandIns(const Vocabulary& vocabulary, TellingPrefix telling,
                            const NameWords& name_words, v1::Invention& invention);

}  // namespace tabgen
