#include "core/nested/flatten.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"

#include "core/nested/place_columns.h"
#include "core/quoted.h"
#include "core/reserved_cells.h"
#include "core/status_macros.h"
#include "core/text_cells.h"

namespace tabgen {
namespace {

// Enough for coordinates, colours and bounding boxes, whose items each mean something else.
constexpr int32_t kLongestTuple = 8;

// Where a place lies.
struct Position {
  Position Member(std::string_view key) const {
    Position member = *this;
    absl::StrAppend(&member.name, name.empty() ? "" : ".", key.empty() ? "_" : key);
    member.storage.add_path()->set_key(key);
    return member;
  }

  Position TupleItem(int32_t index) const {
    Position item = *this;
    absl::StrAppend(&item.name, "[", index, "]");
    item.storage.add_path()->set_index(index);
    return item;
  }

  std::string name;
  // With the path and the parent.
  v1::ColumnStorage storage;
};

bool Has(const std::vector<Form>& forms, Form form) {
  return std::ranges::find(forms, form) != forms.end();
}

// Spreads a member's forms, one for each object, over the rows that `outer` describes.
RowForms SpreadForms(std::vector<Form> forms, const RowForms& outer) {
  forms.resize(std::ranges::count(outer, Form::kObject), Form::kAbsent);
  if (forms.size() == outer.size()) return forms;
  RowForms spread(outer.size());
  std::ranges::transform(outer, spread.begin(), [next = forms.begin()](Form form) mutable {
    return form == Form::kObject ? *next++ : Form::kUnreached;
  });
  return spread;
}

bool HasMembers(const Place& place) { return place.object_count > 0 || !place.members.empty(); }

// The length of the place's arrays if they are flattened like objects, and otherwise zero.
int32_t TupleSize(const Place& place) {
  if (place.item == nullptr || place.expected.array_column || place.is_map) return 0;
  if (HasMembers(place) || HasMembers(*place.item) || place.item->item != nullptr) return 0;
  if (std::ranges::any_of(place.forms, IsScalar)) return 0;
  if (place.lengths.empty()) return place.expected.tuple_size;
  const auto [least, most] = std::ranges::minmax(place.lengths);
  return least == most && most <= kLongestTuple ? most : 0;
}

class Flattener {
 public:
  Flattener(v1::FileFormat format, const ReadLimits& limits) : format_(format), limits_(limits) {}

  absl::Status AddMembers(Place& place, const RowForms& forms, const Position& at, Table& table) {
    for (Place* member : MembersInOrder(place)) {
      RETURN_IF_ERROR(AddPlace(*member, forms, at.Member(member->key), table));
    }
    return absl::OkStatus();
  }

 private:
  // `outer` has an object in each row that reaches the place.
  absl::Status AddPlace(Place& place, const RowForms& outer, Position at, Table& table) {
    const int32_t tuple_size = TupleSize(place);
    RowForms forms = SpreadForms(std::move(place.forms), outer);
    if (tuple_size > 0) std::ranges::replace(forms, Form::kList, Form::kObject);
    const bool has_objects = tuple_size > 0 || HasMembers(place) || place.expected.object_column;
    const bool has_lists =
        tuple_size == 0 && (place.item != nullptr || place.expected.array_column);
    const bool has_scalars = std::ranges::any_of(forms, IsScalar) || place.expected.scalar_column ||
                             (!has_objects && !has_lists);
    // The first of a place's columns has its name and its nulls.
    if (has_scalars) RETURN_IF_ERROR(AddScalars(TakeScalars(place), forms, at, table));
    if (has_lists) RETURN_IF_ERROR(AddLists(place, forms, at, /*is_first=*/!has_scalars, table));
    if (!has_objects) return absl::OkStatus();

    const bool is_first = !has_scalars && !has_lists;
    const bool always_there = is_first && !Has(forms, Form::kAbsent) && !Has(forms, Form::kNull);
    if (!always_there || place.expected.object_column ||
        (place.members.empty() && tuple_size == 0)) {
      TextColumn column = ObjectCells(forms);
      Spread(forms, Form::kObject, Form::kObject, is_first, column);
      RETURN_IF_ERROR(AddColumn(std::move(column), at, is_first ? "" : " (object)", table));
      at.storage.set_parent(table.columns.back().name);
    }
    return tuple_size > 0 ? AddTuple(*place.item, tuple_size, forms, at, table)
                          : AddMembers(place, forms, at, table);
  }

