#include "worker/sample/gapped_table.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"

#include "core/cell_format.h"
#include "core/quoted.h"
#include "core/row_chunk.h"
#include "core/status_macros.h"
#include "core/text_cells.h"
#include "worker/profile/types/column_cells.h"

namespace tabgen {
namespace {

// An imputed row costs many drafts, so its chunks are that much shorter.
SamplePlan PlanImputing(SamplePlan plan) {
  plan.block_rows = std::max<int64_t>(1, plan.block_rows / 4);
  plan.chunk_rows = std::max(plan.chunk_rows / 8, plan.block_rows);
  return plan;
}

// A file with gaps may spell them in a way that the model's table had no need of.
bool IsGapText(const std::string& text, const v1::Column& column) {
  return text.empty() || text == kNullCell || text == kAbsentCell || IsMissing(text, column) ||
         (column.type() != v1::COLUMN_TYPE_CATEGORY && SpellsMissing(text));
}

// Whether most cells that are there read as the column's type. The others are strays.
bool IsReadable(const TextColumn& cells, const v1::Column& column) {
  if (!IsNumeric(column)) return true;
  int64_t balance = 0;
  std::vector<int> votes;
  votes.reserve(cells.values.size());
  for (const std::string& text : cells.values) {
    const int vote = ParseNumber(text, column) ? 1 : -1;
    votes.push_back(IsGapText(text, column) ? 0 : vote);
  }
  for (const int32_t code : cells.codes) balance += votes[code];
  return balance >= 0;
}

}  // namespace

absl::StatusOr<GappedTable> GappedTable::Match(const Generator& generator, Table table,
                                               v1::TableLayout layout) {
  GappedTable gapped(generator, std::move(table), std::move(layout));
  const auto& model_columns = generator.codec.coding().layout().columns();
  for (int32_t in_model = 0; in_model < model_columns.size(); ++in_model) {
    const v1::Column& column = model_columns[in_model];
    const auto cells = std::ranges::find(gapped.table_.columns, column.name(), &TextColumn::name);
    const auto own = static_cast<int32_t>(cells - gapped.table_.columns.begin());
    const bool is_structure =
        column.type() == v1::COLUMN_TYPE_ARRAY || column.type() == v1::COLUMN_TYPE_OBJECT;
    if (cells == gapped.table_.columns.end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the file has no column ", Quoted(column.name()),
                       "; it needs all of the model's columns, which may be empty"));
    }
    v1::Column& written = *gapped.layout_.mutable_columns(own);
    if (!IsReadable(*cells, column)) {
      return absl::InvalidArgumentError(
          absl::StrCat("column ", Quoted(column.name()),
                       " is written in another format than the model's table had; use that one"));
    }
    const ValueFinder finder(generator.codec.columns()[in_model]);
    Matched& matched = gapped.matched_.emplace_back(own, in_model);
    for (const std::string& text : cells->values) {
      if (IsGapText(text, column) && !is_structure && text != kUnreachedCell) {
        written.add_missing_spellings(text);
        matched.readings.push_back({.is_gap = true});
      } else {
        matched.readings.push_back({.values = finder.Nearest(text)});
      }
    }
    if (is_structure) continue;
    // The model knows the type better, not least of a column that is empty here.
    v1::Column typed = column;
    typed.mutable_missing_spellings()->MergeFrom(written.missing_spellings());
    if (written.storage().type() != v1::STORED_TYPE_UNSPECIFIED) {
      *typed.mutable_storage() = written.storage();
    } else {
      typed.mutable_storage()->mutable_formula_checksums()->MergeFrom(
          written.storage().formula_checksums());
      std::ranges::sort(*typed.mutable_storage()->mutable_formula_checksums());
    }
    written = std::move(typed);
  }
  return gapped;
}

