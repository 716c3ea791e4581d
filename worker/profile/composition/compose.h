// Puts templates in the place of cells that are built from others, so that a sampled row cannot
// contradict itself. The model learns which template a row has, and the writer fills it in.
#pragma once

#include <vector>

#include "tabgen/v1/spec.pb.h"
#include "worker/profile/composition/find_compositions.h"
#include "worker/profile/prepare.h"
#include "worker/profile/privacy/vocabulary.h"

namespace tabgen {

// Takes those of `compositions` that keep privacy's promises and go round in no circle, and lists
// each as a fact of no kind, with the composed column last. Rows with a rare template keep their
// cells. The table is protected already, and its lists are not yet taken out. `name_words` are its
// own and those of the tables round it.
void Compose(std::vector<Composition> compositions, const v1::TableSpec& spec,
             const NameWords& name_words, PreparedTable& prepared);

}  // namespace tabgen