  absl::Status AddScalars(TextColumn column, const RowForms& forms, const Position& at,
                          Table& table) {
    for (const std::string& value : column.values) {
      if (std::ssize(value) > limits_.cell_bytes) return Error(at.name, limits_.PastCellBytes());
      if (IsReservedCell(value)) return Error(at.name, kHoldsReservedMark);
    }
    DescribeScalars(forms, column);
    Spread(forms, Form::kString, Form::kBoolean, /*shows_nulls=*/true, column);
    return AddColumn(std::move(column), at, "", table);
  }

  absl::Status AddTuple(Place& item, int32_t size, const RowForms& outer, const Position& at,
                        Table& table) {
    const TextColumn all = TakeScalars(item);
    std::vector<std::vector<Form>> forms(size);
    std::vector<ColumnBuilder> scalars(size);
    auto code = all.codes.begin();
    for (size_t i = 0; i < item.forms.size(); ++i) {
      forms[i % size].push_back(item.forms[i]);
      if (IsScalar(item.forms[i])) scalars[i % size].Add(all.values[*code++]);
    }
    for (int32_t i = 0; i < size; ++i) {
      TextColumn column = scalars[i].Finish();
      column.storage = all.storage;
      RETURN_IF_ERROR(AddScalars(std::move(column), SpreadForms(std::move(forms[i]), outer),
                                 at.TupleItem(i), table));
    }
    return absl::OkStatus();
  }

  absl::Status AddLists(Place& place, const RowForms& forms, const Position& at, bool is_first,
                        Table& table) {
    const int64_t item_count = std::ssize(place.Item().forms);
    if (item_count > limits_.rows) return Error(at.name, limits_.PastRows());
    const bool has_items = item_count > 0 || place.expected.item_columns;
    TextColumn column = LengthCells(place, has_items);
    Spread(forms, Form::kList, Form::kList, is_first, column);
    RETURN_IF_ERROR(AddColumn(std::move(column), at, is_first ? "" : " (array)", table));
    if (!has_items) return absl::OkStatus();

    const auto items = table.columns.back().items = std::make_shared<Table>();
    items->storage.set_format(format_);
    return AddPlace(*place.item, RowForms(item_count, Form::kObject), {.name = at.name + "[]"},
                    *items);
  }

  absl::Status AddColumn(TextColumn column, const Position& at, std::string_view suffix,
                         Table& table) {
    column.name = absl::StrCat(at.name, suffix);
    // The key `a.b` and the key `b` in `a`.
    while (!names_.insert(column.name).second) column.name.push_back('_');
    if (std::ssize(names_) > limits_.columns) return Error(column.name, limits_.PastColumns());
    cells_ += std::ssize(column.codes);
    if (cells_ > limits_.cells) return Error(column.name, limits_.PastCells());
    column.storage.MergeFrom(at.storage);
    table.columns.push_back(std::move(column));
    return absl::OkStatus();
  }

  static absl::Status Error(std::string_view column, std::string_view problem) {
    return absl::InvalidArgumentError(absl::StrCat("column ", Quoted(column), " ", problem));
  }

  v1::FileFormat format_;
  ReadLimits limits_;
  absl::flat_hash_set<std::string> names_;
  int64_t cells_ = 0;
};

}  // namespace

absl::StatusOr<Table> Flatten(Place records, const v1::TableStorage& storage,
                              const ReadLimits& limits) {
  if (records.object_count == 0) {
    return absl::InvalidArgumentError("the file has no rows; give a table with at least one");
  }
  if (records.members.empty()) {
    return absl::InvalidArgumentError("the file has no columns; give a table with at least one");
  }
  Table table = {.storage = storage};
  RETURN_IF_ERROR(
      Flattener(storage.format(), limits)
          .AddMembers(records, RowForms(records.object_count, Form::kObject), {}, table));
  SetOwners(table);
  return table;
}

}  // namespace tabgen
