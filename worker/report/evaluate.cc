#include "worker/report/evaluate.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/quoted.h"
#include "core/status_macros.h"
#include "worker/engine/compute.h"
#include "worker/report/metrics/metric.h"
#include "worker/report/page/page.h"
#include "worker/report/performance_profile.h"
#include "worker/report/summary.h"
#include "worker/report/verdict.h"

namespace tabgen::report {
namespace {

// The chosen metrics. Each measures the real rows when it is first used, so that a faulty synthetic
// table is refused before any long work.
class Panel {
 public:
  Panel(const Reference* reference, const v1::EvaluateSpec& spec) : reference_(reference) {
    for (const auto [name, prepare] : AllMetrics()) {
      if (spec.metrics().empty() || std::ranges::count(spec.metrics(), name) > 0) {
        members_.push_back({prepare});
      }
    }
  }

  int size() const { return static_cast<int>(members_.size()); }

  absl::StatusOr<v1::Scorecard> Score(const Frame& rows, const std::function<void()>& on_done) {
    std::vector<absl::StatusOr<v1::Scorecard>> parts(members_.size());
    ForEachOnOwnThread(size(), [&](int64_t i) {
      parts[i] = Ask(members_[i], rows);
      on_done();
    });
    v1::Scorecard card;
    for (const absl::StatusOr<v1::Scorecard>& part : parts) {
      RETURN_IF_ERROR(part.status());
      card.MergeFrom(*part);
    }
    return card;
  }

 private:
  struct Member {
    Metric* prepare;
    std::optional<Scorer> scorer;
  };

  absl::StatusOr<v1::Scorecard> Ask(Member& member, const Frame& rows) const {
    RETURN_IF_ERROR(reference_->tick());
    if (!member.scorer) {
      ASSIGN_OR_RETURN(member.scorer, member.prepare(*reference_));
    }
    v1::Scorecard card;
    if (*member.scorer) RETURN_IF_ERROR((*member.scorer)(rows, card));
    return card;
  }

  const Reference* reference_;
  std::vector<Member> members_;
};

}  // namespace

absl::Status CheckMetricNames(const v1::EvaluateSpec& spec) {
  for (const std::string& name : spec.metrics()) {
    if (std::ranges::count(AllMetrics(), name, &NamedMetric::name) > 0) continue;
    const auto append_name = [](std::string* out, NamedMetric one) { out->append(one.name); };
    return absl::InvalidArgumentError(absl::StrCat("there is no metric ", Quoted(name), "; use ",
                                                   absl::StrJoin(AllMetrics(), ", ", append_name)));
  }
  return absl::OkStatus();
}

absl::StatusOr<EvaluationOutput> Evaluate(EvaluationInput input, const v1::EvaluateSpec& spec) {
  RETURN_IF_ERROR(CheckMetricNames(spec));
  ASSIGN_OR_RETURN(const Reference reference,
                   MakeReference(std::move(input.real), spec, input.tick));
  v1::Evaluation evaluation = DescribeReference(reference);
  evaluation.mutable_notes()->Add(input.notes.begin(), input.notes.end());
  Panel panel(&reference, spec);
  std::atomic<int> done = 0;
  const auto on_done = [&] { input.on_progress(++done, panel.size() * input.synthetic.size()); };
  std::vector<Html> charts;
  for (const auto& read : input.synthetic) {
    ASSIGN_OR_RETURN(const NamedTable table, read());
    ASSIGN_OR_RETURN(const Frame rows, MakeFrame(table, reference, RowOrder::kSynthetic));
    ASSIGN_OR_RETURN(v1::Scorecard card, panel.Score(rows, on_done));
    card.set_name(table.name);
    card.set_rows(table.table.row_count());
    *card.mutable_verdict() = ReachVerdict(card, evaluation);
    ASSIGN_OR_RETURN(charts.emplace_back(), DrawComparison(reference, rows, card));
    *evaluation.add_scorecards() = std::move(card);
  }
  AddPerformanceProfiles(evaluation);
  AddSummary(evaluation);
  std::string page = RenderPage(evaluation, charts, reference.profile, input.validations);
  FitInOneMessage(evaluation);
  return EvaluationOutput{std::move(evaluation), std::move(page)};
}

}  // namespace tabgen::report
