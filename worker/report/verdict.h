// Says in plain words what a file's figures come to.
#pragma once

#include <cstdint>
#include <string>

#include "tabgen/v1/evaluation.pb.h"

namespace tabgen::report {

// `evaluation` says what the card's rows were compared with.
v1::Verdict ReachVerdict(const v1::Scorecard& card, const v1::Evaluation& evaluation);

// A figure, a share and a count, as all of a report's prose and tables write them.
std::string FigureText(double value);
std::string PercentText(double share);
std::string CountText(int64_t count);

}  // namespace tabgen::report
