#include "worker/report/performance_profile.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

namespace tabgen::report {
namespace {

// A perfect score would make every other ratio infinite.
constexpr double kLeastLoss = 0.001;

}  // namespace

void AddPerformanceProfiles(v1::Evaluation& evaluation) {
  auto& cards = *evaluation.mutable_scorecards();
  if (cards.size() < 2) return;
  std::map<std::string, std::vector<double>> tasks;
  for (const v1::Scorecard& card : cards) {
    for (const v1::Figure& figure : card.figures()) {
      if (figure.has_loss()) tasks[figure.key()].push_back(std::max(figure.loss(), kLeastLoss));
    }
  }
  std::erase_if(tasks, [&](const auto& task) { return std::ssize(task.second) < cards.size(); });
  if (tasks.empty()) return;

  double greatest = 1;
  for (const auto& [key, losses] : tasks) {
    const auto [least, most] = std::ranges::minmax(losses);
    greatest = std::max(greatest, most / least);
    for (int i = 0; i < cards.size(); ++i)
      cards[i].mutable_profile()->add_ratios(losses[i] / least);
  }
  for (v1::Scorecard& card : cards) {
    v1::PerformanceProfile& profile = *card.mutable_profile();
    std::ranges::sort(*profile.mutable_ratios());
    // The profile rises by one task's share at each ratio, and stays up until the greatest.
    double area = 0;
    for (const double ratio : profile.ratios()) area += std::log10(greatest / ratio);
    profile.set_aup(area / profile.ratios_size());
  }
}

}  // namespace tabgen::report
