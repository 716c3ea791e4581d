#include "core/columnar/shredder.h"

#include <algorithm>
#include <numeric>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "arrow/array.h"
#include "arrow/extension_type.h"
#include "arrow/record_batch.h"

#include "core/columnar/scalars.h"
#include "core/columnar/speller.h"
#include "core/quoted.h"
#include "core/text_input.h"

namespace tabgen {
namespace {

using arrow::Type;

// Rows that are listed at a time.
constexpr int64_t kSliceRows = 1 << 14;

std::shared_ptr<arrow::DataType> StorageOf(std::shared_ptr<arrow::DataType> type) {
  if (type->id() != Type::EXTENSION) return type;
  return static_cast<const arrow::ExtensionType&>(*type).storage_type();
}

// Calls `visit` with a function from a row to its value's bytes.
template <typename Visitor>
void WithValueBytes(const arrow::Array& array, Visitor visit) {
  const Type::type id = array.type_id();
  if (id == Type::BOOL) {
    const auto& flags = static_cast<const arrow::BooleanArray&>(array);
    visit([&](int64_t row) { return std::string_view(flags.Value(row) ? "\1" : "\0", 1); });
  } else if (arrow::is_binary_like(id)) {
    visit([&](int64_t row) { return static_cast<const arrow::BinaryArray&>(array).GetView(row); });
  } else if (arrow::is_large_binary_like(id)) {
    visit([&](int64_t row) {
      return static_cast<const arrow::LargeBinaryArray&>(array).GetView(row);
    });
  } else if (arrow::is_binary_view_like(id)) {
    visit([&](int64_t row) {
      return static_cast<const arrow::BinaryViewArray&>(array).GetView(row);
    });
  } else if (id == Type::NA) {
    visit([](int64_t) { return std::string_view(); });
  } else {
    const int64_t width = array.type()->byte_width();
    const char* const bytes = array.data()->GetValues<char>(1, array.offset() * width);
    visit([=](int64_t row) { return std::string_view(bytes + row * width, width); });
  }
}

}  // namespace

arrow::Result<Shredder> Shredder::Make(const arrow::Schema& schema, const ReadLimits& limits,
                                       Place& records) {
  Shredder shredder(limits);
  shredder.records_.place = &records;
  ARROW_RETURN_NOT_OK(shredder.PlanMembers(schema.fields(), "", 1, shredder.records_));
  return shredder;
}

arrow::Status Shredder::PlanMembers(const arrow::FieldVector& fields, const std::string& name,
                                    int depth, Target& target) {
  absl::flat_hash_set<std::string_view> keys;
  for (const auto& field : fields) {
    if (!IsText(field->name())) return Refusal("a column's name is not UTF-8 text; rename it");
    const std::string path = absl::StrCat(name, name.empty() ? "" : ".", field->name());
    if (!keys.insert(field->name()).second) {
      return Refusal("the file names two columns ", Quoted(path), "; rename one");
    }
    Target& member = target.children.emplace_back(&target.place->Member(field->name()));
    ARROW_RETURN_NOT_OK(Plan(field->type(), path, depth, member));
  }
  return arrow::Status::OK();
}

arrow::Status Shredder::Plan(std::shared_ptr<arrow::DataType> type, const std::string& name,
                             int depth, Target& target) {
  const auto refusal = [&](const auto&... problem) {
    return Refusal("column ", Quoted(name), " ", problem...);
  };
  type = StorageOf(type);
  Place& place = *target.place;
  if (type->num_fields() > 0 && depth == limits_.depth) return refusal(limits_.PastDepth());
  if (type->id() == Type::STRUCT) return PlanMembers(type->fields(), name, depth + 1, target);
  if (type->id() == Type::MAP) {
    place.MakeMap();
    Target& entry = target.children.emplace_back(&place.Item());
    const auto& map = static_cast<const arrow::MapType&>(*type);
    return PlanMembers({map.key_field()->WithName("key"), map.item_field()->WithName("value")},
                       name + "[]", depth + 1, entry);
  }
  if (arrow::is_list(type->id())) {
    Target& item = target.children.emplace_back(&place.Item());
    return Plan(type->field(0)->type(), name + "[]", depth + 1, item);
  }
  if (++columns_ > limits_.columns) return refusal(limits_.PastColumns());
  if (type->id() == Type::DICTIONARY) {
    const auto& dictionary = static_cast<const arrow::DictionaryType&>(*type);
    if (dictionary.ordered()) target.levels = std::make_shared<ColumnBuilder>();
    type = dictionary.value_type();
  }
  if (!StoredTypeOf(*type)) {
    return refusal("has the type ", Quoted(type->ToString()),
                   ", which is not supported; cast it to a string, or remove it");
  }
  place.spell = [type, levels = target.levels](TextColumn& column) {
    SpellColumn(*type, levels.get(), column);
  };
  return arrow::Status::OK();
}

arrow::Status Shredder::Add(const arrow::RecordBatch& batch) {
  int64_t& count = records_.place->object_count;
  if (batch.num_rows() > limits_.rows - count) return Refusal("the file ", limits_.PastRows());
  ARROW_RETURN_NOT_OK(batch.ValidateFull());
  count += batch.num_rows();
  std::vector<int64_t> rows;
  for (int64_t begin = 0; begin < batch.num_rows(); begin += kSliceRows) {
    rows.resize(std::min(kSliceRows, batch.num_rows() - begin));
    std::iota(rows.begin(), rows.end(), begin);
    for (int i = 0; i < batch.num_columns(); ++i) {
      ARROW_RETURN_NOT_OK(AddArray(*batch.column(i), rows, records_.children[i]));
    }
  }
  return arrow::Status::OK();
}

arrow::Status Shredder::AddArray(const arrow::Array& array, Rows rows, const Target& target) {
  switch (array.type_id()) {
    case Type::EXTENSION:
      return AddArray(*static_cast<const arrow::ExtensionArray&>(array).storage(), rows, target);
    case Type::STRUCT:
      return AddStructs(static_cast<const arrow::StructArray&>(array), rows, target);
    case Type::LIST:
    case Type::MAP:
      return AddLists(static_cast<const arrow::ListArray&>(array), rows, target);
    case Type::LARGE_LIST:
      return AddLists(static_cast<const arrow::LargeListArray&>(array), rows, target);
    case Type::FIXED_SIZE_LIST:
      return AddLists(static_cast<const arrow::FixedSizeListArray&>(array), rows, target);
    case Type::DICTIONARY:
      return AddLabels(static_cast<const arrow::DictionaryArray&>(array), rows, target);
    default:
      return AddScalars(array, rows, *target.place);
  }
}

arrow::Status Shredder::AddStructs(const arrow::StructArray& array, Rows rows,
                                   const Target& target) {
  std::vector<int64_t> valid;
  for (const int64_t row : rows) {
    target.place->forms.push_back(array.IsValid(row) ? Form::kObject : Form::kNull);
    if (array.IsValid(row)) valid.push_back(row);
  }
  target.place->object_count += std::ssize(valid);
  for (int i = 0; i < array.num_fields(); ++i) {
    ARROW_RETURN_NOT_OK(AddArray(*array.field(i), valid, target.children[i]));
  }
  return arrow::Status::OK();
}

template <typename Lists>
arrow::Status Shredder::AddLists(const Lists& array, Rows rows, const Target& target) {
  Place& place = *target.place;
  std::vector<int64_t> items;
  for (const int64_t row : rows) {
    place.forms.push_back(array.IsValid(row) ? Form::kList : Form::kNull);
    if (array.IsNull(row)) continue;
    const int64_t length = array.value_length(row);
    if (length > limits_.rows - std::ssize(place.item->forms) - std::ssize(items)) {
      return Refusal("the list of all items of an array column ", limits_.PastRows());
    }
    place.lengths.push_back(static_cast<int32_t>(length));
    for (int64_t i = 0; i < length; ++i) items.push_back(array.value_offset(row) + i);
  }
  return AddArray(*array.values(), items, target.children.front());
}

arrow::Status Shredder::AddLabels(const arrow::DictionaryArray& array, Rows rows,
                                  const Target& target) {
  const arrow::Array& labels = *array.dictionary();
  if (target.levels != nullptr && !rows.empty() && rows.front() < kSliceRows) {
    WithValueBytes(labels, [&](auto bytes_of) {
      for (int64_t i = 0; i < labels.length(); ++i) {
        if (labels.IsValid(i)) target.levels->CodeOf(bytes_of(i));
      }
    });
  }
  std::vector<int64_t> indices;
  for (const int64_t row : rows) {
    indices.push_back(array.IsValid(row) ? array.GetValueIndex(row) : -1);
  }
  return AddScalars(labels, indices, *target.place);
}

arrow::Status Shredder::AddScalars(const arrow::Array& array, Rows rows, Place& place) {
  cells_ += std::ssize(rows);
  if (cells_ > limits_.cells) return Refusal("the file ", limits_.PastCells());
  std::vector<std::string_view> values;
  values.reserve(rows.size());
  WithValueBytes(array, [&](auto bytes_of) {
    for (const int64_t row : rows) {
      const bool valid = row >= 0 && array.IsValid(row);
      // The form need not tell types apart here, since `spell` names the type.
      place.forms.push_back(valid ? Form::kString : Form::kNull);
      if (valid) bytes_ += std::ssize(values.emplace_back(bytes_of(row)));
    }
  });
  // A dictionary or a view can repeat a long value at no cost to the file.
  if (bytes_ > limits_.bytes) return Refusal("the file ", limits_.PastBytes());
  place.scalars.AddAll(values);
  return arrow::Status::OK();
}

}  // namespace tabgen
