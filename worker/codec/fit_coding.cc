#include "worker/codec/fit_coding.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

#include "core/cell_format.h"
#include "worker/codec/number_coding.h"

namespace tabgen {
namespace {

// Labels beyond these share one symbol, and are drawn from it by their frequencies. So do a large
// vocabulary's rare labels, about which a model could only learn their own rows by heart.
constexpr int64_t kMostLabelSymbols = 2048;
constexpr int64_t kSmallVocabulary = 64;
constexpr int64_t kRareLabelCount = 2;

// Returns the piece of each row.
std::vector<int32_t> FitColumn(const TextColumn& cells, const v1::Column& column, bool keep_all,
                               v1::ColumnCoding& coding) {
  std::vector<int64_t> counts(cells.values.size());
  for (const int32_t code : cells.codes) ++counts[code];
  std::vector<std::pair<double, int32_t>> number_codes;
  std::vector<int32_t> label_codes;
  for (int32_t code = 0; code < std::ssize(cells.values); ++code) {
    const auto number = IsNumeric(column) ? ParseNumber(cells.values[code], column) : std::nullopt;
    if (number) {
      number_codes.emplace_back(*number, code);
    } else {
      label_codes.push_back(code);
    }
  }

  std::vector<int32_t> piece_of_code(cells.values.size());
  std::ranges::sort(number_codes);
  std::vector<SeenNumber> numbers;
  numbers.reserve(number_codes.size());
  for (const auto& [number, code] : number_codes) {
    numbers.push_back({number, counts[code], cells.values[code]});
  }
  const std::vector<int32_t> number_pieces = AddNumberCoding(numbers, keep_all, coding);
  for (size_t i = 0; i < numbers.size(); ++i) piece_of_code[number_codes[i].second] = number_pieces[i];

  std::ranges::stable_sort(label_codes, std::greater(), [&](int32_t code) { return counts[code]; });
  for (int64_t rank = 1; const int32_t code : label_codes) {
    piece_of_code[code] = coding.pieces_size();
    v1::Piece& piece = *coding.add_pieces();
    piece.set_text(cells.values[code]);
    piece.set_count(counts[code]);
    const bool is_common = counts[code] > kRareLabelCount || std::ssize(label_codes) <= kSmallVocabulary;
    if ((is_common && rank <= kMostLabelSymbols) || rank == std::ssize(label_codes)) {
      coding.add_symbol_ends(coding.pieces_size());
    }
    ++rank;
  }

  std::vector<int32_t> pieces = cells.codes;
  for (int32_t& piece : pieces) piece = piece_of_code[piece];
  return pieces;
}

void SetCombinations(const std::vector<std::vector<int32_t>>& pieces, v1::StoredFact& fact) {
  absl::flat_hash_set<std::vector<int32_t>> seen;
  std::vector<int32_t> combination;
  for (size_t row = 0; row < pieces.front().size(); ++row) {
    combination.clear();
    for (const int32_t column : fact.columns()) combination.push_back(pieces[column][row]);
    if (seen.insert(combination).second) {
      fact.mutable_combinations()->mutable_pieces()->Add(combination.begin(), combination.end());
    }
  }
}

}  // namespace

FittedCoding FitCoding(const Table& table, const v1::Profile& profile) {
  FittedCoding fitted;
  v1::RowCoding& coding = fitted.coding;
  *coding.mutable_layout() = profile.layout();
  absl::flat_hash_map<std::string_view, int32_t> index_of;
  for (const TextColumn& column : table.columns) index_of.emplace(column.name, index_of.size());
  std::vector<int32_t> position_of(table.columns.size());
  for (const std::string& name : profile.order()) {
    position_of[index_of.at(name)] = coding.order_size();
    coding.add_order(index_of.at(name));
  }

  std::vector<bool> in_dependency(table.columns.size());
  std::vector<bool> determined(table.columns.size());
  for (const v1::Dependency& dependency : profile.dependencies()) {
    if (!dependency.enforced()) continue;
    v1::StoredFact& fact = *coding.add_facts();
    fact.set_description(absl::StrCat(absl::StrJoin(dependency.lhs(), ", "), " -> ", dependency.rhs()));
    for (const std::string& name : dependency.lhs()) fact.add_columns(index_of.at(name));
    const int32_t rhs = index_of.at(dependency.rhs());
    fact.add_columns(rhs);
    std::ranges::sort(*fact.mutable_columns(), {}, [&](int32_t i) { return position_of[i]; });
    for (const int32_t column : fact.columns()) in_dependency[column] = true;
    if (*fact.columns().rbegin() == rhs) determined[rhs] = true;
  }

  for (int32_t i = 0; i < std::ssize(table.columns); ++i) {
    v1::ColumnCoding& column = *coding.add_columns();
    fitted.pieces.push_back(
        FitColumn(table.columns[i], profile.layout().columns(i), in_dependency[i], column));
    column.set_predicted(!determined[i] && column.symbol_ends_size() > 1);
  }
  if (std::ranges::none_of(coding.columns(), &v1::ColumnCoding::predicted)) {
    coding.mutable_columns(0)->set_predicted(true);
  }
  for (v1::StoredFact& fact : *coding.mutable_facts()) SetCombinations(fitted.pieces, fact);
  return fitted;
}

}  // namespace tabgen