std::optional<Gap> GappedTable::GapOf(int64_t row) const {
  const auto is_gap = [&](const Matched& column) { return ReadingOf(column, row).is_gap; };
  if (std::ranges::none_of(matched_, is_gap)) return std::nullopt;
  Gap gap = {.row = row, .evidence = Evidence(generator_->codec)};
  for (const Matched& column : matched_) {
    const Reading& reading = ReadingOf(column, row);
    if (reading.is_gap) gap.columns.push_back(column.in_model);
    if (reading.values) gap.evidence.Require(column.in_model, *reading.values);
  }
  // A real row may break the facts, and is then taken as it is.
  if (Evidence narrowed = gap.evidence; !narrowed.Propagate()) gap.evidence = std::move(narrowed);
  return gap;
}

absl::StatusOr<std::vector<Record>> GappedTable::FillBlock(RowRange block, bool draw,
                                                           RecordSampler& sampler) const {
  const SamplePlan& plan = generator_->plan;
  const auto most_gaps = std::max<int64_t>(1, 2 * plan.block_rows / plan.impute_drafts);
  std::vector<Record> records(block.size());
  std::vector<Gap> gaps;
  for (int64_t row = block.begin; row < block.end; ++row) {
    if (std::optional<Gap> gap = GapOf(row)) gaps.push_back(*std::move(gap));
    if (gaps.empty() || (std::ssize(gaps) < most_gaps && row + 1 < block.end)) continue;
    ASSIGN_OR_RETURN(std::vector<Record> filled,
                     FillGaps(generator_->codec, gaps, {plan.impute_drafts, draw}, sampler));
    for (size_t i = 0; i < gaps.size(); ++i) {
      records[gaps[i].row - block.begin] = std::move(filled[i]);
    }
    gaps.clear();
  }
  return records;
}

std::optional<std::string> GappedTable::TextOf(const Record& record, const Matched& column,
                                               uint64_t seed, int64_t row) const {
  TextCells cell;
  // Counters go on from the end of the table, so that they meet none of its own.
  generator_->writer.WriteCell(record, column.in_model, seed, row_count() + row, cell);
  if (IsMissing(cell.text, layout_.columns(column.own))) return std::nullopt;
  return std::move(cell.text);
}

absl::StatusOr<std::string> GappedTable::MakeChunk(const v1::ImputeSpec& spec, RowRange rows,
                                                   RecordSampler& sampler) const {
  const SamplePlan plan = PlanImputing(generator_->plan);
  std::vector<TextCells> filled(matched_.size());
  for (int64_t row = rows.begin; row < rows.end;) {
    RowRange block = plan.BlockOf(row);
    block.end = std::min(block.end, row_count());
    ASSIGN_OR_RETURN(const std::vector<Record> records, FillBlock(block, spec.draw(), sampler));
    for (; row < std::min(block.end, rows.end); ++row) {
      const Record& record = records[row - block.begin];
      for (size_t i = 0; i < matched_.size(); ++i) {
        const Matched& column = matched_[i];
        const TextColumn& given = table_.columns[column.own];
        const bool is_gap = ReadingOf(column, row).is_gap && !record.cells.empty();
        const std::optional<std::string> text =
            is_gap ? TextOf(record, column, spec.seed(), row) : std::nullopt;
        filled[i].Add(text ? *text : given.values[given.codes[row]]);
      }
    }
  }
  std::vector<TextCells> columns = ToTextCells(table_, rows.begin, rows.end);
  for (size_t i = 0; i < matched_.size(); ++i) {
    TextCells& cells = columns[matched_[i].own];
    filled[i].items = std::move(cells.items);
    cells = std::move(filled[i]);
  }
  return WriteRowChunk(layout_, columns);
}

absl::Status GappedTable::Stream(const v1::ImputeSpec& spec, int64_t begin,
                                 const ChunkSink& sink) const {
  const Draws draws = generator_->NewDraws(spec.seed());
  const auto new_maker = [&]() -> ChunkMaker {
    const auto sampler = std::make_shared<RecordSampler>(generator_->NewSampler(draws));
    return [&, sampler](RowRange rows) { return MakeChunk(spec, rows, *sampler); };
  };
  return StreamChunks(PlanImputing(generator_->plan), generator_->threads, {begin, row_count()},
                      new_maker, sink);
}

}  // namespace tabgen
